//! Finds settings that are each valid, but that will not do what was meant.
//!
//! A file that has ever worked must still open. So only what can never work is an error. The rest warns.

use std::{
    iter,
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr},
    path::Path,
};

use anyhow::{bail, ensure};
use sniffgate_transport::net::Endpoint;

use super::Config;
use crate::route::{Overlap, Route, overlaps, path};

/// The warnings about `config`, or why it cannot be served at all. `upstreams` are its origins as they were
/// written.
pub fn find(config: &Config, upstreams: &[String]) -> anyhow::Result<Vec<String>> {
    check_addresses(config)?;
    let only_loops = |route: &Route| {
        route.root.is_none() && config.origins(route).all(|origin| is_own_listener(origin, config))
    };
    ensure!(
        !config.routes.iter().all(only_loops),
        "the upstream is this proxy's own listener, so every request would loop; \
         give the origin's address, or listen on another port"
    );

    let is_like_directory =
        |text: &&str| !text.contains(':') && (text.ends_with('/') || Path::new(text).is_dir());
    let like_directories = upstreams.iter().map(|text| text.trim()).filter(is_like_directory);
    let mut warnings: Vec<_> = like_directories
        .map(|text| {
            format!("the upstream `{text}` is taken for a host; to serve a directory, give --root or `root`")
        })
        .collect();
    for route in &config.routes {
        let on_origins = config.origins(route).filter_map(|origin| on_origin(origin, config));
        let causes = on_path(&route.path)
            .into_iter()
            .chain(on_upstream_path(route))
            .chain(on_origins)
            .chain(on_shadows(route, config));
        warnings.extend(causes.map(|cause| format!("route {}: {cause}", route.name)));
    }
    warnings.extend(on_private_routes(&config.routes));
    Ok(warnings)
}

fn on_private_routes(routes: &[Route]) -> Vec<String> {
    let mut warnings = Vec::new();
    for (index, private, _) in overlaps(routes).into_iter().filter(|(.., way)| *way == Overlap::Whole) {
        let public = &routes[index];
        // That may be meant: an application can count or rename downloads of public files by a redirect.
        // And an origin gets the client's own request, so it may ask for a login.
        let outcome = if public.only_reads() {
            "so anyone can read them; if they are private, remove that route or give them a folder of their own"
        } else {
            "so only their origin can keep them private"
        };
        warnings.push(format!(
            "route {}: route {} leads to the same files, {outcome}",
            private.name, public.name
        ));
    }
    if routes.iter().all(|route| route.is_internal || route.only_reads()) {
        warnings.extend(routes.iter().filter(|route| route.is_internal).map(|route| {
            format!(
                "route {}: it is `internal`, and no route leads to an application that could name it",
                route.name
            )
        }));
    }
    warnings
}

fn check_addresses(config: &Config) -> anyhow::Result<()> {
    for (index, listener) in config.listeners.iter().enumerate() {
        let address = listener.address;
        if let Some(admin) = config.process.admin.filter(|&admin| collide(admin, address)) {
            bail!("admin and a listener cannot both use port {}; give admin another one", admin.port());
        }
        if let Some(earlier) =
            config.listeners[..index].iter().find(|earlier| collide(earlier.address, address))
        {
            bail!("the listeners on {} and {address} overlap; keep the wider one", earlier.address);
        }
    }
    Ok(())
}

/// Whether binding both is certain to fail. Only Linux refuses one address beside its family's wildcard.
fn collide(one: SocketAddr, other: SocketAddr) -> bool {
    let has_wildcard = one.ip().is_unspecified() || other.ip().is_unspecified();
    let overlap = cfg!(target_os = "linux") && has_wildcard && one.is_ipv4() == other.is_ipv4();
    one.port() != 0 && one.port() == other.port() && (one == other || overlap)
}

