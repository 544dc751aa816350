//! The ways in which an exchange with an origin can fail.

use std::{error::Error, fmt, io};

use super::framing::Invalid;
use crate::{message::Rejection, net::descriptors};

pub type BoxError = Box<dyn Error + Send + Sync>;

/// Why an exchange with an origin failed.
#[derive(Debug)]
pub enum UpstreamError {
    /// No connection could be opened.
    Connect(io::Error),
    /// None was open within `timeouts.connect`.
    ConnectTimeout,
    /// `limits.origin_connections` were in use for all of `timeouts.connect`.
    TooManyConnections,
    /// A pooled connection closed with no answer: the origin may have been closing it as the request went out.
    Stale {
        /// Whether any of the request may have gone out.
        was_sent: bool,
    },
    /// The connection ended before the response's head.
    Closed(io::Error),
    /// The response's head is not valid.
    Invalid(Invalid),
    /// No head came within `timeouts.origin_head`.
    HeadTimeout,
    /// The origin stopped reading the request's body.
    UploadTimeout,
    /// The response's body broke off, or is not valid.
    Body(io::Error),
    /// The response's body stalled.
    BodyTimeout,
    /// The fault lies with the client's request.
    Client(Rejection),
    /// The request's body gave this error. The origin has not had all of it.
    BrokenUpload(BoxError),
}

impl UpstreamError {
    /// Every [`kind`](Self::kind) that is the origin's fault.
    pub const KINDS: &[&str] = &[
        "tls",
        "connect",
        "connect-timeout",
        "too-many-connections",
        "closed",
        "invalid",
        "head-timeout",
        "upload-timeout",
        "body",
        "body-timeout",
    ];

    /// Whether the origin gave no answer at all, so that others should be tried first.
    pub fn shows_origin_down(&self) -> bool {
        match self {
            Self::Connect(error) => !descriptors::is_shortage(error),
            Self::ConnectTimeout | Self::Closed(_) | Self::HeadTimeout => true,
            _ => false,
        }
    }

    /// What the client is told, if the fault is its own.
    pub fn rejection(&self) -> Option<Rejection> {
        match self {
            Self::Client(rejection) => Some(*rejection),
            Self::BrokenUpload(_) => Some(Rejection::BrokenUpload),
            _ => None,
        }
    }

    /// The name in metrics and logs.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Connect(error) if error.get_ref().is_some_and(|cause| cause.is::<rustls::Error>()) => "tls",
            Self::Connect(_) => "connect",
            Self::ConnectTimeout => "connect-timeout",
            Self::TooManyConnections => "too-many-connections",
            Self::Stale { .. } | Self::Closed(_) => "closed",
            Self::Invalid(_) => "invalid",
            Self::HeadTimeout => "head-timeout",
            Self::UploadTimeout => "upload-timeout",
            Self::Body(_) => "body",
            Self::BodyTimeout => "body-timeout",
            Self::Client(rejection) => rejection.name(),
            Self::BrokenUpload(_) => Rejection::BrokenUpload.name(),
        }
    }
}

impl fmt::Display for UpstreamError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Connect(error) if is_not_tls(error) => {
                f.write_str("the server does not speak TLS on that port; try http:// in place of https://")
            }
            Self::Connect(error) => error.fmt(f),
            Self::ConnectTimeout => f.write_str("no connection within timeouts.connect"),
            Self::TooManyConnections => f.write_str("all of limits.origin_connections are in use"),
            Self::Stale { .. } => f.write_str("it closed a kept connection without an answer"),
            Self::Closed(error) => write!(f, "the connection ended before the response's head: {error}"),
            Self::Invalid(cause) => cause.fmt(f),
            Self::HeadTimeout => f.write_str("no response within timeouts.origin_head"),
            Self::UploadTimeout => f.write_str("it stopped reading the request's body"),
            Self::Body(error) => write!(f, "the response's body broke off: {error}"),
            Self::BodyTimeout => f.write_str("the response's body stalled"),
            Self::Client(rejection) => write!(f, "the client's request was given up: {}", rejection.name()),
            Self::BrokenUpload(cause) => write!(f, "the request's body broke off: {cause}"),
        }
    }
}

impl Error for UpstreamError {}

/// Whether a handshake was answered in plain text, which rustls reports only as a corrupt message.
fn is_not_tls(error: &io::Error) -> bool {
    let cause = error.get_ref().and_then(|cause| cause.downcast_ref());
    matches!(cause, Some(rustls::Error::InvalidMessage(rustls::InvalidMessage::InvalidContentType)))
}
