//! What stores make of a request's fields and host. The proxy confines a request to a folder by the same facts.

use std::net::IpAddr;

use http::Method;

/// An order, in a field or a query's parameter, that has a store use other files than the one in the path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StoreOrder {
    /// To copy, move or link to the file that the value names.
    Copy,
    /// To copy or move to the URL in the value. Only a field can say so, not a query.
    Destination,
    /// To serve all files under the value's prefix as one.
    Manifest,
    /// To join the uploads that the value lists, or to keep one for that.
    Concatenate,
    /// To join the files that the body lists.
    Compose,
    /// To unpack the body. MinIO does so at the root of the bucket, whatever the key.
    Unpack,
}

impl StoreOrder {
    /// The order that a field or parameter gives in a `method` request. Its `name` is in lower case.
    pub fn of(method: &Method, name: &str) -> Option<Self> {
        let is_put = method == Method::PUT;
        match name {
            "x-copy-from" | "x-symlink-target" => Some(Self::Copy), // Swift
            "cp.from" | "mv.from" => Some(Self::Copy),              // SeaweedFS's filer
            "destination" => Some(Self::Destination),               // WebDAV, Swift
            "x-object-manifest" => Some(Self::Manifest),            // Swift
            "upload-concat" => Some(Self::Concatenate),             // tus
            "x-amz-meta-snowball-auto-extract" => Some(Self::Unpack), // MinIO
            "extract-archive" if is_put => Some(Self::Unpack),      // Swift
            "multipart-manifest" if is_put => Some(Self::Compose),  // Swift
            "compose" if is_put => Some(Self::Compose),             // Google
            // Other metadata is the user's own, under any name.
            _ if name.contains("-meta-") => None,
            // Each store has its own start for these two: `x-amz`, `x-goog`, `x-ms` and so on.
            _ if name.ends_with("-copy-source") || name.ends_with("-rename-source") => Some(Self::Copy),
            _ => None,
        }
    }
}

/// Whether a host, without its port, is an IP address or `localhost`: no bucket's name, and nobody's domain.
pub fn is_address(host: &str) -> bool {
    host.eq_ignore_ascii_case("localhost") || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
}
