//! Lists a bucket with ListObjectsV2, one page at a time.

use std::sync::Arc;

use anyhow::{Context, bail, ensure};
use futures_util::{Stream, TryStreamExt, stream};
use percent_encoding::percent_decode_str;
use serde::Deserialize;

use super::{Bucket, Object};
use crate::s3::encode_path;

/// Room for 1,000 of the longest keys, encoded, several times over.
const MAX_PAGE_BYTES: usize = 16 << 20;

/// A store may send pages with no key while it passes over deleted ones, but not for ever.
const MAX_EMPTY_PAGES: usize = 10_000;

/// The root's name is checked, so that some other document does not pass for an empty bucket.
#[derive(Deserialize)]
enum Document {
    ListBucketResult(Page),
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Page {
    #[serde(default)]
    contents: Vec<Entry>,
    #[serde(default)]
    is_truncated: bool,
    next_continuation_token: Option<String>,
    encoding_type: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Entry {
    key: String,
    size: u64,
}

/// How far a listing has come.
struct Listing {
    bucket: Arc<Bucket>,
    prefix: String,
    /// Leads to the next page. The first has none.
    token: Option<String>,
    has_keys: bool,
    is_done: bool,
}

pub fn objects(bucket: Arc<Bucket>, prefix: String) -> impl Stream<Item = anyhow::Result<Object>> {
    let listing = Listing { bucket, prefix, token: None, has_keys: false, is_done: false };
    // In a task of its own, a request does not time out while this thread waits for a pager.
    let pages = stream::try_unfold(listing, async |listing: Listing| tokio::spawn(listing.advance()).await?);
    pages.map_ok(|objects| stream::iter(objects.into_iter().map(Ok))).try_flatten()
}

impl Listing {
    /// The objects of the next page that has any keys, and the listing after it.
    async fn advance(mut self) -> anyhow::Result<Option<(Vec<Object>, Self)>> {
        for _ in 0..MAX_EMPTY_PAGES {
            if self.is_done {
                // A mistyped prefix must not scan clean.
                ensure!(self.has_keys || self.prefix.is_empty(), "no key starts with this prefix");
                return Ok(None);
            }
            let what = if self.has_keys { "cannot list the remaining objects" } else { "cannot list it" };
            let page = self.next_page().await.context(what)?;
            if !page.contents.is_empty() {
                self.has_keys = true;
                return Ok(Some((self.objects_of(page), self)));
            }
        }
        bail!("the store sent {MAX_EMPTY_PAGES} empty pages in a row")
    }

    async fn next_page(&mut self) -> anyhow::Result<Page> {
        // XML cannot hold every key, so they are asked for percent-encoded.
        let mut query =
            format!("?list-type=2&encoding-type=url&prefix={}", encode_path(self.prefix.as_bytes()));
        if let Some(token) = &self.token {
            query += &format!("&continuation-token={}", encode_path(token.as_bytes()));
        }
        let reply = self.bucket.get(b"", &query, MAX_PAGE_BYTES, false).await?;
        ensure!(!reply.is_cut, "a page is larger than {} MiB", MAX_PAGE_BYTES >> 20);
        let Ok(Document::ListBucketResult(mut page)) = quick_xml::de::from_reader(&reply.body[..]) else {
            bail!(
                "the answer is no listing; --endpoint must be the store's S3 API, not its console or a site"
            );
        };
        let token = page.next_continuation_token.take().filter(|token| !token.is_empty());
        ensure!(
            !page.is_truncated || (token.is_some() && token != self.token),
            "the store says that there is more, but gives no token that leads on"
        );
        self.token = token;
        self.is_done = !page.is_truncated;
        Ok(page)
    }

    fn objects_of(&self, page: Page) -> Vec<Object> {
        let is_encoded = page.encoding_type.as_deref() == Some("url");
        let object = |Entry { key, size }| {
            // Stores encode a key as a form does, with `+` for a space.
            let key = if is_encoded {
                percent_decode_str(&key.replace('+', " ")).collect()
            } else {
                key.into_bytes()
            };
            Object { bucket: Arc::clone(&self.bucket), key, size }
        };
        page.contents.into_iter().map(object).filter(|object| !object.is_folder()).collect()
    }
}
