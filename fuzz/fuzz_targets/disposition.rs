//! `Content-Disposition` comes out as one well-formed line, which reads back as itself.
//!
//! The input is the origin's lines.

#![no_main]

use http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use sniffgate_fuzz::{fields, send};
use sniffgate_policy::{Mode, Policy};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    for (label, must_be_saved) in [(&b"image/png"[..], false), (b"text/html", true)] {
        let guard = |lines: &[u8]| {
            let lines = lines.split(|&byte| byte == b'\n').map(|line| (CONTENT_DISPOSITION, line));
            let (decision, sent) =
                send(&Policy::new(Mode::Guard), "", 200, &fields(lines.chain([(CONTENT_TYPE, label)])), []);
            assert!(sent.get_all(CONTENT_DISPOSITION).iter().count() <= 1);
            let line = sent.get(CONTENT_DISPOSITION).map_or(Vec::new(), |line| line.as_bytes().to_vec());
            assert_eq!(line.starts_with(b"attachment"), decision.is_attachment());
            assert!(decision.is_attachment() || !must_be_saved);
            line
        };
        let line = guard(input);
        assert_well_formed(&line);
        assert_eq!(guard(&line), line);
    }
});

fn assert_well_formed(line: &[u8]) {
    let mut rest = line.strip_prefix(b"attachment").or(line.strip_prefix(b"inline")).unwrap_or(line);
    if let Some(mut quoted) = rest.strip_prefix(b"; filename=\"") {
        rest = loop {
            match quoted {
                [b'"', after @ ..] => break after,
                [b'\\', _, after @ ..] | [_, after @ ..] => quoted = after,
                [] => panic!("an unclosed quote"),
            }
        };
    }
    match rest.strip_prefix(b"; filename*=") {
        Some(value) => {
            assert!(value.iter().all(|byte| byte.is_ascii_graphic() && !b"\",;=\\".contains(byte)))
        }
        None => assert!(rest.is_empty()),
    }
}
