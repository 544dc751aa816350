//! Finding a file's name in a request or a response. Only its extension counts.

use std::borrow::Cow;

use memchr::{memchr, memrchr};
use percent_encoding::percent_decode;
use sniffgate_engine::format::Extension;

/// The extension of a file name, which may be percent-encoded.
pub(crate) fn extension_of(name: &[u8]) -> Option<Extension> {
    let name = if memchr(b'%', name).is_some() { percent_decode(name).into() } else { Cow::Borrowed(name) };
    Extension::of(name.trim_ascii_end())
}

/// That of the last segment of a URL's path. A query and parameters (`;jsessionid=`) are left out.
pub(crate) fn extension_of_path(path: &str) -> Option<Extension> {
    let (path, _) = split_before(path.as_bytes(), b'?');
    let segment = memrchr(b'/', path).map_or(path, |slash| &path[slash + 1..]);
    let (name, parameters) = split_before(segment, b';');
    extension_of(if parameters.contains(&b'=') { name } else { segment })
}

fn split_before(text: &[u8], stop: u8) -> (&[u8], &[u8]) {
    text.split_at(memchr(stop, text).unwrap_or(text.len()))
}
