//! Whatever the origin sends, no script runs through the guard, as the browser profiles judge it.
//!
//! The input is one byte each for the status, `active`, the profile and the path, then field lines that each start with
//! a byte for the name, then an empty line and the body.

#![no_main]

use http::{HeaderName, header};
use sniffgate_engine::{Head, Page, Prefix, Profile};
use sniffgate_fuzz::{fields, pick, send};
use sniffgate_policy::{Active, Mode, Policy};

static NAMES: [&str; 9] = [
    "content-type",
    "content-disposition",
    "x-content-type-options",
    "content-security-policy",
    "content-encoding",
    "content-range",
    "link",
    "vary",
    "x-accel-redirect",
];

static PATHS: [&str; 10] =
    ["/a", "/a.html", "/a.svg", "/a.js", "/a.css", "/a.md", "/a.pdf", "/a.docx", "/a.m3u8", "/a.ts"];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [status, active, profile, path, rest @ ..] = input else { return };
    let (lines, body) = rest
        .windows(2)
        .position(|pair| pair == b"\n\n")
        .map_or((rest, &[][..]), |at| (&rest[..at], &rest[at + 2..]));
    let lines = lines.split(|&byte| byte == b'\n').filter_map(<[u8]>::split_first);
    let headers = fields(lines.map(|(&name, value)| (HeaderName::from_static(pick(&NAMES, name)), value)));
    let status = pick(&[200, 206, 204, 302, 404, 500], *status);
    let path = pick(&PATHS, *path);
    let settings = Policy::builder(Mode::Guard).active(pick(Active::ALL, *active));

    let (_, sent) =
        send(&settings.clone().profile(pick(Profile::ALL, *profile)).build(), path, status, &headers, [body]);
    let (_, unannotated) = send(&settings.annotate(false).build(), path, status, &headers, [body]);
    assert!(
        unannotated.keys().all(|name| sent.get_all(name) == unannotated.get_all(name)),
        "the profile mattered"
    );
    let types = sent.get_all(header::CONTENT_TYPE).iter().count();
    assert!(types == 1 || (types == 0 && status == 204));
    assert_eq!(sent.get_all(header::X_CONTENT_TYPE_OPTIONS).iter().count(), 1);
    assert_eq!(sent[header::X_CONTENT_TYPE_OPTIONS], "nosniff");
    for link in sent.get_all(header::LINK) {
        assert!(!String::from_utf8_lossy(link.as_bytes()).ends_with(">; rel=preload"), "{link:?}");
    }

    // Without the sandbox, the type alone must be enough, so the browsers are not shown the policy.
    let mut policies = sent.get_all(header::CONTENT_SECURITY_POLICY).iter();
    if !policies.any(|policy| policy.as_bytes().ends_with(b"form-action 'none'; sandbox")) {
        let mut head = Head::new().with_status(status).with_path("/upload.html");
        for name in [header::CONTENT_TYPE, header::X_CONTENT_TYPE_OPTIONS] {
            head.push(name.as_str(), sent[&name].as_bytes());
        }
        for &profile in Profile::ALL {
            assert!(
                !Page::open(profile, &head, Prefix::complete(body)).unwrap().runs_script(),
                "{profile}: {sent:?}"
            );
        }
    }
});
