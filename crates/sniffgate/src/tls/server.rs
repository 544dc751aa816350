//! TLS towards clients, with a certificate for the name that each asks for.

use std::{collections::HashMap, path::Path, sync::Arc};

use anyhow::{Context, anyhow};
use rustls::{
    ServerConfig,
    crypto::aws_lc_rs,
    pki_types::{PrivateKeyDer, pem::PemObject},
    server::{ClientHello, ResolvesServerCert},
    sign::CertifiedKey,
};
use x509_cert::{Certificate, der::Decode};

use super::certificate::{self, Validity};
use crate::text;

/// A chain of certificates, and its key.
pub struct Identity {
    key: Arc<CertifiedKey>,
    names: Vec<String>,
    /// Of the chain's first certificate. Clients may find their way around an expired one further on.
    pub validity: Validity,
}

impl Identity {
    pub fn read(chain_file: &Path, key_file: &Path) -> anyhow::Result<Self> {
        let chain = certificate::read(chain_file)?;
        let own = Certificate::from_der(&chain[0])
            .with_context(|| format!("cannot read the certificate in {}", chain_file.display()))?;
        let private = PrivateKeyDer::from_pem_slice(text::read(key_file)?.as_bytes())
            .map_err(|_| anyhow!("{} holds no unencrypted private key in PEM form", key_file.display()))?;
        let key = CertifiedKey::from_der(chain, private, &aws_lc_rs::default_provider())
            .with_context(|| format!("cannot use {} with {}", chain_file.display(), key_file.display()))?;
        Ok(Self {
            key: Arc::new(key),
            names: certificate::names(&own),
            validity: Validity::of(&own, chain_file),
        })
    }
}

/// Offers HTTP/2 and HTTP/1.1.
pub fn server(identities: &[Identity]) -> anyhow::Result<Arc<ServerConfig>> {
    let mut config = ServerConfig::builder_with_provider(Arc::new(aws_lc_rs::default_provider()))
        .with_safe_default_protocol_versions()?
        .with_no_client_auth()
        .with_cert_resolver(Arc::new(ByName::new(identities)));
    config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
    Ok(Arc::new(config))
}

/// Chooses by SNI: a certificate with the very name, then one with a wildcard, then the first of all.
#[derive(Debug)]
struct ByName {
    /// By each name as the certificates spell it, so with `*.` for a wildcard.
    keys: HashMap<String, Vec<Arc<CertifiedKey>>>,
    first: Option<Arc<CertifiedKey>>,
}

impl ByName {
    fn new(identities: &[Identity]) -> Self {
        let mut keys: HashMap<_, Vec<_>> = HashMap::new();
        for identity in identities {
            for name in &identity.names {
                keys.entry(name.clone()).or_default().push(Arc::clone(&identity.key));
            }
        }
        Self { keys, first: identities.first().map(|identity| Arc::clone(&identity.key)) }
    }
}

impl ResolvesServerCert for ByName {
    fn resolve(&self, hello: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        // A name may have an ECDSA certificate, and an RSA one for the clients that need it.
        let usable_for = |name: &str| {
            self.keys.get(name)?.iter().find(|key| key.key.choose_scheme(hello.signature_schemes()).is_some())
        };
        // rustls gives the name in lower case.
        let chosen = hello.server_name().and_then(|name| {
            let name = name.trim_end_matches('.');
            usable_for(name).or_else(|| usable_for(&format!("*.{}", name.split_once('.')?.1)))
        });
        chosen.or(self.first.as_ref()).cloned()
    }
}
