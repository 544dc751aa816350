//! `[route.upload]`. The rules themselves are tested in `sniffgate-policy`.

use http::Request;
use http_body_util::{BodyExt, Full};
use serde_json::{Value, json};

use super::http2;
use crate::support::*;

const PICTURES: &str =
    "[route.upload]\nprotocol = 'http'\nallow = ['image/*']\nmax_size = '1MiB'\n[log]\naccess = true";
const FORM: &str = "Content-Type: multipart/form-data; boundary=BOUNDARY";
const CHUNKED: &str = "Transfer-Encoding: chunked";

fn padded(start: &[u8], length: usize) -> Vec<u8> {
    [start, &vec![b' '; length - start.len()]].concat()
}

fn picture(length: usize) -> Vec<u8> {
    padded(&sample("red.png"), length)
}

fn chunk(data: &[u8]) -> Vec<u8> {
    [format!("{:x}\r\n", data.len()).as_bytes(), data, b"\r\n"].concat()
}

fn file_part(content: &[u8]) -> Vec<u8> {
    [b"--BOUNDARY\r\nContent-Disposition: form-data; name=a; filename=a.png\r\n\r\n", content, b"\r\n"]
        .concat()
}

/// Writes the whole request, and only then reads.
fn put(client: &mut Wire, body: &[u8]) -> Message {
    let length = format!("Content-Length: {}", body.len());
    assert!(client.begin("PUT /a.png", &["Content-Type: image/png", &length]).send(body));
    client.response()
}

/// The log's line for request number `count`, as its refusal, the upload's reason and the upload's type.
fn logged(proxy: &Proxy, count: usize) -> Value {
    let line = proxy.event("request", count);
    json!([line["refusal"], line["upload_reason"], line["upload_type"]])
}

#[track_caller]
fn assert_no_other_failure_is_counted(proxy: &Proxy) {
    let metrics = proxy.metrics();
    let is_failure =
        |line: &&str| line.starts_with("sniffgate_refusals") || line.starts_with("sniffgate_origin_errors");
    assert_eq!(metrics.lines().filter(is_failure).find(|line| !line.ends_with(" 0")), None);
    assert!(!proxy.program.stderr().contains("the origin failed"));
}

#[test]
fn a_good_upload_arrives_unchanged_and_a_bad_one_not_at_all() {
    let origin = Origin::sending("stored");
    let proxy = Proxy::before(&origin, PICTURES);
    proxy.expect_metric("upload_refusals_total{reason=\"type\"} 0");

    let mut client = proxy.connect();
    assert_eq!(put(&mut client, &picture(1 << 20)).text(), "stored");
    assert!(origin.last_request().body == picture(1 << 20));
    assert_eq!(client.get("/a.png").status(), 200);

    let page = put(&mut client, &padded(HTML, 1 << 20));
    assert_eq!(page.status(), 415);
    assert_eq!(page.text(), "The file is not allowed: HTML (text/html). Allowed: image/*.\n");
    assert_eq!(logged(&proxy, 3), json!(["upload", "type", "text/html"]));

    assert_eq!(put(&mut proxy.connect(), &picture(20 << 20)).status(), 413);
    assert_eq!(logged(&proxy, 4), json!(["upload", "size", null]));
    assert_eq!(origin.requests().len(), 2);
    proxy.expect_metric("upload_refusals_total{reason=\"type\"} 1");
    proxy.expect_metric("upload_refusals_total{reason=\"size\"} 1");
}

#[test]
fn without_a_protocol_the_origin_is_a_store_and_a_refusal_is_its_error_document() {
    let origin = Origin::manual();
    let refused = put(&mut Proxy::before(&origin, "upload.allow = ['image/*']").connect(), HTML);
    assert_eq!((refused.status(), &*refused.get("content-type")), (415, "application/xml"));
    assert!(
        refused
            .text()
            .contains("<Message>The file is not allowed: HTML (text/html). Allowed: image/*.</Message>")
    );
}

