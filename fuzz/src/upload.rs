//! What the targets for the upload check share.

use http::Request;
use sniffgate_policy::{FoundFile, Protocol, Refusal, UploadPolicy};

/// How every file that [`gifs`] allows starts.
pub const GIF: &[u8] = b"GIF8";

/// Allows GIF alone, whose signature is short enough for a fuzzer to find and for a target to check by itself.
pub fn gifs(max_size: u64) -> UploadPolicy {
    UploadPolicy::new().allow(["image/gif"]).unwrap().max_size(max_size).protocol(Protocol::S3)
}

/// The verdict on `body`, which must be the same whole and in pieces of `size` bytes.
pub fn verdict(
    policy: &UploadPolicy,
    request: &Request<()>,
    body: &[u8],
    size: usize,
) -> Result<Vec<FoundFile>, Refusal> {
    let [whole, cut] = [body.len(), size].map(|size| feed(policy, request, body, size));
    assert_eq!(whole, cut);
    if let Err(refusal) = &whole {
        assert!(!refusal.to_string().contains(char::is_control));
    }
    whole
}

/// Asserts that what was cleared stays cleared, and that the last byte is only if the upload has passed.
fn feed(
    policy: &UploadPolicy,
    request: &Request<()>,
    body: &[u8],
    size: usize,
) -> Result<Vec<FoundFile>, Refusal> {
    let mut check = policy.check(request, Some(body.len() as u64))?.expect("a body is checked");
    let (mut fed, mut cleared) = (0, 0);
    for piece in body.chunks(size) {
        check.feed(piece)?;
        fed += piece.len() as u64;
        assert!((cleared..=fed).contains(&check.cleared()));
        cleared = check.cleared();
    }
    assert_eq!((check.end(), cleared), (Ok(()), fed));
    Ok(check.found().to_vec())
}
