//! Turns the file's `[[listener]]` tables into addresses with their certificates loaded.

use std::{
    net::{IpAddr, Ipv4Addr, SocketAddr},
    path::{Path, PathBuf},
    sync::Arc,
};

use rustls::ServerConfig;
use toml::Spanned;

use super::{file, source::Source};
use crate::tls::{self, Identity, Validity};

const DEFAULT: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), 8080);

#[derive(Clone)]
pub struct Listener {
    pub address: SocketAddr,
    pub tls: Option<Arc<ServerConfig>>,
    pub(super) certificates: Vec<Validity>,
}

/// `flag` is `--listen`. It moves the file's first listener, which keeps its TLS, and stands for all of them.
pub(super) fn load(
    entries: &[Spanned<file::Listener>],
    flag: Option<SocketAddr>,
    source: &Source,
) -> anyhow::Result<Vec<Listener>> {
    let mut listeners: Vec<Listener> = Vec::new();
    for entry in entries {
        let address = entry.get_ref().address.0;
        if address.port() != 0 && listeners.iter().any(|listener| listener.address == address) {
            return Err(source.error(entry.span(), "an earlier listener has the same address"));
        }
        let identities = identities(entry, source)?;
        listeners.push(Listener {
            address,
            tls: (!identities.is_empty()).then(|| tls::server(&identities)).transpose()?,
            certificates: identities.into_iter().map(|identity| identity.validity).collect(),
        });
    }
    if listeners.is_empty() {
        listeners.push(Listener { address: DEFAULT, tls: None, certificates: Vec::new() });
    }
    if let Some(address) = flag {
        listeners.truncate(1);
        listeners[0].address = address;
    }
    Ok(listeners)
}

/// That of `certificate` and `key`, and then those of `certificates`.
fn identities(entry: &Spanned<file::Listener>, source: &Source) -> anyhow::Result<Vec<Identity>> {
    let read = |certificate: &Spanned<PathBuf>, key: &Path| {
        Identity::read(&source.resolve(certificate.get_ref()), &source.resolve(key))
            .map_err(|error| source.error(certificate.span(), error))
    };
    let listener = entry.get_ref();
    let first = match (&listener.certificate, &listener.key) {
        (None, None) => None,
        (Some(certificate), Some(key)) => Some(read(certificate, key)),
        _ => return Err(source.error(entry.span(), "TLS needs both `certificate` and `key`")),
    };
    let others = listener.certificates.iter().map(|pair| read(&pair.certificate, &pair.key));
    first.into_iter().chain(others).collect()
}
