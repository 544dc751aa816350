//! `sniffgate check`: loads a configuration as `serve` would, and prints what it says.

use std::io::{self, Write};

use crate::config::{Listener, Options};

pub fn run(options: &Options) -> anyhow::Result<()> {
    let config = options.load()?;
    let mut out = io::stdout().lock();
    for Listener { address, tls } in &config.listeners {
        writeln!(out, "listen {}://{address}", if tls.is_some() { "https" } else { "http" })?;
    }
    for route in &config.routes {
        let host = route.host.as_deref().unwrap_or("*");
        let upstream = &config.upstreams[route.upstream].endpoint;
        writeln!(out, "route  {host}{} -> {upstream} ({})", route.path, route.policy.mode())?;
    }
    Ok(writeln!(out, "the configuration is valid")?)
}
