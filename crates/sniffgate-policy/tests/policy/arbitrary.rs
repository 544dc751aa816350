//! Strategies for arbitrary heads, bodies and settings. The tests of `tower-sniffgate` use this file too.

use proptest::{
    collection::vec,
    prelude::*,
    sample::{Index, select},
    test_runner::{Config, RngSeed},
};
use sniffgate_engine::format::Format;
use sniffgate_policy::{Active, Mode, Policy, PolicyBuilder, Profile, Window};

use crate::support::*;

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(0x5EED), failure_persistence: None, ..Config::default() }
}

/// A field value made of pieces that parsers care about.
fn value(pieces: &'static [&'static str]) -> impl Strategy<Value = Vec<u8>> {
    let odd = select(&[",", ";", "\"", "\\", " ", "\t", "=", "/", "é", "'", "%", "*"][..]);
    let joined =
        vec(prop_oneof![3 => select(pieces), 2 => odd], 0..6).prop_map(|pieces| pieces.concat().into_bytes());
    prop_oneof![4 => select(pieces).prop_map(Vec::from), 4 => joined, 1 => vec(0x20u8..0x7F, 0..12)]
}

/// A file name, whose extension is any format's, a kind of text's, that of something that runs, or unknown.
fn name() -> impl Strategy<Value = String> {
    let of_a_format = select(Format::ALL).prop_map(|format| format.extension());
    let of_text = select(&["css", "json", "csv", "ics", "md", "txt", "ts", "vtt", "m3u8", "pdf", "PNG"][..]);
    let that_runs = select(&["html", "xhtml", "xml", "xsl", "svg", "js", "mjs", "wasm", "htm%6C"][..]);
    prop_oneof![of_a_format, of_text, that_runs, select(&["", "thing"][..])].prop_map(|it| format!("a.{it}"))
}

pub fn origin() -> impl Strategy<Value = Origin> {
    const LABELS: &[&str] = &[
        "text/html",
        "TEXT/XML",
        "image/svg+xml",
        "text/xsl",
        "a/b+xml",
        "image/png",
        "image/jpg",
        "text/plain",
        "video/mp4",
        "application/pdf",
        "application/json",
        "text/javascript",
        "multipart/x-mixed-replace",
        "multipart/byteranges; boundary=b",
        "*/*",
        OCTETS,
        "unknown/unknown",
        "text/event-stream",
        "text/markdown",
        "text/json",
        "image/svg",
        "image/blob",
        "application/zip",
        "application/wasm",
        "application/vnd.ms-excel",
        "application/force-download",
        "application/x-mpegurl",
        "application/x-javascript",
        "; charset=",
        "; boundary=",
    ];
    let field = prop_oneof![
        5 => (Just("content-type"), value(LABELS)),
        2 => (Just("content-disposition"), value(&["inline", "attachment", "; filename=", "; filename*=utf-8''"])),
        1 => (Just("content-disposition"), name().prop_map(|name| format!("inline; filename={name}").into_bytes())),
        1 => (Just("x-content-type-options"), value(&["nosniff", "off"])),
        1 => (Just("content-security-policy"), value(&["sandbox allow-scripts", "script-src *"])),
        1 => (Just("content-range"), value(&["bytes 0-99/100", "bytes 0-1/9", "bytes 5-9/99"])),
    ];
    let status =
        prop_oneof![4 => Just(200), 2 => select(&[204u16, 206, 302, 304, 404][..]), 1 => 200u16..1000];
    (vec(field, 0..5), status, 0..8, name()).prop_map(|(fields, status, method, name)| {
        let origin = fields
            .into_iter()
            .fold(labelled("").at(&format!("/{name}")).status(status), |origin, (name, value)| {
                origin.with(name, value)
            });
        if method == 0 { origin.head() } else { origin }
    })
}

/// A coding's name, and a body in it that may be damaged.
pub fn body() -> impl Strategy<Value = (&'static str, Vec<u8>)> {
    let known = select(
        &[
            PNG,
            MP4,
            WAV,
            PDF,
            ZIP,
            SVG,
            HTML,
            XML,
            TEXT,
            PLAYLIST,
            b"WEBVTT\n",
            b"\0asm\x01\0\0\0",
            b"<!-- ",
            b"\xEF\xBB\xBF",
            b"\xFF\xFB\x10\xC4",
        ][..],
    );
    let piece = prop_oneof![3 => known.prop_map(Vec::from), 1 => vec(any::<u8>(), 0..9), 1 => (0..600usize).prop_map(noise)];
    let coding = prop_oneof![2 => Just(""), 1 => select(&CODINGS[..])];
    (coding, vec(piece, 0..4), proptest::option::weighted(0.3, any::<(Index, u8)>())).prop_map(
        |(coding, pieces, damage)| {
            let mut bytes = encode(coding, &pieces.concat());
            if let Some((at, byte)) = damage.filter(|_| !bytes.is_empty()) {
                *at.get_mut(&mut bytes) = byte;
            }
            (coding, bytes)
        },
    )
}

pub fn settings(modes: &'static [Mode]) -> impl Strategy<Value = PolicyBuilder> {
    (select(modes), select(Profile::ALL), select(Active::ALL), select(&[1, 20, 512, 512, 1445][..])).prop_map(
        |(mode, profile, active, window)| {
            Policy::builder(mode).profile(profile).active(active).window(Window::new(window).unwrap())
        },
    )
}
