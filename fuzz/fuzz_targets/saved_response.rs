//! A saved response reads the same however it arrives, its body is never invented, and its head, written out
//! plainly, reads the same again.
//!
//! The input is the file.

#![no_main]

#[allow(dead_code, unused_imports, reason = "the program uses more of it")]
#[path = "../../crates/sniffgate/src/inspect/message/mod.rs"]
mod message;

use std::io::{self, Cursor, Read};

use message::{Head, Input, Saved};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let read = open(Cursor::new(input.to_vec()));
    assert_eq!(read, open(Trickle(Cursor::new(input.to_vec()))));
    let Ok((head, body, was_utf16)) = read else { return };
    assert!(!head.is_interim());

    let is_chunked = head.fields.iter().any(|field| field.is("transfer-encoding"));
    assert!(was_utf16 || is_chunked || input.ends_with(&body.unwrap()));

    // A name that starts with a blank would be written as a folded line.
    if head.fields.iter().all(|field| !field.name.starts_with([' ', '\t'])) {
        let mut plain = format!("HTTP/1.1 {}\r\n", head.status).into_bytes();
        for field in &head.fields {
            plain.extend([field.name.as_bytes(), b": ", &field.value, b"\r\n"].concat());
        }
        plain.extend(b"\r\n");
        let again = Head::read(&mut Input::new(Cursor::new(plain)), <[u8]>::is_empty).unwrap();
        assert_eq!((again.status, again.fields), (head.status, head.fields));
    }
});

/// The final head, the body unless it breaks off, and whether the file was UTF-16.
fn open(file: impl Read + 'static) -> Result<(Head, Option<Vec<u8>>, bool), String> {
    let mut saved = Saved::read(file).map_err(|error| error.to_string())?;
    let mut body = Vec::new();
    let body = saved.body.read_to_end(&mut body).ok().map(|_| body);
    Ok((saved.head, body, saved.was_utf16))
}

/// Gives one byte at a time.
struct Trickle<R>(R);

impl<R: Read> Read for Trickle<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.by_ref().take(1).read(buffer)
    }
}
