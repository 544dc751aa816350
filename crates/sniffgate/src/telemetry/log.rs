//! Logs, on standard error. A reader that falls behind loses lines, and never holds up a request.

use std::{
    io::{self, IsTerminal, Write},
    sync::{Arc, OnceLock},
};

use sniffgate_engine::named_enum;
use tracing::level_filters::LevelFilter;
use tracing_appender::non_blocking::{ErrorCounter, NonBlockingBuilder, WorkerGuard};
use tracing_subscriber::{Layer, filter::Targets, fmt, layer::SubscriberExt, util::SubscriberInitExt};

/// The target of the access log's events.
pub const ACCESS: &str = "access";
/// The most lines that may wait for the reader.
const MAX_WAITING: usize = 8192;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Log {
    pub format: LogFormat,
    pub level: LogLevel,
}

named_enum! {
    pub enum LogFormat {
        Text = "text",
        Json = "json",
    }
}

named_enum! {
    /// The levels of `tracing` that an operator may choose, under its names for them.
    pub enum LogLevel {
        Error = "error",
        Warn = "warn",
        Info = "info",
        Debug = "debug",
    }
}

impl Default for Log {
    fn default() -> Self {
        Self { format: LogFormat::Text, level: LogLevel::Info }
    }
}

impl Log {
    /// Starts logging. When the result is dropped, the lines that still wait get a second to go out.
    pub fn start(self) -> WorkerGuard {
        let lost = Arc::new(OnceLock::new());
        let stderr = Stderr { lost: Arc::clone(&lost), reported: 0 };
        let (queue, flush) =
            NonBlockingBuilder::default().thread_name("log").buffered_lines_limit(MAX_WAITING).finish(stderr);
        lost.get_or_init(|| queue.error_counter());

        let output = fmt::layer().with_writer(queue).with_target(false).log_internal_errors(false);
        let has_colour = io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
        let output = match self.format {
            LogFormat::Text => output.with_ansi(has_colour).boxed(),
            LogFormat::Json => output.json().flatten_event(true).boxed(),
        };
        let level = self.level.name().parse().unwrap_or(LevelFilter::INFO);
        // Only our own events are let through: at the debug level, libraries print whole headers.
        let ours = [("sniffgate", level), ("tower_sniffgate", level), (ACCESS, LevelFilter::INFO)];
        tracing_subscriber::registry().with(Targets::new().with_targets(ours)).with(output).init();
        flush
    }
}

/// Standard error, with a note of the lines that were lost.
struct Stderr {
    lost: Arc<OnceLock<ErrorCounter>>,
    reported: usize,
}

impl Write for Stderr {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        io::stderr().write(line)
    }

    /// The queue calls this whenever it has run empty, so there is room for the note.
    fn flush(&mut self) -> io::Result<()> {
        let lost = self.lost.get().map_or(0, ErrorCounter::dropped_lines);
        if lost > self.reported {
            tracing::error!(lines = lost - self.reported, "the log was read too slowly, and lines were lost");
            self.reported = lost;
        }
        Ok(())
    }
}
