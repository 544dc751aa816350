//! Logs and metrics. They only watch: no decision reads them, but for an origin's state.

mod local;
mod log;
mod metrics;
mod origins;

pub use self::{
    local::{LocalMetrics, RouteMetrics},
    log::{ACCESS, Log, LogFormat},
    metrics::Metrics,
    origins::OriginState,
};
