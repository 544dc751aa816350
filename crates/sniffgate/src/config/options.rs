//! The flags of `serve` and `check`, and their variables.

use std::{net::SocketAddr, path::PathBuf, str::FromStr};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use sniffgate_engine::{Named, UnknownName};
use tower_sniffgate::{Active, Mode, Profile, Window};

use super::value;
use crate::telemetry::{LogFormat, LogLevel};

/// The flags of `serve` and `check`. One that names a route's setting applies to every route.
#[derive(clap::Args, Clone, Default)]
pub struct Options {
    /// The configuration file (TOML); SIGHUP reads it again
    #[arg(long, env = "SNIFFGATE_CONFIG", value_name = "FILE")]
    pub config: Option<PathBuf>,

    /// Never valid. It is taken only so that the error can name the flag that it lacks.
    #[arg(hide = true)]
    pub stray_argument: Option<PathBuf>,

    /// Where to listen; a bare port means loopback [default: 127.0.0.1:8080]
    #[arg(long, env = "SNIFFGATE_LISTEN", value_name = "ADDR", value_parser = value::address)]
    pub listen: Option<SocketAddr>,

    /// The origin: HOST:PORT, or an http:// or https:// URL
    // Parsed later, since clap would repeat a bad URL, password and all.
    #[arg(long, env = "SNIFFGATE_UPSTREAM", hide_env_values = true, value_name = "URL")]
    pub upstream: Option<String>,

    /// A directory to serve in place of an origin
    #[arg(long, env = "SNIFFGATE_ROOT", value_name = "DIR")]
    pub root: Option<PathBuf>,

    /// Only annotate, send the computed type, or serve strangers' files safely [default: guard]
    #[arg(long, env = "SNIFFGATE_MODE", ignore_case = true, value_parser = one_of::<Mode>())]
    pub mode: Option<Mode>,

    /// Whose sniffing to follow [default: whatwg]
    #[arg(long, env = "SNIFFGATE_PROFILE", value_name = "NAME", ignore_case = true, value_parser = one_of::<Profile>())]
    pub profile: Option<Profile>,

    /// How many bytes of a body count, up to 8192 [default: 512]
    #[arg(long, env = "SNIFFGATE_WINDOW", value_name = "BYTES")]
    pub window: Option<Window>,

    /// How the guard serves HTML and XML [default: download]
    #[arg(long, env = "SNIFFGATE_ACTIVE", ignore_case = true, value_parser = one_of::<Active>())]
    pub active: Option<Active>,

    /// Threads that serve requests [default: one for each CPU that may be used]
    #[arg(long, env = "SNIFFGATE_WORKERS", value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub workers: Option<u16>,

    /// Where to serve /healthz, /readyz and /metrics
    #[arg(long, env = "SNIFFGATE_ADMIN", value_name = "ADDR", value_parser = value::address)]
    pub admin: Option<SocketAddr>,

    /// How logs are written [default: text]
    #[arg(long, env = "SNIFFGATE_LOG_FORMAT", value_name = "FORMAT", ignore_case = true, value_parser = one_of::<LogFormat>())]
    pub log_format: Option<LogFormat>,

    /// The least that is logged [default: info]
    #[arg(long, env = "SNIFFGATE_LOG_LEVEL", value_name = "LEVEL", ignore_case = true, value_parser = one_of::<LogLevel>())]
    pub log_level: Option<LogLevel>,

    /// Log every request, with its decision
    #[arg(long, env = "SNIFFGATE_ACCESS_LOG", value_name = "BOOL", num_args = 0..=1, default_missing_value = "true")]
    #[arg(value_parser = clap::builder::BoolishValueParser::new())]
    pub access_log: Option<bool>,
}

/// Parses a name, and lists the names for help and completion.
pub fn one_of<T: Named + FromStr<Err = UnknownName>>() -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(T::NAMES).try_map(|name| name.parse::<T>())
}
