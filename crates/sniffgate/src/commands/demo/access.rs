//! Refuses requests to the demo that come from other sites. Any page in the user's browser can reach loopback.

use http::{HeaderMap, Method, Request, StatusCode, header, uri::Authority};
use sniffgate_policy::is_address;

use super::server::HttpError;

/// Admits clients that are no browser, and pages from this same port. A link to the app may be followed from any
/// site, since that lets the site neither read nor upload.
pub fn check_for_app<B>(request: &Request<B>) -> Result<(), HttpError> {
    check(request, &["same-site", "cross-site"])
}

/// Opening a file may run its script, so a link to one must come from this machine, as those on the demo's page do.
pub fn check_for_files<B>(request: &Request<B>) -> Result<(), HttpError> {
    // As a service worker, one upload would see every file that is opened later, and could answer in its place.
    if request.headers().contains_key("service-worker") {
        return Err(HttpError::new(StatusCode::FORBIDDEN, "An upload may not become a service worker."));
    }
    check(request, &["same-site"])
}

/// `linking_sites` are the values of `Sec-Fetch-Site` with which a link may be followed.
fn check<B>(request: &Request<B>, linking_sites: &[&str]) -> Result<(), HttpError> {
    let field = |name: &str| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
    let forbidden = |reason| HttpError::new(StatusCode::FORBIDDEN, reason);

    // Whoever owns a DNS name can point it at loopback, and so become the demo's own origin.
    let host = host(request.headers()).filter(|host| is_address(host.host()));
    let host = host.ok_or_else(|| forbidden("The demo answers only at an IP address or at localhost."))?;
    let is_link = request.method() == Method::GET
        && (field("sec-fetch-mode"), field("sec-fetch-dest")) == (Some("navigate"), Some("document"))
        && field("sec-fetch-site").is_some_and(|site| linking_sites.contains(&site));
    // `same-site` is not enough: it includes every port of this machine.
    let is_own = matches!(field("sec-fetch-site"), None | Some("none" | "same-origin"))
        && field(header::ORIGIN.as_str())
            .is_none_or(|origin| origin.strip_prefix("http://") == Some(host.as_str()));
    if is_link || is_own {
        Ok(())
    } else {
        Err(forbidden("Other sites may not use the demo. To open this, paste its address into a new tab."))
    }
}

pub fn host(headers: &HeaderMap) -> Option<Authority> {
    headers.get(header::HOST)?.as_bytes().try_into().ok()
}
