//! `scan s3://` against stores that the tests play. `tests/real/bucket_scan.py` has a real one.

use std::{
    collections::HashMap,
    process::Command,
    sync::atomic::{AtomicUsize, Ordering},
};

use serde_json::json;

use super::*;
use crate::support::{HTML, Message, Origin, Program, Wire, eventually, refusal};

/// `scan` with no `AWS_*` variable but the test's own.
fn scan(store: &Origin, args: &[&str]) -> Command {
    let mut command = sniffgate();
    command
        .env_clear()
        .args(["scan", "--json", "--all", "--endpoint", &store.address.to_string()])
        .args(args);
    command
}

fn entries(command: &mut Command) -> (i32, Vec<Value>) {
    let output = command.output().unwrap();
    let lines = str::from_utf8(&output.stdout).unwrap().lines();
    (output.status.code().unwrap(), lines.map(|line| serde_json::from_str(line).unwrap()).collect())
}

/// `keys` are as the store encodes them.
fn page(keys: impl IntoIterator<Item = impl AsRef<str>>, token: Option<&str>) -> String {
    let entry = |key: &str| format!("<Contents><Key>{key}</Key><Size>9</Size></Contents>");
    let contents: String = keys.into_iter().map(|key| entry(key.as_ref())).collect();
    let more = token.map(|token| {
        format!("<IsTruncated>true</IsTruncated><NextContinuationToken>{token}</NextContinuationToken>")
    });
    format!(
        "<?xml version=\"1.0\"?>\n<ListBucketResult xmlns=\"http://s3.amazonaws.com/doc/2006-03-01/\">\
         {}{contents}<EncodingType>url</EncodingType></ListBucketResult>",
        more.unwrap_or_default()
    )
}

fn query(request: &Message) -> HashMap<String, String> {
    let (_, query) = request.target().split_once('?').unwrap_or_default();
    form_urlencoded::parse(query.as_bytes()).into_owned().collect()
}

fn is_listing(request: &Message) -> bool {
    query(request).contains_key("list-type")
}

/// A store whose pages `list` gives, by their token, and whose objects `answer` sends.
fn store(
    list: impl Fn(&str) -> String + Send + Sync + 'static,
    answer: impl Fn(&Message, &mut Wire) + Send + Sync + 'static,
) -> Origin {
    Origin::serving(move |request, wire| {
        if is_listing(request) {
            wire.reply(200, &[], list(query(request).get("continuation-token").map_or("", String::as_str)));
        } else {
            answer(request, wire);
        }
    })
}

fn send_range(request: &Message, wire: &mut Wire, fields: &[&str], object: &[u8]) {
    let last: usize = request.get("range").strip_prefix("bytes=0-").unwrap().parse().unwrap();
    let last = last.min(object.len() - 1);
    let range = format!("Content-Range: bytes 0-{last}/{}", object.len());
    wire.reply(206, &[fields, &[&range]].concat(), &object[..=last]);
}

fn send_text(request: &Message, wire: &mut Wire) {
    send_range(request, wire, &["Content-Type: text/plain"], b"some text");
}

#[test]
fn every_page_is_read_in_order_and_each_object_by_one_range() {
    let list = |token: &str| match token {
        "" => page(["a+b%2B/%C3%A9.txt", "a+b%2B/%1B%26"], Some("t+/=&amp;1")),
        "t+/=&1" => page([""; 0], Some("2")),
        _ => page(["a+b%2B/z"], None),
    };
    let store = store(list, send_text);
    let (status, found) = entries(&mut scan(&store, &["s3://files/a b+", "--jobs", "1"]));
    let sources: Vec<_> = found.iter().map(|entry| entry["source"].as_str().unwrap()).collect();
    assert_eq!(sources, ["s3://files/a b+/é.txt", "s3://files/a b+/\x1b&", "s3://files/a b+/z"]);
    assert_eq!(status, 0);

    let (listings, reads): (Vec<_>, Vec<_>) = store.requests().into_iter().partition(is_listing);
    assert!(listings.len() == 3 && listings.iter().all(|request| query(request)["prefix"] == "a b+"));
    assert_eq!(reads[0].line, "GET /files/a%20b%2B/%C3%A9.txt HTTP/1.1");
    assert!(reads.len() == 3 && reads.iter().all(|request| request.get("range") == "bytes=0-8191"));
}

#[test]
fn the_listing_stays_one_page_ahead_however_large_the_bucket() {
    let endless = |token: &str| page((0..1000).map(|n| format!("{token}{n}")), Some(&format!("{token}x")));
    let store = store(endless, send_text);
    let program = Program::spawn(&mut scan(&store, &["s3://files"]));
    eventually("the third page", || program.stdout().contains("s3://files/xx0").then_some(()));

    let (mut listed, mut read) = (0, 0);
    for request in store.requests() {
        *(if is_listing(&request) { &mut listed } else { &mut read }) += 1;
        assert!(listed * 1000 <= read + 1000 + 512, "{listed} pages after {read} objects");
    }
}

