//! What a static server makes of a local file's name: the path of its URL, and its label.

use std::path::Path;

use percent_encoding::percent_encode;

use super::RawField;
use crate::encoding::RESERVED;

/// A file's name as one segment of a URL's path.
pub fn segment(name: &[u8]) -> String {
    percent_encode(name, RESERVED).to_string()
}

/// The path of the file's URL, as far as it counts.
pub fn url_path(file: &Path) -> String {
    format!("/{}", segment(file.file_name().unwrap_or_default().as_encoded_bytes()))
}

/// The fields that go with the file's extension. For one that it does not know, Apache sends no label, which
/// is the riskiest choice and so the one to assume.
pub fn fields(file: &Path) -> Vec<RawField> {
    let extension = file.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let label = match &*extension {
        // For these `mime_guess` has a type that names no format in particular.
        "cur" => Some("image/x-icon"),
        "otf" => Some("font/otf"),
        extension => mime_guess::from_ext(extension).first_raw(),
    };
    let label = label.map(|label| RawField::new("Content-Type", label));
    let coding = (extension == "svgz").then(|| RawField::new("Content-Encoding", "gzip"));
    label.into_iter().chain(coding).collect()
}
