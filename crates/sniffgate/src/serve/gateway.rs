//! One request, from the client's head to the head that the client gets.

use std::{rc::Rc, sync::Arc};

use http::{HeaderValue, Method, Request, Response, Uri, Version, header, request::Parts, uri::Authority};
use http_body::Body;
use hyper::body::Incoming;
use tower::{Layer, Service, util::Either};
use tower_sniffgate::{RangeProbe, Sniff};

use super::{
    client::Client,
    fields::{self, Sender},
    metrics::Tally,
    origin::{Forward, Origin, Tunnel, Upload},
    refusal::Refusal,
    reply::{Record, Reply},
};
use crate::config::Config;

/// The longest DNS name, and a port.
const MAX_HOST: usize = 253 + 7;

/// One worker's instance of a configuration.
pub struct Site {
    pub config: Arc<Config>,
    /// One for each route.
    services: Vec<Either<Sniff<Forward>, Sniff<Forward, RangeProbe>>>,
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
        Self { services: services.collect(), origins, config }
    }

    pub fn sweep(&self) {
        self.origins.iter().for_each(|origin| origin.sweep());
    }
}

pub async fn answer(client: Rc<Client>, request: Request<Incoming>) -> Response<Reply> {
    let site = client.worker.site();
    let (mut head, body) = request.into_parts();
    let mut record = Record::begin(&client, &site, &head);
    let upload = Upload::new(body, &client);

    let mut response = match admit(&site.config, &client, &mut head, &upload) {
        Ok(route) => {
            record.route = Some(route);
            // Forwarding is always ready, so `poll_ready` has nothing to say.
            let Ok(mut response) = site.services[route].clone().call(Request::from_parts(head, upload)).await;
            if response.status().is_informational() {
                client.tunnel.set(response.extensions_mut().remove().and_then(Tunnel::take));
            }
            Reply::relayed(response, record)
        }
        Err(refusal) => Reply::refused(refusal, record),
    };
    if client.worker.is_draining.get() && !response.status().is_informational() {
        response.headers_mut().insert(header::CONNECTION, HeaderValue::from_static("close"));
    }
    response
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
    let name = host.as_ref().and_then(|host| host.to_str().ok()).map_or("", without_port);
    let index = config.router.find(&config.routes, name, head.uri.path())?;
    let route = &config.routes[index];

    let headers = &mut head.headers;
    let sent_host = match host.clone().filter(|_| !route.sends_upstream_host) {
        Some(host) => host,
        None => value_of(&config.upstreams[route.upstream].endpoint.authority)?,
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
    let is_allowed = |byte: &u8| byte.is_ascii_alphanumeric() || b"-._~[]:".contains(byte);
    let text =
        host.to_str().ok().filter(|text| text.len() <= MAX_HOST && text.as_bytes().iter().all(is_allowed));
    let is_valid = text.is_some_and(|text| {
        let name = without_port(text);
        !name.is_empty() && text.bytes().skip(name.len() + 1).all(|byte| byte.is_ascii_digit())
    });
    if is_valid { Ok(Some(host)) } else { Err(Refusal::BadHost) }
}

fn without_port(host: &str) -> &str {
    let address_end = if host.starts_with('[') { host.find(']').unwrap_or(0) } else { 0 };
    host[address_end..].find(':').map_or(host, |colon| &host[..address_end + colon])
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
