//! The proxy's settings: flags over `SNIFFGATE_*` variables over the file.

mod file;
mod load;
mod mistake;
mod options;
mod source;
mod value;

use std::{fmt, net::SocketAddr, sync::Arc};

use ipnet::IpNet;
use rustls::{ClientConfig, ServerConfig};
use tower_sniffgate::{Mode, SniffLayer};

pub use self::{
    file::{Limits, Timeouts},
    options::{Options, one_of},
    value::address,
};
use crate::{
    logging::Log,
    net::Endpoint,
    serve::{Router, Strictness},
};

/// Settings that have been checked, with their certificates loaded.
pub struct Config {
    pub listeners: Vec<Listener>,
    pub routes: Vec<Route>,
    /// Finds a request's index in `routes`.
    pub router: Router,
    pub upstreams: Vec<Upstream>,
    pub trusted_proxies: Vec<IpNet>,
    pub limits: Limits,
    pub timeouts: Timeouts,
    pub access_log: bool,
    pub process: Process,
}

/// The settings that a reload cannot change.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Process {
    pub workers: usize,
    pub admin: Option<SocketAddr>,
    pub log: Log,
}

#[derive(Clone)]
pub struct Listener {
    pub address: SocketAddr,
    pub tls: Option<Arc<ServerConfig>>,
}

pub struct Route {
    /// Stands for the route in logs and metrics.
    pub name: String,
    pub host: Option<String>,
    pub path: String,
    /// An index in [`Config::upstreams`]. Routes to one origin share its connections.
    pub upstream: usize,
    pub sends_upstream_host: bool,
    pub strictness: Strictness,
    pub layer: SniffLayer,
    pub probe: bool,
    /// In `observe` mode, the guard that the route's settings would make.
    pub preview: Option<SniffLayer>,
}

impl Route {
    pub fn mode(&self) -> Mode {
        self.strictness.mode
    }
}

#[derive(Clone)]
pub struct Upstream {
    pub endpoint: Endpoint,
    pub tls: Option<Arc<ClientConfig>>,
}

/// What `check` prints.
impl fmt::Display for Config {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Listener { address, tls } in &self.listeners {
            writeln!(f, "listen {}://{address}", if tls.is_some() { "https" } else { "http" })?;
        }
        for route in &self.routes {
            let (host, upstream) =
                (route.host.as_deref().unwrap_or("*"), &self.upstreams[route.upstream].endpoint);
            writeln!(f, "route  {host}{} -> {upstream} ({})", route.path, route.mode())?;
        }
        writeln!(f, "the configuration is valid")
    }
}
