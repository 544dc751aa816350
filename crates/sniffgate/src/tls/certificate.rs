//! Reads certificates, and what rustls does not tell of them: their dates and their names.

use std::{
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use anyhow::{Context, ensure};
use humantime::format_rfc3339_seconds;
use rustls::pki_types::{CertificateDer, pem::PemObject};
use x509_cert::{
    Certificate,
    der::Decode,
    ext::pkix::{SubjectAltName, name::GeneralName},
};

use crate::text;

/// A certificate that was made a moment ago, on a machine whose clock is ahead, is not refused.
const CLOCK_SKEW: Duration = Duration::from_secs(300);

/// At least one certificate.
pub(super) fn read(path: &Path) -> anyhow::Result<Vec<CertificateDer<'static>>> {
    let all: Option<Vec<_>> =
        CertificateDer::pem_slice_iter(text::read(path)?.as_bytes()).map(Result::ok).collect();
    all.filter(|all| !all.is_empty())
        .with_context(|| format!("{} holds no certificate in PEM form", path.display()))
}

/// The DNS names that it is for, in lower case.
pub(super) fn names(certificate: &Certificate) -> Vec<String> {
    let Ok(Some((_, SubjectAltName(names)))) = certificate.tbs_certificate().get_extension() else {
        return common_name_alone(certificate).into_iter().collect();
    };
    let dns_name = |name| match name {
        GeneralName::DnsName(name) => Some(name.as_str().to_ascii_lowercase()),
        _ => None,
    };
    names.into_iter().filter_map(dns_name).collect()
}

/// Its common name in lower case, if it has no alternative names. Only then does that count, as in OpenSSL.
pub(super) fn common_name_alone(certificate: &Certificate) -> Option<String> {
    let fields = certificate.tbs_certificate();
    let Ok(None) = fields.get_extension::<SubjectAltName>() else { return None };
    Some(fields.subject().common_name().ok()??.value().to_ascii_lowercase())
}

/// From when until when a file of certificates is of use.
#[derive(Clone)]
pub struct Validity {
    pub file: PathBuf,
    not_before: SystemTime,
    pub not_after: SystemTime,
}

impl Validity {
    pub(super) fn of(certificate: &Certificate, file: &Path) -> Self {
        let dates = certificate.tbs_certificate().validity();
        Self {
            file: file.to_owned(),
            not_before: dates.not_before.to_system_time(),
            not_after: dates.not_after.to_system_time(),
        }
    }

    /// A file of authorities is of use from the first one's start to the last one's end.
    pub fn of_authorities(file: &Path) -> anyhow::Result<Option<Self>> {
        let parsed = read(file)?.into_iter().filter_map(|der| Certificate::from_der(&der).ok());
        Ok(parsed.map(|certificate| Self::of(&certificate, file)).reduce(|one, other| Self {
            not_before: one.not_before.min(other.not_before),
            not_after: one.not_after.max(other.not_after),
            ..one
        }))
    }

    /// An error if the present is outside it.
    pub fn check(&self) -> anyhow::Result<()> {
        let now = SystemTime::now();
        let file = self.file.display();
        ensure!(
            now <= self.not_after,
            "the certificate in {file} expired at {}",
            format_rfc3339_seconds(self.not_after)
        );
        ensure!(
            now + CLOCK_SKEW >= self.not_before,
            "the certificate in {file} is not valid until {}",
            format_rfc3339_seconds(self.not_before)
        );
        Ok(())
    }
}
