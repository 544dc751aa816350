//! A route with `links`: the check of a request's link, and what the link asks of the response.

use std::time::{SystemTime, UNIX_EPOCH};

use http::{HeaderValue, Response, header, request::Parts};

use super::{overlay::is_file, redirect::is_for_the_file};
use crate::{
    rejection::Rejection,
    route::{Keys, Link, Route, caching, spell},
    watched::Watched,
};

/// Checks the link, and leaves of the request only what asks for the file that was signed.
pub async fn check(keys: &Watched<Keys>, route: &Route, head: &mut Parts) -> Result<Link, Rejection> {
    let read = Link::read(head.uri.path(), head.uri.query().unwrap_or_default());
    let (link, signature) = read.ok_or(Rejection::BadLink)?;
    if seconds_left(&link).is_none() {
        return Err(Rejection::ExpiredLink);
    }
    if !keys.get().verify(&link, &signature) {
        // An application may sign with a new key as soon as it has written the file.
        keys.look_again().await;
        if !keys.get().verify(&link, &signature) {
            return Err(Rejection::BadLink);
        }
    }
    // The signature covers the decoded path. Some origins would read another spelling as another file.
    let path = spell(&route.path, link.path()).and_then(|path| path.try_into().ok());
    head.uri = path.ok_or(Rejection::BadLink)?;
    // `Referer` may hold a link too, and to some origins `X-Original-URL` names another file.
    let kept = head.headers.iter().filter(|(name, _)| is_for_the_file(name));
    head.headers = kept.map(|(name, value)| (name.clone(), value.clone())).collect();
    Ok(link)
}

/// For the fields as the client gets them, a route's `headers` included.
pub fn finish<B>(link: &Link, response: &mut Response<B>) {
    // With a lifetime, an error of the moment would be all that the link gives from then on.
    let seconds = seconds_left(link).filter(|_| is_file(response)).unwrap_or(0);
    let headers = response.headers_mut();
    caching::limit(headers, seconds);
    // A document that is shown must not give its own link to those that it names.
    headers.entry(header::REFERRER_POLICY).or_insert(HeaderValue::from_static("no-referrer"));
}

/// Rounded down. `None` once the link has expired.
fn seconds_left(link: &Link) -> Option<u64> {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).ok()?;
    link.expires.checked_sub(now.as_secs() + 1)
}
