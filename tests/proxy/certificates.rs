//! Choosing a certificate by name, certificates' dates, and self-signed ones at origins.

use std::{fs, net::TcpStream, path::PathBuf, sync::Arc};

use rcgen::{
    BasicConstraints, CertificateParams, DnType, ExtendedKeyUsagePurpose, IsCa, KeyPair, date_time_ymd,
};
use rustls::{
    ClientConnection, ServerConfig, ServerConnection, StreamOwned,
    crypto::aws_lc_rs,
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
    sign::{CertifiedKey, SingleCertAndKey},
};
use tempfile::TempDir;

use crate::support::*;

/// A certificate that calls itself an authority, as MinIO's and OpenSSL's do.
struct SelfSigned {
    certificate: PathBuf,
    key: PathBuf,
    _directory: TempDir,
}

type Change = fn(&mut CertificateParams);

impl SelfSigned {
    fn new(names: &[&str], change: Change) -> Self {
        let mut params =
            CertificateParams::new(names.iter().map(|&name| name.into()).collect::<Vec<_>>()).unwrap();
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        change(&mut params);
        let (pair, directory) = (KeyPair::generate().unwrap(), tempfile::tempdir().unwrap());
        let [certificate, key] = ["public.crt", "private.key"].map(|name| directory.path().join(name));
        fs::write(&certificate, params.self_signed(&pair).unwrap().pem()).unwrap();
        fs::write(&key, pair.serialize_pem()).unwrap();
        Self { certificate, key, _directory: directory }
    }

    /// Shows this certificate on `socket`, and signs with the key of `signer`.
    fn serve(&self, signer: &Self, socket: TcpStream) -> Wire {
        let provider = Arc::new(aws_lc_rs::default_provider());
        let key = provider.key_provider.load_private_key(PrivateKeyDer::from_pem_file(&signer.key).unwrap());
        let key =
            CertifiedKey::new(vec![CertificateDer::from_pem_file(&self.certificate).unwrap()], key.unwrap());
        let config = ServerConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_no_client_auth()
            .with_cert_resolver(Arc::new(SingleCertAndKey::from(key)));
        Wire::new(StreamOwned::new(ServerConnection::new(Arc::new(config)).unwrap(), socket))
    }

    fn listener(&self) -> String {
        let Self { certificate, key, .. } = self;
        format!("[[listener]]\naddress = 0\ncertificate = {certificate:?}\nkey = {key:?}\n{ROUTE}")
    }
}

const ROUTE: &str = "[[route]]\nupstream = '127.0.0.1:1'\n";
const AS_IS: Change = |_| {};
const EXPIRED: Change = |params| params.not_after = date_time_ymd(2020, 1, 1);
const EARLY: Change = |params| params.not_before = date_time_ymd(3000, 1, 1);

#[test]
fn each_client_gets_the_certificate_for_the_name_that_it_asks_for() {
    let authority = Authority::new();
    let [first, wildcard, exact] =
        ["127.0.0.1", "*.files.test", "a.files.test"].map(|name| authority.issue(name));
    let pair = |(certificate, key): &(PathBuf, PathBuf)| {
        format!("{{ certificate = {certificate:?}, key = {key:?} }}")
    };
    let config = format!(
        "[[listener]]\naddress = 0\ncertificate = {:?}\nkey = {:?}\ncertificates = [{}, {}]\n{ROUTE}",
        first.0,
        first.1,
        pair(&wildcard),
        pair(&exact),
    );
    let proxy = Proxy::with_config(&config, &mut sniffgate());
    let shown_to = |name: &'static str| {
        let mut client = ClientConnection::new(authority.client("h2"), name.try_into().unwrap()).unwrap();
        let outcome = client.complete_io(&mut Wire::socket(proxy.address));
        outcome.map(|_| client.peer_certificates().unwrap()[0].clone())
    };
    // A client that connects to an address sends no name.
    for (name, (expected, _)) in [
        ("A.files.test.", &exact),
        ("a.files.test", &exact),
        ("b.files.test", &wildcard),
        ("127.0.0.1", &first),
    ] {
        assert_eq!(shown_to(name).unwrap(), CertificateDer::from_pem_file(expected).unwrap(), "{name}");
    }
    for name in ["files.test", "a.b.files.test"] {
        let refusal = shown_to(name).unwrap_err().to_string();
        assert!(refusal.contains("only valid for IpAddress(127.0.0.1)"), "{refusal}");
    }
}

