//! An `aws-chunked` body's verdict does not depend on how it is cut, and what passes holds an allowed file that fits.
//!
//! The input is one byte each for the declared length (0 for none) and the size of the pieces, and then the body.

#![no_main]

use std::sync::LazyLock;

use http::Request;
use sniffgate_fuzz::upload::{GIF, gifs, verdict};
use sniffgate_policy::UploadPolicy;

const LIMIT: usize = 200;

static POLICY: LazyLock<UploadPolicy> = LazyLock::new(|| gifs(LIMIT as u64));
static REQUESTS: LazyLock<Vec<Request<()>>> = LazyLock::new(|| (0..=u8::MAX).map(request).collect());

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [declared, piece, body @ ..] = input else { return };
    let declared = usize::from(*declared);
    if !body.is_empty() && verdict(&POLICY, &REQUESTS[declared], body, usize::from(*piece) + 1).is_ok() {
        let file = unframe(body).expect("what passes is well framed");
        assert!(file.starts_with(GIF) && file.len() <= LIMIT && [0, file.len()].contains(&declared));
    }
});

fn request(declared_length: u8) -> Request<()> {
    let mut request =
        Request::put("/b/k").header("x-amz-content-sha256", "STREAMING-UNSIGNED-PAYLOAD-TRAILER");
    if declared_length > 0 {
        request = request.header("x-amz-decoded-content-length", u16::from(declared_length));
    }
    request.body(()).unwrap()
}

/// The plainest reading, of a body that is all there.
fn unframe(mut body: &[u8]) -> Option<Vec<u8>> {
    let mut file = Vec::new();
    loop {
        let (line, rest) = body.split_at(body.windows(2).position(|pair| pair == b"\r\n")? + 2);
        let size = usize::from_str_radix(str::from_utf8(line).ok()?.split([';', '\r']).next()?, 16).ok()?;
        if size == 0 {
            return Some(file);
        }
        let (data, rest) = rest.split_at_checked(size)?;
        file.extend_from_slice(data);
        body = rest.strip_prefix(b"\r\n")?;
    }
}
