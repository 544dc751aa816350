use std::{error::Error, fmt, io};

use http::{Response, StatusCode};

use super::{Download, Origin};
use crate::{
    serve::refusal::{Refusal, plain_text},
    text::Printable,
};

/// Why an exchange with an origin did not go through.
#[derive(Debug)]
pub enum Failure {
    Connect(io::Error),
    ConnectTimeout,
    Head(hyper::Error),
    HeadTimeout,
    Invalid(&'static str),
    Body(hyper::Error),
    BodyTimeout,
    SlowUpload,
    BrokenUpload,
}

impl Failure {
    /// The origin's fault by its name in metrics and logs, or else the client's.
    fn blame(&self) -> Result<&'static str, Refusal> {
        Ok(match self {
            Self::Connect(error) if error.get_ref().is_some_and(|cause| cause.is::<rustls::Error>()) => "tls",
            Self::Connect(_) => "connect",
            Self::ConnectTimeout => "connect-timeout",
            Self::Head(error) if !error.is_parse() => "closed",
            Self::Head(_) | Self::Invalid(_) => "invalid",
            Self::HeadTimeout => "head-timeout",
            Self::Body(_) => "body",
            Self::BodyTimeout => "body-timeout",
            Self::SlowUpload => return Err(Refusal::SlowUpload),
            Self::BrokenUpload => return Err(Refusal::BrokenUpload),
        })
    }

    /// Whether this is what a connection looks like that the origin closed as the request went out.
    pub fn may_be_stale(&self) -> bool {
        self.blame() == Ok("closed")
    }

    pub fn report(&self, origin: &Origin) {
        match self.blame() {
            Ok(kind) => {
                origin.tally.count_origin_error(kind);
                let cause = Printable(self.to_string());
                tracing::warn!(upstream = %origin.upstream.endpoint, kind, %cause, "the origin failed");
            }
            Err(refusal) => origin.tally.count_refusal(refusal),
        }
    }

    /// The client learns what kind of thing went wrong; the log has the rest.
    pub fn response(&self) -> Response<Download> {
        let (status, text) = match (self, self.blame()) {
            (_, Err(refusal)) => return refusal.response(),
            (Self::ConnectTimeout | Self::HeadTimeout, _) => {
                (StatusCode::GATEWAY_TIMEOUT, "The origin took too long.\n")
            }
            (Self::Connect(_), _) => (StatusCode::BAD_GATEWAY, "The origin could not be reached.\n"),
            _ => (StatusCode::BAD_GATEWAY, "The origin gave no valid response.\n"),
        };
        plain_text(status, text.into())
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Connect(error) => error.fmt(f),
            Self::Head(error) | Self::Body(error) => match error.source() {
                Some(cause) => write!(f, "{error}: {cause}"),
                None => error.fmt(f),
            },
            Self::Invalid(cause) => f.write_str(cause),
            Self::ConnectTimeout => f.write_str("no connection within timeouts.connect"),
            Self::HeadTimeout => f.write_str("no response within timeouts.origin_head"),
            Self::BodyTimeout | Self::SlowUpload => f.write_str("the body stalled"),
            Self::BrokenUpload => f.write_str("the request's body broke off"),
        }
    }
}

impl Error for Failure {}
