//! The address of an HTTP server, and connecting to it.

use std::{fmt, io, pin::Pin, str::FromStr, sync::Arc};

use http::{HeaderValue, Uri, uri::Authority};
use rustls::{ClientConfig, pki_types::ServerName};
use tokio_rustls::TlsConnector;

use super::{resolver::Host, socket::Socket, stream::Stream, tcp};

/// Opens connections to one server. They may be in memory.
pub type Connector = Box<dyn Fn() -> Pin<Box<dyn Future<Output = io::Result<Socket>>>>>;

/// The scheme, host and port of an HTTP server.
#[derive(Clone, Debug)]
pub struct Endpoint {
    /// Whether the scheme is `https`.
    pub is_https: bool,
    /// The host and the port, as they were written.
    pub authority: Authority,
    name: ServerName<'static>,
    host: Arc<Host>,
    port: u16,
}

/// Why a text names no [`Endpoint`]. It never repeats the text, which may hold a password.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum InvalidEndpoint {
    /// The URL names a server, and also a path or a query.
    #[error("the URL must have no path or query")]
    HasPath,
    /// Any other fault, in words.
    #[error("{0}")]
    Because(&'static str),
}

impl Endpoint {
    fn of(url: &Uri) -> Result<Self, &'static str> {
        let (is_https, default_port) = match url.scheme_str() {
            Some("http") => (false, 80),
            Some("https") => (true, 443),
            _ => return Err("the URL must start with http:// or https://"),
        };
        let authority = url.authority().ok_or("the URL has no host")?.clone();
        if authority.as_str().contains('@') {
            return Err("the URL must not hold a user name or password");
        }
        let port = match authority.port_u16() {
            None if authority.as_str() == authority.host() => default_port,
            port => port.filter(|&port| port != 0).ok_or("the URL's port must be from 1 to 65535")?,
        };
        let host = authority.host().trim_matches(['[', ']']).to_owned();
        let name = ServerName::try_from(host).or(Err("the URL's host is neither a name nor an address"))?;
        Ok(Self { is_https, authority, host: Host::named(&name.to_str()), name, port })
    }

    /// The port that was written, or else the scheme's.
    pub fn port(&self) -> u16 {
        self.port
    }

    /// The value of `Host` in a request to it.
    pub fn host_field(&self) -> HeaderValue {
        HeaderValue::from_str(self.authority.as_str()).expect("an authority is visible ASCII")
    }

    /// Opens a connection. `tls` is for an HTTPS endpoint.
    pub async fn connect(&self, tls: Option<&Arc<ClientConfig>>) -> io::Result<Stream> {
        let tcp = self.host.connect(self.port).await?;
        tcp::configure(&tcp)?;
        let Some(config) = tls else { return Ok(Stream::Plain(tcp)) };
        let tls = Box::pin(TlsConnector::from(Arc::clone(config)).connect(self.name.clone(), tcp)).await?;
        Ok(Stream::Tls(Box::new(tls.into())))
    }

    /// Opens a connection at each call, for an [`Origin`](crate::upstream::Origin).
    pub fn connector(&self, tls: Option<Arc<ClientConfig>>) -> Connector {
        let endpoint = self.clone();
        Box::new(move || {
            let (endpoint, tls) = (endpoint.clone(), tls.clone());
            Box::pin(async move { endpoint.connect(tls.as_ref()).await.map(Socket::new) })
        })
    }
}

impl PartialEq for Endpoint {
    fn eq(&self, other: &Self) -> bool {
        self.is_https == other.is_https && self.authority == other.authority
    }
}

impl Eq for Endpoint {}

/// Reads `HOST:PORT`, or a URL with no path.
impl FromStr for Endpoint {
    type Err = InvalidEndpoint;

    fn from_str(text: &str) -> Result<Self, InvalidEndpoint> {
        let text = text.trim();
        let url = if text.contains("://") { text.parse::<Uri>() } else { format!("http://{text}").parse() };
        let url = url.or(Err("expected HOST:PORT or a URL such as https://store.example.com"));
        let url = url.map_err(InvalidEndpoint::Because)?;
        let endpoint = Self::of(&url).map_err(InvalidEndpoint::Because)?;
        if url.path() == "/" && url.query().is_none() { Ok(endpoint) } else { Err(InvalidEndpoint::HasPath) }
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}://{}", if self.is_https { "https" } else { "http" }, self.authority)
    }
}