/// Other routers take such a segment for a pattern, or for a part of one. Here it matches only itself, which
/// some paths need: `$web` is a container at Azure.
fn on_path(prefix: &str) -> Option<String> {
    let is_foreign = |segment: &&str| {
        !path::is_wildcard(segment)
            && (segment.starts_with([':', '$']) || segment.contains(['{', '<', '[', '(', '^', '|']))
    };
    let segment = path::segments(prefix).find(is_foreign)?;
    Some(format!(
        "`{segment}` matches only itself, so other files miss this route; to match any one segment, write `*`"
    ))
}

/// A literal segment beats a wildcard, so a lax `/api` takes `/api/v1/raw` away from a guard on `/*/*/raw`.
fn on_shadows(pattern: &Route, config: &Config) -> Vec<String> {
    let ours = path::shape(&pattern.path);
    if !ours.contains('*') {
        return Vec::new();
    }
    let is_laxer =
        |other: &Route| !(other.policy.covers(&pattern.policy) && other.upload.covers(&pattern.upload));
    let shadow = |(index, other): (usize, &Route)| {
        let theirs = path::shape(&other.path);
        // Where the other route's path ends, it matches anything.
        let padded = path::segments(&theirs).chain(iter::repeat("*"));
        let shared = path::segments(&ours).zip(padded).map(|(ours, theirs)| path::in_both(ours, theirs));
        let shared = format!("/{}", shared.collect::<Option<Vec<_>>>()?.join("/"));
        let host = other.host.as_deref().unwrap_or_default().as_bytes();
        // A route for just those paths is meant as an exception.
        (shared != theirs && config.router.find(&config.routes, host, &shared) == Ok(index)).then(|| {
            format!("the less strict route {} takes {shared} from it; add a route for that path", other.name)
        })
    };
    let rivals = config.routes.iter().enumerate().filter(|(_, other)| {
        other.host == pattern.host && other.upstreams == pattern.upstreams && is_laxer(other)
    });
    rivals.filter_map(shadow).collect()
}

fn on_upstream_path(route: &Route) -> Option<String> {
    let segment = path::segments(route.mapping.as_ref()?.to()).find(|segment| path::is_wildcard(segment))?;
    Some(format!("`upstream_path` takes nothing from the request, so the origin gets `{segment}` as it is"))
}

fn on_origin(origin: &Endpoint, config: &Config) -> Option<String> {
    let host = origin.authority.host();
    let may_be_own = host.eq_ignore_ascii_case("localhost")
        && config.listeners.iter().map(|listener| listener.address).any(|address| {
            address.port() == origin.port() && (address.ip().is_loopback() || address.ip().is_unspecified())
        });
    if may_be_own || is_own_listener(origin, config) {
        Some(format!("{origin} is where this proxy listens, so requests may loop"))
    } else if config.process.admin.is_some_and(|admin| reaches(origin, admin)) {
        Some(format!("{origin} is this proxy's admin address, so anyone could read its metrics"))
    } else {
        match (origin.is_https, origin.port()) {
            (true, 80) => Some(format!("{origin} speaks TLS to the usual port of plain HTTP")),
            (false, 443) => Some(format!("{origin} speaks plain HTTP to the usual port of TLS")),
            _ => None,
        }
    }
}

fn is_own_listener(origin: &Endpoint, config: &Config) -> bool {
    config.listeners.iter().any(|listener| reaches(origin, listener.address))
}

/// Whether connecting to `origin` is certain to reach `address`. A name may resolve elsewhere, so none is.
fn reaches(origin: &Endpoint, address: SocketAddr) -> bool {
    let ip: IpAddr = match origin.authority.host().trim_matches(['[', ']']).parse() {
        // A connection to the wildcard address goes to loopback.
        Ok(IpAddr::V4(Ipv4Addr::UNSPECIFIED)) => Ipv4Addr::LOCALHOST.into(),
        Ok(IpAddr::V6(Ipv6Addr::UNSPECIFIED)) => Ipv6Addr::LOCALHOST.into(),
        Ok(ip) => ip,
        Err(_) => return false,
    };
    let takes_loopback = address.ip().is_unspecified() && address.is_ipv4() == ip.is_ipv4();
    address.port() == origin.port() && (address.ip() == ip || (takes_loopback && ip.is_loopback()))
}
