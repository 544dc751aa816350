//! A saved response reads the same however it arrives, its body is never invented, and its head, written out
//! plainly, reads the same again.
//!
//! The input is the file.

#![no_main]

#[allow(dead_code, unused_imports, reason = "the program uses more of it")]
#[path = "../../crates/sniffgate/src/inspect/message/mod.rs"]
mod message;

use std::{
    io::{self, Cursor},
    pin::{Pin, pin},
    task::{Context, Poll, Waker},
};

use message::{Lookahead, RawHead, SavedResponse};
use tokio::io::{AsyncRead, ReadBuf};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let read = finish(open(Lookahead::new(Cursor::new(input.to_vec()))));
    assert_eq!(read, finish(open(Lookahead::new(OneByteAtATime(Vec::from(input).into_iter())))));
    let Ok((head, body, was_converted)) = read else { return };
    assert!(!head.is_interim());

    let is_chunked = head.fields.iter().any(|field| field.is("transfer-encoding"));
    assert!(was_converted || is_chunked || input.ends_with(&body.unwrap()));

    // A name that starts with a blank would be written as a folded line.
    if head.fields.iter().all(|field| !field.name.starts_with([' ', '\t'])) {
        let mut plain = format!("HTTP/1.1 {}\r\n", head.status).into_bytes();
        for field in &head.fields {
            plain.extend([field.name.as_bytes(), b": ", &field.value, b"\r\n"].concat());
        }
        plain.extend(b"\r\n");
        let again = finish(RawHead::read(&mut Lookahead::new(Cursor::new(plain)), <[u8]>::is_empty)).unwrap();
        assert_eq!((again.status, again.fields), (head.status, head.fields));
    }
});

/// The final head, the body unless it breaks off, and whether the file was UTF-16.
async fn open(input: Lookahead) -> Result<(RawHead, Option<Vec<u8>>, bool), String> {
    let mut saved = SavedResponse::read(input).await.map_err(|error| error.to_string())?;
    let mut bytes = Vec::new();
    let body = loop {
        match saved.body.next_piece().await {
            Ok(piece) if piece.is_empty() => break Some(bytes),
            Ok(piece) => bytes.extend(piece),
            Err(_) => break None,
        }
    };
    Ok((saved.head, body, saved.was_utf16))
}

/// Runs a future that reads only from memory, and so never waits.
fn finish<T>(future: impl Future<Output = T>) -> T {
    match pin!(future).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(output) => output,
        Poll::Pending => panic!("the parser waited for nothing"),
    }
}

struct OneByteAtATime(std::vec::IntoIter<u8>);

impl AsyncRead for OneByteAtATime {
    fn poll_read(
        mut self: Pin<&mut Self>,
        _: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        buffer.put_slice(self.0.next().as_slice());
        Poll::Ready(Ok(()))
    }
}
