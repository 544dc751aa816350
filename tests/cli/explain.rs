//! Bodies, labels and flags.

use std::{
    ffi::OsStr,
    fs::{self, File},
    io::Write,
    os::unix::ffi::OsStrExt,
    process::Stdio,
};

use serde_json::{Value, json};
use sniffgate_engine::{Context, Profile};

use super::*;
use crate::support::{HTML, eventually, refusal, sample};

#[test]
fn json_has_exactly_the_documented_fields() {
    let answer = json(sample("red.png"), &["-H", "Content-Type: Image/GIF; Charset=\"x\""]);
    let expected = json!({
        "profile": "whatwg", "context": "browsing", "rule": "image", "supplied": "image/gif;charset=x",
        "charset": "x", "type": "image/png", "blocked": false, "outcome": "shown", "runs_script": false,
        "guard": {"content_type": "image/png", "inline": true, "action": "relabel"},
        "guard_witness": "bytes", "guard_reason": answer["guard_reason"].as_str().unwrap(),
        "route": null, "guarded": false, "sniff_status": null, "notes": [],
    });
    assert_eq!(answer, expected);
}

#[test]
fn script_and_the_guard_are_the_same_in_every_profile_and_context() {
    for (profile, context) in
        Profile::ALL.iter().flat_map(|p| Context::ALL.iter().map(move |c| (p.name(), c.name())))
    {
        let answer = json(HTML, &["--profile", profile, "--context", context]);
        assert_eq!([&answer["profile"], &answer["context"]], [profile, context]);
        assert_eq!(answer["runs_script"], true, "{answer}");
        assert_eq!(
            answer["guard"],
            json!({"content_type": "application/octet-stream", "inline": false, "action": "download"})
        );
    }
}

#[test]
fn the_context_chooses_the_rule_and_may_block() {
    assert_eq!(json(HTML, &["--context", "image"])["type"], Value::Null);
    assert_eq!(json(sample("wedge.woff"), &["--context", "font"])["type"], "font/woff");
    assert_eq!(json("", &["--context", "script", "-H", "Content-Type: text/csv"])["blocked"], true);
}

#[test]
fn fields_reach_the_engine_byte_for_byte() {
    for (lines, supplied) in [
        (&[&b"Content-Type: text/plain"[..], b"content-type:text/html"][..], json!("text/html")),
        (&[b"Content-Type:"], Value::Null),
        (&[b"Content-Type: \x0Ctext/html"], Value::Null),
        (&[b"Content-Type: text/html\x0B"], Value::Null),
        (&[b"Content-Type: text/html;a=\xE9;b=\x0C"], json!("text/html;a=\"é\"")),
    ] {
        let mut args = vec![OsStr::new("--json")];
        args.extend(lines.iter().flat_map(|line| [OsStr::new("-H"), OsStr::from_bytes(line)]));
        let answer: Value = serde_json::from_str(&success(explain("hello", &args))).unwrap();
        assert_eq!(answer["supplied"], supplied, "{args:?}");
        let served = if supplied.is_null() { "text/plain" } else { "text/html" };
        assert_eq!(answer["guard"]["content_type"], served, "{args:?}");
    }
}

#[test]
fn a_file_has_no_label_and_no_extension_unless_given_them() {
    let directory = tempfile::tempdir().unwrap();
    let file = directory.path().join("page.html");
    fs::write(&file, "\0").unwrap();
    let answer = |args: &[&str]| {
        let output = sniffgate()
            .arg("explain")
            .arg(&file)
            .args(["--json", "--profile", "firefox"])
            .args(args)
            .output();
        serde_json::from_str::<Value>(&success(output.unwrap())).unwrap()
    };
    assert_eq!(answer(&[])["supplied"], Value::Null);
    assert_ne!(answer(&["-H", "Content-Type: text/plain"])["type"], "text/html");
    assert_eq!(answer(&["-H", "Content-Type: text/plain", "--path", "page.html"])["type"], "text/html");
}

#[test]
fn a_smaller_window_is_mentioned_when_it_matters() {
    let late = format!("{:600}\0", "text");
    let answer = json(&late, &[]);
    assert_eq!(
        [&answer["type"], &answer["guard"]["content_type"]],
        ["application/octet-stream", "text/plain"]
    );
    assert!(told(&late, &[]).contains("The proxy's window of 512 bytes gives text/plain"));
    assert_eq!(json(&late, &["--window", "512"])["type"], "text/plain");
    assert_eq!(json(&late, &["--window", "601"])["guard"]["content_type"], "application/octet-stream");
    assert_eq!(json("text\0", &[])["notes"], json!([]));
}

