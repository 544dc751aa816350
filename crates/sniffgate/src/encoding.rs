//! The percent-encoding that links, redirects and signatures share.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC};

/// All but the characters that mean the same to every server, encoded or not (RFC 3986, 2.3).
pub const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
