//! A store's address and credentials, and the requests that `scan` makes for a bucket's listing and objects.

use std::{env, sync::Arc};

use anyhow::{Context, bail, ensure};
use http::{Method, Request, header};
use serde::{Deserialize, Serialize};
use sniffgate_transport::net::Endpoint;

use super::{
    client::{Call, Client},
    refusal,
    reply::Reply,
};
use crate::{
    inspect::Fetcher,
    s3::{DEFAULT_REGION, Provider, Signer, check_region, encode_path},
};

const ENDPOINT_VARIABLES: [&str; 2] = ["AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"];

/// The flags that say where buckets are.
#[derive(clap::Args, Clone)]
pub struct StoreArgs {
    /// The store that s3:// refers to [default: AWS_ENDPOINT_URL, or Amazon S3]
    #[arg(long, value_name = "URL")]
    pub endpoint: Option<String>,

    /// The buckets' region [default: AWS_REGION, or us-east-1]
    #[arg(long, value_name = "NAME")]
    region: Option<String>,

    /// Without AWS_ACCESS_KEY_ID, look for a profile, web identity, container endpoint or instance role
    #[arg(long)]
    pub credential_chain: bool,
}

/// What all buckets of a scan share.
pub struct Store {
    /// `None` is Amazon S3.
    endpoint: Option<Endpoint>,
    region: String,
    /// `None` if there are no credentials, which a public bucket does not need.
    signer: Option<Signer>,
    client: Client,
}

pub struct Bucket {
    pub name: String,
    store: Arc<Store>,
    endpoint: Endpoint,
    /// The path that a key follows.
    root: String,
}

/// Where a bucket is, as a journal names it.
#[derive(PartialEq, Eq, Serialize, Deserialize)]
pub struct Location {
    pub bucket: String,
    /// `None` is Amazon S3.
    pub endpoint: Option<String>,
    pub region: String,
}

impl StoreArgs {
    /// These flags, with `location` for those that were not given. It counts for more than the variables, which
    /// may have been set for another store.
    pub fn or(&self, location: &Location) -> anyhow::Result<Self> {
        let mut args = self.clone();
        args.endpoint = args.endpoint.or(location.endpoint.clone());
        args.region = args.region.or(Some(location.region.clone()));
        if let (None, Some((variable, _))) = (&args.endpoint, setting("", &None, ENDPOINT_VARIABLES)) {
            bail!("the bucket is at Amazon S3, but {variable} names a store; unset it, or give --endpoint");
        }
        Ok(args)
    }

    pub fn open(&self, fetcher: Fetcher) -> anyhow::Result<Store> {
        let endpoint = setting("--endpoint", &self.endpoint, ENDPOINT_VARIABLES);
        let endpoint =
            endpoint.map(|(source, text)| parse_endpoint(&text).context(format!("invalid {source}")));
        let region = setting("--region", &self.region, ["AWS_REGION", "AWS_DEFAULT_REGION"]);
        let region = region.map_or(DEFAULT_REGION.to_owned(), |(_, region)| region);
        check_region(&region)?;
        let endpoint = endpoint.transpose()?;
        let provider = if self.credential_chain { Some(Provider::chain()?) } else { Provider::variables()? };
        provider.iter().try_for_each(Provider::start)?;
        let signer = provider.map(|provider| Signer::new(&region, provider)).transpose()?;
        Ok(Store { endpoint, region, signer, client: Client::start(fetcher)? })
    }
}

