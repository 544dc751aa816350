//! TLS towards clients and towards origins.

use std::{fs, path::Path};

use rustls::{ClientConnection, StreamOwned};
use tokio_rustls::TlsConnector;

use super::http2;
use crate::support::*;

fn config(origin: &Origin, certificate: &Path, key: &Path) -> String {
    format!(
        "[[listener]]\naddress = 0\ncertificate = {certificate:?}\nkey = {key:?}\n[[route]]\nupstream = '{}'\n",
        origin.address
    )
}

fn connect(proxy: &Proxy, authority: &Authority) -> Wire {
    let connection =
        ClientConnection::new(authority.client("http/1.1"), "files.test".try_into().unwrap()).unwrap();
    Wire::new(StreamOwned::new(connection, Wire::socket(proxy.address)))
}

#[tokio::test]
async fn clients_get_both_versions_of_http_over_tls() {
    let (origin, authority) = (Origin::sending(vec![b'a'; 3_000_000]), Authority::new());
    let (certificate, key) = authority.issue("files.test");
    let proxy = Proxy::with_config(&config(&origin, &certificate, &key), &mut sniffgate());
    assert!(proxy.connect().begin("GET /", &[]).head().is_err());
    assert_eq!(connect(&proxy, &authority).get("/").body.len(), 3_000_000);
    assert_eq!(origin.last_request().get("x-forwarded-proto"), "https");

    let socket = tokio::net::TcpStream::connect(proxy.address).await.unwrap();
    let tls = TlsConnector::from(authority.client("h2"))
        .connect("files.test".try_into().unwrap(), socket)
        .await
        .unwrap();
    assert_eq!(tls.get_ref().1.alpn_protocol(), Some(&b"h2"[..]));
    assert_eq!(
        http2::handshake(tls).await.send_request(http2::get()).await.unwrap().headers()["sniffed-type"],
        "text/plain"
    );
}

#[test]
fn a_handshake_that_never_ends_is_given_up() {
    let authority = Authority::new();
    let (certificate, key) = authority.issue("files.test");
    let config = config(&Origin::manual(), &certificate, &key) + "[timeouts]\nclient_head = '200ms'";
    let proxy = Proxy::with_config(&config, &mut sniffgate());
    let mut client = proxy.connect();
    assert!(client.send([0x16, 3, 1]) && client.is_closed());
}

#[test]
fn a_reload_picks_up_new_certificate_files() {
    let (origin, old, new) = (Origin::sending("ok"), Authority::new(), Authority::new());
    let (certificate, key) = old.issue("files.test");
    let config = config(&origin, &certificate, &key);
    let proxy = Proxy::with_config(&config, &mut sniffgate());
    let mut open = connect(&proxy, &old);
    assert_eq!(open.get("/").text(), "ok");

    let (new_certificate, new_key) = new.issue("files.test");
    fs::copy(new_certificate, certificate).unwrap();
    proxy.reload(&config);
    let event = proxy.event("not reloaded; the old settings stay", 1);
    assert!(event["cause"].as_str().unwrap().contains("sniffgate.toml:3: cannot use"), "{event}");
    assert_eq!(connect(&proxy, &old).get("/").text(), "ok");

    fs::copy(new_key, key).unwrap();
    proxy.reload(&config);
    proxy.event("reloaded", 1);
    assert_eq!([connect(&proxy, &new).get("/").text(), open.get("/").text()], ["ok", "ok"]);
    assert!(connect(&proxy, &old).begin("GET /", &[]).head().is_err());
}

#[test]
fn an_origin_must_prove_its_name_to_a_trusted_authority() {
    let (trusted, stranger) = (Authority::new(), Authority::new());
    let given = format!("upstream_ca = {:?}", trusted.file());
    for (setting, system, signer, name, status) in [
        (&*given, &stranger, &trusted, "localhost", 200),
        ("", &trusted, &trusted, "localhost", 200),
        (&given, &stranger, &stranger, "localhost", 502),
        ("", &trusted, &stranger, "localhost", 502),
        (&given, &trusted, &trusted, "other.test", 502),
    ] {
        let origin = Origin::manual();
        let config =
            format!("[[route]]\nupstream = 'https://localhost:{}'\n{setting}", origin.address.port());
        let proxy = Proxy::with_config(
            &config,
            sniffgate().env("SSL_CERT_FILE", system.file()).env_remove("SSL_CERT_DIR"),
        );
        let mut client = proxy.connect();
        client.begin("GET /", &[]);
        let mut server = signer.serve(name, origin.accept_socket());
        assert_eq!(server.head().is_ok(), status == 200);
        server.reply(200, &[], "ok");
        assert_eq!(client.response().status(), status);
        if status == 502 {
            proxy.expect_metric(r#"origin_errors_total{kind="tls"} 1"#);
        }
    }
}
