//! What a request may ask of an origin under `upstream_path`. [`Mapping`](super::Mapping) confines the path, but
//! a store also takes names from the query and from fields, and lists a folder for whoever asks for its address.

use std::borrow::Cow;

use http::{HeaderValue, Method, request::Parts};
use percent_encoding::percent_decode_str;
use sniffgate_policy::StoreOrder;

use super::path::{self, Folded};
use crate::{rejection::Rejection, s3};

/// Fields from which IIS and some PHP frameworks take the path, in place of the request's own.
const PATH_OVERRIDES: [&str; 2] = ["x-original-url", "x-rewrite-url"];

#[derive(PartialEq, Eq)]
pub struct Folder {
    /// The `upstream_path`, without its last slash.
    prefix: String,
    /// The folder as a copy's source names it: decoded, from the bucket on, and with a slash only at its end.
    as_source: String,
    extent: Extent,
}

/// How much of a store the folder is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Extent {
    /// The whole origin, which is as likely an application as a store.
    Origin,
    Bucket,
    PartOfBucket,
}

/// Which answers to an admitted request may be relayed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expected {
    Anything,
    /// At the root of an origin: a home page, but no bucket's listing.
    NoListing,
    /// The bucket's region, which MinIO's clients ask for before anything else. A server that is no store
    /// would ignore the query, and send its index.
    Region,
}

impl Folder {
    /// `bucket` is the one that the upstream's own name stands for, if any.
    pub fn new(upstream_path: &str, bucket: Option<&str>) -> Self {
        let prefix = upstream_path.trim_end_matches('/');
        let names = bucket.into_iter().chain(path::segments(prefix));
        let extent = match names.clone().count() {
            0 => Extent::Origin,
            1 => Extent::Bucket,
            _ => Extent::PartOfBucket,
        };
        let as_source = names.map(|name| format!("{}/", decode(name))).collect();
        Self { prefix: prefix.to_owned(), as_source, extent }
    }

    /// Checks a request whose path has been mapped. `host` is the client's.
    pub fn admit(&self, head: &mut Parts, host: Option<&HeaderValue>) -> Result<Expected, Rejection> {
        if self.extent != Extent::Origin {
            if self.query_leads_out(head) || (!is_read(&head.method) && self.field_leads_out(head, host)) {
                return Err(Rejection::BadPath);
            }
            // Some load balancers add these to every request, so they are no reason to refuse one.
            for name in PATH_OVERRIDES {
                head.headers.remove(name);
            }
        }
        if !self.is_own_address(head.uri.path()) {
            return Ok(Expected::Anything);
        }
        match head.method {
            Method::POST | Method::PUT | Method::PATCH | Method::DELETE | Method::OPTIONS => {
                Ok(Expected::Anything)
            }
            // A client asks so whether the bucket exists.
            Method::HEAD if s3::is_signed(head) => Ok(Expected::Anything),
            _ if self.extent == Extent::Origin => Ok(Expected::NoListing),
            Method::GET
                if matches!(head.uri.query(), Some("location" | "location=")) && s3::is_signed(head) =>
            {
                Ok(Expected::Region)
            }
            _ => Err(Rejection::Listing),
        }
    }

    /// Whether some server could take `path` for the folder itself.
    fn is_own_address(&self, path: &str) -> bool {
        let rest = path.get(self.prefix.len()..).unwrap_or_default();
        if rest.is_empty() {
            // A route may lead to one file, such as `/bucket/robots.txt`.
            let has_extension = self.prefix.rsplit('/').next().is_some_and(|name| name.contains('.'));
            return !(has_extension && self.extent == Extent::PartOfBucket);
        }
        path::may_name_nothing(rest)
    }

    fn query_leads_out(&self, head: &Parts) -> bool {
        let Some(query) = head.uri.query() else { return false };
        // Some servers also split a query at `;`.
        let readings = [query].into_iter().chain(query.split(';').filter(|piece| piece.len() < query.len()));
        readings.flat_map(|text| form_urlencoded::parse(text.as_bytes())).any(|(name, value)| match &*name {
            // Calls on a whole bucket, which SeaweedFS takes under the path of any object.
            "uploads" => is_read(&head.method),
            "delete" => head.method == Method::POST && self.extent == Extent::PartOfBucket,
            // Swift then deletes what the body lists, anywhere in the account.
            "bulk-delete" => !is_read(&head.method) && self.extent == Extent::PartOfBucket,
            // In a query, this is no WebDAV field, but where an application sends its user next.
            "destination" => false,
            // A presigned URL may carry any of a store's fields.
            _ => {
                !is_read(&head.method)
                    && self.leads_out(&head.method, &name.to_ascii_lowercase(), &value, None)
            }
        })
    }

    fn field_leads_out(&self, head: &Parts, host: Option<&HeaderValue>) -> bool {
        head.headers.iter().any(|(name, value)| {
            self.leads_out(&head.method, name.as_str(), &String::from_utf8_lossy(value.as_bytes()), host)
        })
    }

    /// Whether this field or parameter has the origin read or write a file outside the folder.
    fn leads_out(&self, method: &Method, name: &str, value: &str, host: Option<&HeaderValue>) -> bool {
        let is_outside = |path: &str| {
            let decoded = decode(path);
            !decoded.strip_prefix('/').unwrap_or(&decoded).starts_with(&self.as_source)
                || Folded::new(path).may_climb
        };
        let is_url_outside = |url| is_outside(path_on(host, url).unwrap_or(url));
        match StoreOrder::of(method, name) {
            None => false,
            Some(StoreOrder::Copy | StoreOrder::Manifest) => is_outside(value),
            Some(StoreOrder::Destination) => is_url_outside(value),
            Some(StoreOrder::Concatenate) => {
                let urls = value.strip_prefix("final;").unwrap_or(value);
                value != "partial" && urls.split_whitespace().any(is_url_outside)
            }
            Some(StoreOrder::Compose | StoreOrder::Unpack) => self.extent == Extent::PartOfBucket,
        }
    }
}

/// The path of a whole URL, as WebDAV and tus give one, if it is on this host.
fn path_on<'a>(host: Option<&HeaderValue>, url: &'a str) -> Option<&'a str> {
    let rest = url.strip_prefix("http://").or_else(|| url.strip_prefix("https://"))?;
    rest.strip_prefix(host?.to_str().ok()?).filter(|path| path.starts_with('/'))
}

fn is_read(method: &Method) -> bool {
    matches!(*method, Method::GET | Method::HEAD)
}

fn decode(text: &str) -> Cow<'_, str> {
    percent_decode_str(text).decode_utf8_lossy()
}
