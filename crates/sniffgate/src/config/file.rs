//! The configuration file's keys and defaults. A released key keeps its name and its meaning.

use std::{collections::BTreeMap, net::SocketAddr, path::PathBuf, thread, time::Duration};

use ipnet::IpNet;
use serde::Deserialize;
use sniffgate_transport::net::Endpoint;
use toml::Spanned;
use tower_sniffgate::{Policy, UploadPolicy};

use super::value::{FieldValue, HostHeader, List, Setting, count, setting, size, timeout};
use crate::telemetry::{LogFormat, LogLevel};

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct File {
    #[serde(deserialize_with = "count::<_, 1024>")]
    pub workers: usize,
    pub admin: Option<Setting<SocketAddr>>,
    pub trusted_proxies: Vec<Setting<IpNet>>,
    pub listener: Vec<Spanned<Listener>>,
    pub route: Vec<Spanned<Route>>,
    pub limits: Limits,
    pub timeouts: Timeouts,
    pub log: Log,
}

impl File {
    /// The files of keys and credentials, as they are written.
    pub fn secrets(&self) -> Vec<&PathBuf> {
        let mut secrets = Vec::new();
        for listener in self.listener.iter().map(Spanned::get_ref) {
            secrets.extend(listener.key.iter().chain(listener.certificates.iter().map(|pair| &pair.key)));
        }
        for route in self.route.iter().map(Spanned::get_ref) {
            secrets.extend(route.s3.iter().flat_map(|s3| &s3.get_ref().credentials_file));
            secrets.extend(route.links.iter().map(|links| &links.get_ref().key_file));
        }
        secrets
    }
}

impl Default for File {
    fn default() -> Self {
        Self {
            // This heeds a container's CPU limit.
            workers: thread::available_parallelism().map_or(1, usize::from),
            admin: None,
            trusted_proxies: Vec::new(),
            listener: Vec::new(),
            route: Vec::new(),
            limits: Limits::default(),
            timeouts: Timeouts::default(),
            log: Log::default(),
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Listener {
    pub address: Setting<SocketAddr>,
    pub certificate: Option<Spanned<PathBuf>>,
    pub key: Option<PathBuf>,
    #[serde(default)]
    pub certificates: Vec<Certificate>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Certificate {
    pub certificate: Spanned<PathBuf>,
    pub key: PathBuf,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Route {
    pub name: Option<Spanned<String>>,
    pub host: Option<Spanned<String>>,
    pub path: Option<Spanned<String>>,
    pub upstream: Option<Setting<List<Endpoint>>>,
    pub upstream_path: Option<Spanned<String>>,
    pub upstream_ca: Option<Spanned<PathBuf>>,
    pub host_header: Option<Setting<HostHeader>>,
    pub s3: Option<Spanned<S3>>,
    pub root: Option<Spanned<PathBuf>>,
    pub internal: bool,
    pub links: Option<Spanned<Links>>,
    pub methods: Option<Spanned<Setting<List<String>>>>,
    pub headers: BTreeMap<String, Spanned<Setting<FieldValue>>>,
    pub upload: Option<UploadPolicy>,
    /// From the keys that are the policy's. serde's `flatten` would lose their lines, so `Source::parse` reads them.
    #[serde(skip)]
    pub policy: Option<Policy>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table such as { region = \"us-east-1\" }")]
pub struct S3 {
    pub region: Option<String>,
    pub credentials_file: Option<PathBuf>,
    #[serde(default)]
    pub credential_chain: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table such as { key_file = \"link.keys\" }")]
pub struct Links {
    pub key_file: PathBuf,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// Of a request's head, and of an origin's. A larger HTTP/2 head could fill a `HeaderMap`.
    #[serde(deserialize_with = "size::<_, 1024, { 512 << 10 }>")]
    pub head_size: usize,
    #[serde(deserialize_with = "count::<_, 10_000_000>")]
    pub connections: usize,
    /// From one worker to one origin.
    #[serde(deserialize_with = "count::<_, 10_000_000>")]
    pub origin_connections: usize,
    /// At once on one HTTP/2 connection.
    #[serde(deserialize_with = "count::<_, 100_000>")]
    pub streams: usize,
    #[serde(deserialize_with = "size::<_, 0, { 1 << 40 }>")]
    pub decoder_memory: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            head_size: 64 << 10,
            connections: 32_768,
            origin_connections: 16_384,
            streams: 128,
            decoder_memory: 64 << 20,
        }
    }
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Timeouts {
    /// For a request's whole head, and for a TLS handshake.
    #[serde(deserialize_with = "timeout")]
    pub client_head: Duration,
    #[serde(deserialize_with = "timeout")]
    pub connect: Duration,
    /// From the end of the request to the origin's head.
    #[serde(deserialize_with = "timeout")]
    pub origin_head: Duration,
    /// For a body that makes no progress, in either direction.
    #[serde(deserialize_with = "timeout")]
    pub body: Duration,
    /// For silence on an event stream or an upgraded connection.
    #[serde(deserialize_with = "timeout")]
    pub stream: Duration,
    /// For a connection between requests.
    #[serde(deserialize_with = "timeout")]
    pub idle: Duration,
    /// From SIGTERM until the listeners close, for load balancers to notice `/readyz`.
    #[serde(deserialize_with = "setting")]
    pub drain_delay: Duration,
    /// From then until what is still in flight is cut off.
    #[serde(deserialize_with = "setting")]
    pub drain: Duration,
}

impl Default for Timeouts {
    fn default() -> Self {
        let seconds = Duration::from_secs;
        Self {
            client_head: seconds(15),
            connect: seconds(10),
            origin_head: seconds(60),
            body: seconds(60),
            stream: seconds(3600),
            idle: seconds(75),
            drain_delay: Duration::ZERO,
            drain: seconds(25),
        }
    }
}

impl From<Limits> for sniffgate_transport::Limits {
    fn from(Limits { head_size, origin_connections, streams, .. }: Limits) -> Self {
        Self { head_size, origin_connections, streams }
    }
}

impl From<Timeouts> for sniffgate_transport::Timeouts {
    fn from(Timeouts { client_head, connect, origin_head, body, stream, idle, .. }: Timeouts) -> Self {
        Self { client_head, connect, origin_head, body, stream, idle }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Log {
    pub format: Option<Setting<LogFormat>>,
    pub level: Option<Setting<LogLevel>>,
    pub access: bool,
}
