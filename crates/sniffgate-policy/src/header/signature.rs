//! How a request is signed. Changing a field that its signature covers turns the answer into a 403.

use std::borrow::Cow;

use http::{HeaderMap, HeaderName, Request, header};
use percent_encoding::percent_decode_str;

/// Fields that list the signed ones by name: AWS's and Google's schemes, and HTTP Message Signatures.
static LISTS: [HeaderName; 3] =
    [header::AUTHORIZATION, HeaderName::from_static("signature-input"), HeaderName::from_static("signature")];

/// Whether `Authorization` holds a signature of AWS's version 4, or of Google's copy of it.
pub(crate) fn is_sigv4(headers: &HeaderMap) -> bool {
    let credentials = headers.get(header::AUTHORIZATION).map_or(&[][..], |line| line.as_bytes());
    credentials.starts_with(b"AWS4-") || credentials.starts_with(b"GOOG4-")
}

/// Whether the URL holds such a signature, which is good for one method only.
pub(crate) fn is_presigned<B>(request: &Request<B>) -> bool {
    presigned_lists(request).next().is_some()
}

/// Whether the request is signed together with this `field`, a condition or its `Range`.
///
/// It errs towards yes, which only lets a browser keep its copy, or spares a probe.
pub(crate) fn covers<B>(request: &Request<B>, field: &HeaderName) -> bool {
    let name = field.as_str();
    // One pass costs 300 instructions less than to hash the three names.
    let mut lines = request.headers().iter().filter(|(name, _)| LISTS.contains(name)).map(|(_, line)| line);
    // Azure's Shared Key lists nothing, and signs all of those.
    lines.any(|line| line.as_bytes().starts_with(b"SharedKey ") || lists(line.as_bytes(), name))
        || presigned_lists(request).any(|list| lists(&Cow::from(percent_decode_str(list)), name))
}

/// The values of `X-Amz-SignedHeaders`, and of its like at other stores.
fn presigned_lists<B>(request: &Request<B>) -> impl Iterator<Item = &str> {
    let parameters = request.uri().query().unwrap_or_default().split('&');
    parameters
        .filter_map(|parameter| parameter.split_once('='))
        .filter(|(key, _)| contains(key.as_bytes(), "headers"))
        .map(|(_, value)| value)
}

/// Whether `name` is a word of its own in `text`. A token that only holds `range`, as `orange` does, signs nothing.
fn lists(text: &[u8], name: &str) -> bool {
    let mut words = text.split(|&byte| !byte.is_ascii_alphanumeric() && byte != b'-');
    words.any(|word| word.eq_ignore_ascii_case(name.as_bytes()))
}

fn contains(text: &[u8], word: &str) -> bool {
    text.windows(word.len()).any(|window| window.eq_ignore_ascii_case(word.as_bytes()))
}
