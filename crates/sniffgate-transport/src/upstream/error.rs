//! The ways in which an exchange with an origin can fail.

use std::{error::Error, io};

use super::framing::Invalid;

pub type BoxError = Box<dyn Error + Send + Sync>;

/// Why an exchange with an origin failed.
#[derive(Debug, thiserror::Error)]
pub enum UpstreamError {
    /// No connection could be opened.
    #[error("{}", describe_connect(.0))]
    Connect(io::Error),
    /// None was open within `timeouts.connect`.
    #[error("no connection within timeouts.connect")]
    ConnectTimeout,
    /// `limits.origin_connections` were in use for all of `timeouts.connect`.
    #[error("all of limits.origin_connections are in use")]
    TooManyConnections,
    /// A pooled connection closed with no answer: the origin may have been closing it as the request went out.
    #[error("it closed a kept connection without an answer")]
    Stale {
        /// Whether any of the request may have gone out.
        was_sent: bool,
    },
    /// The connection ended before the response's head.
    #[error("the connection ended before the response's head: {0}")]
    Closed(io::Error),
    /// The response's head is not valid.
    #[error("{0}")]
    Invalid(Invalid),
    /// No head came within `timeouts.origin_head`.
    #[error("no response within timeouts.origin_head")]
    HeadTimeout,
    /// The origin stopped reading the request's body.
    #[error("it stopped reading the request's body")]
    UploadTimeout,
    /// The origin answered with a success, and then closed the connection before it had the request's whole body.
    #[error("it accepted an upload, and closed the connection before its end")]
    UploadCut,
    /// The response's body broke off, or is not valid.
    #[error("the response's body broke off: {0}")]
    Body(io::Error),
    /// The response's body stalled.
    #[error("the response's body stalled")]
    BodyTimeout,
    /// The request's target cannot be put in the form that this origin needs.
    #[error("the request's target cannot be sent")]
    BadTarget,
    /// The request's body gave nothing for `timeouts.body`.
    #[error("the request's body stalled")]
    SlowUpload,
    /// The request's body gave this error. The origin has not had all of it.
    #[error("the request's body broke off: {0}")]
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

    /// The name in metrics and logs.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Connect(error) if error.get_ref().is_some_and(|cause| cause.is::<rustls::Error>()) => "tls",
            Self::Connect(_) => "connect",
            Self::ConnectTimeout => "connect-timeout",
            Self::TooManyConnections => "too-many-connections",
            Self::Stale { .. } | Self::Closed(_) | Self::UploadCut => "closed",
            Self::Invalid(_) => "invalid",
            Self::HeadTimeout => "head-timeout",
            Self::UploadTimeout => "upload-timeout",
            Self::Body(_) => "body",
            Self::BodyTimeout => "body-timeout",
            Self::BadTarget => "bad-target",
            Self::SlowUpload => "slow-upload",
            Self::BrokenUpload(_) => "broken-upload",
        }
    }
}

/// rustls reports a handshake that was answered in plain text only as a corrupt message.
fn describe_connect(error: &io::Error) -> String {
    match error.get_ref().and_then(|cause| cause.downcast_ref()) {
        Some(rustls::Error::InvalidMessage(rustls::InvalidMessage::InvalidContentType)) => {
            "the server does not speak TLS on that port; try http:// in place of https://".to_owned()
        }
        _ => error.to_string(),
    }
}
