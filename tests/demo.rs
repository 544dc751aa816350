//! `sniffgate demo`, without a browser.

use std::{
    net::{SocketAddr, TcpListener},
    process::Command,
};

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::*;

const MIB: usize = 1 << 20;

pub struct Demo {
    program: Program,
    pub address: SocketAddr,
    pub unguarded: SocketAddr,
}

impl Demo {
    pub fn start() -> Self {
        Self::with(&["--listen", "0"])
    }

    pub fn with(flags: &[&str]) -> Self {
        let program = Program::spawn(sniffgate().arg("demo").args(flags));
        let printed = eventually("the greeting", || Some(program.stdout()).filter(|text| !text.is_empty()));
        let mut addresses = printed.split("http://").filter_map(|url| url.split('/').next()?.parse().ok());
        Self { program, address: addresses.next().unwrap(), unguarded: addresses.last().unwrap() }
    }

    fn get(&self, target: &str) -> Message {
        ask(self.address, &format!("GET {target}"), &[], b"")
    }

    fn json(&self, target: &str) -> Value {
        serde_json::from_slice(&self.get(target).body).expect(target)
    }

    /// Gives the upload's path.
    pub fn upload(&self, body: &[u8]) -> String {
        let answer = ask(self.address, "PUT /api/upload", &[], body);
        assert_eq!(answer.status(), 200, "{}", answer.text());
        serde_json::from_slice::<Value>(&answer.body).unwrap()["path"].as_str().unwrap().to_owned()
    }

    fn has(&self, path: &str) -> bool {
        ask(self.unguarded, &format!("GET {path}"), &["Range: bytes=0-0"], b"").status() != 404
    }
}

/// Sends a request, with a length and, unless `fields` has one, the right `Host`.
fn ask(address: SocketAddr, line: &str, fields: &[&str], body: &[u8]) -> Message {
    let (host, length) = (format!("Host: {address}"), format!("Content-Length: {}", body.len()));
    let mut fields = [fields, &[&length]].concat();
    if !fields.iter().any(|field| field.starts_with("Host:")) {
        fields.push(&host);
    }
    let mut wire = Wire::connect(address);
    wire.begin(line, &fields).send(body);
    wire.response()
}

fn escape(text: &str) -> String {
    form_urlencoded::byte_serialize(text.as_bytes()).collect()
}

#[test]
fn the_guard_repairs_or_defuses_each_sample() {
    let demo = Demo::start();
    let expected = [
        ("invoice", "application/octet-stream", true),
        ("photo.png", "image/png", false),
        ("logo.svg", "image/svg+xml", true),
        ("clip.mp4", "video/mp4", false),
        ("notes.txt", "text/plain; charset=utf-8", false),
        ("avatar.jpg", "image/jpeg", false),
        ("comment", "text/plain; charset=utf-8", false),
        ("chart.png", "text/html", true),
    ];
    let samples = demo.json("/api/setup")["samples"].take();
    assert_eq!(samples.as_array().unwrap().len(), expected.len());
    for (sample, (name, served, is_download)) in samples.as_array().unwrap().iter().zip(expected) {
        let path = format!("/files/{name}");
        let (guarded, bare) = (demo.get(&path), ask(demo.unguarded, &format!("GET {path}"), &[], b""));
        assert_eq!((&sample["path"], &sample["label"]), (&json!(path), &json!(bare.get("content-type"))));
        assert_eq!((&*guarded.get("content-type"), guarded.is_sandboxed()), (served, is_download), "{name}");
        assert_eq!((guarded.status(), &guarded.body), (200, &bare.body), "{name}");
    }
}

#[test]
fn a_report_shows_the_headers_that_both_ports_really_send() {
    let demo = Demo::start();
    for name in ["invoice", "photo.png", "notes.txt", "logo.svg"] {
        for query in ["", "?label=", "?label=text/html&nosniff", "?label=image/gif%3Bq=%22%C3%A9%22"] {
            let target = format!("/files/{name}{query}");
            let report = demo.json(&format!("/api/report{target}"));
            for (side, address) in [("origin", demo.unguarded), ("guard", demo.address)] {
                let mut fields = ask(address, &format!("GET {target}"), &[], b"").fields;
                let unshown = ["date", "connection", "content-length"];
                fields.retain(|(name, _)| !unshown.contains(&&**name));
                let mut sent: Vec<_> =
                    fields.iter().map(|(name, value)| format!("{name}: {value}")).collect();
                let mut shown: Vec<String> = serde_json::from_value(report[side]["headers"].clone()).unwrap();
                sent.sort();
                shown.sort();
                assert_eq!(shown, sent, "{side} {target}");
            }
        }
    }
}

