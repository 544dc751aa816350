//! The response of a route with `upstream_path`: its addresses become the proxy's, and a listing is withheld.

use http::{HeaderValue, Response, Uri, header, uri::Authority};
use sniffgate_policy::Decision;
use sniffgate_transport::net::Endpoint;
use tower_sniffgate::SniffBody;

use super::{origin_body::OriginBody, response_body::ResponseBody, tracker::Tracker};
use crate::{
    rejection::Rejection,
    route::{Expected, Mapping},
    s3,
};

/// What is kept of a request for that.
pub struct WayBack {
    /// The target and the `Host` that the client sent.
    pub target: Uri,
    pub host: Option<HeaderValue>,
    pub expected: Expected,
}

impl WayBack {
    pub fn relay(
        &self,
        mut response: Response<SniffBody<OriginBody>>,
        tracker: Tracker,
    ) -> Response<ResponseBody> {
        if self.is_listing(&response) {
            return ResponseBody::reject(Rejection::Listing, tracker);
        }
        for name in [header::LOCATION, header::CONTENT_LOCATION] {
            if let Some(value) = response.headers_mut().get_mut(name)
                && let Some(route) = tracker.route()
                && let Some(mapping) = &route.mapping
                && let Some(mapped) = self.at_proxy(value, mapping, tracker.config().origins(route))
            {
                *value = mapped;
            }
        }
        ResponseBody::relay(response, tracker)
    }

    /// Whether the response may be a folder's listing. The guard may have replaced its label by now.
    fn is_listing<B>(&self, response: &Response<B>) -> bool {
        let label = || {
            let supplied = response.extensions().get().and_then(Decision::supplied_type);
            supplied.or_else(|| response.headers().get(header::CONTENT_TYPE)?.to_str().ok()).unwrap_or("")
        };
        response.status().is_success()
            && match self.expected {
                Expected::Anything => false,
                Expected::NoListing => s3::is_about_a_bucket(label(), response.headers()),
                Expected::Region => !s3::is_about_a_bucket(label(), response.headers()),
            }
    }

    /// `None` for an address of another site or outside the folder, and for a relative one, which needs no change.
    ///
    /// The origin's own name gives way to a bare path, since only the client knows by which scheme it came.
    fn at_proxy<'a>(
        &self,
        location: &HeaderValue,
        mapping: &Mapping,
        mut origins: impl Iterator<Item = &'a Endpoint>,
    ) -> Option<HeaderValue> {
        let location = str::from_utf8(location.as_bytes()).ok()?;
        let client = self.host.as_ref().and_then(|host| Authority::try_from(host.as_bytes()).ok());
        let (site, reference) = match Site::split(location) {
            None if location.starts_with('/') => ("", location),
            Some((site, reference)) if client.as_ref() == Some(&site.authority) => (site.text, reference),
            Some((site, reference)) if origins.any(|origin| site.is(origin, client.as_ref())) => {
                ("", reference)
            }
            _ => return None,
        };
        let mapped = [site, &mapping.reverse(self.target.path(), reference)?].concat();
        HeaderValue::from_bytes(mapped.as_bytes()).ok()
    }
}

/// The scheme and the authority of a URL.
struct Site<'a> {
    text: &'a str,
    is_https: bool,
    authority: Authority,
}

impl<'a> Site<'a> {
    /// The site and the rest, if the URL names one.
    fn split(url: &'a str) -> Option<(Self, &'a str)> {
        let (scheme, rest) = url.split_once("//")?;
        let is_https = scheme.eq_ignore_ascii_case("https:");
        if !(is_https || scheme.is_empty() || scheme.eq_ignore_ascii_case("http:")) {
            return None;
        }
        let (authority, reference) = rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len()));
        let text = &url[..url.len() - reference.len()];
        Some((Self { text, is_https, authority: authority.parse().ok()? }, reference))
    }

    /// nginx joins the name that it was asked by, which may be the client's, to the port that it listens on.
    fn is(&self, origin: &Endpoint, client: Option<&Authority>) -> bool {
        let port = self.authority.port_u16().unwrap_or(if self.is_https { 443 } else { 80 });
        let has_name = |other: &Authority| other.host().eq_ignore_ascii_case(self.authority.host());
        self.authority == origin.authority
            || (port == origin.port() && (has_name(&origin.authority) || client.is_some_and(has_name)))
    }
}
