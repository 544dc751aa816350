//! Whose `Host` an origin gets. It may choose a bucket or a site by it.

use std::net::IpAddr;

use http::request::Parts;

use crate::s3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SentHost {
    Client,
    Upstream,
    /// The upstream's, so that a client cannot choose whose folder `upstream_path` names. But a signature covers
    /// `Host`, so a signed request keeps one that can name no bucket.
    ///
    /// Being signed is not enough: anyone can forge the look of that, and not every origin checks.
    Confined,
}

impl SentHost {
    /// `name` is the client's `Host` without its port.
    pub fn is_clients(self, name: &[u8], head: &Parts) -> bool {
        match self {
            Self::Client => true,
            Self::Upstream => false,
            Self::Confined => s3::is_signed(head) && is_address(name),
        }
    }
}

fn is_address(name: &[u8]) -> bool {
    let name = str::from_utf8(name).unwrap_or_default();
    name == "localhost" || name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
}
