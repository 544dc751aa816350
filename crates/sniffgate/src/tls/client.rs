//! TLS towards servers: whom to trust.

use std::{path::Path, sync::Arc};

use anyhow::{Context, ensure};
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme,
    client::{
        WebPkiServerVerifier,
        danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
        verify_server_name,
    },
    crypto::aws_lc_rs,
    pki_types::{CertificateDer, ServerName, UnixTime},
    server::ParsedCertificate,
};
use x509_cert::{
    Certificate,
    der::{Decode, oid::db::rfc5280::ID_KP_SERVER_AUTH},
    ext::pkix::ExtendedKeyUsage,
};

use super::certificate;

/// Trusts the certificates in `ca` alone, or else the system's.
pub fn client(ca: Option<&Path>) -> anyhow::Result<Arc<ClientConfig>> {
    let mut roots = RootCertStore::empty();
    let trusted = match ca {
        Some(path) => certificate::read(path)?,
        None => rustls_native_certs::load_native_certs().certs,
    };
    for certificate in &trusted {
        // One bad certificate among the system's is not the operator's to mend.
        if let (Err(error), Some(path)) = (roots.add(certificate.clone()), ca) {
            return Err(error).with_context(|| format!("cannot trust {}", path.display()));
        }
    }
    ensure!(!roots.is_empty(), "this system has no root certificates; install them, or set SSL_CERT_FILE");

    let provider = Arc::new(aws_lc_rs::default_provider());
    let chains =
        WebPkiServerVerifier::builder_with_provider(Arc::new(roots), Arc::clone(&provider)).build()?;
    let mut config = ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(Verifier { chains, trusted }))
        .with_no_client_auth();
    config.alpn_protocols = vec![b"http/1.1".to_vec()];
    Ok(Arc::new(config))
}

/// rustls's own verifier, but for a server that shows one of the trusted certificates itself.
///
/// MinIO and OpenSSL mark a self-signed certificate as an authority's, and rustls refuses those from a server.
/// Such a one needs no chain. Its dates, purpose and name still count, and the server must prove its key.
#[derive(Debug)]
struct Verifier {
    chains: Arc<WebPkiServerVerifier>,
    trusted: Vec<CertificateDer<'static>>,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        shown: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        match self.chains.verify_server_cert(shown, intermediates, name, ocsp, now) {
            Err(_) if self.trusted.contains(shown) => verify_without_chain(shown, name, now),
            outcome => outcome,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        shown: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.chains.verify_tls12_signature(message, shown, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        shown: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.chains.verify_tls13_signature(message, shown, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.chains.supported_verify_schemes()
    }
}

fn verify_without_chain(
    shown: &CertificateDer<'_>,
    name: &ServerName<'_>,
    now: UnixTime,
) -> Result<ServerCertVerified, Error> {
    let parsed = Certificate::from_der(shown).map_err(|_| CertificateError::BadEncoding)?;
    let fields = parsed.tbs_certificate();
    if now.as_secs() < fields.validity().not_before.to_unix_duration().as_secs() {
        return Err(CertificateError::NotValidYet.into());
    }
    if now.as_secs() > fields.validity().not_after.to_unix_duration().as_secs() {
        return Err(CertificateError::Expired.into());
    }
    let purposes = fields.get_extension::<ExtendedKeyUsage>().map_err(|_| CertificateError::BadEncoding)?;
    if purposes.is_some_and(|(_, purposes)| !purposes.0.contains(&ID_KP_SERVER_AUTH)) {
        return Err(CertificateError::InvalidPurpose.into());
    }
    // rustls knows addresses and wildcards, but not the common name, which is all that `openssl req` writes.
    if certificate::common_name_alone(&parsed) != Some(name.to_str().to_ascii_lowercase()) {
        verify_server_name(&ParsedCertificate::try_from(shown)?, name)?;
    }
    Ok(ServerCertVerified::assertion())
}
