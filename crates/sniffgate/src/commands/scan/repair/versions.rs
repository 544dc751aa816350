//! Finds a write that came between a copy's conditions and the copy, in a bucket that keeps versions, and
//! brings it back.

use http::Method;
use serde::Deserialize;

use super::{document::Document, state::Stamp};
use crate::{
    commands::scan::bucket::{Call, Object},
    s3::encode_path,
};

#[derive(Deserialize)]
enum Root {
    #[serde(rename_all = "PascalCase")]
    ListVersionsResult {
        #[serde(default)]
        version: Vec<Version>,
        #[serde(default)]
        delete_marker: Vec<Version>,
    },
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Version {
    key: String,
    version_id: String,
}

/// The version that the version `copy` lies on, if that is not the `original`. `None` also if versions cannot be listed.
pub async fn covered(object: &Object, original: &Stamp, copy: &str) -> Option<String> {
    // A store that changes the original in place covers nothing, and to withdraw that would delete the object.
    if copy == id_of(original) {
        return None;
    }
    // No key with this prefix sorts before the key itself, whose versions come newest first.
    let query = format!("?versions&encoding-type=url&max-keys=2&prefix={}", encode_path(&object.key));
    let Ok(Document::Found(Root::ListVersionsResult { version, delete_marker })) =
        Document::read(&object.bucket, b"", &query).await
    else {
        return None;
    };
    let newest = version.first().filter(|newest| newest.version_id == copy)?;
    let below = version.get(1).or(delete_marker.first()).filter(|below| below.key == newest.key)?;
    (below.version_id != id_of(original)).then(|| below.version_id.clone())
}

/// Deletes the version `copy`, and tells whether that was done. It stays if the `original` is gone, since it
/// may then hold the only bytes.
pub async fn withdraw(object: &Object, original: &Stamp, copy: &str) -> bool {
    succeeds(Method::HEAD, object, id_of(original)).await && succeeds(Method::DELETE, object, copy).await
}

async fn succeeds(method: Method, object: &Object, version: &str) -> bool {
    let query = format!("?versionId={}", encode_path(version.as_bytes()));
    let reply = object.bucket.send(Call { query: &query, ..Call::new(method, &object.key) }).await;
    reply.is_ok_and(|reply| reply.head.status.is_success())
}

fn id_of(stamp: &Stamp) -> &str {
    stamp.version_id.as_deref().unwrap_or("null")
}
