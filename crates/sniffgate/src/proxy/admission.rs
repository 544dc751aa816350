//! What a route asks of a request, and the head that its origin is to see.

use std::mem;

use http::{Response, StatusCode, header, request::Parts};
use sniffgate_transport::net::Endpoint;

use super::{
    failover::KeepsHost,
    forwarded::{self, Client},
    response_body::ResponseBody,
    tracker::Tracker,
    validate::Valid,
    way_back::WayBack,
};
use crate::{
    config::Config,
    rejection::Rejection,
    route::{Route, SentHost, path::Folded, preflight},
    s3,
};

/// Why a request goes to no origin.
pub enum Stop {
    Rejected(Rejection),
    /// A CORS preflight, which the proxy answers itself.
    Preflight,
}

impl From<Rejection> for Stop {
    fn from(rejection: Rejection) -> Self {
        Self::Rejected(rejection)
    }
}

impl Stop {
    pub fn answer(self, tracker: Tracker) -> Response<ResponseBody> {
        match self {
            Self::Rejected(rejection) => ResponseBody::reject(rejection, tracker),
            Self::Preflight => {
                let mut empty = Response::default();
                *empty.status_mut() = StatusCode::NO_CONTENT;
                let methods = tracker.route().and_then(|route| route.methods.as_ref()?.to_field());
                let mut response = ResponseBody::relay(empty, tracker);
                preflight::allow(methods, response.headers_mut());
                response
            }
        }
    }
}

pub fn check_method(route: &Route, head: &Parts) -> Result<(), Stop> {
    match &route.methods {
        Some(methods) if !methods.allows(&head.method) => {
            Err(if preflight::is_for_us(route, head) { Stop::Preflight } else { Rejection::Method.into() })
        }
        _ => Ok(()),
    }
}

/// Checks what the request asks for, and makes its head the one that the origin is to see.
///
/// Without a `client`, the head tells already who asked.
pub fn admit(
    config: &Config,
    route: &Route,
    client: Option<&Client>,
    head: &mut Parts,
    valid: Valid,
) -> Result<Option<Box<WayBack>>, Rejection> {
    // No origin will see this field, so a signature in it must not tell the guard that a tool asks.
    if route.only_reads() {
        head.headers.remove(header::AUTHORIZATION);
    }
    let mut way_back = None;
    if let Some(mapping) = &route.mapping {
        let mapped = mapping.apply(&head.uri).ok_or(Rejection::BadPath)?;
        let target = mem::replace(&mut head.uri, mapped);
        if let Some(folder) = &route.folder {
            let expected = folder.admit(head, valid.host.as_ref())?;
            way_back = Some(Box::new(WayBack { target, host: valid.host.clone(), expected }));
        }
    } else if route.is_private() && Folded::new(head.uri.path()).may_climb {
        return Err(Rejection::BadPath);
    }
    if let Some(origin) = config.origins(route).next() {
        set_host(route, origin, head, &valid);
        if let Some(client) = client {
            client.set_forwarded(&mut head.headers, valid.host, &config.trusted_proxies);
        }
        if route.sent_host == SentHost::Upstream && s3::is_signed(head) {
            forwarded::forget_host(&mut head.headers);
        }
    }
    Ok(way_back)
}

fn set_host(route: &Route, origin: &Endpoint, head: &mut Parts, valid: &Valid) {
    let kept = valid.host.as_ref().filter(|_| route.sent_host.is_clients(valid.host_name(), head));
    if kept.is_some() && route.sent_host != SentHost::Client {
        head.extensions.insert(KeepsHost);
    }
    head.headers.insert(header::HOST, kept.map_or_else(|| origin.host_field(), Clone::clone));
}
