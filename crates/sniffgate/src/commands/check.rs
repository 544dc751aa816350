//! `sniffgate check`: loads a configuration as `serve` would, and prints what it says.

use std::io::{self, Write};

use serde_json::{Map, Value};

use crate::{
    config::{Listener, Options},
    inspect::{self, count},
    route::Route,
    text::Printable,
};

/// The settings of a policy that are no key of a route, or that the route's first line shows.
const UNLISTED: [&str; 3] = ["mode", "find_format", "security_policy"];

pub fn run(options: &Options) -> anyhow::Result<()> {
    let config = options.load()?;
    config.check_dates()?;
    let mut out = io::stdout().lock();
    if let Some(address) = config.process.admin {
        writeln!(out, "admin  http://{address}")?;
    }
    for Listener { address, tls, .. } in &config.listeners {
        writeln!(out, "listen {}://{address}", if tls.is_some() { "https" } else { "http" })?;
    }
    for route in &config.routes {
        let host = route.host.as_deref().unwrap_or("*");
        let upstream = &config.upstreams[route.upstream].endpoint;
        writeln!(out, "route  {host}{} -> {upstream} ({})", route.path, route.policy.mode())?;
        for (key, value) in settings(route)? {
            writeln!(out, "       {key} = {}", inspect::json(&value)?)?;
        }
    }
    for warning in &config.warnings {
        writeln!(io::stderr(), "sniffgate: warning: {}", Printable(warning))?;
    }
    match config.warnings.len() {
        0 => writeln!(out, "the configuration is valid")?,
        number => writeln!(out, "the configuration is valid, but has {}", count(number, "warning"))?,
    }
    Ok(())
}

/// The route's keys with the values in force, defaults included.
fn settings(route: &Route) -> anyhow::Result<Map<String, Value>> {
    let mut settings: Map<String, Value> = serde_json::from_value(serde_json::to_value(&route.policy)?)?;
    settings.retain(|key, _| !UNLISTED.contains(&key.as_str()));
    settings.insert("name".to_owned(), route.name.clone().into());
    let host_header = if route.sends_upstream_host { "upstream" } else { "client" };
    settings.insert("host_header".to_owned(), host_header.into());
    Ok(settings)
}
