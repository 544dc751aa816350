//! Whose `Host` an origin gets. It may choose a bucket or a site by it.

use http::request::Parts;
use sniffgate_policy::is_address;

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
            Self::Confined => s3::is_signed(head) && str::from_utf8(name).is_ok_and(is_address),
        }
    }
}
