//! Logs and metrics. They only watch: no decision reads them.

mod local;
mod log;
mod metrics;

pub use self::{
    local::{LocalMetrics, RouteMetrics},
    log::{ACCESS, Log, LogFormat, LogLevel},
    metrics::Metrics,
};