#[test]
fn a_dry_run_refuses_nothing_and_logs_and_counts_what_it_would() {
    let origin = Origin::sending("stored");
    let proxy = Proxy::before(&origin, &PICTURES.replace("[log]", "dry_run = true\n[log]"));
    for (count, (body, reason)) in (1..).zip([(HTML.to_vec(), "type"), (picture(2 << 20), "size")]) {
        assert_eq!(put(&mut proxy.connect(), &body).text(), "stored");
        assert!(origin.last_request().body == body);
        assert_eq!(logged(&proxy, count).as_array().unwrap()[..2], [Value::Null, reason.into()]);
        assert_eq!(proxy.event("would refuse an upload, but for dry_run", count)["reason"], reason);
        proxy.expect_metric(&format!("upload_dry_run_refusals_total{{reason=\"{reason}\"}} 1"));
        proxy.expect_metric(&format!("upload_refusals_total{{reason=\"{reason}\"}} 0"));
    }
}

#[test]
fn the_client_gets_one_100_and_only_if_bytes_are_needed() {
    let origin = Origin::manual();
    let proxy = Proxy::before(&origin, PICTURES);
    let expect = "Expect: 100-continue";
    assert_eq!(
        proxy.connect().begin("PUT /a", &[expect, "Content-Length: 2000000"]).response().status(),
        413
    );

    let mut client = proxy.connect();
    assert_eq!(client.begin("PUT /a", &[expect, "Content-Length: 999"]).response().status(), 100);
    assert!(!origin.has_new_connection());
    client.send(picture(999));
    let (mut server, head) = origin.accept();
    assert_eq!(head.get("expect"), "100-continue");
    server.send("HTTP/1.1 100 Continue\r\n\r\n");
    assert_eq!(server.complete(head).unwrap().body, picture(999));
    server.reply(201, &[], "");
    assert_eq!(client.response().status(), 201);
}

#[test]
fn a_late_refusal_breaks_the_origins_request_and_counts_as_a_refusal_alone() {
    let origin = Origin::manual();
    let proxy = Proxy::before(&origin, PICTURES);
    let (good_part, bad_part) =
        (file_part(&picture(999)), [&file_part(HTML)[..], b"--BOUNDARY--\r\n"].concat());
    let length = format!("Content-Length: {}", good_part.len() + bad_part.len());
    let too_much = [&chunk(&vec![0; 2 << 20])[..], b"0\r\n\r\n"].concat();
    let cases = [
        ("POST /", [FORM, &length], good_part, bad_part, 415, "type"),
        ("PUT /a", ["Content-Type: image/png", CHUNKED], chunk(&picture(999)), too_much, 413, "size"),
    ];
    for (count, (line, fields, start, rest, status, reason)) in (1..).zip(cases) {
        let mut client = proxy.connect();
        client.begin(line, &fields).send(start);
        let (mut server, head) = origin.accept();
        let reading = std::thread::spawn(move || server.complete(head).map(drop).unwrap_err().kind());
        assert!(client.send(rest));
        assert_eq!(client.response().status(), status);
        assert_ne!(reading.join().unwrap(), std::io::ErrorKind::WouldBlock, "the connection must end");
        assert_eq!(logged(&proxy, count)[1], reason);
        proxy.expect_metric(&format!("upload_refusals_total{{reason=\"{reason}\"}} 1"));
    }
    assert_no_other_failure_is_counted(&proxy);
}

#[test]
fn a_refusal_after_the_origins_answer_still_breaks_the_upload_and_is_counted() {
    let origin = Origin::manual();
    let proxy = Proxy::before(&origin, PICTURES);
    let mut client = proxy.connect();
    client.begin("PUT /a", &[CHUNKED]).send(chunk(&picture(999)));
    let (mut server, head) = origin.accept();
    server.reply(202, &[], "");
    assert_eq!(client.response().status(), 202);
    let reading = std::thread::spawn(move || server.complete(head).is_err());
    client.send([&chunk(&vec![0; 2 << 20])[..], b"0\r\n\r\n"].concat());
    assert!(reading.join().unwrap());
    proxy.expect_metric("upload_refusals_total{reason=\"size\"} 1");
    assert_no_other_failure_is_counted(&proxy);
}

#[test]
fn a_body_that_stalls_before_its_verdict_gets_408() {
    let origin = Origin::manual();
    let proxy = Proxy::before(&origin, &format!("{PICTURES}\n[timeouts]\nbody = '100ms'"));
    let mut client = proxy.connect();
    client.begin("PUT /a", &["Content-Length: 999"]).send("GI");
    assert_eq!(client.response().status(), 408);
    assert_eq!(logged(&proxy, 1), json!(["slow-upload", null, null]));
    assert!(!origin.has_new_connection());
}

