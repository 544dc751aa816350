//! `explain` and the proxy's Layer give the same answer, for any response and every profile.

use std::{convert::Infallible, io::Write};

use bytes::Bytes;
use clap::Parser;
use flate2::{Compression, write::GzEncoder};
use futures_util::stream;
use http::{HeaderMap, Request, Response};
use http_body::Frame;
use http_body_util::StreamBody;
use proptest::{option, prelude::*, sample::select, test_runner::RngSeed};
use sniffgate_engine::Profile;
use sniffgate_policy::{Decision, Mode, Policy};
use tokio::runtime::Builder;
use tower::{Layer, ServiceExt, service_fn};
use tower_sniffgate::SniffLayer;

use super::{ExplainArgs, explanation::Explanation};
use crate::inspect::{BROWSERS, Guard, RawField, ResponseSample};

const LABELS: &[&str] = &[
    "text/plain",
    "text/plain; charset=utf-8",
    "text/html",
    "text/xml",
    "text/markdown",
    "text/javascript",
    "text/event-stream",
    "image/png",
    "image/jpg",
    "image/svg+xml",
    "video/mp4",
    "application/zip",
    "application/octet-stream",
    "application/x-www-form-urlencoded",
    "application/x-unknown-content-type",
    "unknown/unknown",
    "multipart/x-mixed-replace; boundary=a",
    "image/png, text/html",
    "nonsense",
    "",
];

const STARTS: &[&[u8]] = &[
    b"",
    b"<html><script>",
    b"  <blockquote>",
    b"<?xml version='1.0'?><rss>",
    b"<svg xmlns='http://www.w3.org/2000/svg'>",
    b"GIF89a\x01\0\x01\0\0\0\0",
    b"%PDF-1.7\n",
    b"PK\x03\x04\x14\0\0\0\0\0",
    b"#EXTM3U\n#EXT-X-VERSION:3\n",
    b"caf\xC3\xA9 { color: red }",
    include_bytes!("../demo/samples/photo.png"),
    include_bytes!("../demo/samples/clip.mp4"),
];

const TARGETS: &[&str] =
    &["/", "/a.html", "/a.CSS", "/a%2Emd", "/a.docx?b.png", "/a?b.css", "/a.png/b", "/a.svg"];

const DISPOSITIONS: &[&str] = &["attachment", "inline", "inline; filename=a.csv"];

