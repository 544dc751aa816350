//! Logs, on standard error.

mod queue;

use std::{
    io::{self, IsTerminal},
    sync::Arc,
};

use tracing::level_filters::LevelFilter;
use tracing_subscriber::{Layer, filter::Targets, fmt, layer::SubscriberExt, util::SubscriberInitExt};

use self::queue::{Flush, Queue};

/// The target of the access log's events.
pub const ACCESS: &str = "access";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Log {
    pub format: Format,
    pub level: LevelFilter,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Text,
    Json,
}

impl Default for Log {
    fn default() -> Self {
        Self { format: Format::Text, level: LevelFilter::INFO }
    }
}

impl Log {
    /// Only our own events are let through: at the debug level, libraries print whole headers.
    pub fn start(self) -> io::Result<Flush> {
        let (queue, flush) = Queue::start()?;
        let ours = [("sniffgate", self.level), ("tower_sniffgate", self.level), (ACCESS, LevelFilter::INFO)];
        let output = fmt::layer().with_writer(Arc::new(queue)).with_target(false).log_internal_errors(false);
        let has_colour = io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
        let output = match self.format {
            Format::Text => output.with_ansi(has_colour).boxed(),
            Format::Json => output.json().flatten_event(true).boxed(),
        };
        tracing_subscriber::registry().with(Targets::new().with_targets(ours)).with(output).init();
        Ok(flush)
    }
}
