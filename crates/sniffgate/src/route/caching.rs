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
        let sharing = lines.into_iter().flat_map(directives).map(|directive| match directive {
            _ if directive.is("no-store") => Self::NoStore,
            _ if directive.is("private") => Self::Private,
            _ => Self::Anyone,
        });
        sharing.max().unwrap_or(Self::Anyone)
    }

    pub fn strictest(headers: &HeaderMap) -> Self {
        Self::of(caching_lines(headers))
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
    let is_public = caching_lines(headers).flat_map(directives).any(|directive| directive.is("public"));
    let is_offered = is_public || stated.is_some();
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
    let seconds = |text: &[u8]| String::from_utf8_lossy(text).trim_matches('"').parse().unwrap_or(0);
    let by_directives = caching_lines(headers).flat_map(directives).filter_map(|directive| match directive {
        _ if directive.is("max-age") || directive.is("s-maxage") => Some(seconds(directive.value)),
        _ if directive.is("no-cache") => Some(0),
        _ => None,
    });
    let by_date = || {
        let end = parse_http_date(headers.get(header::EXPIRES)?.to_str().unwrap_or_default());
        let left = end.ok().and_then(|end| end.duration_since(SystemTime::now()).ok());
        Some(left.unwrap_or_default().as_secs())
    };
    let for_nginx = headers.get("x-accel-expires").map(|line| seconds(line.as_bytes()));
    by_directives.min().or_else(by_date).into_iter().chain(for_nginx).min()
}

fn caching_lines(headers: &HeaderMap) -> impl Iterator<Item = &HeaderValue> {
    headers.iter().filter(|(name, _)| is_caching_field(name)).map(|(_, line)| line)
}

struct Directive<'a> {
    name: &'a [u8],
    /// Empty if it has none.
    value: &'a [u8],
}

impl Directive<'_> {
    fn is(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name.as_bytes())
    }
}

/// A `;` ends one too. `Surrogate-Control` puts a cache's name after it, and people type it for a comma.
fn directives(line: &HeaderValue) -> impl Iterator<Item = Directive<'_>> {
    line.as_bytes().split(|byte| b",;".contains(byte)).map(|directive| {
        let mut sides = directive.splitn(2, |&byte| byte == b'=').map(<[u8]>::trim_ascii);
        Directive { name: sides.next().unwrap_or_default(), value: sides.next().unwrap_or_default() }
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
            ("cache-control: no-cache; must-revalidate", 60, "private, max-age=0"),
            ("cache-control: private; max-age=5", 60, "private, max-age=5"),
            ("cache-control: private=\"Set-Cookie\", max-age=5", 60, "private, max-age=5"),
            ("surrogate-control: max-age=5;edge", 60, "public, max-age=5"),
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
