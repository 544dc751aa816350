//! What the proxy accepts from an origin, hyper's client reads alike, and it does not matter where it is cut.

#![no_main]

// The framing is private to its crate, so its files are included. This target uses only their reading half.
#[allow(dead_code, unused_imports)]
#[path = "../../crates/sniffgate-transport/src/upstream/framing/mod.rs"]
mod framing;
#[allow(dead_code)]
#[path = "../../crates/sniffgate-transport/src/message/hop.rs"]
pub mod hop;
#[path = "../../crates/sniffgate-transport/src/upstream/framing/readers.rs"]
mod readers;

mod message {
    pub use crate::hop;
}

use framing::{BodyDecoder, HeadReader, Invalid, Parsed};
use http::Method;
use libfuzzer_sys::fuzz_target;
use readers::{hypers, ours};

fuzz_target!(|input: &[u8]| {
    let [choice, piece, rest @ ..] = input else { return };
    let method = if choice & 1 == 0 { Method::GET } else { Method::HEAD };
    // Most inputs get past the status line for free.
    let start: &[u8] = match choice >> 1 & 3 {
        0 => b"",
        1 => b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n",
        _ => b"HTTP/1.1 200 OK\r\n",
    };
    let response = [start, rest].concat();

    let whole = ours(&method, &[&response]).ok();
    let pieces: Vec<_> = response.chunks(usize::from(*piece) + 1).collect();
    assert_eq!(ours(&method, &pieces).ok(), whole);

    if let Some(received) = whole.filter(|received| received.status != 101) {
        let expected = hypers(&method, &response).expect("hyper refuses what we accept");
        assert_eq!((received.status, received.body), (expected.status, expected.body));
        // We drop the fields for one hop, and tidy the length.
        for name in received.fields.keys().filter(|name| *name != "content-length") {
            assert_eq!(received.fields.get_all(name), expected.fields.get_all(name));
        }
    }
});