#[test]
fn the_field_that_stops_a_page_is_named() {
    for (line, expected) in [
        ("Content-Disposition: attachment", "is downloaded, because of Content-Disposition."),
        ("Content-Security-Policy: sandbox", "no script runs, because of Content-Security-Policy."),
        ("Content-Encoding: gzip", "Result  text/plain, by the rule unknown"),
        ("Content-Type: application/foo", "is downloaded, because its type is not one that is shown."),
    ] {
        let text = told(HTML, &["--profile", "chromium", "-H", line]);
        assert!(text.contains(expected), "{text}");
    }
}

#[test]
fn xml_that_cannot_start_runs_no_script_in_a_browser() {
    let drawing = "<svg xmlns='http://www.w3.org/2000/svg'><script>alert(1)</script></svg>";
    let utf16: Vec<u8> = format!("\u{FEFF}{drawing}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (body, runs) in [
        ([&sample("red.png"), drawing.as_bytes()].concat(), false),
        (format!("a{drawing}").into(), false),
        (format!("\n {drawing}").into(), true),
        (format!("\u{FEFF}{drawing}").into(), true),
        (utf16, true),
    ] {
        let answer = json(&body, &["--profile", "chromium", "-H", "Content-Type: image/svg+xml"]);
        assert_eq!(answer["runs_script"], runs, "{}", body.escape_ascii());
    }
}

#[test]
fn comparing_gives_each_profile_its_own_answer() {
    let body = "<blockquote><script>";
    let answer = json(body, &["--compare"]);
    let rows = answer["compare"].as_array().unwrap();
    assert_eq!(rows.len(), Profile::ALL.len());
    for (row, profile) in rows.iter().zip(Profile::ALL) {
        assert_eq!(
            (&row["profile"], &row["runs_script"]),
            (&json!(profile.name()), &json!(*profile == Profile::Chromium))
        );
    }
    assert!(told(sample("red.png"), &["--compare"]).contains("All agree."));
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let saved = b"HTTP/1.1 302 \x1b[2J\r\nLocation: /\x1b[2J\x07\r\n\r\nHTTP/1.1 200 OK\r\n\
        Content-Type: a/b\x1b\x9b\x7f;charset=\"\x9b\xc2\x9b\xe2\x80\xae\"\r\n\r\n\x1b[2J\x9b";
    for profile in Profile::ALL {
        for form in [&[][..], &["--compare"], &["--json"]] {
            let text = told(saved, &[&["--http", "--profile", profile.name()], form].concat());
            assert!(!has_controls(&text), "{text:?}");
        }
    }
    assert!(told(saved, &["--http"]).contains(r"Content-Type: a/b\u{1b}\x9b\u{7f};"));
}

#[test]
fn the_answer_comes_while_the_pipe_is_still_open() {
    let inputs = [
        (b"GIF89a\x01\0\x01\0\0\0\0".to_vec(), &[][..]),
        (response(200, &["Content-Type: text/event-stream"], ""), &["--http"]),
    ];
    for (input, args) in inputs {
        let mut command = sniffgate();
        command.args(["explain", "-"]).args(args).stdin(Stdio::piped()).stdout(Stdio::null());
        let mut child = command.spawn().unwrap();
        child.stdin.as_mut().unwrap().write_all(&input).unwrap();
        assert!(eventually("an answer", || child.try_wait().unwrap()).success());
    }
}

#[test]
fn a_file_of_any_length_is_read_only_at_its_start() {
    let directory = tempfile::tempdir().unwrap();
    let (empty, huge) = (directory.path().join("empty"), directory.path().join("huge"));
    File::create(&empty).unwrap();
    File::create(&huge).unwrap().set_len(10 << 30).unwrap();
    for (path, essence) in [
        (empty, "text/plain"),
        (huge, "application/octet-stream"),
        ("/dev/zero".into(), "application/octet-stream"),
    ] {
        let text = success(sniffgate().arg("explain").arg(path).output().unwrap());
        assert!(text.contains(&format!("Result  {essence},")), "{text}");
    }
}

#[test]
fn mistakes_are_named() {
    for (args, cause) in [
        (&["no-such-file"][..], "cannot read no-such-file: No such file"),
        (&["."], "it is a directory"),
        (&["-", "-H", "Content-Type"], "expected 'Name: value'"),
        (&["-", "--profile", "safari"], "webkit"),
        (&["-", "--context", "video"], "audio-video"),
        (&["-", "--window", "8193"], "from 1 to 8192"),
        (&["-", "--timeout", "0"], "such as 30s"),
        (&["/dev/zero", "--http"], "does not start with a status line"),
        (&["-", "--http"], "it is empty"),
    ] {
        let message = refusal(sniffgate().arg("explain").args(args));
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_mistaken_argument_is_quoted_as_text() {
    let message = refusal(sniffgate().args(["scan", "--a\x1b[2J\x07\u{9b}\u{202e}"]));
    assert!(message.contains("unexpected argument") && !has_controls(&message), "{message:?}");
}
