//! Starts the proxy, reloads its configuration, and drains it on a stop.

use std::{net::SocketAddr, sync::Arc, time::Duration};

use sniffgate_transport::net::descriptors;
use tokio::{
    sync::watch,
    task::{JoinHandle, spawn_blocking},
    time::sleep,
};
use tracing::{error, info, warn};

use super::{
    admin::Admin,
    listeners::Listeners,
    open_connections::OpenConnections,
    phase::Phase,
    port::{Port, Succession, TakeOver},
    signals::{Signal, Signals},
    workers::{Shared, Workers},
};
use crate::{
    config::{Config, Options},
    proxy::HealthBoard,
    telemetry::Metrics,
    text::Printable,
};

/// How long a drain waits for the next request on a connection that is in use.
pub const STOP_GRACE: Duration = Duration::from_millis(500);
/// Nothing waits for a process that was replaced, so it can allow for clients on a machine that is overloaded.
pub const HANDOVER_GRACE: Duration = Duration::from_secs(3);

pub struct Server {
    config: Arc<Config>,
    listeners: Listeners,
    shared: Shared,
    phase: watch::Sender<Phase>,
    signals: Signals,
    admin: Option<JoinHandle<()>>,
}

impl Server {
    /// Binds every address and starts the workers. It needs a runtime.
    pub fn start(config: Config, take_over: TakeOver) -> anyhow::Result<Self> {
        // Each request in flight takes two descriptors, and the usual soft limit is 1024.
        let _ = rlimit::increase_nofile_limit(u64::MAX);
        log_warnings(&config);
        // Before any port is open, so that the first requests can be signed. A failure has been logged, and must
        // not keep the other routes down.
        let credentials = config.find_credentials();
        let config = Arc::new(config);
        let signals = Signals::new()?;
        let phase = watch::Sender::new(Phase::Serving);
        let mut succession = Succession::new(take_over, config.addresses(), &phase)?;
        let admin = config.process.admin.map(|address| succession.open(address)).transpose()?;
        let metrics = Arc::new(Metrics::new()?);
        let health = HealthBoard::default();
        describe(&config, &health, &metrics);
        let workers = Arc::new(Workers::start(&config, &health, &metrics)?);
        let shared =
            Shared { workers, open: OpenConnections::default(), health, metrics, reporting: Arc::default() };
        let mut listeners = Listeners::new(shared.clone());
        listeners.configure(&config, |address| succession.open(address))?;

        // Only a warning, or one lapsed name would keep all the others down after a restart.
        for cause in config.certificates().filter_map(|validity| validity.check().err()) {
            warn!(cause = %Printable(cause.to_string()), "a certificate is out of date");
        }

        if let Some(port) = &admin {
            info!(address = %port.address()?, "serving health and metrics");
        }
        let admin = admin
            .map(|port| tokio::spawn(Admin { phase: phase.subscribe(), shared: shared.clone() }.serve(port)));
        if succession.replaces_a_server() {
            // As in a reload, the certificates and credentials that are in use may be better.
            config.check_dates()?;
            credentials?;
        }
        succession.finish();
        Ok(Self { config, listeners, shared, phase, signals, admin })
    }

    /// Where it listens, with the ports that the system chose.
    pub fn addresses(&self) -> impl Iterator<Item = SocketAddr> {
        self.listeners.addresses()
    }

    /// Serves until a signal to stop or a successor comes, then drains. A signal to reload loads `options` again.
    pub async fn run(mut self, options: &Options) {
        let phase = self.phase.clone();
        loop {
            tokio::select! {
                signal = self.signals.next() => if let Signal::Stop = signal { break },
                () = replaced(&phase) => break,
            }
            // A disk or a source of credentials that hangs must not hold up a stop.
            let loaded = tokio::select! {
                loaded = load(options.clone()) => loaded,
                () = self.signals.stop() => break,
                () = replaced(&phase) => break,
            };
            let outcome = async { self.reconfigure(loaded?).await }.await;
            self.shared.metrics.count_reload(outcome.is_ok());
            match outcome {
                Ok(()) => info!("reloaded"),
                Err(cause) => {
                    error!(cause = %Printable(format!("{cause:#}")), "not reloaded; the old settings stay")
                }
            }
        }
        self.drain().await;
    }

    async fn reconfigure(&mut self, mut config: Config) -> anyhow::Result<()> {
        config.check_dates()?;
        let addresses = config.addresses();
        self.listeners.configure(&config, |address| Port::bind(address, &addresses, &self.phase))?;
        log_warnings(&config);
        if config.process != self.config.process {
            warn!("workers, admin, and the log's format and level change only with a restart");
            config.process = self.config.process;
        }
        self.config = Arc::new(config);
        let (config, Shared { health, metrics, .. }) = (Arc::clone(&self.config), self.shared.clone());
        let _turn = self.shared.reporting.lock().await;
        spawn_blocking(move || describe(&config, &health, &metrics)).await?;
        self.shared.workers.configure(&self.config);
        Ok(())
    }

    async fn drain(mut self) {
        let timeouts = self.config.timeouts;
        let is_replaced = *self.phase.borrow() == Phase::Replaced;
        if is_replaced {
            info!("replaced; finishing what is in flight");
        } else {
            info!("draining");
            self.phase.send_replace(Phase::Draining);
        }
        let drained = async {
            // With a successor on the ports, there is no balancer to wait for.
            tokio::select! {
                () = sleep(timeouts.drain_delay) => {}
                () = replaced(&self.phase) => {}
            }
            self.listeners.close().await;
            self.shared.workers.drain(if is_replaced { HANDOVER_GRACE } else { STOP_GRACE }).await;
            if let Some(admin) = self.admin.take_if(|_| *self.phase.borrow() == Phase::Replaced) {
                let _ = admin.await;
            }
        };
        let out_of_time = async {
            // Nothing waits for a process that was replaced, so its downloads take as long as they need.
            while is_replaced && matches!(self.signals.next().await, Signal::Reload) {}
            let delay = if is_replaced { Duration::ZERO } else { timeouts.drain_delay };
            tokio::select! {
                () = sleep(delay + timeouts.drain) => {}
                () = self.signals.interrupt() => {}
            }
        };
        tokio::select! {
            biased;
            () = drained => info!("stopped"),
            () = out_of_time => warn!(connections = self.shared.open.count(), "stopped before every connection had finished"),
        }
        self.shared.workers.stop().await;
    }
}

async fn load(options: Options) -> anyhow::Result<Config> {
    // If no room can be made, the file's own error says so.
    let _ = descriptors::with_room(|| async { descriptors::check() }).await;
    spawn_blocking(move || options.load().and_then(|config| config.find_credentials().map(|()| config)))
        .await?
}

fn log_warnings(config: &Config) {
    for warning in &config.warnings {
        warn!(cause = %Printable(warning), "the configuration may not do what was meant");
    }
}

/// Completes once a successor has the ports.
async fn replaced(phase: &watch::Sender<Phase>) {
    let _ = phase.subscribe().wait_for(|&phase| phase == Phase::Replaced).await;
}

/// Gives the health board and the metrics what they show of a configuration.
fn describe(config: &Config, health: &HealthBoard, metrics: &Metrics) {
    health.configure(config);
    metrics.set_max_connections(config.limits.connections);
    metrics.set_certificates(config.certificates());
    metrics.keep_routes(&config.routes.iter().map(|route| &*route.name).collect());
    for route in &config.routes {
        metrics.declare_route(&route.name, route.policy.mode());
    }
}