#[test]
fn more_is_read_only_of_an_object_whose_coding_needs_it() {
    // A gzip header may hold a comment of any length.
    let (header, rest) = GZIPPED_HTML.split_at(10);
    let padded = [&header[..3], b"\x10", &header[4..], &[b'a'; 20_000], b"\0", rest].concat();
    let store = store(
        |_| page(["coded.png", "unranged.png"], None),
        move |request, wire| {
            if request.target().contains("coded") {
                send_range(request, wire, &["Content-Type: image/png", "Content-Encoding: gzip"], &padded);
            } else {
                wire.send("HTTP/1.1 200 OK\r\nContent-Type: image/png\r\n\r\n<html>");
                while wire.send([b' '; 4096]) {}
            }
        },
    );
    let (status, found) = entries(&mut scan(&store, &["s3://files/"]));
    assert_eq!((status, found.len(), store.requests().len()), (1, 2, 4));
    for entry in found {
        assert_eq!([&entry["mismatch"], &entry["safe_label"]], ["disguised", "application/octet-stream"]);
    }
}

#[test]
fn a_passing_failure_is_tried_again_and_a_lasting_one_is_a_finding() {
    let attempts = AtomicUsize::new(0);
    let store = store(
        |token| {
            if token.is_empty() { page(["busy", "gone", "shifted"], Some("1")) } else { "<html>".to_owned() }
        },
        move |request, wire| match request.target() {
            "/files/busy" if attempts.fetch_add(1, Ordering::Relaxed) == 0 => wire.reply(503, &[], ""),
            "/files/busy" => send_text(request, wire),
            "/files/gone" => wire.reply(404, &[], "<Error><Code>NoSuchKey</Code></Error>"),
            _ => wire.reply(206, &["Content-Range: bytes 1-38/99"], HTML),
        },
    );
    let (status, found) = entries(&mut scan(&store, &["s3://files"]));
    assert_eq!((status, &found[0]["findings"]), (1, &json!([])));
    assert_eq!(found[1]["error"], "the store answered 404 (NoSuchKey)");
    assert_eq!(found[2]["error"], "the store sent another range than was asked for");
    assert!(found[3]["error"].as_str().unwrap().starts_with("cannot list the remaining objects: "));
}

#[test]
fn what_is_no_listing_does_not_scan_clean() {
    let error = |inside: &str| format!("<Error>{inside}</Error>");
    for (status, field, body, cause) in [
        (200, "A: b", "<!doctype html><title>Console</title>".to_owned(), "not its console"),
        (200, "A: b", "<ListAllMyBucketsResult/>".to_owned(), "no listing"),
        (200, "A: b", page(["a"], None).replace("</ListBucketResult>", ""), "no listing"),
        (200, "A: b", page([""; 0], None), "no key starts with this prefix"),
        (200, "A: b", page([""; 0], Some("")), "no token that leads on"),
        (200, "A: b", page([""; 0], Some("same")), "no token that leads on"),
        (
            403,
            "A: b",
            error("<Code>AccessDenied</Code>"),
            "403 (AccessDenied); no credentials were sent, so set AWS_",
        ),
        (400, "A: b", error("<Region>eu-west-1</Region>"), "give --region eu-west-1"),
        (301, "X-Amz-Bucket-Region: eu-west-2", String::new(), "give --region eu-west-2"),
        (307, "Location: /elsewhere", String::new(), "the store answered 307"),
    ] {
        let store = Origin::serving(move |_, wire| wire.reply(status, &[field], &body));
        let (status, found) = entries(&mut scan(&store, &["s3://files/a"]));
        assert!(status == 2 && found[0]["error"].as_str().unwrap().contains(cause), "{cause}: {found:?}");
    }
}

#[test]
fn the_variables_are_used_and_no_credential_is_printed() {
    let store = Origin::serving(|request, wire| {
        wire.reply(
            403,
            &[],
            format!("<Error><Code>No</Code><Message>{:?}</Message></Error>", query(request)),
        );
    });
    let output = sniffgate()
        .env_clear()
        .envs(
            ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"].map(|name| (name, "hunter2")),
        )
        .envs([("AWS_REGION", "eu-west-1"), ("AWS_ENDPOINT_URL", &format!("http://{}/", store.address))])
        .args(["scan", "S3://files"])
        .output()
        .unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(printed.contains("403 (No)") && !printed.contains("hunter2"), "{printed}");
    let proof = store.last_request().get("authorization");
    assert!(proof.contains("Credential=hunter2/") && proof.contains("/eu-west-1/s3/aws4_request,"));
}

