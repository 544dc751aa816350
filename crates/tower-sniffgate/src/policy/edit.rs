//! Writing a decision into a head.

use http::{HeaderMap, HeaderName, HeaderValue, header};

use super::kind::{Essence, PLAIN_TEXT};
use crate::field::{self, disposition::Disposition};

/// Stops script in every measured browser, and still lets pictures, sound, video and PDF open in a tab.
macro_rules! policy {
    () => {
        "default-src 'none'; img-src 'self' data:; media-src 'self'; style-src 'unsafe-inline'; form-action 'none'"
    };
}
const POLICY: HeaderValue = HeaderValue::from_static(policy!());
const SANDBOXED: HeaderValue = HeaderValue::from_static(concat!(policy!(), "; sandbox"));
const NOSNIFF: HeaderValue = HeaderValue::from_static("nosniff");
const NO_STORE: HeaderValue = HeaderValue::from_static("no-store");
const UTF8_TEXT: HeaderValue = HeaderValue::from_static("text/plain; charset=utf-8");

const SERVICE_WORKER_ALLOWED: HeaderName = HeaderName::from_static("service-worker-allowed");
/// A CDN obeys these before `Cache-Control`.
const CDN_CONTROLS: [HeaderName; 2] =
    [HeaderName::from_static("cdn-cache-control"), HeaderName::from_static("surrogate-control")];

#[derive(Clone, Debug)]
pub(super) enum Edit {
    None,
    DropLabel,
    /// Send this type, and `nosniff`.
    Pin(Served),
    Guard(Treatment),
}

#[derive(Clone, Debug)]
pub(super) struct Treatment {
    /// Absent for a 304, which must leave the cached type and policy alone.
    pub(super) served: Option<Served>,
    pub(super) sandbox: bool,
    pub(super) attachment: bool,
    pub(super) no_store: bool,
}

/// A `Content-Type` to send.
#[derive(Clone, Debug)]
pub(super) struct Served {
    pub(super) essence: Essence,
    pub(super) value: HeaderValue,
}

impl Served {
    pub(super) fn new(essence: Essence, parameter: Option<(&str, &str)>) -> Self {
        let value = match parameter {
            None => essence_value(&essence),
            Some(("charset", "utf-8")) if essence == PLAIN_TEXT => UTF8_TEXT,
            Some((name, value)) => field::value([&essence, "; ", name, "=", value].concat()),
        };
        Self { essence, value }
    }
}

pub(super) fn essence_value(essence: &Essence) -> HeaderValue {
    match essence {
        Essence::Borrowed(essence) => HeaderValue::from_static(essence),
        Essence::Owned(essence) => field::value(essence.as_str()),
    }
}

impl Edit {
    pub(super) fn apply(&self, headers: &mut HeaderMap) {
        match self {
            Self::None => {}
            Self::DropLabel => drop(headers.remove(header::CONTENT_TYPE)),
            Self::Pin(served) => {
                headers.insert(header::CONTENT_TYPE, served.value.clone());
                headers.insert(header::X_CONTENT_TYPE_OPTIONS, NOSNIFF);
            }
            Self::Guard(treatment) => treatment.apply(headers),
        }
    }
}

impl Treatment {
    fn apply(&self, headers: &mut HeaderMap) {
        let has_disposition = headers.contains_key(header::CONTENT_DISPOSITION);
        let mut disposition = None;
        if self.attachment || (has_disposition && self.served.is_some()) {
            disposition = Disposition::read(headers).serialize(self.attachment);
        }
        if has_disposition {
            headers.remove(header::CONTENT_DISPOSITION);
        }
        headers.remove(header::REFRESH);
        headers.remove(SERVICE_WORKER_ALLOWED);

        match &self.served {
            Some(served) => drop(headers.insert(header::CONTENT_TYPE, served.value.clone())),
            None => {
                headers.remove(header::CONTENT_TYPE);
                headers.remove(header::CONTENT_SECURITY_POLICY);
            }
        }
        headers.insert(header::X_CONTENT_TYPE_OPTIONS, NOSNIFF);
        if self.sandbox || self.served.is_some() {
            headers.append(header::CONTENT_SECURITY_POLICY, if self.sandbox { SANDBOXED } else { POLICY });
        }
        if let Some(disposition) = disposition {
            headers.insert(header::CONTENT_DISPOSITION, disposition);
        }
        if self.no_store {
            headers.insert(header::CACHE_CONTROL, NO_STORE);
            for name in CDN_CONTROLS {
                headers.remove(name);
            }
        }
    }
}
