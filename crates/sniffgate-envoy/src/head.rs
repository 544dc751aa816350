//! Reads Envoy's header maps into `http` types, and edits them.
//!
//! A call that Envoy refuses is a panic. Envoy then fails the request, so no head leaves half edited.

use http::{HeaderMap, HeaderName, HeaderValue, Method, Request, Response, StatusCode};
use percent_encoding::{AsciiSet, CONTROLS, percent_encode};
use proxy_wasm::{hostcalls, types::MapType};
use sniffgate_policy::Edit;

/// What Envoy may let through in a request's target, but `http::Uri` does not.
const NOT_IN_A_URI: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'`');

/// A copy of one of Envoy's header maps, with its pseudo-headers.
#[derive(Default)]
pub(crate) struct Head(Vec<(String, Vec<u8>)>);

impl Head {
    pub(crate) fn read(map: MapType) -> Self {
        Self(hostcalls::get_map_bytes(map).expect("Envoy shows a head"))
    }

    pub(crate) fn get(&self, wanted: &str) -> Option<&[u8]> {
        self.0.iter().find(|(name, _)| name == wanted).map(|(_, value)| value.as_slice())
    }

    pub(crate) fn status(&self) -> Option<StatusCode> {
        StatusCode::from_bytes(self.get(":status")?).ok()
    }

    /// The fields that HTTP allows, which leaves out the pseudo-headers.
    pub(crate) fn fields(&self) -> HeaderMap {
        let parse = |(name, value): &(String, Vec<u8>)| {
            Some((HeaderName::try_from(name).ok()?, HeaderValue::from_bytes(value).ok()?))
        };
        self.0.iter().filter_map(parse).collect()
    }

    pub(crate) fn to_request(&self) -> Request<()> {
        let target = percent_encode(self.get(":path").unwrap_or_default(), NOT_IN_A_URI).to_string();
        let mut request = Request::new(());
        *request.method_mut() =
            Method::from_bytes(self.get(":method").unwrap_or_default()).unwrap_or_default();
        *request.uri_mut() = target.parse().unwrap_or_default();
        *request.headers_mut() = self.fields();
        request
    }
}

/// Edits a head of the current stream.
pub(crate) fn apply(edits: Vec<Edit>, map: MapType) {
    for edit in edits {
        match edit {
            Edit::Set(name, value) => {
                hostcalls::set_map_value_bytes(map, name.as_str(), Some(value.as_bytes()))
            }
            Edit::Append(name, value) => hostcalls::add_map_value_bytes(map, name.as_str(), value.as_bytes()),
            Edit::Remove(name) => hostcalls::remove_map_value(map, name.as_str()),
        }
        .expect("Envoy edits a head that it has not sent");
    }
}

/// Sends a response of the filter's own, without a body, in the place of the origin's.
pub(crate) fn replace_response(response: &Response<()>) {
    let lines =
        response.headers().iter().filter_map(|(name, value)| Some((name.as_str(), value.to_str().ok()?)));
    hostcalls::send_http_response(response.status().as_u16().into(), lines.collect(), None)
        .expect("Envoy replaces a response that it has not sent");
}
