//! The proxy's life: start, reload, drain.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering::Relaxed},
};

use tokio::time::{sleep, timeout};
use tracing::{error, info, warn};

use super::{
    admin::Admin,
    listeners::{Intake, Listeners},
    open_connections::OpenConnections,
    signals::{Signal, Signals},
    worker::Workers,
};
use crate::{
    config::{Config, Options},
    net,
    telemetry::Metrics,
    text::Printable,
    upstream::UpstreamError,
};

pub struct Server {
    config: Arc<Config>,
    listeners: Listeners,
    workers: Arc<Workers>,
    metrics: Arc<Metrics>,
    open: OpenConnections,
    is_ready: Arc<AtomicBool>,
    signals: Signals,
}

impl Server {
    /// Binds every address and starts the workers. It needs a runtime.
    pub fn start(config: Config) -> anyhow::Result<Self> {
        // Each request in flight takes two descriptors, and the usual soft limit is 1024.
        let _ = rlimit::increase_nofile_limit(u64::MAX);
        log_warnings(&config);
        let config = Arc::new(config);
        let signals = Signals::new()?;
        let admin = config.process.admin.map(net::bind).transpose()?;
        let metrics = Arc::new(Metrics::new(UpstreamError::KINDS)?);
        describe(&config, &metrics);
        let workers = Arc::new(Workers::start(&config, &metrics)?);
        let open = OpenConnections::default();
        let mut listeners =
            Listeners::new(Intake { workers: workers.clone(), open: open.clone(), metrics: metrics.clone() });
        listeners.configure(&config)?;

        // Only a warning, or one lapsed name would keep all the others down after a restart.
        for cause in config.certificates().filter_map(|validity| validity.check().err()) {
            warn!(cause = %Printable(cause.to_string()), "a certificate is out of date");
        }

        let is_ready = Arc::new(AtomicBool::new(true));
        if let Some(listener) = admin {
            info!(address = %listener.local_addr()?, "serving health and metrics");
            let admin = Admin {
                is_ready: is_ready.clone(),
                metrics: metrics.clone(),
                open: open.clone(),
                workers: workers.clone(),
            };
            tokio::spawn(admin.serve(listener));
        }
        Ok(Self { config, listeners, workers, metrics, open, is_ready, signals })
    }

    /// Where it listens, with the ports that the system chose.
    pub fn addresses(&self) -> impl Iterator<Item = std::net::SocketAddr> {
        self.listeners.addresses()
    }

    /// Serves until a signal to stop, then drains. A signal to reload loads `options` again.
    pub async fn run(mut self, options: &Options) {
        while let Signal::Reload = self.signals.next().await {
            let outcome = self.reload(options).await;
            self.metrics.count_reload(outcome.is_ok());
            match outcome {
                Ok(()) => info!("reloaded"),
                Err(cause) => {
                    error!(cause = %Printable(format!("{cause:#}")), "not reloaded; the old settings stay")
                }
            }
        }
        self.drain().await;
    }

    async fn reload(&mut self, options: &Options) -> anyhow::Result<()> {
        let options = options.clone();
        let mut config = tokio::task::spawn_blocking(move || options.load()).await??;
        config.check_dates()?;
        self.listeners.configure(&config)?;
        log_warnings(&config);
        if config.process != self.config.process {
            warn!("workers, admin, and the log's format and level change only with a restart");
            config.process = self.config.process;
        }
        describe(&config, &self.metrics);
        self.config = Arc::new(config);
        self.workers.configure(&self.config);
        Ok(())
    }

    async fn drain(mut self) {
        info!("draining");
        self.is_ready.store(false, Relaxed);
        let timeouts = self.config.timeouts;
        let drained = async {
            sleep(timeouts.drain_delay).await;
            self.listeners.close().await;
            self.workers.drain();
            let _ = timeout(timeouts.drain, self.open.all_closed()).await;
        };
        tokio::select! {
            () = drained => {}
            () = self.signals.interrupt() => {}
        }
        match self.open.count() {
            0 => info!("stopped"),
            connections => warn!(connections, "stopped before every connection had finished"),
        }
        self.workers.stop().await;
    }
}

fn log_warnings(config: &Config) {
    for warning in &config.warnings {
        warn!(cause = %Printable(warning), "the configuration may not do what was meant");
    }
}

/// Gives the metrics what they show of a configuration.
fn describe(config: &Config, metrics: &Metrics) {
    metrics.set_max_connections(config.limits.connections);
    metrics.set_certificates(config.certificates());
    for route in &config.routes {
        metrics.declare_route(&route.name, route.policy.mode());
    }
}