#[test]
fn a_report_tells_the_browsers_apart_and_gives_the_deciding_bytes() {
    let report = Demo::start().json("/api/report/files/comment");
    let runs = |side: &str, index: usize| report[side]["browsers"][index]["runs_script"].as_bool().unwrap();
    assert_eq!([runs("origin", 0), runs("origin", 1)], [true, false], "Chromium and Firefox");
    assert_eq!([0, 1, 2].map(|index| runs("guard", index)), [false; 3]);
    assert_eq!(report["readings"][0]["bytes"], json!({ "start": 0, "end": "<b".len() }));
}

#[test]
fn a_report_says_what_the_viewer_can_make_of_the_bytes() {
    let demo = Demo::start();
    let tiff = demo.upload(&sample("red.tiff"));
    for (file, label, appearance) in [
        ("/files/photo.png", "image/gif", "picture"),
        ("/files/invoice", "image/png", "broken-picture"),
        ("/files/clip.mp4", "image/png", "broken-picture"),
        (&tiff, "image/png", "broken-picture"),
        ("/files/clip.mp4", "video/mp4", "player"),
        ("/files/notes.txt", "video/mp4", "broken-player"),
        ("/files/photo.png", "application/pdf", "broken-pdf"),
        ("/files/photo.png", "image/svg%2Bxml", "xml-error"),
        ("/files/notes.txt", "text/xml", "xml-error"),
        ("/files/logo.svg", "image/svg%2Bxml", "xml-script"),
        ("/files/avatar.jpg", "text/html", "script"),
        ("/files/invoice", "text/plain", "text"),
    ] {
        let report = demo.json(&format!("/api/report{file}?label={label}"));
        assert_eq!(report["origin"]["browsers"][0]["appearance"], appearance, "{file} as {label}");
    }
}

#[test]
fn a_rule_that_finds_nothing_says_so_before_the_label_stands() {
    let report = Demo::start().json("/api/report/files/invoice?label=text/html");
    let reason = report["readings"][1]["reason"].as_str().unwrap();
    let clauses: Vec<_> = reason.split("; ").collect();
    assert!(
        matches!(clauses[..], [_, found, "so the label stands."] if found.starts_with("no ")),
        "{reason}"
    );
}

#[test]
fn the_unguarded_link_names_the_host_as_the_page_was_named() {
    let demo = Demo::start();
    for name in ["127.0.0.1", "localhost"] {
        let host = format!("Host: {name}:{}", demo.address.port());
        let answer = ask(demo.address, "GET /api/report/files/invoice?name=a;b.txt&nosniff", &[&host], b"");
        let link = format!("http://{name}:{}/files/invoice/a%3Bb.txt?nosniff", demo.unguarded.port());
        assert_eq!(serde_json::from_slice::<Value>(&answer.body).unwrap()["origin"]["link"], link);
    }
}

#[test]
fn a_file_of_any_size_has_a_report() {
    let demo = Demo::start();
    for size in [0, 1, 8192, 8193, MIB] {
        let path = demo.upload(&vec![b' '; size]);
        for label in ["", "text/xml", "multipart/x-mixed-replace%3Bboundary=b"] {
            let report = demo.json(&format!("/api/report{path}?label={label}"));
            assert_eq!(
                (&report["size"], &report["guard"]["browsers"][0]["runs_script"]),
                (&json!(size), &json!(false))
            );
        }
    }
}

#[test]
#[ignore = "needs curl"]
fn the_printed_curl_line_shows_a_guarded_response() {
    let demo = Demo::start();
    let printed = demo.program.stdout();
    let line = printed.lines().find(|line| line.trim_start().starts_with("curl ")).unwrap();
    let output = Command::new("sh").args(["-c", line]).env("no_proxy", "127.0.0.1").output().unwrap();
    let shown = String::from_utf8(output.stdout).unwrap();
    for part in ["200 OK", "content-disposition: attachment", "action=download", "<script>"] {
        assert!(shown.contains(part), "no {part} in {shown}");
    }
}

