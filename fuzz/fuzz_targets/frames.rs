//! What is noted of an HTTP/2 client's frames does not depend on how its bytes are cut.
//!
//! The input is a byte for the size of a piece, then the connection's bytes.

#![no_main]

#[allow(dead_code, reason = "the program uses more of it")]
#[path = "../../crates/sniffgate-transport/src/downstream/frames.rs"]
mod frames;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [size, bytes @ ..] = input else { return };
    let noted = |size: usize| {
        let mut frames = frames::Frames::new();
        bytes.chunks(size).for_each(|piece| frames.read(piece));
        (frames.take_grant(), frames.last_goaway())
    };
    assert_eq!(noted(usize::from(*size) + 1), noted(usize::MAX));
});
