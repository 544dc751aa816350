//! A route's `headers`: the fields that it sets on its responses, or removes from them.

use anyhow::{Context, ensure};
use http::{HeaderMap, HeaderName, HeaderValue, Response, StatusCode, header};
use sniffgate_policy::{Decision, is_caching_field, is_guarded_field};
use sniffgate_transport::message::hop;

use super::caching::Sharing;
use crate::s3;

/// The fields that say which bytes the body is, and when it was sent.
const FRAMING: [HeaderName; 6] = [
    header::CONTENT_ENCODING,
    header::CONTENT_LENGTH,
    header::CONTENT_RANGE,
    header::DATE,
    header::ETAG,
    header::TRAILER,
];

/// Marks the response of an internal route, which has the application's fields.
#[derive(Clone, Copy)]
pub struct Redirected {
    /// Whether the application gave a `Cache-Control`. It knows the file, so a route may only be stricter.
    pub has_caching: bool,
}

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

    /// Whether the field is given a value.
    pub fn sets(&self, name: &HeaderName) -> bool {
        self.0.get(name).is_some_and(|value| !value.is_empty())
    }

    pub fn apply<B>(&self, response: &mut Response<B>) {
        let status = response.status();
        if status.is_informational() {
            return;
        }
        // A cache takes a 304's fields over those that it holds, so it must get the same as the 200.
        let may_be_cached = (status.is_success() || status == StatusCode::NOT_MODIFIED)
            && !response.extensions().get().is_some_and(Decision::is_no_store)
            && !s3::hides_caching(response);
        let redirected = response.extensions().get::<Redirected>().copied();
        let headers = response.headers_mut();
        // Read before any change, and only if a caching field is to change.
        let mut strictest = None;
        for (name, value) in &self.0 {
            if is_caching_field(name) {
                let strictest = *strictest.get_or_insert_with(|| Sharing::strictest(headers));
                let is_settled = redirected.is_some_and(|redirected| redirected.has_caching)
                    && Sharing::of([value]) <= Sharing::of(headers.get_all(header::CACHE_CONTROL));
                if !may_be_cached || is_settled || loosens(name, value, headers, strictest) {
                    continue;
                }
            }
            if name == header::VARY {
                // A 304 without the field leaves the cached one, in which the guard may have names of its own.
                if status != StatusCode::NOT_MODIFIED || headers.contains_key(name) {
                    set_vary(value, headers, redirected.is_some());
                }
            } else if value.is_empty() {
                headers.remove(name);
            } else {
                headers.insert(name, value.clone());
            }
        }
    }
}

/// Whether the change would let a cache store what the origin has forbidden it to.
fn loosens(name: &HeaderName, value: &HeaderValue, headers: &HeaderMap, strictest: Sharing) -> bool {
    // A CDN obeys a field of its own in the place of all others, so a new one must be as strict as each of them.
    let overrides_others = name != header::CACHE_CONTROL && !value.is_empty();
    Sharing::of([value]) < if overrides_others { strictest } else { Sharing::of(headers.get_all(name)) }
}

/// Replaces `Vary`, but for the names that keep a cache from handing a response to another kind of request.
/// For a private file, that may be any of them.
fn set_vary(value: &HeaderValue, headers: &mut HeaderMap, is_private: bool) {
    let is_needed = |name: &&[u8]| {
        is_private
            || name.eq_ignore_ascii_case(b"authorization")
            || name.get(..10).is_some_and(|start| start.eq_ignore_ascii_case(b"sec-fetch-"))
    };
    let lines = headers.get_all(header::VARY).into_iter();
    let kept = lines.flat_map(|line| line.as_bytes().split(|&byte| byte == b',')).map(<[u8]>::trim_ascii);
    let ours = Some(value.as_bytes()).filter(|value| !value.is_empty());
    let names: Vec<_> = ours.into_iter().chain(kept.filter(is_needed)).collect();
    match HeaderValue::from_bytes(&names.join(&b", "[..])) {
        Ok(names) if !names.is_empty() => headers.insert(header::VARY, names),
        _ => headers.remove(header::VARY),
    };
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_is_set_or_removed_where_that_loosens_nothing() {
        for (name, value, from_origin, sent) in [
            ("vary", "Origin", &[][..], Some("Origin")),
            ("vary", "", &[("vary", "Cookie")], None),
            ("cache-control", "max-age=9", &[("cdn-cache-control", "private")], Some("max-age=9")),
            ("cdn-cache-control", "", &[("cache-control", "private"), ("cdn-cache-control", "public")], None),
        ] {
            let mut fields = Fields::default();
            fields.add(name, value).unwrap();
            let mut response = Response::new(());
            for &(name, value) in from_origin {
                response.headers_mut().insert(name, HeaderValue::from_static(value));
            }
            fields.apply(&mut response);
            assert_eq!(response.headers().get(name).map(|value| value.to_str().unwrap()), sent, "{name}");
        }
    }
}
