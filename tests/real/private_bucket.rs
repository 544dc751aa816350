//! A route with `s3` before MinIO, with credentials that would allow everything.

use std::fs;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::{
    minio::{CREDENTIALS, Minio},
    python,
};
use crate::{
    proxy::{
        load::{reader, under_load},
        outages::state,
    },
    support::*,
};

const KEYS: [&str; 9] = [
    "a.txt",
    "a b.txt",
    "a+b.txt",
    "café/über ñ.txt",
    "日本.txt",
    "100%.txt",
    "%41.txt",
    "why? #1;&=.txt",
    "(it's)*~,@$!:.txt",
];

fn before(stores: &[&Minio], secret: &str) -> Proxy {
    let stores: Vec<_> = stores.iter().map(|store| store.address.to_string()).collect();
    let config =
        format!("workers = 2\n[[route]]\nupstream = {stores:?}\nupstream_path = '/hidden-name'\ns3 = {{}}");
    let keys = [("AWS_ACCESS_KEY_ID", CREDENTIALS[0].1), ("AWS_SECRET_ACCESS_KEY", secret)];
    Proxy::with_config(&config, sniffgate().envs(keys))
}

#[track_caller]
fn assert_tells_nothing(response: &Message) {
    let all = format!("{:?}{}", response.fields, response.text());
    assert!(["hidden-name", "confidential", "testkey", "<"].iter().all(|word| !all.contains(word)), "{all}");
}

#[test]
#[ignore = "needs minio, and python3 with boto3"]
fn a_private_buckets_objects_can_be_read_and_nothing_else_can_be_had() {
    let minio = Minio::start();
    minio.run_client(python("private_bucket.py").args(KEYS));
    assert_eq!(Wire::connect(minio.address).get("/hidden-name/a.txt").status(), 403);
    let proxy = before(&[&minio], CREDENTIALS[1].1);

    for key in KEYS {
        let response = proxy.get(&format!("/{}", utf8_percent_encode(key, NON_ALPHANUMERIC)));
        assert_eq!(response.text(), key);
        assert_tells_nothing(&response);
    }
    for (path, key) in [
        ("/a+b.txt", "a+b.txt"),
        ("/(it's)*~,@$!:.txt", KEYS[8]),
        ("/caf%c3%a9/%c3%bcber%20%c3%b1.txt", KEYS[3]),
    ] {
        assert_eq!(proxy.get(path).text(), key);
    }

    // The video has no label, so its type shows that the probe was signed too.
    let video = fs::read(project("crates/sniffgate/src/commands/demo/samples/clip.mp4")).unwrap();
    let ask = |line: &str, fields: &[&str]| proxy.connect().begin(line, fields).response();
    let middle = ask("GET /clip", &["Range: bytes=1000-1999"]);
    assert_eq!(
        (middle.status(), &*middle.get("content-type"), &*middle.body),
        (206, "video/mp4", &video[1000..2000])
    );
    let head = proxy.connect().begin("HEAD /clip", &[]).head().unwrap();
    assert_eq!(
        [head.get("content-type"), head.get("content-length")],
        ["video/mp4".into(), video.len().to_string()]
    );
    assert_eq!(ask("GET /clip", &[&format!("If-None-Match: {}", head.get("etag"))]).status(), 304);

    for (line, field, status) in [
        ("GET /", "", 404),
        ("GET /?list-type=2", "", 404),
        ("GET /?location", "", 404),
        ("GET //", "", 404),
        ("GET /%2F?versions", "", 404),
        ("GET /caf%C3%A9/", "", 404),
        ("GET /caf%C3%A9", "", 404),
        ("GET /a//b", "", 404),
        ("GET /a/%20./b", "", 404),
        ("GET /missing", "", 404),
        ("GET /other/a.txt", "", 404),
        ("GET /a.txt", "Host: other.127.0.0.1", 200),
        ("GET /../other/a.txt", "", 400),
        ("GET /%2e%2e%2fother/a.txt", "", 400),
        ("GET /..%5Cother%5Ca.txt", "", 400),
        ("GET /a.txt?acl&tagging&response-content-type=text/html", "", 200),
        ("GET /a.txt", "Authorization: AWS4-HMAC-SHA256 wrong", 200),
        ("GET /a.txt", "X-Amz-Object-Attributes: ETag", 200),
        ("GET /a.txt", "Range: bytes=99-", 416),
        ("GET /a.txt", "If-Match: \"old\"", 412),
        ("PUT /new", "X-Amz-Copy-Source: /other/a.txt", 405),
        ("DELETE /a.txt", "", 405),
        ("POST /?delete", "", 405),
        ("GET /new", "", 404),
    ] {
        let response = ask(line, &[if field.is_empty() { "Accept: */*" } else { field }]);
        assert_eq!(response.status(), status, "{line} {field}");
        assert!(status != 200 || response.text() == "a.txt", "{line} {field}");
        assert_tells_nothing(&response);
    }

    let misconfigured = before(&[&minio], "wrong");
    let refused = misconfigured.get("/a.txt");
    assert_eq!(refused.status(), 403);
    assert_tells_nothing(&refused);
    assert_eq!(misconfigured.event("the store refused a read", 1)["code"], "SignatureDoesNotMatch");
}

#[test]
#[ignore = "needs minio, and python3 with boto3"]
fn killing_one_of_two_stores_under_load_fails_no_get() {
    // At an address of its own, no other test can take its port while it is gone.
    let (victim, survivor) = (Minio::start_at("127.0.0.2:0"), Minio::start());
    for store in [&victim, &survivor] {
        store.run_client(python("private_bucket.py").arg("a.txt"));
    }
    let proxy = before(&[&victim, &survivor], CREDENTIALS[1].1);
    let address = victim.address;

    let large: Vec<u8> = (0..251).cycle().take(251 * 4000).collect();
    let objects = [("/a.txt", &b"a.txt"[..]), ("/large", &large)].repeat(2);
    let mut clients: Vec<_> = objects.iter().map(|(path, body)| reader(&proxy, path, body)).collect();
    clients.iter_mut().for_each(|read| read());
    let _back = under_load(clients, || {
        let back = victim.crash(|| proxy.expect_metric(&state(address, 0)));
        proxy.expect_metric(&state(address, 1));
        back
    });
    drop(survivor);
    assert_eq!(proxy.get("/a.txt").text(), "a.txt");
}
