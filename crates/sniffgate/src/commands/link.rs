//! `sniffgate link`: signs a link to a file of a route with `links`.

use std::{
    io::{self, Write},
    path::PathBuf,
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use anyhow::{Context, bail, ensure};

use crate::{
    config::{self, Config},
    duration,
    route::{Keys, Link, Route, path::Folded, spell},
    watched::Watched,
};

#[derive(clap::Args)]
pub struct LinkArgs {
    /// The configuration file, whose route for this path names the keys
    #[arg(long, env = "SNIFFGATE_CONFIG", value_name = "FILE")]
    config: PathBuf,

    /// For how long the link is good, up to 30 days
    #[arg(long, value_name = "TIME", default_value = "10m", value_parser = duration::parse_timeout_flag)]
    expires: Duration,

    /// Have browsers save the file under this name
    #[arg(long, value_name = "NAME")]
    download: Option<String>,

    /// The route to sign for, where those of several hosts have this path
    #[arg(long, value_name = "NAME")]
    route: Option<String>,

    /// The file's path at the proxy, not percent-encoded, such as '/files/a b.pdf'
    path: String,
}

pub fn run(args: &LinkArgs) -> anyhow::Result<()> {
    ensure!(args.path.starts_with('/'), "give the file's path at the proxy, which starts with a slash");
    let end = (SystemTime::now() + args.expires).duration_since(UNIX_EPOCH)?;
    let expires = end.as_secs() + u64::from(end.subsec_nanos() > 0);
    let link = Link::new(expires, args.path.clone().into(), args.download.clone().unwrap_or_default())
        .context("a link's path and name must have no control character")?;

    let config = config::load_links(&args.config)?;
    let (keys, path) = signer(&config, args)?;
    ensure!(
        !Folded::new(&path).may_climb,
        "the proxy would refuse this path, which could lead out of its route"
    );
    Ok(writeln!(io::stdout(), "{path}?{}", link.query(&keys.get().sign(&link)))?)
}

/// The keys of the route that takes the path, and the path as a request spells it.
fn signer<'a>(config: &'a Config, args: &LinkArgs) -> anyhow::Result<(&'a Watched<Keys>, String)> {
    let takes = |(index, route): (usize, &'a Route)| {
        let path = spell(&route.path, args.path.as_bytes())?;
        let host = route.host.as_deref().unwrap_or_default().as_bytes();
        (config.router.find(&config.routes, host, &path) == Ok(index)
            && args.route.as_ref().is_none_or(|name| route.name == name.trim()))
        .then_some((route.links.as_ref()?, path, &*route.name))
    };
    let mut found: Vec<_> = config.routes.iter().enumerate().filter_map(takes).collect();
    if found.iter().any(|(keys, ..)| *keys != found[0].0) {
        let names: Vec<_> = found.iter().map(|(.., name)| *name).collect();
        bail!(
            "routes with different keys have this path; choose with --route (one of: {})",
            names.join(", ")
        );
    }
    let (keys, path, _) = found.pop().with_context(|| {
        let with_links = config.routes.iter().filter(|route| route.links.is_some());
        let paths: Vec<_> = with_links.map(|route| &*route.path).collect();
        let known = if paths.is_empty() { "none".to_owned() } else { paths.join(", ") };
        format!(
            "{}: no route with `links` takes this path (those with `links`: {known})",
            args.config.display()
        )
    })?;
    Ok((keys, path))
}
