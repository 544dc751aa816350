//! Reads the start of one object, and presents it as the response that a browser would get for all of it.

use std::sync::Arc;

use anyhow::bail;
use http::{StatusCode, header};
use sniffgate_engine::{Answer, Window};
use sniffgate_policy::{ContentRange, Decoder};

use super::{Bucket, SCHEME, reply::Reply};
use crate::{
    inspect::{BodyEnd, RawField, ResponseSample},
    s3::encode_path,
};

/// The ranges that are asked for in turn. Only a compressed object can need the second.
const LENGTHS: [usize; 2] = [Window::MAX.get(), 2 * Decoder::MAX_INPUT];

pub struct Object {
    pub bucket: Arc<Bucket>,
    pub key: Vec<u8>,
    /// As the listing had it.
    pub size: u64,
}

impl Object {
    pub fn address(&self) -> String {
        format!("{SCHEME}{}/{}", self.bucket.name, String::from_utf8_lossy(&self.key))
    }

    /// Whether it is the empty object that consoles make to show a folder.
    pub(super) fn is_folder(&self) -> bool {
        self.size == 0 && self.key.ends_with(b"/")
    }

    /// Reads until `examine` has an answer.
    pub async fn read_until<T>(&self, examine: impl Fn(&ResponseSample) -> Answer<T>) -> anyhow::Result<T> {
        for length in LENGTHS {
            // No range fits an empty object.
            let reply = self.bucket.get(&self.key, "", length, self.size > 0).await?;
            if let Ok(answer) = examine(&self.as_whole_response(reply)?) {
                return Ok(answer);
            }
        }
        bail!("its first {} KiB gave no answer", LENGTHS[1] >> 10)
    }

    fn as_whole_response(&self, reply: Reply) -> anyhow::Result<ResponseSample> {
        let Reply { mut head, body, is_cut } = reply;
        let range = ContentRange::of(&head.headers);
        head.headers.remove(header::CONTENT_RANGE);
        head.headers.remove(header::CONTENT_LENGTH);
        // MinIO adds it and Amazon S3 does not, and a CDN need not pass it on. A guard's is no store's doing.
        if !head.headers.contains_key("sniff-status") {
            head.headers.remove(header::X_CONTENT_TYPE_OPTIONS);
        }
        let is_whole = if head.status == StatusCode::PARTIAL_CONTENT {
            let Some(ContentRange { start: 0, length, .. }) = range else {
                bail!("the store sent another range than was asked for");
            };
            length == Some(body.len() as u64)
        } else {
            !is_cut
        };
        Ok(ResponseSample {
            fields: head.headers.iter().map(|(name, value)| RawField::new(name.as_str(), value)).collect(),
            path: format!("/{}", encode_path(&self.key)),
            body,
            end: if is_whole { BodyEnd::Whole } else { BodyEnd::Open },
            ..ResponseSample::default()
        })
    }
}
