//! Which of a request's fields its signature covers. Removing one of those turns the answer into a 403.

use http::{HeaderName, Request, header};

/// Fields that list the signed ones by name: AWS's and Google's schemes, and HTTP Message Signatures.
const LISTS: [HeaderName; 3] =
    [header::AUTHORIZATION, HeaderName::from_static("signature-input"), HeaderName::from_static("signature")];

/// Whether the request is signed together with its `condition`, such as `If-None-Match`.
///
/// It errs towards yes: a condition that is kept for no reason only lets a browser keep its copy.
pub(crate) fn covers_condition<B>(request: &Request<B>, condition: &HeaderName) -> bool {
    let name = condition.as_str();
    let lines = || LISTS.into_iter().flat_map(|list| request.headers().get_all(list));
    // Azure's Shared Key lists nothing, and signs every condition.
    lines().any(|line| line.as_bytes().starts_with(b"SharedKey ") || contains(line.as_bytes(), name))
        || presigned_lists(request).any(|list| contains(list.as_bytes(), name))
}

/// The values of `X-Amz-SignedHeaders`, and of its like at other stores.
fn presigned_lists<B>(request: &Request<B>) -> impl Iterator<Item = &str> {
    let parameters = request.uri().query().unwrap_or_default().split('&');
    parameters
        .filter_map(|parameter| parameter.split_once('='))
        .filter(|(key, _)| contains(key.as_bytes(), "headers"))
        .map(|(_, value)| value)
}

fn contains(text: &[u8], word: &str) -> bool {
    text.windows(word.len()).any(|window| window.eq_ignore_ascii_case(word.as_bytes()))
}
