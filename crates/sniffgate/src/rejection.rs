//! The error responses with which the proxy itself refuses a request, and their names in logs and metrics.

use bytes::Bytes;
use http::{HeaderValue, Response, StatusCode, header};
use sniffgate_transport::{downstream::BadHead, upstream::UpstreamError};

/// Declares [`Rejection`] from a table, so that no list can miss one.
macro_rules! rejections {
    ($($variant:ident = $row:expr,)*) => {
        /// Why a request was turned away, mostly before it reached an origin or before all of it did.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Rejection {
            $($variant,)*
        }

        impl Rejection {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            fn row(self) -> (&'static str, u16, &'static str) {
                match self {
                    $(Self::$variant => $row,)*
                }
            }
        }
    };
}

// The name in metrics and logs, the status, and what the client is told.
rejections! {
    // hyper answers these two, with no text.
    Malformed = ("malformed", 400, ""),
    HeadTooLarge = ("head-too-large", 431, ""),
    BadHost = ("bad-host", 400, "A request needs exactly one valid Host.\n"),
    AmbiguousPath = ("ambiguous-path", 400, "This path could lead to more than one route.\n"),
    BadPath = ("bad-path", 400, "This path could lead out of its route.\n"),
    Listing = ("listing", 404, "This route does not list its files.\n"),
    Method = ("method", 405, "This route does not allow this method.\n"),
    TransferCoding = ("transfer-coding", 400, "The only transfer coding allowed is chunked, once.\n"),
    Connect = ("connect", 501, "This proxy does not open tunnels with CONNECT.\n"),
    NoRoute = ("no-route", 404, "No route matches this host and path.\n"),
    // The same words, so that nobody learns where the internal routes are.
    Internal = ("internal", 404, "No route matches this host and path.\n"),
    BadRedirect = ("bad-redirect", 502, "The origin named a file that cannot be served.\n"),
    BadLink = ("bad-link", 403, "This file needs a valid link.\n"),
    ExpiredLink = ("expired-link", 403, "This link has expired.\n"),
    SlowHead = ("slow-head", 408, "The request's head took too long to arrive.\n"),
    SlowUpload = ("slow-upload", 408, "The request's body stalled.\n"),
    BrokenUpload = ("broken-upload", 400, "The request's body broke off.\n"),
    TooManyConnections = ("too-many-connections", 503, "Too many connections are open. Try again.\n"),
}

impl Rejection {
    /// `None` if the fault is not the client's.
    pub fn of(error: &UpstreamError) -> Option<Self> {
        match error {
            UpstreamError::BadTarget => Some(Self::BadPath),
            UpstreamError::SlowUpload => Some(Self::SlowUpload),
            UpstreamError::BrokenUpload(_) => Some(Self::BrokenUpload),
            _ => None,
        }
    }

    /// The name in metrics and logs.
    pub fn name(self) -> &'static str {
        self.row().0
    }

    /// What the client is told.
    pub fn response<B: From<Bytes>>(self) -> Response<B> {
        let (_, status, text) = self.row();
        plain_text(StatusCode::from_u16(status).unwrap_or(StatusCode::BAD_REQUEST), Bytes::from(text).into())
    }
}

impl From<BadHead> for Rejection {
    fn from(fault: BadHead) -> Self {
        match fault {
            BadHead::Malformed => Self::Malformed,
            BadHead::TooLarge => Self::HeadTooLarge,
            BadHead::Slow => Self::SlowHead,
        }
    }
}

/// A response of our own that says no more than its status.
pub fn status_text<B: From<Bytes>>(status: StatusCode) -> Response<B> {
    plain_text(status, Bytes::from(format!("{}.\n", status.canonical_reason().unwrap_or("Error"))).into())
}

/// A response of our own, which no browser sniffs and no cache keeps.
pub fn plain_text<B>(status: StatusCode, body: B) -> Response<B> {
    let mut response = Response::new(body);
    *response.status_mut() = status;
    let headers = response.headers_mut();
    headers.insert(header::CONTENT_TYPE, HeaderValue::from_static("text/plain; charset=utf-8"));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    response
}