#[test]
fn files_have_validators_and_ranges() {
    let demo = Demo::start();
    let whole = demo.get("/files/clip.mp4");
    let (length, tag) = (whole.body.len(), whole.get("etag"));
    let get = |fields: &[&str]| ask(demo.address, "GET /files/clip.mp4", fields, b"");
    for (range, status, span) in [
        ("1000-1999", 206, 1000..2000),
        ("1000-", 206, 1000..length),
        ("-10", 206, length - 10..length),
        ("0-18446744073709551615", 206, 0..length),
        ("0-1,5-6", 200, 0..length),
        ("5-2", 200, 0..length),
    ] {
        let part = get(&[&format!("Range: bytes={range}")]);
        assert_eq!((part.status(), &*part.get("content-type")), (status, "video/mp4"), "{range}");
        assert_eq!(part.body, whole.body[span], "{range}");
    }
    assert_eq!(get(&[&format!("Range: bytes={length}-")]).status(), 416);
    assert_eq!(get(&["Range: bytes=0-1", "If-Range: \"old\""]).status(), 200);
    assert_eq!(get(&[&format!("If-None-Match: {tag}")]).status(), 304);
}

#[test]
fn uploads_stay_under_the_stated_caps_and_the_oldest_go_first() {
    let demo = Demo::start();
    assert_eq!(demo.json("/api/setup")["limits"], json!({ "file": 16, "total": 64, "count": 100 }));
    let host = format!("Host: {}", demo.address);
    for (framing, status) in [("Content-Length: 16777217", 413), ("Transfer-Encoding: chunked", 411)] {
        let mut wire = Wire::connect(demo.address);
        wire.begin("PUT /api/upload", &[&host, framing]).send("1\r\nx\r\n");
        assert_eq!(wire.response().status(), status);
    }

    let large = [(); 4].map(|()| demo.upload(&vec![0; 16 * MIB]));
    assert!(large.iter().all(|path| demo.has(path)));
    let small: Vec<_> = (0..97).map(|_| demo.upload(b"x")).collect();
    assert_eq!(large.each_ref().map(|path| demo.has(path)), [false, true, true, true], "by size");
    demo.upload(b"");
    assert_eq!(large.each_ref().map(|path| demo.has(path)), [false, false, true, true], "by count");
    assert!(demo.has(&small[0]) && demo.has("/files/invoice"));
}

#[test]
fn uploads_in_progress_count_against_the_cap() {
    let demo = Demo::start();
    let upload = || ask(demo.address, "PUT /api/upload", &[], b"x");
    let mut stalled = Vec::new();
    let refusal = eventually("the memory to fill", || {
        let mut wire = Wire::connect(demo.address);
        wire.begin("PUT /api/upload", &[&format!("Host: {}", demo.address), "Content-Length: 16777216"]);
        stalled.push(wire);
        Some(upload()).filter(|answer| answer.status() != 200)
    });
    assert!(stalled.len() >= 4 && refusal.text().contains("fill the memory"), "{}", refusal.text());
    drop(stalled);
    eventually("the memory to be free", || (upload().status() == 200).then_some(()));
}

