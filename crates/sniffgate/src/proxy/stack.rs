//! The stack of layers that a request passes through, outermost first. Its response returns in reverse.

use std::{cell::RefCell, convert::Infallible, future::ready, mem, rc::Rc, sync::Arc, time::Duration};

use futures_util::{FutureExt, future::Either};
use http::{Request, Response, StatusCode, header, request::Parts};
use sniffgate_transport::{downstream::RequestBody, net::Endpoint};
use tower::{Service, ServiceBuilder, util::MapResponse};
use tower_sniffgate::{RangeProbe, Sniff, SniffLayer, Upload, UploadLayer, UploadResponseBody};

use super::{
    destination::Destination,
    failover::KeepsHost,
    forwarded::{self, Client},
    if_range::IfRange,
    node::Node,
    origin_body::OriginBody,
    response_body::ResponseBody,
    tracker::{Tracker, TrackerContext},
    validate::{Valid, validate},
    way_back::WayBack,
};
use crate::{
    config::Config,
    rejection::Rejection,
    route::{Route, SentHost, preflight},
    s3,
    telemetry::LocalMetrics,
};

/// The layers that each route has for itself.
type RouteService = Sniff<MapResponse<Upload<IfRange>, Unwrap>, RangeProbe>;
type Unwrap = fn(Response<UploadResponseBody<OriginBody, RequestBody>>) -> Response<OriginBody>;

/// What becomes of a request that its route has admitted.
enum Admitted {
    /// It goes to the route's own layers.
    Forward(Option<Box<WayBack>>),
    Preflight,
}

/// One worker's instance of a configuration.
pub struct RouteTable {
    config: Arc<Config>,
    /// One for each route, in the same order.
    services: Vec<RefCell<RouteService>>,
    context: Rc<TrackerContext>,
}

impl RouteTable {
    /// `origins` has one for each of the configuration's upstreams.
    pub fn new(config: Arc<Config>, origins: &[Rc<Node>], metrics: Rc<LocalMetrics>) -> Self {
        let services =
            config.routes.iter().map(|route| RefCell::new(route_service(&config, route, origins))).collect();
        let context = TrackerContext::new(Arc::clone(&config), metrics);
        Self { config, services, context }
    }

    /// The steps that all routes share.
    pub fn answer(
        &self,
        client: &Client,
        request: Request<RequestBody>,
    ) -> impl Future<Output = Response<ResponseBody>> + use<> {
        let (mut head, body) = request.into_parts();
        // Log and count the request, however it ends.
        let mut tracker = Tracker::begin(&self.context, client.ip, &head);
        // Validate its head, find its route, and see that the route admits it.
        let routed = validate(&mut head).and_then(|valid| {
            let index = self.config.router.find(&self.config.routes, valid.host_name(), head.uri.path())?;
            tracker.set_route(index);
            self.admit(&self.config.routes[index], client, &mut head, valid).map(|admitted| (index, admitted))
        });
        match routed {
            // The rest is up to the route's own layers. They are always ready, so `poll_ready` has nothing to say.
            // Whatever the answer, `ResponseBody` gives it the route's `headers`.
            Ok((index, Admitted::Forward(way_back))) => {
                let mut request = Request::from_parts(head, body);
                tracker.note_request(&mut request);
                let response = self.services[index].borrow_mut().call(request);
                Either::Left(response.map(|Ok::<_, Infallible>(response)| match way_back {
                    Some(way_back) => way_back.relay(response, tracker),
                    None => ResponseBody::relay(response, tracker),
                }))
            }
            Ok((index, Admitted::Preflight)) => {
                let mut empty = Response::default();
                *empty.status_mut() = StatusCode::NO_CONTENT;
                let mut response = ResponseBody::relay(empty, tracker);
                preflight::allow(&self.config.routes[index], response.headers_mut());
                Either::Right(ready(response))
            }
            Err(rejection) => Either::Right(ready(ResponseBody::reject(rejection, tracker))),
        }
    }

    /// Checks what the request asks for, and makes its head the one that the origin is to see.
    fn admit(
        &self,
        route: &Route,
        client: &Client,
        head: &mut Parts,
        valid: Valid,
    ) -> Result<Admitted, Rejection> {
        if route.methods.as_ref().is_some_and(|methods| !methods.allows(&head.method)) {
            return preflight::is_for_us(route, head).then_some(Admitted::Preflight).ok_or(Rejection::Method);
        }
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
        }
        if let Some(origin) = self.config.origins(route).next() {
            self.address(route, origin, client, head, valid);
        }
        Ok(Admitted::Forward(way_back))
    }

    /// Sets `Host`, and the fields that tell who asked.
    fn address(&self, route: &Route, origin: &Endpoint, client: &Client, head: &mut Parts, valid: Valid) {
        let kept = valid.host.as_ref().filter(|_| route.sent_host.is_clients(valid.host_name(), head));
        if kept.is_some() && route.sent_host != SentHost::Client {
            head.extensions.insert(KeepsHost);
        }
        head.headers.insert(header::HOST, kept.map_or_else(|| origin.host_field(), Clone::clone));
        client.set_forwarded(&mut head.headers, valid.host, &self.config.trusted_proxies);
        if route.sent_host == SentHost::Upstream && s3::is_signed(head) {
            forwarded::forget_host(&mut head.headers);
        }
    }
}

/// A route's own layers, the outermost first.
fn route_service(config: &Config, route: &Route, origins: &[Rc<Node>]) -> RouteService {
    let unwrap: Unwrap = |response| response.map(|body| body.into_inner().unwrap_or_else(Into::into));
    ServiceBuilder::new()
        // Peek at the response, decide, and edit its head. A probe is a second call of all that is below.
        .layer(SniffLayer::from(route.policy.clone()).probe_ranges())
        // Hold an upload until its first bytes have passed, and break it off if later ones do not.
        // A refusal need not linger: a connection waits by itself for a client that is still sending.
        .map_response(unwrap)
        .layer(UploadLayer::from(route.upload.clone()).timeout(config.timeouts.body).linger(Duration::ZERO))
        // Ask again for the whole file, if a piece is of another version than the client has.
        .layer_fn(|inner| IfRange::new(inner, route))
        // Send the request to an origin, and again where that fails and it is safe. Or read a bucket or a directory.
        // A failure becomes a 502 or a 504, which is then annotated like any response.
        .service(Destination::new(config, route, origins))
}
