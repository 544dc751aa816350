//! Refuses requests to the demo that come from other sites. Any page in the user's browser can reach loopback.

use std::net::IpAddr;

use http::{Method, Request, StatusCode, header, uri::Authority};

use super::server::HttpError;

/// Admits clients that are no browser, and pages from this same port. A link from any site may be followed too,
/// since that lets the site neither read nor upload.
pub fn check<B>(request: &Request<B>) -> Result<(), HttpError> {
    let field = |name: &str| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
    let forbidden = |reason| HttpError::new(StatusCode::FORBIDDEN, reason);

    let host = field(header::HOST.as_str()).filter(|host| cannot_be_rebound(host));
    let host = host.ok_or_else(|| forbidden("The demo answers only at an IP address or at localhost."))?;
    let is_link = request.method() == Method::GET
        && (field("sec-fetch-mode"), field("sec-fetch-dest")) == (Some("navigate"), Some("document"));
    // `same-site` is not enough: it includes every port of this machine.
    let is_own = matches!(field("sec-fetch-site"), None | Some("none" | "same-origin"))
        && field(header::ORIGIN.as_str()).is_none_or(|origin| origin.strip_prefix("http://") == Some(host));
    if is_link || is_own { Ok(()) } else { Err(forbidden("Other sites may not use the demo.")) }
}

/// Whoever owns a DNS name can point it at loopback, and so become the demo's own origin.
fn cannot_be_rebound(host: &str) -> bool {
    host.parse::<Authority>().is_ok_and(|authority| {
        let name = authority.host();
        name.eq_ignore_ascii_case("localhost") || name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
    })
}
