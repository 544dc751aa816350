//! In every coding, what is decoded and decided is the same however the body is cut, and fits the window.
//!
//! The input is one byte each for the coding, the window and the size of the pieces, and then the body.

#![no_main]

use http::header::CONTENT_ENCODING;
use sniffgate_fuzz::{fields, pick, send};
use sniffgate_policy::{Decoder, Mode, Policy, Window};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [coding, window, piece, body @ ..] = input else { return };
    let coding = pick(&["gzip", "deflate", "br", "zstd", "identity"], *coding).as_bytes();
    let window = Window::new(pick(&[512, 1, 40, 8192], *window)).unwrap();
    let sizes = [body.len().max(1), usize::from(*piece) + 1];

    let [whole, cut] = sizes.map(|size| {
        let mut decoder = Decoder::new(coding, window)?;
        body.chunks(size).for_each(|piece| decoder.feed(piece));
        decoder.end();
        assert!(decoder.prefix().bytes().len() <= window.get() && !decoder.wants_bytes());
        Some((decoder.prefix().bytes().to_vec(), decoder.is_broken()))
    });
    assert_eq!(whole, cut);

    let policy = Policy::builder(Mode::Guard).window(window).build();
    let headers = fields([(CONTENT_ENCODING, coding)]);
    let [whole, cut] = sizes.map(|size| send(&policy, "", 200, &headers, body.chunks(size)).1);
    assert_eq!(whole, cut);
});
