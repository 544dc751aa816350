//! `sniffgate check`: loads a configuration as `serve` would, and prints what it says.

use std::io::{self, Write};

use serde_json::{Map, Value};

use crate::{
    config::{Listener, Options},
    inspect::{self, count},
    route::{Fields, Route, SentHost},
    text::Printable,
};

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
    for (index, route) in config.routes.iter().enumerate() {
        let host = route.host.as_deref().unwrap_or("*");
        let upstream = match &route.root {
            Some(root) => Printable(root.to_string_lossy()).to_string(),
            None => config.origins(route).map(ToString::to_string).collect::<Vec<_>>().join(", "),
        };
        writeln!(out, "route  {host}{} -> {upstream} ({})", route.path, route.policy.mode())?;
        for (key, value) in settings(route, config.written_routes.get(index))? {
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
fn settings(route: &Route, written: Option<&toml::Value>) -> anyhow::Result<Map<String, Value>> {
    let mut settings: Map<String, Value> = serde_json::from_value(serde_json::to_value(&route.policy)?)?;
    // The route's first line shows it.
    settings.remove("mode");
    settings.insert("name".to_owned(), route.name.clone().into());
    if route.root.is_none() {
        let host_header = if route.sent_host == SentHost::Client { "client" } else { "upstream" };
        settings.insert("host_header".to_owned(), host_header.into());
        if let Some(mapping) = &route.mapping
            && written.is_some_and(|route| route.get("upstream_path").is_some())
        {
            let path = if mapping.to().is_empty() { "/" } else { mapping.to() };
            settings.insert("upstream_path".to_owned(), path.into());
        }
    }
    if let Some(signer) = &route.s3 {
        settings.insert("s3.region".to_owned(), signer.region().into());
        if let Some(is_on) = written.and_then(|route| route.get("s3")?.get("credential_chain")?.as_bool()) {
            settings.insert("s3.credential_chain".to_owned(), is_on.into());
        }
    }
    if route.is_internal {
        settings.insert("internal".to_owned(), true.into());
    }
    if let Some(file) = written.and_then(|route| route.get("links")?.get("key_file")?.as_str()) {
        settings.insert("links.key_file".to_owned(), file.into());
    }
    if let Some(methods) = &route.methods {
        settings.insert("methods".to_owned(), methods.names().into());
    }
    for (name, value) in route.headers.iter().flat_map(Fields::iter) {
        settings.insert(format!("headers.{name}"), value.into());
    }
    if let Some(upload) = written.and_then(|route| route.get("upload")?.as_table()) {
        let in_force: Map<String, Value> = serde_json::from_value(serde_json::to_value(&route.upload)?)?;
        for (key, value) in in_force.into_iter().filter(|(_, value)| !value.is_null()) {
            // A size reads better as it was written than in bytes.
            let value = upload.get(&key).map_or(Ok(value), serde_json::to_value)?;
            settings.insert(format!("upload.{key}"), value);
        }
    }
    Ok(settings)
}
