//! Who may keep a response, and for how long.

use std::time::SystemTime;

use http::{HeaderMap, HeaderValue, header};
use httpdate::parse_http_date;
use sniffgate_policy::is_caching_field;

/// Who may store a response, from the loosest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sharing {
    Anyone,
    Private,
    NoStore,
}

impl Sharing {
    pub fn of<'a>(lines: impl IntoIterator<Item = &'a HeaderValue>) -> Self {
        // `private="Set-Cookie"` counts too, since most caches take it for a plain `private`.
        let words = lines.into_iter().flat_map(|line| line.as_bytes().split(|byte| b",;=".contains(byte)));
        let sharing = words.map(|word| match word.trim_ascii() {
            word if word.eq_ignore_ascii_case(b"no-store") => Self::NoStore,
            word if word.eq_ignore_ascii_case(b"private") => Self::Private,
            _ => Self::Anyone,
        });
        sharing.max().unwrap_or(Self::Anyone)
    }

    pub fn strictest(headers: &HeaderMap) -> Self {
        Self::of(headers.iter().filter(|(name, _)| is_caching_field(name)).map(|(_, value)| value))
    }
}

/// Removes every field that tells a cache how long to keep the response.
pub fn remove_fields(headers: &mut HeaderMap) {
    let names: Vec<_> = headers.keys().filter(|name| is_caching_field(name)).cloned().collect();
    for name in names {
        headers.remove(name);
    }
}

/// Varnish by default serves a response for this many seconds after it has gone stale, `must-revalidate` or not.
const GRACE: u64 = 10;
/// The largest lifetime that every cache can count (RFC 9111, 1.2.2).
const MAX_LIFETIME: u64 = (1 << 31) - 1;

/// Keeps every cache from using the response for more than `seconds`, and never lets one do more than before.
///
/// All the caching fields become one `Cache-Control`, since CDNs obey their own in its place, and directives such
/// as `stale-if-error` outlast any lifetime. A shared cache may keep only what some field has given to it: many
/// leave the query out of their key, and would then serve the file without a link.
pub fn limit(headers: &mut HeaderMap, seconds: u64) {
    let stated = stated_lifetime(headers);
    let is_offered = stated.is_some() || directives(headers).any(|(name, _)| name == "public");
    let lifetime = |limit: u64| limit.min(stated.unwrap_or(MAX_LIFETIME)).min(MAX_LIFETIME);
    let field = match Sharing::strictest(headers) {
        Sharing::NoStore => "no-store".to_owned(),
        Sharing::Anyone if is_offered && lifetime(seconds.saturating_sub(GRACE)) > 0 => {
            format!("public, max-age={}, must-revalidate", lifetime(seconds - GRACE))
        }
        _ => format!("private, max-age={}, must-revalidate", lifetime(seconds)),
    };
    remove_fields(headers);
    headers.insert(header::CACHE_CONTROL, field.try_into().expect("the directives are visible ASCII"));
}

/// The shortest time for which any field lets any cache use the response. What cannot be read counts as none.
fn stated_lifetime(headers: &HeaderMap) -> Option<u64> {
    let seconds = |text: &str| text.trim_matches('"').parse().unwrap_or(0);
    let by_directives = directives(headers).filter_map(|(name, value)| match &*name {
        "max-age" | "s-maxage" => Some(seconds(value)),
        "no-cache" => Some(0),
        _ => None,
    });
    let text = |name| Some(headers.get(name)?.to_str().unwrap_or_default());
    let by_date = || {
        let left =
            parse_http_date(text("expires")?).ok().and_then(|end| end.duration_since(SystemTime::now()).ok());
        Some(left.unwrap_or_default().as_secs())
    };
    by_directives.min().or_else(by_date).into_iter().chain(text("x-accel-expires").map(seconds)).min()
}

/// The name, in lower case, and the value of each directive in each caching field.
fn directives(headers: &HeaderMap) -> impl Iterator<Item = (String, &str)> {
    let lines = headers.iter().filter(|(name, _)| is_caching_field(name));
    lines.flat_map(|(_, line)| line.to_str().unwrap_or("no-cache").split(',')).map(|directive| {
        let (name, value) = directive.split_once('=').unwrap_or((directive, ""));
        (name.trim().to_ascii_lowercase(), value.trim())
    })
}

#[cfg(test)]
mod tests {
    use http::HeaderName;

    use super::*;

    #[test]
    fn a_limit_never_lets_a_cache_do_more() {
        for (fields, seconds, sent) in [
            ("", 60, "private, max-age=60"),
            ("cache-control: public", 60, "public, max-age=50"),
            ("cache-control: public", 10, "private, max-age=10"),
            ("cache-control: public", u64::MAX, "public, max-age=2147483647"),
            ("cache-control: Max-Age=\"7\"", 60, "public, max-age=7"),
            ("cache-control: max-age=x", 60, "private, max-age=0"),
            ("cache-control: public, no-cache", 60, "private, max-age=0"),
            ("cache-control: private, max-age=999", 60, "private, max-age=60"),
            ("cache-control: max-age=9\ncache-control: s-maxage=5", 60, "public, max-age=5"),
            ("cache-control: public\ncdn-cache-control: private", 60, "private, max-age=60"),
            ("cache-control: public\nx-accel-expires: 0", 60, "private, max-age=0"),
            ("cache-control: max-age=9\nexpires: 0", 60, "public, max-age=9"),
            ("expires: 0", 60, "private, max-age=0"),
            ("expires: Fri, 01 Jan 2100 00:00:00 GMT", 60, "public, max-age=50"),
            ("cache-control: max-age=9, no-store", 60, "no-store"),
        ] {
            let lines = fields.lines().filter_map(|line| line.split_once(": "));
            let mut headers = lines
                .map(|(name, value)| (HeaderName::from_static(name), HeaderValue::from_static(value)))
                .collect();
            limit(&mut headers, seconds);
            let field = headers[header::CACHE_CONTROL].to_str().unwrap();
            assert_eq!((field.trim_end_matches(", must-revalidate"), headers.len()), (sent, 1), "{fields}");
        }
    }
}
