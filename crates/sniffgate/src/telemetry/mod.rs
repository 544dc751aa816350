//! Logs and metrics. They only watch: no decision reads them.

mod log;
mod metrics;

pub use self::{
    log::{ACCESS, Log, LogFormat},
    metrics::{LocalMetrics, Metrics},
};