#[test]
fn a_refusal_has_the_routes_headers_so_that_a_page_can_read_it() {
    let origin = Origin::manual();
    let proxy = Proxy::before(&origin, &format!("headers.Access-Control-Allow-Origin = '*'\n{PICTURES}"));
    let refused = put(&mut proxy.connect(), HTML);
    assert_eq!((refused.status(), &*refused.get("access-control-allow-origin")), (415, "*"));
}

#[test]
fn a_client_that_leaves_before_its_verdict_is_a_broken_upload() {
    let origin = Origin::manual();
    let proxy = Proxy::before(&origin, PICTURES);
    proxy.connect().begin("PUT /a", &["Content-Length: 999"]).send("GI");
    proxy.expect_metric("refusals_total{reason=\"broken-upload\"} 1");
    assert!(!origin.has_new_connection());
}

#[tokio::test]
async fn over_http2_a_refusal_ends_its_stream_alone() {
    let origin = Origin::sending("stored");
    let proxy = Proxy::before(&origin, PICTURES);
    let mut client = http2::handshake(tokio::net::TcpStream::connect(proxy.address).await.unwrap()).await;
    let late_page = [file_part(&picture(400_000)), file_part(&padded(HTML, 400_000))].concat();
    for (method, body, status) in [
        ("PUT", padded(HTML, 1 << 20), 415),
        ("PUT", picture(2 << 20), 413),
        ("POST", late_page, 415),
        ("PUT", picture(1 << 20), 200),
    ] {
        let (name, form_label) = FORM.split_once(": ").unwrap();
        let label = if method == "POST" { form_label } else { "image/png" };
        let request = Request::builder().method(method).uri("http://files.test/a").header(name, label);
        let response = client.send_request(request.body(Full::new(body.into())).unwrap()).await.unwrap();
        assert_eq!(response.status(), status);
        assert!(!response.collect().await.unwrap().to_bytes().is_empty());
    }
    assert!(origin.requests().len() == 1 && origin.last_request().body == picture(1 << 20));
}

#[test]
fn a_reload_changes_the_rules_of_the_next_upload_and_not_of_one_under_way() {
    let origin = Origin::sending("stored");
    let proxy = Proxy::before(&origin, PICTURES);
    let mut client = proxy.connect();
    let head = ["Expect: 100-continue", "Content-Length: 999"];
    assert_eq!(client.begin("PUT /a", &head).response().status(), 100);

    proxy.reload(&format!("[[route]]\nupstream = '{}'\nupload.allow = ['application/pdf']", origin.address));
    client.send(&picture(999)[..2]);
    eventually("the new rules", || {
        (put(&mut proxy.connect(), &sample("red.pdf")).status() == 200).then_some(())
    });
    client.send(&picture(999)[2..]);
    assert_eq!(client.response().status(), 200);
    eventually("the old rules to go", || (put(&mut client, &picture(999)).status() == 415).then_some(()));
}

#[test]
fn a_mistake_in_the_table_is_reported_at_its_line() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("sniffgate.toml");
    for (table, line, cause) in [
        ("allow = [\n'image/png',\n'jpg']", 6, "\"jpg\" cannot be allowed"),
        ("allow = []", 4, "`allow` is empty"),
        ("max_size = 0", 4, "expected a size"),
        ("max_sise = 9", 4, "`max_size`"),
        ("in_parts = true", 3, "checks nothing"),
        ("max_size = 9\nprotocol = 'ftp'", 5, "one of: http, form, s3, tus"),
        ("[route.upload.fields.cv]\nallow = ['pdf']", 5, "\"pdf\" cannot be allowed"),
        ("[route.upload.fields.cv]\nalow = []", 5, "`alow`"),
    ] {
        std::fs::write(&path, format!("[[route]]\nupstream = '127.0.0.1:1'\n[route.upload]\n{table}"))
            .unwrap();
        let message = refusal(sniffgate().args(["check", "--config"]).arg(&path));
        assert!(message.contains(&format!(".toml:{line}")) && message.contains(cause), "{message}");
    }
}
