//! The proxy's settings. A flag overrides its `SNIFFGATE_*` variable, and both override the file.

mod destination;
mod file;
mod listener;
mod load;
mod mistake;
mod options;
mod pitfalls;
#[cfg(test)]
mod route_tests;
mod source;
mod value;

use std::{net::SocketAddr, path::PathBuf, sync::Arc};

use ipnet::IpNet;
use rustls::ClientConfig;
use sniffgate_transport::net::Endpoint;

pub use self::{
    file::{Limits, Timeouts},
    listener::Listener,
    load::{load_links, load_routes},
    options::{Options, one_of},
    value::{address, unknown},
};
use crate::{
    route::{InternalRoots, Route, Router},
    telemetry::Log,
    tls::Validity,
};

/// Settings that have been checked, with their certificates loaded.
pub struct Config {
    pub listeners: Vec<Listener>,
    pub routes: Vec<Route>,
    /// Finds a request's index in `routes`.
    pub router: Router,
    pub internal_roots: InternalRoots,
    /// The configuration file, and the files of keys and credentials that it names.
    secrets: Vec<PathBuf>,
    pub upstreams: Vec<Upstream>,
    pub trusted_proxies: Vec<IpNet>,
    pub limits: Limits,
    pub timeouts: Timeouts,
    pub access_log: bool,
    pub process: Process,
    /// What is allowed, but was probably not meant.
    pub warnings: Vec<String>,
    /// The file's routes as they are written, in the order of `routes`.
    pub written_routes: Vec<toml::Value>,
}

impl Config {
    /// Every address to listen on, with the admin's.
    pub fn addresses(&self) -> Vec<SocketAddr> {
        self.listeners.iter().map(|listener| listener.address).chain(self.process.admin).collect()
    }

    pub fn origins<'a>(&'a self, route: &'a Route) -> impl Iterator<Item = &'a Endpoint> {
        route.upstreams.iter().map(|&index| &self.upstreams[index].endpoint)
    }

    /// The files and folders that a route's directory may hold, but must not serve.
    pub fn closed_to<'a>(&'a self, route: &'a Route) -> impl Iterator<Item = &'a PathBuf> {
        let private = self.routes.iter().filter(|other| other.is_private() && !route.is_private());
        self.secrets.iter().chain(private.flat_map(|other| &other.root))
    }

    /// The dates of each file of certificates that is in use.
    pub fn certificates(&self) -> impl Iterator<Item = &Validity> {
        let shown = self.listeners.iter().flat_map(|listener| &listener.certificates);
        shown.chain(self.upstreams.iter().flat_map(|upstream| &upstream.ca_validity))
    }

    /// Starts the credential chain, if a route has one that is not running yet. It blocks for the first look-up.
    pub fn find_credentials(&self) -> anyhow::Result<()> {
        self.routes.iter().flat_map(|route| &route.s3).try_for_each(|signer| signer.provider().start())
    }

    /// Fails if a certificate has expired, or is not valid yet.
    pub fn check_dates(&self) -> anyhow::Result<()> {
        self.certificates().try_for_each(Validity::check)
    }
}

/// The settings that a reload cannot change.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Process {
    pub workers: usize,
    pub admin: Option<SocketAddr>,
    pub log: Log,
}

#[derive(Clone)]
pub struct Upstream {
    pub endpoint: Endpoint,
    /// The file of the only authorities that are trusted.
    ca: Option<PathBuf>,
    ca_validity: Option<Validity>,
    pub tls: Option<Arc<ClientConfig>>,
}

impl Upstream {
    /// Whether a connection to one serves for the other.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.endpoint == other.endpoint && self.ca == other.ca
    }
}
