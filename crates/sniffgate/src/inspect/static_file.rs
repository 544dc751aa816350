//! What a static server makes of a local file's name: the path of its URL, and its label.

use std::path::Path;

use percent_encoding::percent_encode;

use super::RawField;
use crate::{directory::label_for, encoding::RESERVED};

/// A file's name as one segment of a URL's path.
pub fn segment(name: &[u8]) -> String {
    percent_encode(name, RESERVED).to_string()
}

/// The path of the file's URL, as far as it counts.
pub fn url_path(file: &Path) -> String {
    format!("/{}", segment(file.file_name().unwrap_or_default().as_encoded_bytes()))
}

/// The fields that go with the file's extension. Where servers differ, it assumes the riskiest: Apache sends no label
/// for an extension that it does not know, and some servers have browsers unpack an SVGZ.
pub fn fields(file: &Path) -> Vec<RawField> {
    let label = label_for(file).map(|label| RawField::new("Content-Type", label));
    let is_svgz = file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svgz"));
    label.into_iter().chain(is_svgz.then(|| RawField::new("Content-Encoding", "gzip"))).collect()
}
