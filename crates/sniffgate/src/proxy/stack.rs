//! The stack of layers that a request passes through, outermost first. Its response returns in reverse.

use std::{cell::RefCell, convert::Infallible, future::ready, rc::Rc, sync::Arc, time::Duration};

use futures_util::{FutureExt, future::Either};
use http::{HeaderValue, Request, Response, StatusCode, request::Parts};
use sniffgate_transport::downstream::RequestBody;
use tower::{Service, ServiceBuilder, util::MapResponse};
use tower_sniffgate::{RangeProbe, Sniff, SniffBody, SniffLayer, Upload, UploadLayer, UploadResponseBody};

use super::{
    admission::{Stop, admit, check_method},
    destination::Destination,
    forwarded::Client,
    if_range::IfRange,
    links,
    node::Node,
    origin_body::OriginBody,
    overlay::{Overlaid, Overlay},
    redirect::{self, Asked, Fault},
    response_body::ResponseBody,
    tracker::{Tracker, TrackerContext},
    validate::{Valid, validate},
    way_back::WayBack,
};
use crate::{
    config::Config,
    rejection::Rejection,
    route::{Link, Route},
    telemetry::LocalMetrics,
};

/// The layers that each route has for itself.
type RouteService = Sniff<MapResponse<Upload<Overlaid<IfRange>>, Unwrap>, RangeProbe>;
type Unwrap = fn(Response<UploadResponseBody<OriginBody, RequestBody>>) -> Response<OriginBody>;

/// One worker's instance of a configuration.
pub struct RouteTable {
    config: Arc<Config>,
    /// One for each route, in the same order.
    services: Vec<RefCell<RouteService>>,
    context: Rc<TrackerContext>,
    /// The `X-Accel-Mapping` that applications are sent.
    mapping: Option<HeaderValue>,
}

/// A request that has found its route.
struct Routed {
    index: usize,
    head: Parts,
    body: RequestBody,
    valid: Valid,
}

/// What a route's layers have answered.
struct Answer {
    response: Response<SniffBody<OriginBody>>,
    way_back: Option<Box<WayBack>>,
}

impl RouteTable {
    /// `origins` has one for each of the configuration's upstreams.
    pub fn new(config: Arc<Config>, origins: &[Rc<Node>], metrics: Rc<LocalMetrics>) -> Rc<Self> {
        let services =
            config.routes.iter().map(|route| RefCell::new(route_service(&config, route, origins))).collect();
        let context = TrackerContext::new(Arc::clone(&config), metrics);
        Rc::new(Self { mapping: config.internal_roots.mapping(), config, services, context })
    }

    /// The steps that all routes share.
    pub fn answer(
        self: &Rc<Self>,
        client: &Client,
        request: Request<RequestBody>,
    ) -> impl Future<Output = Response<ResponseBody>> + use<> {
        let (mut head, body) = request.into_parts();
        // Log and count the request, however it ends.
        let mut tracker = Tracker::begin(&self.context, client.ip, &head);
        let stop = |stop: Stop, tracker| Either::Right(Either::Left(ready(stop.answer(tracker))));
        // Validate its head, find its route, and see that the route allows its method.
        let (index, valid) = match self.route(&mut head, &mut tracker) {
            Ok(routed) => routed,
            Err(why) => return stop(why, tracker),
        };
        let route = &self.config.routes[index];
        if route.links.is_some() || may_redirect(&self.config, route) {
            // Boxed, so that other routes do not pay for the size of this future.
            let routed = Routed { index, head, body, valid };
            return Either::Right(Either::Right(Box::pin(Rc::clone(self).private(
                routed,
                client.clone(),
                tracker,
            ))));
        }
        // The rest is up to the route's own layers.
        match admit(&self.config, route, Some(client), &mut head, valid) {
            Ok(way_back) => {
                let response = self.call(index, Request::from_parts(head, body), &mut tracker);
                Either::Left(response.map(|Ok(response)| Answer { response, way_back }.relay(tracker)))
            }
            Err(rejection) => stop(rejection.into(), tracker),
        }
    }

    fn route(&self, head: &mut Parts, tracker: &mut Tracker) -> Result<(usize, Valid), Stop> {
        let valid = validate(head)?;
        let index = self.config.router.find(&self.config.routes, valid.host_name(), head.uri.path())?;
        tracker.set_route(index);
        check_method(&self.config.routes[index], head)?;
        Ok((index, valid))
    }

    /// A route's layers are always ready, so `poll_ready` has nothing to say.
    fn call(
        &self,
        index: usize,
        mut request: Request<RequestBody>,
        tracker: &mut Tracker,
    ) -> impl Future<Output = Result<Response<SniffBody<OriginBody>>, Infallible>> + use<> {
        tracker.note_request(&mut request);
        self.services[index].borrow_mut().call(request)
    }
}

