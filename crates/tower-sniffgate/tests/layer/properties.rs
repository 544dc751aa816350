//! Seeded properties over arbitrary heads, bytes and framings.

use proptest::{
    collection::vec,
    prelude::*,
    sample::{Index, select},
    test_runner::{Config, RngSeed},
};
use tower_sniffgate::{Active, Mode, Profile, SniffLayer, Window};

use crate::support::*;

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(0x5EED), failure_persistence: None, ..Config::default() }
}

/// A field value made of pieces that parsers care about.
fn value(pieces: &'static [&'static str]) -> impl Strategy<Value = Vec<u8>> {
    let odd = select(&[",", ";", "\"", "\\", " ", "\t", "=", "/", "é", "'", "%", "*"][..]);
    let joined =
        vec(prop_oneof![3 => select(pieces), 2 => odd], 0..6).prop_map(|pieces| pieces.concat().into_bytes());
    prop_oneof![4 => select(pieces).prop_map(Vec::from), 4 => joined, 1 => vec(0x20u8..0x7F, 0..12)]
}

fn origin() -> impl Strategy<Value = Origin> {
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
        "; charset=",
        "; boundary=",
    ];
    let field = prop_oneof![
        5 => (Just("content-type"), value(LABELS)),
        2 => (Just("content-disposition"), value(&["inline", "attachment", "; filename=", "; filename*=utf-8''"])),
        1 => (Just("x-content-type-options"), value(&["nosniff", "off"])),
        1 => (Just("content-security-policy"), value(&["sandbox allow-scripts", "script-src *"])),
        1 => (Just("content-range"), value(&["bytes 0-99/100", "bytes 0-1/9", "bytes 5-9/99"])),
    ];
    let status =
        prop_oneof![4 => Just(200), 2 => select(&[204u16, 206, 302, 304, 404][..]), 1 => 200u16..1000];
    (vec(field, 0..5), status, 0..8).prop_map(|(fields, status, method)| {
        let origin = fields
            .into_iter()
            .fold(labelled("").status(status), |origin, (name, value)| origin.with(name, value));
        if method == 0 { origin.head() } else { origin }
    })
}

/// A coding's name, and a body in it that may be damaged.
fn body() -> impl Strategy<Value = (&'static str, Vec<u8>)> {
    let known = select(
        &[PNG, MP4, WAV, PDF, ZIP, SVG, HTML, XML, TEXT, b"<!-- ", b"\xEF\xBB\xBF", b"\xFF\xFB\x10\xC4"][..],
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

fn layer(modes: &'static [Mode]) -> impl Strategy<Value = SniffLayer> {
    (select(modes), select(Profile::ALL), select(Active::ALL), select(&[1, 20, 512, 512, 1445][..])).prop_map(
        |(mode, profile, active, window)| {
            SniffLayer::new(mode).profile(profile).active(active).window(Window::new(window).unwrap())
        },
    )
}

/// Written apart from the guard's own list: families and exact names that no browser runs script in.
fn is_inert(essence: &str) -> bool {
    let is_media = ["image/", "audio/", "video/", "font/"].iter().any(|family| essence.starts_with(family));
    let others = [
        "text/plain",
        "text/csv",
        "text/css",
        "text/vtt",
        "text/event-stream",
        "application/json",
        "application/pdf",
    ];
    (is_media && !essence.contains(['+', '*'])) || others.contains(&essence)
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn framing_changes_neither_the_head_nor_the_body(
        layer in layer(Mode::ALL), origin in origin(), (coding, body) in body(), cuts in vec(any::<Index>(), 0..12), is_sized: bool,
    ) {
        let origin = origin.with("content-encoding", coding);
        let mut cuts: Vec<_> = cuts.iter().map(|cut| cut.index(body.len() + 1)).chain([0, body.len()]).collect();
        cuts.sort_unstable();
        let frames: Vec<_> = cuts.windows(2).map(|cut| data(&body[cut[0]..cut[1]])).collect();
        let script = Script::new(frames.iter().flat_map(|frame| [pause(1), frame.clone()]));

        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build().unwrap();
        let (sent, replayed) = runtime.block_on(origin.streams(&layer, if is_sized { script.sized() } else { script }));
        prop_assert_eq!(runtime.block_on(drain(replayed)), frames);
        prop_assert_eq!(&sent.headers, &origin.sends(&layer, &body).headers);
        prop_assert_eq!(&sent.headers, &origin.sends_pieces(&layer, body.chunks(1)).headers);
    }
}

proptest! {
    #![proptest_config(seeded(6000))]

    #[test]
    fn what_leaves_the_guard_is_passive_or_sandboxed(layer in layer(&[Mode::Guard]), origin in origin(), (coding, body) in body()) {
        let origin = origin.with("content-encoding", coding);
        let sent = origin.sends(&layer, &body);
        prop_assert_eq!(sent.get("x-content-type-options"), "nosniff");
        prop_assert!(sent.headers.get_all("content-disposition").iter().count() <= 1);
        let label = sent.get("content-type");
        if origin.status == 304 {
            prop_assert!(label.is_empty() && (sent.is_sandboxed() || sent.get("content-security-policy").is_empty()));
        } else {
            let essence = label.split(';').next().unwrap();
            prop_assert!(sent.headers.get_all("content-type").iter().count() == 1 && !label.contains(','), "{}", label);
            prop_assert!(sent.is_sandboxed() || (is_inert(essence) && sent.get("content-security-policy").ends_with(POLICY)), "{}", label);
            prop_assert_ne!(essence, "text/javascript");
            prop_assert!(!essence.starts_with("multipart/") || (origin.status == 206 && essence == "multipart/byteranges"));
        }
        let plain = origin.sends(&layer.profile(Profile::Whatwg), &body);
        prop_assert_eq!([sent.summary(), sent.get("cache-control")], [plain.summary(), plain.get("cache-control")]);
    }
}
