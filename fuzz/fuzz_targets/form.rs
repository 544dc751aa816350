//! A form's verdict does not depend on how it is cut, and axum's parser finds no file that the check has missed.
//!
//! The input is one byte each for the size limit and the size of the pieces, and then a form with the boundary `B0`.

#![no_main]

use std::{convert::Infallible, sync::LazyLock};

use futures_util::{FutureExt, stream};
use http::Request;
use sniffgate_fuzz::upload::{GIF, gifs, verdict};
use sniffgate_policy::{FoundFile, UploadPolicy};

const LIMITS: [u64; 2] = [u64::MAX, 40];

static POLICIES: LazyLock<[UploadPolicy; 2]> = LazyLock::new(|| LIMITS.map(gifs));
static REQUEST: LazyLock<Request<()>> = LazyLock::new(|| {
    Request::post("/").header("content-type", "multipart/form-data; boundary=B0").body(()).unwrap()
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [limit, piece, body @ ..] = input else { return };
    if body.is_empty() {
        return;
    }
    let choice = usize::from(*limit) % LIMITS.len();
    if let Ok(found) = verdict(&POLICIES[choice], &REQUEST, body, usize::from(*piece) + 1) {
        // A form that multer refuses gives a handler nothing more.
        let _ =
            compare_with_multer(body, &found, LIMITS[choice]).now_or_never().expect("the form is all there");
    }
});

async fn compare_with_multer(body: &[u8], found: &[FoundFile], limit: u64) -> multer::Result<()> {
    let mut form = multer::Multipart::new(stream::iter([Ok::<_, Infallible>(body.to_vec())]), "B0");
    let mut may_be_coded = false;
    while let Some(part) = form.next_field().await? {
        let is_text = |label: &str| label.contains("text") || label.contains("txt") || label.contains("json");
        let is_labelled_as_file = part.content_type().is_some_and(|label| !is_text(label.as_ref()));
        let is_file = part.file_name().is_some() || is_labelled_as_file || part.name() == Some("file");
        let is_found = found.iter().any(|file| file.part_index() == Some(part.index()));
        may_be_coded |= part.name().is_some_and(|name| name.eq_ignore_ascii_case("content-encoding"));
        let content = part.bytes().await?;
        // A file input that was left empty is no file.
        assert!(is_found || !is_file || content.is_empty());
        assert!(!is_found || ((content.starts_with(GIF) || may_be_coded) && content.len() as u64 <= limit));
    }
    Ok(())
}
