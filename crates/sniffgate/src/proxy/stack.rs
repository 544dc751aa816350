//! A request's whole way through the proxy, from top to bottom. Its response comes back up.

use std::{cell::RefCell, convert::Infallible, future::ready, rc::Rc, sync::Arc};

use bytes::Bytes;
use futures_util::{FutureExt, future::Either};
use http::{HeaderValue, Request, Response, header, request::Parts};
use http_body::Body;
use tower::{BoxError, Service, ServiceBuilder};
use tower_sniffgate::{RangeProbe, Sniff, SniffLayer};

use super::{
    check_uploads::CheckUploads,
    counted_body::CountedBody,
    errors::ErrorsToResponses,
    forwarded::Client,
    request_log::{LogContext, RequestLog},
    response_body::ResponseBody,
    retry::Retry,
    validate::{Valid, validate},
};
use crate::{config::Config, message::Rejection, route::Route, telemetry::LocalMetrics, upstream::Origin};

/// The layers that each route has for itself.
type RouteService = Sniff<CheckUploads<ErrorsToResponses<Retry>>, RangeProbe>;

/// One worker's instance of a configuration.
pub struct RouteTable {
    config: Arc<Config>,
    /// One for each route, in the same order.
    services: Vec<RefCell<RouteService>>,
    log: Rc<LogContext>,
}

impl RouteTable {
    /// `origins` has one for each of the configuration's upstreams.
    pub fn new(config: Arc<Config>, origins: &[Rc<Origin>], metrics: Rc<LocalMetrics>) -> Self {
        let services =
            config.routes.iter().map(|route| RefCell::new(route_service(&config, route, origins))).collect();
        let log = LogContext::new(Arc::clone(&config), metrics);
        Self { config, services, log }
    }

    /// The steps that all routes share.
    pub fn answer<B>(
        &self,
        client: &Client,
        request: Request<B>,
    ) -> impl Future<Output = Response<ResponseBody>> + use<B>
    where
        B: Body<Data = Bytes, Error: Into<BoxError>> + Default + Unpin + 'static,
    {
        let (mut head, body) = request.into_parts();
        // Log and count the request, however it ends.
        let mut log = RequestLog::begin(&self.log, client.ip, &head);
        // Validate its head, find its route, and tell the origin who sent it.
        let routed = validate(&mut head).and_then(|valid| self.route(client, &mut head, valid));
        match routed {
            // The rest is up to the route's own layers. They are always ready, so `poll_ready` has nothing to say.
            Ok(index) => {
                let request = Request::from_parts(head, body);
                log.set_route(index, &request);
                let request = request.map(|body| CountedBody::new(body, log.route_metrics()));
                let response = self.services[index].borrow_mut().call(request);
                Either::Left(response.map(|Ok::<_, Infallible>(response)| ResponseBody::relay(response, log)))
            }
            Err(rejection) => Either::Right(ready(ResponseBody::reject(rejection, log))),
        }
    }

    /// Finds the request's route, and makes its head the one that the origin is to see.
    fn route(&self, client: &Client, head: &mut Parts, valid: Valid) -> Result<usize, Rejection> {
        let config = &self.config;
        let index = config.router.find(&config.routes, valid.host_name(), head.uri.path())?;
        let route = &config.routes[index];

        let host = match &valid.host {
            Some(host) if !route.sends_upstream_host => host.clone(),
            _ => {
                let authority = config.upstreams[route.upstream].endpoint.authority.as_str();
                HeaderValue::from_str(authority).map_err(|_| Rejection::BadHost)?
            }
        };
        head.headers.insert(header::HOST, host);
        client.set_forwarded(&mut head.headers, valid.host, &config.trusted_proxies);
        Ok(index)
    }
}

/// A route's own layers, the outermost first.
fn route_service(config: &Config, route: &Route, origins: &[Rc<Origin>]) -> RouteService {
    ServiceBuilder::new()
        // Peek at the response, decide, and edit its head. A probe is a second call of all that is below.
        .layer(SniffLayer::from(route.policy.clone()).probe_ranges().probe(route.policy.probes()))
        // Hold an upload until its first bytes have passed, and break it off if later ones do not.
        .layer_fn(|inner| CheckUploads::new(inner, &route.upload, config.timeouts.body))
        // A failure becomes a 502 or a 504, which is then annotated like any response.
        .layer_fn(ErrorsToResponses)
        // Send the request to the origin, and once more if a pooled connection proves stale.
        .service(Retry::new(Rc::clone(&origins[route.upstream])))
}
