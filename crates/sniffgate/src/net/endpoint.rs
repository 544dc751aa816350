//! The address of an HTTP server, and connecting to it.

use std::{fmt, io, str::FromStr, sync::Arc};

use anyhow::{Context, bail, ensure};
use http::{Uri, uri::Authority};
use rustls::{ClientConfig, pki_types::ServerName};
use tokio_rustls::TlsConnector;

use super::{resolver::Host, stream::Stream, tcp};

/// The scheme, host and port of an HTTP server.
#[derive(Clone, Debug)]
pub struct Endpoint {
    pub is_https: bool,
    pub authority: Authority,
    name: ServerName<'static>,
    host: Arc<Host>,
    port: u16,
}

impl Endpoint {
    /// The server that `url` names. Errors never repeat the URL, which may hold a password.
    pub fn of(url: &Uri) -> anyhow::Result<Self> {
        let (is_https, default_port) = match url.scheme_str() {
            Some("http") => (false, 80),
            Some("https") => (true, 443),
            _ => bail!("the URL must start with http:// or https://"),
        };
        let authority = url.authority().context("the URL has no host")?.clone();
        ensure!(!authority.as_str().contains('@'), "the URL must not hold a user name or password");
        let port = match authority.port_u16() {
            None if authority.as_str() == authority.host() => default_port,
            port => port.filter(|&port| port != 0).context("the URL's port must be from 1 to 65535")?,
        };
        let host = authority.host().trim_matches(['[', ']']).to_owned();
        let name =
            ServerName::try_from(host).ok().context("the URL's host is neither a name nor an address")?;
        Ok(Self { is_https, authority, host: Host::named(&name.to_str()), name, port })
    }

    /// `tls` is for an HTTPS endpoint.
    pub async fn connect(&self, tls: Option<&Arc<ClientConfig>>) -> io::Result<Stream> {
        let tcp = self.host.connect(self.port).await?;
        tcp::configure(&tcp)?;
        let Some(config) = tls else { return Ok(Stream::Plain(tcp)) };
        let tls = Box::pin(TlsConnector::from(Arc::clone(config)).connect(self.name.clone(), tcp)).await?;
        Ok(Stream::Tls(Box::new(tls.into())))
    }
}

impl PartialEq for Endpoint {
    fn eq(&self, other: &Self) -> bool {
        self.is_https == other.is_https && self.authority == other.authority
    }
}

impl Eq for Endpoint {}

/// An upstream: `HOST:PORT`, or a URL with no path.
impl FromStr for Endpoint {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        let text = text.trim();
        let url = if text.contains("://") { text.parse::<Uri>() } else { format!("http://{text}").parse() };
        let url = url.ok().context("expected HOST:PORT or a URL such as https://store.example.com")?;
        let endpoint = Self::of(&url)?;
        ensure!(
            url.path() == "/" && url.query().is_none(),
            "the URL must have no path or query; to serve what is below a path, set a route's `upstream_path`"
        );
        Ok(endpoint)
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}://{}", if self.is_https { "https" } else { "http" }, self.authority)
    }
}