#[test]
fn a_key_with_a_dot_segment_is_signed_and_sent_as_it_is() {
    let store = store(
        |_| page(["a/../public", "./private", "a/..b/c."], None),
        |request, wire| match request.target() {
            "/files/a/../public" => send_range(request, wire, &[], HTML),
            "/files/./private" | "/files/a/..b/c." if !request.get("authorization").is_empty() => {
                send_text(request, wire)
            }
            _ => wire.reply(403, &[], ""),
        },
    );
    let credentials = [("AWS_ACCESS_KEY_ID", "a"), ("AWS_SECRET_ACCESS_KEY", "b")];
    let (_, found) = entries(scan(&store, &["s3://files"]).envs(credentials));
    let findings: Vec<_> = found.iter().map(|entry| &entry["findings"][0]).collect();
    assert_eq!(json!(findings), json!(["script", null, null]));
}

#[test]
fn a_list_may_name_buckets_and_a_route_may_guard_them() {
    let store = store(|_| page(["a.html"], None), |request, wire| send_range(request, wire, &[], HTML));
    let directory = tempfile::tempdir().unwrap();
    std::fs::write(directory.path().join("list"), "\u{FEFF}s3://one\r\ns3://two/a # ours\r\n").unwrap();
    std::fs::write(directory.path().join("a.toml"), "[[route]]\nactive = 'sandbox'").unwrap();
    let (_, found) = entries(scan(&store, &["--urls", "list", "--config", "a.toml"]).current_dir(&directory));
    assert_eq!([&found[0]["source"], &found[1]["source"]], ["s3://one/a.html", "s3://two/a.html"]);
    assert_eq!(found[1]["guard"]["action"], "sandbox");
}

#[test]
fn slips_are_named_before_anything_is_sent() {
    let store = Origin::sending("");
    assert!(refusal(&mut scan(&store, &["files/a"])).contains("given as s3://BUCKET/PREFIX"));
    assert!(refusal(&mut scan(&store, &["s3://files", "--region", "a/b"])).contains("a region is a name"));
    let with_bucket = format!("{}/files", store.address);
    assert!(
        refusal(sniffgate().args(["scan", "s3://a", "--endpoint", &with_bucket])).contains("address alone")
    );
    for (argument, cause) in [("s3://", "names no bucket"), ("s3://me:hunter2@store:9000/a", "in --endpoint")]
    {
        let (status, found) = entries(&mut scan(&store, &[argument]));
        let entry = found[0].to_string();
        assert!(status == 2 && entry.contains(cause) && !entry.contains("hunter2"), "{entry}");
    }
    assert!(store.requests().is_empty());
}

#[test]
fn a_repair_is_refused_for_all_but_one_bucket() {
    let store = Origin::sending("");
    for (args, cause) in [
        (&[".", "--fix"][..], "--fix is for a bucket"),
        (&["http://127.0.0.1:1/a", "--fix", "--yes"], "--fix is for a bucket"),
        (&["s3://one", "s3://two", "--fix"], "one s3://BUCKET/PREFIX at a time"),
        (&["s3://files", "--yes"], "give both"),
        (&[".", "--undo", "journal"], "--undo is for a bucket"),
        (&["--undo", "s3://files"], "needs the journal"),
    ] {
        assert!(refusal(&mut scan(&store, args)).contains(cause), "{args:?}");
    }
    assert!(store.requests().is_empty());
}

#[test]
fn a_faulty_journal_is_refused_before_anything_is_restored() {
    let store = Origin::sending("");
    let heading = r#"{"sniffgate_journal":1,"bucket":"files","endpoint":null,"region":"us-east-1"}"#;
    let labels = json!({ "content_type": "text/html", "content_disposition": null });
    let change = json!({ "change": {
        "key": "a", "before": labels, "after": labels, "size": 1, "first_bytes_sha256": "", "kept": {},
        "original": { "etag": "", "last_modified": "", "version_id": null },
    }})
    .to_string();
    let directory = tempfile::tempdir().unwrap();
    for (text, cause) in [
        (String::new(), "does not start as a journal"),
        (r#"{"source":"s3://files/a"}"#.to_owned(), "does not start as a journal"),
        (r#"{"sniffgate_journal":2}"#.to_owned(), "version 2, which needs a newer sniffgate"),
        (heading.replace("files", "other"), "is a journal of s3://other"),
        (format!("{heading}\n{change}\n{}\n{change}\n", &change[..30]), "line 3 is damaged"),
        (format!("{heading}\n{}\n", change.replace("content_type", "type")), "line 2 is damaged"),
        (format!("{heading}\n{change}\n{}", "a".repeat(2 << 20)), "line 3 is too long"),
    ] {
        std::fs::write(directory.path().join("journal"), text).unwrap();
        let message = refusal(scan(&store, &["s3://files", "--undo", "journal"]).current_dir(&directory));
        assert!(message.contains(cause), "{cause}: {message}");
    }
    assert!(store.requests().is_empty());
}
