//! The stack of layers that a request passes through, outermost first. Its response returns in reverse.

use std::{cell::RefCell, convert::Infallible, future::ready, rc::Rc, sync::Arc};

use futures_util::{FutureExt, future::Either};
use http::{Request, Response, header, request::Parts};
use sniffgate_transport::downstream::RequestBody;
use tower::{Service, ServiceBuilder};
use tower_sniffgate::{RangeProbe, Sniff, SniffLayer};

use super::{
    check_uploads::CheckUploads,
    destination::Destination,
    forwarded::Client,
    node::Node,
    response_body::ResponseBody,
    tracker::{Tracker, TrackerContext},
    validate::{Valid, validate},
};
use crate::{config::Config, rejection::Rejection, route::Route, telemetry::LocalMetrics};

/// The layers that each route has for itself.
type RouteService = Sniff<CheckUploads<Destination>, RangeProbe>;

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
            self.admit(&self.config.routes[index], client, &mut head, valid).map(|()| index)
        });
        match routed {
            // The rest is up to the route's own layers. They are always ready, so `poll_ready` has nothing to say.
            // Whatever the answer, `ResponseBody` gives it the route's `headers`.
            Ok(index) => {
                let mut request = Request::from_parts(head, body);
                tracker.note_request(&mut request);
                let response = self.services[index].borrow_mut().call(request);
                Either::Left(
                    response.map(|Ok::<_, Infallible>(response)| ResponseBody::relay(response, tracker)),
                )
            }
            Err(rejection) => Either::Right(ready(ResponseBody::reject(rejection, tracker))),
        }
    }

    /// Checks the request's method, and makes its head the one that the origin is to see.
    fn admit(&self, route: &Route, client: &Client, head: &mut Parts, valid: Valid) -> Result<(), Rejection> {
        if route.methods.as_ref().is_some_and(|methods| !methods.allows(&head.method)) {
            return Err(Rejection::Method);
        }
        if let Some(mapping) = &route.mapping {
            head.uri = mapping.apply(&head.uri).ok_or(Rejection::BadPath)?;
        }
        let host = match (&valid.host, self.config.origins(route).next()) {
            (_, None) => return Ok(()),
            (Some(host), _) if !route.sends_upstream_host => host.clone(),
            (_, Some(origin)) => origin.host_field(),
        };
        head.headers.insert(header::HOST, host);
        client.set_forwarded(&mut head.headers, valid.host, &self.config.trusted_proxies);
        Ok(())
    }
}

/// A route's own layers, the outermost first.
fn route_service(config: &Config, route: &Route, origins: &[Rc<Node>]) -> RouteService {
    ServiceBuilder::new()
        // Peek at the response, decide, and edit its head. A probe is a second call of all that is below.
        .layer(SniffLayer::from(route.policy.clone()).probe_ranges())
        // Hold an upload until its first bytes have passed, and break it off if later ones do not.
        .layer_fn(|inner| CheckUploads::new(inner, &route.upload, config.timeouts.body))
        // Send the request to an origin, and again where that fails and it is safe. Or read a bucket or a directory.
        // A failure becomes a 502 or a 504, which is then annotated like any response.
        .service(Destination::new(config, route, origins))
}
