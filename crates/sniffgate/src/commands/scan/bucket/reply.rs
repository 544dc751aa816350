//! A store's answer, and the error document that it may hold.

use http::response;
use serde::Deserialize;

/// A response with the start of its body.
pub struct Reply {
    pub head: response::Parts,
    pub body: Vec<u8>,
    /// Whether the body went on past the limit.
    pub is_cut: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub struct ErrorDocument {
    pub code: Option<String>,
    pub region: Option<String>,
    /// It is never shown, since it may quote the request and with it the credentials.
    message: String,
}

impl Reply {
    /// Whether it is a failure that another attempt may not meet.
    pub fn may_pass(&self) -> bool {
        matches!(self.head.status.as_u16(), 429 | 500 | 502..=504)
    }

    /// It is empty if the body is no error document.
    pub fn error(&self) -> ErrorDocument {
        quick_xml::de::from_reader(&self.body[..]).unwrap_or_default()
    }
}

impl ErrorDocument {
    pub fn is_about_encryption(&self) -> bool {
        self.message.contains("Server Side Encryption")
    }
}
