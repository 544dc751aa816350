//! A route's `headers`: the fields that it sets on its responses, or removes from them.

use anyhow::{Context, ensure};
use http::{HeaderMap, HeaderName, HeaderValue, Response, StatusCode, header};
use sniffgate_policy::{Decision, is_caching_field, is_guarded_field};
use sniffgate_transport::message::hop;

/// The fields that say which bytes the body is, and when it was sent.
const FRAMING: [HeaderName; 6] = [
    header::CONTENT_ENCODING,
    header::CONTENT_LENGTH,
    header::CONTENT_RANGE,
    header::DATE,
    header::ETAG,
    header::TRAILER,
];

/// An empty value stands for removal.
#[derive(Default, PartialEq, Eq)]
pub struct Fields(HeaderMap);

impl Fields {
    pub fn add(&mut self, given: &str, value: &str) -> anyhow::Result<()> {
        let name: HeaderName =
            given.trim().parse().ok().with_context(|| format!("`{given}` is not a field's name"))?;
        ensure!(!is_guarded_field(&name), "the guard decides `{given}`, so a route cannot change it");
        ensure!(
            !FRAMING.contains(&name) && !hop::is_hop_by_hop(&name),
            "`{given}` belongs to the response's framing, so a route cannot change it"
        );
        let value = HeaderValue::from_str(value.trim()).ok().filter(|_| value.trim().is_ascii());
        let value = value.with_context(|| format!("the value of `{given}` must be one line of ASCII"))?;
        let earlier = self.0.try_insert(name, value).context("there are too many fields")?;
        ensure!(earlier.is_none(), "`{given}` is given twice; join the values with a comma");
        Ok(())
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.to_str().unwrap_or_default()))
    }

    pub fn apply<B>(&self, response: &mut Response<B>) {
        let status = response.status();
        if status.is_informational() {
            return;
        }
        // A cache takes a 304's fields over those that it holds, so it must get the same as the 200.
        let may_be_cached = (status.is_success() || status == StatusCode::NOT_MODIFIED)
            && !response.extensions().get().is_some_and(Decision::is_no_store);
        for (name, value) in self.0.iter().filter(|(name, _)| may_be_cached || !is_caching_field(name)) {
            if value.is_empty() {
                response.headers_mut().remove(name);
            } else {
                response.headers_mut().insert(name, value.clone());
            }
        }
    }
}
