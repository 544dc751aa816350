//! A link that expires: what its signature covers, and how it is written and read.
//!
//! ```text
//! /a%20b.pdf?expires=1798761600&download=Invoice.pdf&signature=HEX
//! ```

use hex::FromHex;
use http::HeaderValue;
use percent_encoding::{percent_decode_str, utf8_percent_encode};

use crate::encoding::RESERVED;

/// An HMAC-SHA256.
pub type Signature = [u8; 32];

#[derive(Debug, PartialEq, Eq)]
pub struct Link {
    /// The first second since 1970 in which it is no longer good.
    pub expires: u64,
    /// Decoded.
    path: Vec<u8>,
    /// The name to save the file under, or nothing.
    download: String,
}

impl Link {
    /// `None` if the path or the name has a control character. With a line feed, two links could share a signature.
    pub fn new(expires: u64, path: Vec<u8>, download: String) -> Option<Self> {
        let is_plain = |text: &str| !text.contains(char::is_control);
        (is_plain(&String::from_utf8_lossy(&path)) && is_plain(&download)).then_some(Self {
            expires,
            path,
            download,
        })
    }

    /// Reads a request's path and query. A parameter that comes twice is refused, since a cache in front may have
    /// read the other one.
    pub fn read(path: &str, query: &str) -> Option<(Self, Signature)> {
        let (mut expires, mut download, mut signature) = (None, None, None);
        for pair in query.split('&') {
            let (name, value) = pair.split_once('=').unwrap_or((pair, ""));
            let earlier = match name {
                "expires" => expires.replace(value),
                "download" => download.replace(value),
                "signature" => signature.replace(value),
                _ => None,
            };
            if earlier.is_some() {
                return None;
            }
        }
        let download = download.unwrap_or_default().replace('+', " ");
        let download = percent_decode_str(&download).decode_utf8().ok()?.into_owned();
        let link = Self::new(number(expires?)?, percent_decode_str(path).collect(), download)?;
        Some((link, from_hex(signature?)?))
    }

    /// What follows the path's `?`.
    pub fn query(&self, signature: &Signature) -> String {
        let download = match &*self.download {
            "" => String::new(),
            name => format!("&download={}", utf8_percent_encode(name, RESERVED)),
        };
        format!("expires={}{download}&signature={}", self.expires, hex::encode(signature))
    }

    /// What is signed.
    pub fn message(&self) -> Vec<u8> {
        [self.expires.to_string().as_bytes(), &self.path, self.download.as_bytes()].join(&b'\n')
    }

    pub fn path(&self) -> &[u8] {
        &self.path
    }

    /// The `Content-Disposition` that `download` asks for (RFC 6266, appendix D).
    pub fn disposition(&self) -> Option<HeaderValue> {
        let name = Some(&self.download).filter(|name| !name.is_empty())?;
        // Clients differ over what these three mean between quotes.
        let plain = name.replace(|c: char| !c.is_ascii() || "\"\\%".contains(c), "_");
        let mut field = format!("attachment; filename=\"{plain}\"");
        if plain != *name {
            field.push_str("; filename*=UTF-8''");
            field.extend(utf8_percent_encode(name, RESERVED));
        }
        field.try_into().ok()
    }
}

/// A number in its one spelling: digits, of which the first is no zero.
fn number(text: &str) -> Option<u64> {
    text.parse().ok().filter(|_| !text.starts_with(['+', '0']))
}

/// Only in lower case, so that a link has one signature.
fn from_hex(text: &str) -> Option<Signature> {
    Signature::from_hex(text).ok().filter(|_| !text.contains(char::is_uppercase))
}
