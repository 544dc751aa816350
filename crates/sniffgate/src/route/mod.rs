//! A route: which requests it takes, where they go, and what it does to them and to their responses.

pub mod caching;
mod fields;
mod folder;
mod host;
mod internal_roots;
mod keys;
mod link;
mod mapping;
mod methods;
mod overlap;
pub mod path;
mod pattern;
pub mod preflight;
mod router;
mod target;

use std::path::PathBuf;

use sniffgate_policy::{Policy, UploadPolicy};

pub use self::{
    fields::{Fields, Redirected},
    folder::{Expected, Folder},
    host::SentHost,
    internal_roots::InternalRoots,
    keys::Keys,
    link::Link,
    mapping::Mapping,
    methods::Methods,
    overlap::{Overlap, Server, overlaps},
    router::Router,
    target::{Target, spell},
};
use crate::{s3::Signer, watched::Watched};

/// The requests for one host pattern and path prefix, and what is done with them.
pub struct Route {
    /// Stands for the route in logs and metrics.
    pub name: String,
    pub host: Option<String>,
    pub path: String,
    /// Whether only an origin's `X-Accel-Redirect` leads here.
    pub is_internal: bool,
    /// The keys of which one must have signed each request.
    pub links: Option<Watched<Keys>>,
    /// Indices in the configuration's upstreams, in rising order. Routes to one origin share its connections.
    pub upstreams: Vec<usize>,
    /// What those upstreams lead to. Two routes may name one server in different ways.
    pub servers: Vec<Server>,
    /// The directory that is served, if there are no upstreams.
    pub root: Option<PathBuf>,
    /// Without one, the origin gets the path as it came.
    pub mapping: Option<Mapping>,
    /// For an `upstream_path` to which clients' own requests go on.
    pub folder: Option<Folder>,
    pub sent_host: SentHost,
    pub s3: Option<Signer>,
    /// Without a list, all are allowed.
    pub methods: Option<Methods>,
    pub headers: Option<Fields>,
    pub policy: Policy,
    /// In `observe` mode, the guard that the route's settings would make.
    pub preview: Option<Policy>,
    pub upload: UploadPolicy,
}

impl Route {
    /// Whether the proxy itself reads a directory or a bucket. No origin then gets the client's own request,
    /// its `Authorization` included.
    pub fn only_reads(&self) -> bool {
        self.root.is_some() || self.s3.is_some()
    }

    /// Whether knowing a file's name is not enough to get it.
    pub fn is_private(&self) -> bool {
        self.is_internal || self.links.is_some()
    }

    /// Whether a request that names `other` reaches the same origin in the same way if it takes this route.
    fn has_same_destination(&self, other: &Self) -> bool {
        self.upstreams == other.upstreams
            && self.root == other.root
            && self.mapping == other.mapping
            && self.sent_host == other.sent_host
            && self.s3 == other.s3
    }

    /// Whether this route allows nothing that `other` forbids. Of two, neither may cover the other.
    fn covers(&self, other: &Self) -> bool {
        let covers_methods = other
            .methods
            .as_ref()
            .is_none_or(|allowed| self.methods.as_ref().is_some_and(|methods| methods.are_among(allowed)));
        // One field forbids and another permits, as in CORS, so no set of them is stricter than another.
        covers_methods
            && (other.links.is_none() || self.links == other.links)
            && self.headers == other.headers
            && self.policy.covers(&other.policy)
            && self.upload.covers(&other.upload)
    }
}