#[derive(Clone, Debug)]
struct Case {
    target: &'static str,
    status: u16,
    fields: Vec<(&'static str, String)>,
    body: Vec<u8>,
    frame_size: usize,
    window: usize,
    /// Whether the body is a whole file, in no coding or in one that every browser undoes.
    is_ordinary: bool,
}

prop_compose! {
    /// Its end may be the only binary byte, inside one window and outside another.
    fn any_file()(
        start in select(STARTS),
        filler in select(&b" a\0"[..]),
        length in select(&[0, 9, 600][..]),
        end in option::of(Just(1)),
    ) -> Vec<u8> {
        [start, &vec![filler; length], end.as_slice()].concat()
    }
}

prop_compose! {
    fn any_case()(
        target in select(TARGETS),
        status in prop_oneof![6 => Just(200), 2 => Just(206), 1 => select(&[204, 304, 404][..])],
        labels in prop::collection::vec(select(LABELS), 0..=2),
        no_sniff in prop::bool::weighted(0.2),
        disposition in option::of(select(DISPOSITIONS)),
        coding in option::weighted(0.3, select(&["gzip", "gzip", "identity", "br", "gzip, gzip", "compress"][..])),
        range_start in 0..2usize,
        file in any_file(),
        frame_size in select(&[1, 7, 10_000][..]),
        window in select(&[4, 512, 1445][..]),
    ) -> Case {
        let body = if coding == Some("gzip") { gzip(&file) } else { file };
        let mut fields: Vec<_> = labels.iter().map(|label| ("content-type", label.to_string())).collect();
        fields.extend(no_sniff.then(|| ("x-content-type-options", "nosniff".to_owned())));
        fields.extend(disposition.map(|value| ("content-disposition", value.to_owned())));
        fields.extend(coding.map(|value| ("content-encoding", value.to_owned())));
        if status == 206 {
            let last = (range_start + body.len()).saturating_sub(1);
            fields.push(("content-range", format!("bytes {range_start}-{last}/100000")));
        }
        let is_ordinary = matches!(status, 200 | 404) && matches!(coding, None | Some("gzip" | "identity"));
        Case { target, status, fields, body, frame_size, window, is_ordinary }
    }
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn explain(case: &Case, profile: Profile) -> Explanation {
    #[derive(Parser)]
    struct Flags {
        #[command(flatten)]
        args: ExplainArgs,
    }
    let window = case.window.to_string();
    let flags = Flags::parse_from(["explain", "-", "--profile", profile.name(), "--window", &window]);
    let response = ResponseSample {
        status: case.status,
        fields: case.fields.iter().map(|(name, value)| RawField::new(name, value)).collect(),
        path: case.target.to_owned(),
        body: case.body.clone(),
        ..ResponseSample::default()
    };
    let guard = Guard { policy: Policy::new(Mode::Guard), route: None, mode: Mode::Guard };
    Explanation::of(&response, &flags.args, &flags.args.lay_over(guard)).unwrap()
}

/// The Layer's decision, and the head that it sends.
fn through_layer(case: &Case, mode: Mode, profile: Profile) -> (Decision, HeaderMap) {
    let origin = service_fn(async |_| {
        let frames = case.body.chunks(case.frame_size).map(Bytes::copy_from_slice).map(Frame::data);
        let mut response = Response::builder().status(case.status);
        for (name, value) in &case.fields {
            response = response.header(*name, value);
        }
        response.body(StreamBody::new(stream::iter(frames.map(Ok::<_, Infallible>))))
    });
    let window = case.window.to_string().parse().unwrap();
    let layer = SniffLayer::new(mode).profile(profile).window(window);
    let request = Request::get(case.target).body(()).unwrap();
    let runtime = Builder::new_current_thread().enable_time().start_paused(true).build().unwrap();
    let (mut head, _) = runtime.block_on(layer.layer(origin).oneshot(request)).unwrap().into_parts();
    (head.extensions.remove().unwrap(), head.headers)
}

fn assert_same_answer(case: &Case, profile: Profile) {
    let Explanation { prediction, guard, .. } = explain(case, profile);
    let (decision, headers) = through_layer(case, Mode::Guard, profile);
    assert_eq!(guard.headers, headers, "{profile}");
    let verdict = guard.verdict;
    assert_eq!(
        (verdict.served_type.as_deref(), verdict.is_attachment, verdict.action, verdict.reason),
        (decision.served_type(), decision.is_attachment(), decision.action(), decision.reason()),
        "{profile}"
    );

    let (decision, _) = through_layer(case, Mode::Rewrite, profile);
    let supplied = prediction.supplied.as_deref().and_then(|label| label.split(';').next());
    assert_eq!((supplied, prediction.rule), (decision.supplied_type(), decision.rule()), "{profile}");
    // A browser also sniffs the middle of a file and waits on a stream, and has its own ways with a bad coding.
    // `explain` follows it there, where the Layer gives no verdict.
    let is_stream = matches!(supplied, Some("text/event-stream" | "multipart/x-mixed-replace"));
    let layer_abstains = decision.sniffed_type().is_none() && (is_stream || !case.is_ordinary);
    let sees_more = BROWSERS.contains(&profile) && layer_abstains;
    if !sees_more {
        assert_eq!(prediction.sniffed.as_deref(), decision.sniffed_type(), "{profile}");
        assert_eq!(prediction.skipped, decision.skipped(), "{profile}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn explain_and_the_layer_agree(case in any_case()) {
        for &profile in Profile::ALL {
            assert_same_answer(&case, profile);
        }
    }
}

#[test]
fn firefox_keeps_its_unknown_type_on_an_attachment_in_both() {
    let label = "application/x-unknown-content-type";
    let fields = vec![("content-type", label.to_owned()), ("content-disposition", "attachment".to_owned())];
    let body = b"<html><script>".to_vec();
    let case =
        Case { target: "/", status: 200, fields, body, frame_size: 99, window: 512, is_ordinary: true };
    assert_same_answer(&case, Profile::Firefox);
    assert_eq!(through_layer(&case, Mode::Rewrite, Profile::Firefox).1["content-type"], label);
}
