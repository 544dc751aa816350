//! All that one thread needs to serve connections. It knows no socket, so it runs as well in memory.

use std::{cell::RefCell, rc::Rc, sync::Arc, time::Duration};

use http::Request;
use sniffgate_transport::{
    InFlight,
    downstream::{self, Downstream, RequestBody},
    net::{Connector, Socket},
};
use tokio::task::spawn_local;

use crate::{
    config::{Config, Upstream},
    proxy::{Client, HealthBoard, Pools, RouteTable},
    rejection::Rejection,
    telemetry::{LocalMetrics, Metrics},
};

pub struct Worker {
    pub metrics: Rc<LocalMetrics>,
    downstream: Rc<Downstream>,
    routes: Rc<RefCell<Rc<RouteTable>>>,
    pools: Pools,
    health: HealthBoard,
    in_flight: InFlight,
}

impl Worker {
    /// `connector` gives the way to reach an upstream.
    pub fn new(
        config: Arc<Config>,
        health: HealthBoard,
        metrics: Arc<Metrics>,
        connector: impl Fn(&Upstream) -> Connector + 'static,
    ) -> Self {
        let in_flight = InFlight::default();
        let mut pools = Pools::new(connector, in_flight.clone());
        let nodes = pools.nodes(&config, &health, &metrics);
        let local = Rc::new(LocalMetrics::new(&metrics));
        let downstream = Downstream::new(config.limits.into(), config.timeouts.into(), move |fault| {
            metrics.count_rejection(fault.into());
            Rejection::from(fault).response()
        });
        let routes = Rc::new(RefCell::new(RouteTable::new(config, &nodes, Rc::clone(&local))));
        Self { metrics: local, downstream, routes, pools, health, in_flight }
    }

    /// Requests in flight finish under the old settings.
    pub fn configure(&mut self, config: Arc<Config>) {
        self.downstream.configure(config.limits.into(), config.timeouts.into());
        self.metrics.keep_routes(&config.routes.iter().map(|route| &*route.name).collect());
        let nodes = self.pools.nodes(&config, &self.health, &self.metrics.shared);
        self.routes.replace(RouteTable::new(config, &nodes, Rc::clone(&self.metrics)));
    }

    /// Serves a connection in a task of its own, which keeps `admission` to its end.
    pub fn serve(
        &self,
        opening: impl Future<Output = Option<Socket>> + 'static,
        client: Client,
        admission: impl Sized + 'static,
    ) {
        let (downstream, routes) = (Rc::clone(&self.downstream), Rc::clone(&self.routes));
        // Boxed, so that an idle connection does not keep room for a TLS handshake.
        let (opening, work) = (Box::pin(opening), self.in_flight.begin());
        // Each request takes the routes that are in force when it comes.
        let service = move |request: Request<RequestBody>| routes.borrow().answer(&client, request);
        spawn_local(async move {
            downstream::serve(&downstream, opening, service).await;
            drop((admission, work));
        });
    }

    /// Lets the clients go, as [`Downstream::drain`] says. The future waits for all that is in flight.
    pub fn drain(&self, grace: Duration) -> impl Future<Output = ()> + use<> {
        self.downstream.drain(grace);
        let in_flight = self.in_flight.clone();
        async move { in_flight.ended().await }
    }
}