/// The flag's value or else the first variable's, and the name of the one that gave it.
fn setting(
    flag: &'static str,
    given: &Option<String>,
    variables: [&'static str; 2],
) -> Option<(&'static str, String)> {
    let from_variable = |name| Some((name, env::var(name).ok().filter(|value| !value.trim().is_empty())?));
    let found = given.clone().map(|value| (flag, value));
    let (source, value) = found.or_else(|| variables.into_iter().find_map(from_variable))?;
    Some((source, value.trim().to_owned()))
}

fn parse_endpoint(text: &str) -> anyhow::Result<Endpoint> {
    let after_scheme = text.split_once("://").map_or(text, |(_, rest)| rest);
    ensure!(
        !after_scheme.trim_end_matches('/').contains('/'),
        "give the store's address alone, and the bucket as s3://BUCKET"
    );
    Ok(text.parse()?)
}

impl Bucket {
    pub fn new(store: Arc<Store>, name: &str) -> anyhow::Result<Self> {
        ensure!(
            name.starts_with(|c: char| c.is_ascii_alphanumeric())
                && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c)),
            "a bucket's name has only letters, digits, `-`, `_` and `.`; the store's address goes in --endpoint"
        );
        let (endpoint, root) = match &store.endpoint {
            Some(endpoint) => (endpoint.clone(), format!("/{name}/")),
            None => at_amazon(name, &store.region)?,
        };
        Ok(Self { name: name.to_owned(), store, endpoint, root })
    }

    pub fn location(&self) -> Location {
        let endpoint = self.store.endpoint.as_ref().map(Endpoint::to_string);
        Location { bucket: self.name.clone(), endpoint, region: self.store.region.clone() }
    }

    /// Asks for an object, or with an empty `key` for the bucket itself. Any answer but a success is an error.
    ///
    /// At most `limit` bytes of the body are read. With `is_ranged`, no more are asked for.
    pub async fn get(&self, key: &[u8], query: &str, limit: usize, is_ranged: bool) -> anyhow::Result<Reply> {
        let mut call = Call { query, limit, ..Call::new(Method::GET, key) };
        if is_ranged {
            call.fields.insert(header::RANGE, format!("bytes=0-{}", limit - 1).try_into()?);
        }
        self.successful(self.send(call).await?)
    }

    /// Gives the store's answer, whatever its status.
    pub async fn send(&self, call: Call<'_>) -> anyhow::Result<Reply> {
        let target = format!("{}{}{}", self.root, encode_path(call.key), call.query);
        let request = Request::builder().method(call.method).uri(target);
        let (mut head, ()) = request.body(()).context("the key is too long")?.into_parts();
        head.headers = call.fields;
        head.headers.insert(header::HOST, self.endpoint.host_field());
        if let Some(signer) = &self.store.signer {
            signer.provider().check().await?;
            // A cache on the way may change the range of a GET.
            if head.method == Method::GET {
                signer.sign(&self.endpoint, &mut head)?;
            } else {
                signer.sign_all(&self.endpoint, &mut head, &call.body)?;
            }
        }
        self.store.client.send(&self.endpoint, head, call.body, call.limit, call.extra_time).await
    }

    /// Turns a refusal into an error.
    pub fn successful(&self, reply: Reply) -> anyhow::Result<Reply> {
        ensure!(reply.head.status.is_success(), self.describe(&reply));
        Ok(reply)
    }

    /// Puts a refusal into words.
    pub fn describe(&self, reply: &Reply) -> String {
        refusal::describe(reply, &self.store.region, self.store.signer.is_some())
    }
}

/// A bucket's server and root at Amazon, whose certificate covers a bucket's name only as a single label.
fn at_amazon(bucket: &str, region: &str) -> anyhow::Result<(Endpoint, String)> {
    let domain = if region.starts_with("cn-") { "amazonaws.com.cn" } else { "amazonaws.com" };
    Ok(if bucket.contains(|c: char| c.is_ascii_uppercase() || "._".contains(c)) {
        (format!("https://s3.{region}.{domain}").parse()?, format!("/{bucket}/"))
    } else {
        (format!("https://{bucket}.s3.{region}.{domain}").parse()?, "/".to_owned())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn at_amazon_a_bucket_is_in_the_host_if_the_certificate_allows() {
        for (bucket, region, expected) in [
            ("up-loads", "eu-west-1", "https://up-loads.s3.eu-west-1.amazonaws.com/"),
            ("files.example.com", "us-east-1", "https://s3.us-east-1.amazonaws.com/files.example.com/"),
            ("Old_Name", "us-east-1", "https://s3.us-east-1.amazonaws.com/Old_Name/"),
            ("uploads", "cn-north-1", "https://uploads.s3.cn-north-1.amazonaws.com.cn/"),
        ] {
            let (endpoint, root) = at_amazon(bucket, region).unwrap();
            assert_eq!(format!("{endpoint}{root}"), expected);
        }
    }
}
