//! Signs a request with SigV4. The signature goes in `Authorization`: in the query, the store's
//! log would keep it, and anyone who saw the log could use it.
//!
//! reqsign can sign too, but a build without the credential chain would still need these few lines.

use std::{collections::BTreeMap, io::Write};

use anyhow::{Context, ensure};
use aws_lc_rs::{digest, hmac};
use http::{HeaderValue, header, request::Parts};
use jiff::Timestamp;
use percent_encoding::{AsciiSet, percent_encode};
use sniffgate_transport::net::Endpoint;

use super::{credentials::Credentials, provider::Provider};
use crate::encoding::RESERVED;

/// What MinIO and most other stores expect unless they are told otherwise.
pub const DEFAULT_REGION: &str = "us-east-1";

const ALGORITHM: &str = "AWS4-HMAC-SHA256";

/// The SHA-256 of no bytes, which is the body of a read.
const EMPTY_BODY: &str = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855";

/// The bytes that a signed path has percent-encoded.
const IN_PATH: &AsciiSet = &RESERVED.remove(b'/');

/// The fields that a signature covers, in the order of their names.
type Fields = BTreeMap<String, Vec<u8>>;

/// Spells a path, or a key, in the one way for which a store computes the same signature.
pub fn encode_path(decoded: &[u8]) -> String {
    percent_encode(decoded, IN_PATH).to_string()
}

/// A region becomes part of a signature's scope, and of a host's name.
pub fn check_region(region: &str) -> anyhow::Result<()> {
    let is_name = !region.is_empty() && region.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    ensure!(is_name, "a region is a name such as {DEFAULT_REGION}");
    Ok(())
}

#[derive(Clone, PartialEq, Eq)]
pub struct Signer {
    region: String,
    provider: Provider,
}

impl Signer {
    pub fn new(region: &str, provider: Provider) -> anyhow::Result<Self> {
        check_region(region)?;
        Ok(Self { region: region.to_owned(), provider })
    }

    pub fn region(&self) -> &str {
        &self.region
    }

    pub fn provider(&self) -> &Provider {
        &self.provider
    }

    /// Signs a request without a body for `store`, and sets its `Host`. Its path must come from [`encode_path`].
    pub fn sign(&self, store: &Endpoint, head: &mut Parts) -> anyhow::Result<()> {
        self.sign_at(Timestamp::now(), store, head, Fields::new(), EMPTY_BODY)
    }

    /// As [`sign`](Self::sign), and the signature covers `body` and every field in `head`, as that of a write must.
    pub fn sign_all(&self, store: &Endpoint, head: &mut Parts, body: &[u8]) -> anyhow::Result<()> {
        let canonical = |name| {
            let lines = head.headers.get_all(name).iter().map(|line| canonical_value(line.as_bytes()));
            lines.collect::<Vec<_>>().join(&b',')
        };
        let fields = head.headers.keys().map(|name| (name.to_string(), canonical(name))).collect();
        self.sign_at(
            Timestamp::now(),
            store,
            head,
            fields,
            &hex::encode(digest::digest(&digest::SHA256, body)),
        )
    }

    fn sign_at(
        &self,
        now: Timestamp,
        store: &Endpoint,
        head: &mut Parts,
        mut fields: Fields,
        body_hash: &str,
    ) -> anyhow::Result<()> {
        let Credentials { key_id, secret, token } =
            &*self.provider.latest().context("there are no credentials")?;
        let time = now.strftime("%Y%m%dT%H%M%SZ").to_string();
        let scope = format!("{}/{}/s3/aws4_request", now.strftime("%Y%m%d"), self.region);

        let host = host(store);
        let mut own = vec![("host", &*host), ("x-amz-content-sha256", body_hash), ("x-amz-date", &time)];
        own.extend(token.as_deref().map(|token| ("x-amz-security-token", token)));
        for (name, value) in own {
            head.headers.insert(name, HeaderValue::from_bytes(value.as_bytes())?);
            fields.insert(name.to_owned(), value.into());
        }
        let names = fields.keys().map(String::as_str).collect::<Vec<_>>().join(";");

        let query = canonical_query(head.uri.query().unwrap_or_default());
        let mut request = format!("{}\n{}\n{query}\n", head.method, head.uri.path()).into_bytes();
        for (name, value) in fields {
            request.extend([name.as_bytes(), b":", &value, b"\n"].concat());
        }
        write!(request, "\n{names}\n{body_hash}")?;
        if !query.is_empty() {
            head.uri = format!("{}?{query}", head.uri.path()).parse().context("the query is too long")?;
        }

        let hash = hex::encode(digest::digest(&digest::SHA256, &request));
        let signature = signature(secret, &scope, &format!("{ALGORITHM}\n{time}\n{scope}\n{hash}"));
        let proof =
            format!("{ALGORITHM} Credential={key_id}/{scope}, SignedHeaders={names}, Signature={signature}");
        head.headers.insert(header::AUTHORIZATION, HeaderValue::from_bytes(proof.as_bytes())?);
        Ok(())
    }
}