/// The two ways to a private file. A request may take both: a link to an application, which then names the file.
///
/// ```text
/// check the link --> ask the route --> X-Accel-Redirect? --> ask the internal route --> limit the caching
/// ```
impl RouteTable {
    #[expect(clippy::manual_async_fn, reason = "an async fn would keep a second copy of its large arguments")]
    fn private(
        self: Rc<Self>,
        mut routed: Routed,
        client: Client,
        mut tracker: Tracker,
    ) -> impl Future<Output = Response<ResponseBody>> {
        async move {
            let route = &self.config.routes[routed.index];
            let link = match &route.links {
                Some(keys) => match links::check(keys, route, &mut routed.head).await {
                    Ok(link) => Some(link),
                    Err(rejection) => return ResponseBody::reject(rejection, tracker),
                },
                None => None,
            };
            let Routed { index, mut head, body, valid } = routed;
            let target = head.uri.clone();
            let way_back = match admit(&self.config, route, Some(&client), &mut head, valid.clone()) {
                Ok(way_back) => way_back,
                Err(rejection) => return ResponseBody::reject(rejection, tracker),
            };
            let asked = may_redirect(&self.config, route)
                .then(|| Asked::keep(target, &mut head, self.mapping.as_ref()));
            let download = link.as_ref().and_then(Link::disposition);
            if download.is_some() {
                head.extensions.insert(Overlay { application: None, download: download.clone() });
            }
            // Under a link, the origin has not been told of any body.
            let body = if link.is_some() { RequestBody::default() } else { body };
            let Ok(response) = self.call(index, Request::from_parts(head, body), &mut tracker).await;

            let answer = match asked.filter(|_| redirect::names_a_file(response.headers())) {
                Some(asked) => self.follow(response, asked, valid, download, &mut tracker).await,
                None => Ok(Answer { response, way_back }),
            };
            let mut response = match answer {
                Ok(answer) => answer.relay(tracker),
                Err(rejection) => return ResponseBody::reject(rejection, tracker),
            };
            if let Some(link) = &link {
                links::finish(link, &mut response);
            }
            response
        }
    }

    /// Asks the internal route for the file that an application's response names.
    async fn follow(
        &self,
        response: Response<SniffBody<OriginBody>>,
        asked: Asked,
        valid: Valid,
        download: Option<HeaderValue>,
        tracker: &mut Tracker,
    ) -> Result<Answer, Rejection> {
        let (application, body) = response.into_parts();
        redirect::discard(body);
        tracker.note_upload(&application.extensions);
        let named = redirect::named_file(&application.headers);
        let refuse = |tracker: &Tracker, cause: Fault| {
            let route = tracker.route().map(|route| &*route.name);
            tracing::warn!(route, file = %redirect::path_to_log(&named), cause, "refused an X-Accel-Redirect");
            Rejection::BadRedirect
        };

        let followed = asked.follow(&application.headers, &self.config, &valid);
        let (index, mut head) = followed.map_err(|cause| refuse(tracker, cause))?;
        let route = &self.config.routes[index];
        let way_back = admit(&self.config, route, None, &mut head, valid)
            .map_err(|_| refuse(tracker, "the path could lead out of its folder, or is the folder itself"))?;
        tracker.note_redirect(index);
        check_method(route, &head).or(Err(Rejection::Method))?;

        head.extensions.insert(Overlay { application: Some(application.headers), download });
        let Ok(response) = self.call(index, Request::from_parts(head, RequestBody::default()), tracker).await;
        if redirect::names_a_file(response.headers()) {
            return Err(refuse(tracker, "it leads to another redirect"));
        }
        if response.status() == StatusCode::NOT_FOUND {
            let file = redirect::path_to_log(&named);
            tracing::warn!(route = route.name, %file, "X-Accel-Redirect names no file that may be served");
        }
        Ok(Answer { response, way_back })
    }
}

impl Answer {
    /// Whatever the answer, `ResponseBody` gives it the route's `headers`.
    fn relay(self, tracker: Tracker) -> Response<ResponseBody> {
        match self.way_back {
            Some(way_back) => way_back.relay(self.response, tracker),
            None => ResponseBody::relay(self.response, tracker),
        }
    }
}

/// A directory has no fields of its own, and a private bucket's are filtered.
fn may_redirect(config: &Config, route: &Route) -> bool {
    config.router.has_internal() && !route.only_reads()
}

/// A route's own layers, the outermost first.
fn route_service(config: &Config, route: &Route, origins: &[Rc<Node>]) -> RouteService {
    let unwrap: Unwrap = |response| response.map(|body| body.into_inner().unwrap_or_else(Into::into));
    let mut sniff = SniffLayer::from(route.policy.clone()).probe_ranges();
    if may_redirect(config, route) {
        // No client gets such a response. It is followed, and the internal route's guard judges the file.
        sniff = sniff.sniff_when(|_, _, fields, _| !redirect::names_a_file(fields));
    }
    ServiceBuilder::new()
        // Peek at the response, decide, and edit its head. A probe is a second call of all that is below.
        .layer(sniff)
        // Hold an upload until its first bytes have passed, and break it off if later ones do not.
        // A refusal need not linger: a connection waits by itself for a client that is still sending.
        .map_response(unwrap)
        .layer(UploadLayer::from(route.upload.clone()).timeout(config.timeouts.body).linger(Duration::ZERO))
        // Give a private file the fields that its application or its link has chosen.
        .layer_fn(Overlaid)
        // Ask again for the whole file, if a piece is of another version than the client has.
        .layer_fn(|inner| IfRange::new(inner, route))
        // Send the request to an origin, and again where that fails and it is safe. Or read a bucket or a directory.
        // A failure becomes a 502 or a 504, which is then annotated like any response.
        .service(Destination::new(config, route, origins))
}
