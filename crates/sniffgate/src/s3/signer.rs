//! Signs a GET or a HEAD with SigV4. The signature goes in the query, as in a presigned URL.

use std::iter;

use anyhow::{Context, bail, ensure};
use http::{HeaderValue, Method, header, request::Parts};
use jiff::Timestamp;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use sniffgate_transport::net::Endpoint;
use url::{Position, Url};

use super::credentials::Credentials;

/// What MinIO and most other stores expect unless they are told otherwise.
pub const DEFAULT_REGION: &str = "us-east-1";

/// How long a signature holds. It allows for as wrong a clock as S3 itself does.
const LIFETIME_SECONDS: u64 = 15 * 60;

/// The bytes that a signed path has percent-encoded.
const ENCODED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// Spells a path, or a key, in the one way for which a store computes the same signature.
pub fn encode_path(decoded: &[u8]) -> String {
    percent_encode(decoded, ENCODED).to_string()
}

#[derive(Clone, PartialEq, Eq)]
pub struct Signer {
    region: String,
    credentials: Credentials,
}

impl Signer {
    pub fn new(region: &str, credentials: Credentials) -> anyhow::Result<Self> {
        ensure!(
            !region.is_empty() && region.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c)),
            "a region is a name such as {DEFAULT_REGION}"
        );
        Ok(Self { region: region.to_owned(), credentials })
    }

    pub fn region(&self) -> &str {
        &self.region
    }

    /// Signs `head` for `store`, and sets its `Host`. Its path must come from [`encode_path`].
    ///
    /// The target then holds the key's id and the session's token, so it must not be shown.
    pub fn sign(&self, store: &Endpoint, head: &mut Parts) -> anyhow::Result<()> {
        self.sign_at(Timestamp::now(), LIFETIME_SECONDS, store, head)
    }

    fn sign_at(
        &self,
        now: Timestamp,
        lifetime: u64,
        store: &Endpoint,
        head: &mut Parts,
    ) -> anyhow::Result<()> {
        let method = match head.method {
            Method::GET => rusty_s3::Method::Get,
            Method::HEAD => rusty_s3::Method::Head,
            _ => bail!("only GET and HEAD are signed"),
        };
        let url = Url::parse(&format!("{store}{}", head.uri.path())).context("the store's URL is invalid")?;
        ensure!(url.path() == head.uri.path(), "no URL can name a key that has a `.` or `..` segment");
        let mut query: Vec<_> = form_urlencoded::parse(head.uri.query().unwrap_or("").as_bytes()).collect();
        query.sort();

        let Credentials { key_id, secret, token } = &self.credentials;
        let signed = rusty_s3::signing::sign(
            &now,
            method,
            url,
            key_id,
            secret,
            token.as_deref(),
            &self.region,
            lifetime,
            query.iter().map(|(name, value)| (&**name, &**value)),
            iter::empty(),
        );
        head.uri = signed[Position::BeforePath..].parse().context("the key is too long")?;
        // The signature covers the host as the URL has it: in lower case, and without a default port.
        let host = &signed[Position::BeforeHost..Position::AfterPort];
        head.headers.insert(header::HOST, HeaderValue::from_str(host)?);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use http::Request;

    use super::*;

    fn sign(store: &str, method: Method, target: &str) -> anyhow::Result<Parts> {
        let keys = "aws_access_key_id = AKIAIOSFODNN7EXAMPLE
                    aws_secret_access_key = wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY";
        let signer = Signer::new(DEFAULT_REGION, Credentials::parse(keys)?)?;
        let (mut head, ()) = Request::builder().method(method).uri(target).body(())?.into_parts();
        signer.sign_at("2013-05-24T00:00:00Z".parse()?, 86400, &store.parse()?, &mut head)?;
        Ok(head)
    }

    /// The figures are those of the presigned URL in Amazon's S3 API reference.
    #[test]
    fn the_signature_is_that_of_amazons_example() {
        let head = sign("https://ExampleBucket.s3.amazonaws.com:443", Method::GET, "/test.txt").unwrap();
        assert_eq!(head.headers[header::HOST], "examplebucket.s3.amazonaws.com");
        let signature = head.uri.query().unwrap().rsplit_once("X-Amz-Signature=").unwrap().1;
        assert_eq!(signature, "aeeed9bbccd4d02ee5c0109b86d86835f995330da4c265957d157751f604d404");
    }

    #[test]
    fn a_path_and_a_query_keep_their_meaning() {
        let path = encode_path("/b/a b+é~%.txt".as_bytes());
        let head = sign("store:9000", Method::HEAD, &format!("{path}?prefix=a%2Bb%20c&list-type=2")).unwrap();
        assert_eq!(head.uri.path(), "/b/a%20b%2B%C3%A9~%25.txt");
        assert!(head.uri.query().unwrap().contains("&list-type=2&prefix=a%2Bb%20c&"));
    }

    #[test]
    fn a_write_or_a_path_that_would_change_is_not_signed() {
        assert!(sign("store:9000", Method::PUT, "/b/key").is_err());
        assert!(sign("store:9000", Method::GET, "/b/../key").is_err());
    }
}