#[test]
fn other_sites_can_neither_upload_nor_read() {
    let demo = Demo::start();
    let path = demo.upload(b"secret");
    let (file, report) = (format!("GET {path}"), format!("GET /api/report{path}"));
    let (other_port, rebound) =
        (format!("Origin: http://{}", demo.unguarded), format!("Host: evil.test:{}", demo.address.port()));
    let strangers: [&[&str]; 7] = [
        &[&other_port],
        &["Origin: null"],
        &["Sec-Fetch-Site: same-site"],
        &["Sec-Fetch-Site: cross-site", "Sec-Fetch-Mode: no-cors", "Sec-Fetch-Dest: script"],
        &["Sec-Fetch-Site: cross-site", "Sec-Fetch-Mode: navigate", "Sec-Fetch-Dest: iframe"],
        &[&rebound, "Sec-Fetch-Site: same-origin"],
        &["Host: 127.0.0.1.evil.test", "Sec-Fetch-Mode: navigate", "Sec-Fetch-Dest: document"],
    ];
    for fields in strangers {
        for line in [
            "PUT /api/upload",
            "OPTIONS /api/upload",
            "GET /api/setup",
            "GET /api/state",
            "GET /",
            &file,
            &report,
        ] {
            assert_eq!(ask(demo.address, line, fields, b"").status(), 403, "{line} {fields:?}");
        }
    }
    for fields in &strangers[1..] {
        assert_eq!(ask(demo.unguarded, &file, fields, b"").status(), 403, "{fields:?}");
    }
    // An upload's script is at home on the unguarded port, where there is nothing to find.
    for (line, status) in
        [("PUT /api/upload", 403), (&report, 404), ("GET /files/", 404), ("GET /files/private", 404)]
    {
        assert_eq!(ask(demo.unguarded, line, &[&other_port], b"").status(), status, "{line}");
    }

    let link = ["Sec-Fetch-Site: cross-site", "Sec-Fetch-Mode: navigate", "Sec-Fetch-Dest: document"];
    assert_eq!(ask(demo.address, "PUT /api/upload", &link, b"").status(), 403);
    assert_eq!(ask(demo.unguarded, &file, &link, b"").status(), 403);
    assert_eq!(
        ask(demo.unguarded, &file, &["Sec-Fetch-Site: same-site", link[1], link[2]], b"").text(),
        "secret"
    );
    let page = ask(demo.address, "GET /", &[&link[..], &["Host: localhost:1"]].concat(), b"");
    assert!(page.get("content-security-policy").contains("frame-ancestors 'none'") && page.status() == 200);
}

#[test]
fn hostile_names_and_labels_go_nowhere() {
    let demo = Demo::start();
    for (name, segment) in [
        ("../../api/setup", ".._.._api_setup"),
        ("..", "file"),
        ("", "file"),
        ("a\r\nSet-Cookie: b", "a__Set-Cookie%3A%20b"),
        ("<img src=x>?#%2F.svg", "%3Cimg%20src%3Dx%3E%3F%23%252F.svg"),
        (&format!("{}.png", "写".repeat(340)), &format!("{}.png", "%E5%86%99".repeat(340))),
    ] {
        let report = demo.json(&format!("/api/report{}?name={}", demo.upload(HTML), escape(name)));
        let path = report["guard"]["link"].as_str().unwrap();
        assert_eq!(path.split('/').skip(3).collect::<Vec<_>>(), [segment]);
        let guarded = demo.get(path);
        assert!(guarded.is_sandboxed() && guarded.body == HTML, "{name}");
    }
    for label in ["a/b\r\nSet-Cookie: c", "a/b\0", &"a".repeat(257)] {
        for start in ["", "/api/report"] {
            let answer = demo.get(&format!("{start}/files/invoice?label={}", escape(label)));
            assert_eq!((answer.status(), &*answer.get("set-cookie")), (400, ""), "{label}");
        }
    }
}

#[test]
fn an_address_that_cannot_be_used_is_one_line_of_trouble() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap().to_string();
    for (given, cause) in [(&*address, "in use"), ("127.0.0.1:99999", "expected an address")] {
        let message = refusal(sniffgate().args(["demo", "--listen", given]));
        assert!(message.contains(given) && message.contains(cause), "{message}");
    }
}

#[test]
fn a_taken_default_port_gives_way_to_a_free_one() {
    let first = Demo::with(&[]);
    let second = Demo::with(&[]);
    assert_ne!(first.address, second.address);
    assert!(
        [first, second].iter().all(|demo| demo.address.ip().is_loopback() && demo.get("/").status() == 200)
    );
}

#[test]
fn a_signal_ends_it_without_waiting_for_clients() {
    for signal in [Signal::TERM, Signal::INT, Signal::HUP] {
        let mut demo = Demo::start();
        let mut stalled = Wire::connect(demo.address);
        let fields = [&format!("Host: {}", demo.address), "Content-Length: 9", "Expect: 100-continue"];
        assert_eq!(stalled.begin("PUT /api/upload", &fields).response().status(), 100);
        demo.program.signal(signal);
        assert_eq!((demo.program.wait().code(), &*demo.program.stderr()), (Some(0), ""));
    }
}
