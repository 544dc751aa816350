//! How the time grows with the window, on input that is made to keep the searches busy.

use std::{hint::black_box, time::Instant};

use sniffgate_engine::{Head, Label, Prefix, Profile, Sniffer, Window};

/// A start, and what is repeated after it.
const INPUTS: [(&[u8], &[u8]); 10] = [
    (b"", b" "),
    (b"", b"<"),
    (b"", b"<!>"),
    (b"<!--", b"-"),
    (b"<rdf:RDF", b" "),
    (b"<rdf:RDF", b" xmlns"),
    (b"<rdf:RDF", b" xmlns='http://www.w3.org/1999/02/22-rdf-syntax-ns"),
    (b"<rdf:RDF", b"http://"),
    (b"\x1A\x45\xDF\xA3\x42\x82\x81", b"\0"),
    (b"\0\0\x02\0ftyp", b"mp3."),
];
const LABELS: [&str; 5] = ["", "text/html", "text/plain", "text/xml", "video/x"];

pub fn report() {
    let (small, large) = (Window::CLASSIC, Window::MAX);
    let linear = large.get() / small.get();
    println!(
        "\nThe slowest of {} hard cases. Linear growth is {linear} times.\n",
        INPUTS.len() * LABELS.len()
    );
    println!("| Profile | {small} bytes | {large} bytes | Growth |\n|---|---|---|---|");
    for &profile in Profile::ALL {
        let (before, after) = (slowest(profile, small), slowest(profile, large));
        println!("| {profile} | {before:.1} µs | {after:.1} µs | {:.1} |", after / before);
    }
}

/// The microseconds that the worst case takes at its best.
fn slowest(profile: Profile, window: Window) -> f64 {
    let cases = LABELS.iter().flat_map(|label| INPUTS.map(|input| (label, input)));
    let times = cases.map(|(label, (start, repeated))| {
        let body: Vec<_> = start.iter().chain(repeated.iter().cycle()).copied().take(window.get()).collect();
        let mut head = Head::new();
        head.push("content-type", label.as_bytes());
        let sniffer = Sniffer::new(&Label::read(profile, &head)).with_window(window);
        let time = |_| {
            let start = Instant::now();
            let _ = black_box(sniffer.sniff(Prefix::complete(black_box(&body))));
            start.elapsed()
        };
        (0..50).map(time).min().unwrap_or_default()
    });
    times.max().unwrap_or_default().as_secs_f64() * 1e6
}