#[test]
fn a_certificate_out_of_its_dates_fails_a_check_and_a_reload_but_not_a_start() {
    let good = SelfSigned::new(&["files.test"], |params| params.not_after = date_time_ymd(2100, 1, 1));
    let proxy = Proxy::with_config(&good.listener(), &mut sniffgate());
    let expiry = format!("certificate_expiry_timestamp_seconds{{file={:?}}} 4102444800", good.certificate);
    let [expired, early] = [EXPIRED, EARLY].map(|change| SelfSigned::new(&["files.test"], change));
    let trusts_expired =
        format!("[[route]]\nupstream = 'https://127.0.0.1:1'\nupstream_ca = {:?}", expired.certificate);
    for (index, (config, cause)) in [
        (expired.listener(), "public.crt expired at 2020-01-01T00:00:00Z"),
        (early.listener(), "public.crt is not valid until 3000-01-01"),
        (trusts_expired, "public.crt expired at 2020-01-01T00:00:00Z"),
    ]
    .iter()
    .enumerate()
    {
        proxy.reload(config);
        let event = proxy.event("not reloaded; the old settings stay", index + 1);
        assert!(event["cause"].as_str().unwrap().contains(cause), "{event}");
        proxy.expect_metric(&expiry);
        assert!(refusal(sniffgate().args(["check", "--config"]).arg(&proxy.config)).contains(cause));
        if cfg!(target_os = "linux") {
            let flags = [
                "serve",
                "--take-over",
                "--log-level",
                "error",
                "--listen",
                &proxy.address.to_string(),
                "--config",
            ];
            assert!(refusal(sniffgate().args(flags).arg(&proxy.config)).contains(cause));
        }
        Proxy::with_config(config, &mut sniffgate()).event("a certificate is out of date", 1);
    }

    let renewed = SelfSigned::new(&["files.test"], AS_IS);
    proxy.reload(&renewed.listener());
    proxy.event("reloaded", 1);
    assert!(!proxy.metrics().contains(&expiry));
}

/// The status that a client gets from a proxy that trusts one certificate, before an origin that shows another.
fn status_through(host: &str, trusted: &SelfSigned, shown: &SelfSigned, signer: &SelfSigned) -> u16 {
    let origin = Origin::manual();
    let port = origin.address.port();
    let config =
        format!("[[route]]\nupstream = 'https://{host}:{port}'\nupstream_ca = {:?}", trusted.certificate);
    let proxy = Proxy::with_config(&config, &mut sniffgate());
    let mut client = proxy.connect();
    client.begin("GET /", &[]);
    let mut server = shown.serve(signer, origin.accept_socket());
    if server.head().is_ok() {
        server.reply(200, &[], "ok");
    } else {
        proxy.expect_metric(r#"origin_errors_total{kind="tls"} 1"#);
    }
    client.response().status()
}

#[test]
fn a_self_signed_origin_is_trusted_for_its_names_dates_and_purpose() {
    let named_localhost: Change = |params| params.distinguished_name.push(DnType::CommonName, "LocalHost");
    let for_servers: Change = |params| params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
    let for_clients: Change = |params| params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ClientAuth];
    let cases: [(_, &[_], _, _); 9] = [
        ("localhost", &["localhost"], AS_IS, 200),
        ("127.0.0.1", &["127.0.0.1"], for_servers, 200),
        ("localhost", &[], named_localhost, 200),
        ("127.0.0.1", &[], named_localhost, 502),
        ("localhost", &["other.test"], named_localhost, 502),
        ("127.0.0.1", &["localhost"], AS_IS, 502),
        ("localhost", &["localhost"], EXPIRED, 502),
        ("localhost", &["localhost"], EARLY, 502),
        ("localhost", &["localhost"], for_clients, 502),
    ];
    for (index, (host, names, change, status)) in cases.into_iter().enumerate() {
        let own = SelfSigned::new(names, change);
        assert_eq!(status_through(host, &own, &own, &own), status, "case {index}");
    }
}

#[test]
fn neither_a_look_alike_nor_a_copy_without_its_key_is_trusted() {
    let [own, other] = [(); 2].map(|()| SelfSigned::new(&["localhost"], AS_IS));
    assert_eq!(status_through("localhost", &own, &other, &other), 502);
    assert_eq!(status_through("localhost", &own, &own, &other), 502);
}
