//! Removes passwords and tokens from a URL before it is printed.

/// A query parameter holds a secret if its name ends in one of these. A bare `key` is more often an object's, without
/// which a report would not say which file it means.
const SECRET_SUFFIXES: [&str; 12] = [
    "signature",
    "sig",
    "token",
    "credential",
    "secret",
    "password",
    "auth",
    "apikey",
    "_key",
    "-key",
    "keyid",
    "jwt",
];

/// The URL without its user name and password, and with `***` for the values of secret parameters.
///
/// It works on text, because the URLs that errors quote are the ones that cannot be parsed.
pub fn redact(url: impl AsRef<[u8]>) -> String {
    let url = String::from_utf8_lossy(url.as_ref());
    let url = url.trim();
    let slashes = url.find("//").filter(|&at| !url[..at].contains(['/', '?', '@']));
    let (scheme, rest) = url.split_at(slashes.map_or(0, |at| at + 2));
    let rest: String = without_user(rest).split_inclusive(['?', '&', '#']).map(hide_if_secret).collect();
    format!("{scheme}{rest}")
}

/// Drops `user:password@` from the start of a URL that has lost its scheme.
fn without_user(url: &str) -> &str {
    let authority = &url[..url.find(['/', '?', '#']).unwrap_or(url.len())];
    // A bare `/`, `?` or `#` in a password ends the authority early, with what looks like a malformed port.
    let port = authority.rsplit([']', '@']).next().and_then(|host| host.split_once(':'));
    let ends_in_password = port.is_some_and(|(_, port)| port.parse::<u16>().is_err());
    let searched = if ends_in_password { url } else { authority };
    searched.rfind('@').map_or(url, |at| &url[at + 1..])
}

/// `part` may be `name=value`, and ends with its separator if it has one.
fn hide_if_secret(part: &str) -> String {
    let is_secret = |name: &str| SECRET_SUFFIXES.iter().any(|end| name.to_ascii_lowercase().ends_with(end));
    match part.split_once('=') {
        Some((name, value)) if is_secret(name) => {
            let separator = value.trim_start_matches(|c| !"?&#".contains(c));
            format!("{name}=***{separator}")
        }
        _ => part.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_are_never_shown() {
        for (text, shown) in [
            ("http://me:secret@a.test/b@c", "http://a.test/b@c"),
            ("http://me:se/c#ret@a.test/", "http://a.test/"),
            ("me:secret@a.test/", "a.test/"),
            ("/a?key=a.png&api-key=secret&jwt=secret", "/a?key=a.png&api-key=***&jwt=***"),
            ("http://[::1]:80/@me", "http://[::1]:80/@me"),
            (
                "/a?id=1&X-Amz-Signature=secret&b#access_token=secret",
                "/a?id=1&X-Amz-Signature=***&b#access_token=***",
            ),
        ] {
            assert_eq!(redact(text), shown);
        }
    }
}
