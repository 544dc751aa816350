//! A file's name as a witness. Only its extension counts.

use std::borrow::Cow;

use percent_encoding::percent_decode;

use super::TextType;

/// The kind of text that an extension names.
pub(crate) type Extension = TextType;

/// The extension of a file name, which may be percent-encoded.
pub(crate) fn extension_of(name: &[u8]) -> Option<Extension> {
    let name = Cow::from(percent_decode(name));
    let (_, extension) = str::from_utf8(&name).ok()?.rsplit_once('.')?;
    TextType::for_extension(&extension.to_ascii_lowercase())
}

/// That of the last segment of a URL's path. A query and parameters (`;jsessionid=`) are left out.
pub(crate) fn extension_of_path(path: &str) -> Option<Extension> {
    let path = path.split_once('?').map_or(path, |(path, _)| path);
    let segment = path.rsplit('/').next().unwrap_or(path);
    let name = match segment.split_once(';') {
        Some((name, parameters)) if parameters.contains('=') => name,
        _ => segment,
    };
    extension_of(name.as_bytes())
}