/// Each part of the scope is signed with the result for the one before, and `text` with the last.
fn signature(secret: &str, scope: &str, text: &str) -> String {
    let secret = format!("AWS4{secret}").into_bytes();
    hex::encode(scope.split('/').chain([text]).fold(secret, |key, part| {
        hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, &key), part.as_bytes()).as_ref().to_vec()
    }))
}

/// In lower case and without a default port, which some stores remove before they check.
fn host(store: &Endpoint) -> String {
    let authority = store.authority.as_str();
    authority
        .strip_suffix(if store.is_https { ":443" } else { ":80" })
        .unwrap_or(authority)
        .to_ascii_lowercase()
}

/// Each run of white space becomes one space. To MinIO and to Amazon's own client, that of Unicode counts too.
fn canonical_value(value: &[u8]) -> Vec<u8> {
    let words: Vec<&[u8]> = match str::from_utf8(value) {
        Ok(text) => text.split_whitespace().map(str::as_bytes).collect(),
        Err(_) => value.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()).collect(),
    };
    words.join(&b' ')
}

fn canonical_query(query: &str) -> String {
    let encode = |text: &str| percent_encode(text.as_bytes(), RESERVED).to_string();
    let pairs = form_urlencoded::parse(query.as_bytes()).map(|(name, value)| [encode(&name), encode(&value)]);
    let mut pairs: Vec<_> = pairs.collect();
    pairs.sort();
    pairs.iter().map(|pair| pair.join("=")).collect::<Vec<_>>().join("&")
}

#[cfg(test)]
mod tests {
    use http::Request;

    use super::*;

    fn sign(store: &str, target: &str, more_keys: &str) -> Parts {
        let keys = format!("aws_access_key_id = id\naws_secret_access_key = secret\n{more_keys}");
        let provider = Provider::Fixed(Credentials::parse(&keys).unwrap().into());
        let signer = Signer::new(DEFAULT_REGION, provider).unwrap();
        let (mut head, ()) = Request::get(target).body(()).unwrap().into_parts();
        let now = "2013-05-24T00:00:00Z".parse().unwrap();
        signer.sign_at(now, &store.parse().unwrap(), &mut head, Fields::new(), EMPTY_BODY).unwrap();
        head
    }

    /// The figures are what botocore's `S3SigV4Auth` computes.
    #[test]
    fn the_signature_is_that_of_amazons_own_client() {
        for (target, more_keys, signature) in [
            ("/a%20b%2B/../c", "", "791a0e4d602e389568a90103fdb4580c771c3860123b611f920cb35d8d5ad220"),
            (
                "/?prefix=a%2Bb+c/&list-type=2",
                "",
                "4870f963a6431ce5129e907f9ee43c19740f79f640f7032d68b4be4f7989774b",
            ),
            (
                "/a",
                "aws_session_token = to/ken",
                "04c31975f1ecda0dcea36751499f8ada56155f8e7fe1365e118df653d3d6f297",
            ),
        ] {
            let head = sign("https://Store.test:443", target, more_keys);
            assert_eq!(head.headers[header::HOST], "store.test");
            let proof = head.headers[header::AUTHORIZATION].to_str().unwrap();
            assert_eq!(proof.rsplit_once("Signature=").unwrap().1, signature, "{target}");
        }
    }

    #[test]
    fn a_path_and_a_query_keep_their_meaning() {
        let path = encode_path("/b/a b+é~%.txt".as_bytes());
        let head = sign("store:9000", &format!("{path}?prefix=a%2Bb+c&list-type=2"), "");
        assert_eq!(head.uri, "/b/a%20b%2B%C3%A9~%25.txt?list-type=2&prefix=a%2Bb%20c");
    }
}
