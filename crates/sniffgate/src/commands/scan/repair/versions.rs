//! Finds a write that came between a copy's conditions and the copy, in a bucket that keeps versions.

use serde::Deserialize;

use super::{document::Document, state::Stamp};
use crate::{commands::scan::bucket::Object, s3::encode_path};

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

/// The version that `copy` lies on, if that is not the `original`. `None` also if versions cannot be listed.
pub async fn covered(object: &Object, original: &Stamp, copy: &Stamp) -> Option<String> {
    let copy = copy.version_id.as_ref()?;
    // No key with this prefix sorts before the key itself, whose versions come newest first.
    let query = format!("?versions&encoding-type=url&max-keys=2&prefix={}", encode_path(&object.key));
    let Ok(Document::Found(Root::ListVersionsResult { version, delete_marker })) =
        Document::read(&object.bucket, b"", &query).await
    else {
        return None;
    };
    let newest = version.first().filter(|newest| newest.version_id == *copy)?;
    let below = version.get(1).or(delete_marker.first()).filter(|below| below.key == newest.key)?;
    (below.version_id != original.version_id.as_deref().unwrap_or("null")).then(|| below.version_id.clone())
}
