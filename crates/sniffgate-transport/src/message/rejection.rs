//! The error responses with which the proxy itself refuses a request, and their names in logs and metrics.

use bytes::Bytes;
use http::{HeaderValue, Response, StatusCode, header};

/// Declares [`Rejection`] from a table, so that no list can miss one.
macro_rules! rejections {
    ($($(#[$doc:meta])* $variant:ident = $row:expr,)*) => {
        /// Why a request was turned away before it reached an origin, or before all of it did.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Rejection {
            $($(#[$doc])* $variant,)*
        }

        impl Rejection {
            /// Every rejection.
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
    /// The head cannot be parsed. hyper answers this one and the next, with no text.
    Malformed = ("malformed", 400, ""),
    /// The head is over the limit.
    HeadTooLarge = ("head-too-large", 431, ""),
    /// `Host` is missing, repeated or invalid.
    BadHost = ("bad-host", 400, "A request needs exactly one valid Host.\n"),
    /// Servers could read the path in different ways.
    AmbiguousPath = ("ambiguous-path", 400, "This path could lead to more than one route.\n"),
    /// The path could lead out of what is served.
    BadPath = ("bad-path", 400, "This path could lead out of its route.\n"),
    /// The method is not allowed.
    Method = ("method", 405, "This route does not allow this method.\n"),
    /// The transfer coding is not `chunked`.
    TransferCoding = ("transfer-coding", 400, "The only transfer coding allowed is chunked, once.\n"),
    /// The method is `CONNECT`.
    Connect = ("connect", 501, "This proxy does not open tunnels with CONNECT.\n"),
    /// Nothing is served at this host and path.
    NoRoute = ("no-route", 404, "No route matches this host and path.\n"),
    /// The head took too long.
    SlowHead = ("slow-head", 408, "The request's head took too long to arrive.\n"),
    /// The body stalled.
    SlowUpload = ("slow-upload", 408, "The request's body stalled.\n"),
    /// The body broke off.
    BrokenUpload = ("broken-upload", 400, "The request's body broke off.\n"),
    /// The server is full.
    TooManyConnections = ("too-many-connections", 503, "Too many connections are open. Try again.\n"),
}

impl Rejection {
    /// The name in metrics and logs.
    pub fn name(self) -> &'static str {
        self.row().0
    }

    /// What the client is told.
    pub fn response<B: From<Bytes>>(self) -> Response<B> {
        let (_, status, text) = self.row();
        plain_text(StatusCode::from_u16(status).unwrap_or(StatusCode::BAD_REQUEST), Bytes::from(text).into())
    }

    /// The response in HTTP/1.1, for where hyper has no request to answer.
    pub(crate) fn to_wire(self) -> String {
        let (_, _, text) = self.row();
        let (head, _) = self.response::<Bytes>().into_parts();
        let fields: String =
            head.headers.iter().map(|(n, v)| format!("{n}: {}\r\n", v.to_str().unwrap_or(""))).collect();
        format!(
            "HTTP/1.1 {}\r\n{fields}connection: close\r\ncontent-length: {}\r\n\r\n{text}",
            head.status,
            text.len()
        )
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
