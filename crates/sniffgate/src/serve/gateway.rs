//! One request, from the client's head to the head that the client gets.

use std::{
    cell::RefCell,
    convert::Infallible,
    pin::Pin,
    rc::Rc,
    sync::Arc,
    task::{Context, Poll},
};

use http::{HeaderValue, Method, Request, Response, Uri, Version, header, request::Parts, uri::Authority};
use http_body::Body;
use hyper::body::Incoming;
use tower::{Layer, Service, util::Either};
use tower_sniffgate::{RangeProbe, Sniff};

use super::{
    client::Client,
    fields::{self, Sender},
    metrics::Tally,
    origin::{Forward, Origin, Upload},
    refusal::Refusal,
    reply::{Record, Reply},
};
use crate::config::Config;

/// The longest DNS name, with its final dot.
const MAX_NAME: usize = 254;

type RouteService = Either<Sniff<Forward>, Sniff<Forward, RangeProbe>>;

/// One worker's instance of a configuration.
pub struct Site {
    pub config: Arc<Config>,
    /// One for each route.
    services: Vec<RefCell<RouteService>>,
    origins: Vec<Rc<Origin>>,
}

impl Site {
    pub fn new(config: Arc<Config>, tally: &Rc<Tally>) -> Self {
        let origins: Vec<_> =
            config.upstreams.iter().map(|upstream| Origin::new(upstream, &config, tally)).collect();
        let services = config.routes.iter().map(|route| {
            let (layer, forward) = (route.layer.clone(), Forward(Rc::clone(&origins[route.upstream])));
            if route.probe {
                Either::Right(layer.probe_ranges().layer(forward))
            } else {
                Either::Left(layer.layer(forward))
            }
        });
        Self { services: services.map(RefCell::new).collect(), origins, config }
    }

    pub fn sweep(&self) {
        self.origins.iter().for_each(|origin| origin.sweep());
    }
}

/// The response to one request. It is written out by hand because an `async fn` would hold several copies
/// of the head, and have to be boxed for every request.
pub struct Answer {
    outcome: Result<<RouteService as Service<Request<Upload>>>::Future, Refusal>,
    record: Option<Record>,
}

pub fn answer(client: &Rc<Client>, request: Request<Incoming>) -> Answer {
    let site = client.worker.site();
    let (mut head, body) = request.into_parts();
    let mut record = Record::begin(client, &site, &head);
    let upload = Upload::new(body, client);
    let outcome = admit(&site.config, client, &mut head, &upload).map(|route| {
        record.route = Some(route);
        // Forwarding is always ready, so `poll_ready` has nothing to say.
        site.services[route].borrow_mut().call(Request::from_parts(head, upload))
    });
    Answer { outcome, record: Some(record) }
}

impl Future for Answer {
    type Output = Result<Response<Reply>, Infallible>;

    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        let Self { outcome, record } = self.get_mut();
        let outcome = match outcome {
            Ok(future) => match Pin::new(future).poll(cx)? {
                Poll::Ready(response) => Ok(response),
                Poll::Pending => {
                    record.iter().for_each(|record| record.client().awaits_origin.set(true));
                    return Poll::Pending;
                }
            },
            Err(refusal) => Err(*refusal),
        };
        let record = record.take().expect("an answer was polled after it had finished");
        Poll::Ready(Ok(match outcome {
            Ok(response) => Reply::relayed(response, record),
            Err(refusal) => Reply::refused(refusal, record),
        }))
    }
}

/// Finds the request's route, and makes its head the one that the origin is to see.
fn admit(config: &Config, client: &Client, head: &mut Parts, upload: &Upload) -> Result<usize, Refusal> {
    if head.method == Method::CONNECT {
        return Err(Refusal::Connect);
    }
    let host = host(head)?;
    let hop = fields::take_hop(&mut head.headers);
    if hop.has_foreign_coding {
        return Err(Refusal::TransferCoding);
    }
    if head.uri.authority().is_some() {
        head.uri = Uri::from(head.uri.path_and_query().ok_or(Refusal::BadHost)?.clone());
    }
    let name = host.as_ref().map_or(&[][..], |host| split_port(host.as_bytes()).0);
    let index = config.router.find(&config.routes, name, head.uri.path())?;
    let route = &config.routes[index];

    let headers = &mut head.headers;
    let sent_host = match &host {
        Some(host) if !route.sends_upstream_host => host.clone(),
        _ => value_of(&config.upstreams[route.upstream].endpoint.authority)?,
    };
    headers.insert(header::HOST, sent_host);
    let is_trusted = config.trusted_proxies.iter().any(|network| network.contains(&client.ip));
    Sender { address: &client.address, is_https: client.is_https, is_trusted }.introduce(headers, host);
    let upgrade =
        hop.upgrade.filter(|protocol| head.version == Version::HTTP_11 && fields::is_safe_upgrade(protocol));
    fields::put_hop(headers, upgrade, hop.accepts_trailers);
    // Told nothing, hyper would send a GET's body of unknown length as none at all.
    if upload.size_hint().exact().is_none() {
        headers.insert(header::TRANSFER_ENCODING, HeaderValue::from_static("chunked"));
    }
    if head.version == Version::HTTP_2 {
        join_cookies(head);
    }
    head.version = Version::HTTP_11;
    Ok(index)
}

/// The host that the request is for: that of an absolute target, or else `Host` (RFC 9112, 3.2).
fn host(head: &Parts) -> Result<Option<HeaderValue>, Refusal> {
    let mut lines = head.headers.get_all(header::HOST).into_iter();
    let host = match (head.uri.authority(), lines.next(), lines.next()) {
        (Some(authority), _, None) => value_of(authority)?,
        (None, Some(host), None) => host.clone(),
        (None, None, _) if head.version == Version::HTTP_10 => return Ok(None),
        _ => return Err(Refusal::BadHost),
    };
    let (name, port) = split_port(host.as_bytes());
    let is_allowed = |byte: &u8| matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'-' | b'.' | b'_' | b'~' | b'[' | b']' | b':');
    let is_valid = (1..=MAX_NAME).contains(&name.len())
        && name.iter().all(is_allowed)
        && port.iter().all(u8::is_ascii_digit);
    if is_valid { Ok(Some(host)) } else { Err(Refusal::BadHost) }
}

/// Only an IPv6 address, between its brackets, has colons of its own.
fn split_port(host: &[u8]) -> (&[u8], &[u8]) {
    let start =
        if host.starts_with(b"[") { host.iter().position(|&byte| byte == b']').unwrap_or(0) } else { 0 };
    match host[start..].iter().position(|&byte| byte == b':') {
        Some(colon) => (&host[..start + colon], &host[start + colon + 1..]),
        None => (host, &[]),
    }
}

fn value_of(authority: &Authority) -> Result<HeaderValue, Refusal> {
    HeaderValue::from_str(authority.as_str()).map_err(|_| Refusal::BadHost)
}

/// HTTP/2 may split `Cookie`, and HTTP/1.1 may not (RFC 9113, 8.2.3).
fn join_cookies(head: &mut Parts) {
    let crumbs: Vec<_> = head.headers.get_all(header::COOKIE).iter().map(HeaderValue::as_bytes).collect();
    if crumbs.len() > 1
        && let Ok(cookie) = HeaderValue::from_bytes(&crumbs.join(&b"; "[..]))
    {
        head.headers.insert(header::COOKIE, cookie);
    }
}
