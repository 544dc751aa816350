//! Reads the objects under `s3://BUCKET/PREFIX`.
//!
//! ```text
//! argument -> Bucket -> pages of its listing -> Object -> its first bytes, as a browser would get them
//! ```

mod client;
mod listing;
mod object;
mod refusal;
mod reply;
mod store;

use std::sync::Arc;

use anyhow::ensure;
use futures_util::{Stream, TryStreamExt, stream};

pub use self::{
    client::Call,
    object::Object,
    reply::Reply,
    store::{Bucket, Location, Store, StoreArgs},
};

const SCHEME: &str = "s3://";

/// What follows `s3://`, if `text` starts with it.
pub fn address(text: &str) -> Option<&str> {
    let (scheme, rest) = text.trim_start().split_at_checked(SCHEME.len())?;
    scheme.eq_ignore_ascii_case(SCHEME).then_some(rest)
}

/// The bucket and the prefix of an [`address`]. As in other S3 tools, a prefix is the very start of a key: nothing
/// in it is decoded.
pub fn split(address: &str) -> anyhow::Result<(&str, &str)> {
    let (name, prefix) = address.split_once('/').unwrap_or((address.trim_end(), ""));
    ensure!(!name.is_empty(), "it names no bucket; write s3://BUCKET/PREFIX");
    Ok((name, prefix))
}

/// The objects at `BUCKET/PREFIX`. A page is asked for only once the one before is used up. An error ends them.
pub fn objects(store: Arc<Store>, address: String) -> impl Stream<Item = anyhow::Result<Object>> {
    let open = async move {
        let (name, prefix) = split(&address)?;
        anyhow::Ok(listing::objects(Arc::new(Bucket::new(store, name)?), prefix.to_owned()))
    };
    stream::once(open).try_flatten()
}
