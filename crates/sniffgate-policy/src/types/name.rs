//! Finding a file's name in a request or a response. Only its extension counts.

use std::borrow::Cow;

use memchr::memchr3;
use percent_encoding::percent_decode;
use sniffgate_engine::format::Extension;

/// The extension of a file name, which may be percent-encoded.
pub(crate) fn extension_of(name: &[u8]) -> Option<Extension> {
    // No escape spans a dot, so what is before the last one need not be decoded.
    let end = &name[name.iter().rposition(|&byte| byte == b'.').unwrap_or(0)..];
    Extension::of(Cow::from(percent_decode(end)).trim_ascii_end())
}

/// That of the last segment of a URL's path. A query and parameters (`;jsessionid=`) are left out.
pub(crate) fn extension_of_path(path: &str) -> Option<Extension> {
    // Most paths have nothing to leave out or decode, and one search for all that saves 400 instructions.
    if memchr3(b'?', b';', b'%', path.as_bytes()).is_none() {
        return Extension::of(path.as_bytes().trim_ascii_end());
    }
    let path = path.split_once('?').map_or(path, |(path, _)| path);
    let segment = path.rsplit('/').next().unwrap_or(path);
    let name = match segment.split_once(';') {
        Some((name, parameters)) if parameters.contains('=') => name,
        _ => segment,
    };
    extension_of(name.as_bytes())
}
