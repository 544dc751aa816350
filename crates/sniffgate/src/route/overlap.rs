//! Finds where a route leads to what it must not serve: a private route's files, as `root = "/srv"` does beside
//! `/srv/private`, or the proxy's own secrets.

use std::{
    collections::BTreeSet,
    path::{Component, Path, PathBuf},
};

use percent_encoding::percent_encode;
use sniffgate_transport::net::Endpoint;

use super::{Route, path};
use crate::encoding::RESERVED;

/// How a route leads there.
#[derive(Debug, PartialEq, Eq)]
pub enum Overlap {
    /// By the paths below this prefix.
    Below(String),
    /// Only by a path that climbs out of the route.
    Beside,
    /// By every path: both routes serve one folder.
    Whole,
}

/// An origin, however its address is spelt: `store` is `store:80`, and `localhost` is `127.0.0.1`.
#[derive(PartialEq, Eq)]
pub struct Server {
    host: String,
    port: u16,
}

impl Server {
    pub fn of(origin: &Endpoint) -> Self {
        let host = origin.authority.host().to_ascii_lowercase();
        let host = match host.trim_end_matches('.') {
            "127.0.0.1" | "0.0.0.0" | "[::1]" | "[::]" => "localhost",
            other => other,
        };
        Self { host: host.to_owned(), port: origin.port() }
    }
}

/// Each public route's index, with a private route that it overlaps.
pub fn overlaps(routes: &[Route]) -> Vec<(usize, &Route, Overlap)> {
    let mut found = Vec::new();
    for private in routes.iter().filter(|route| route.is_private()) {
        let names = private.root.as_deref().map(names_of).unwrap_or_default();
        for (index, public) in routes.iter().enumerate().filter(|(_, route)| is_public(route)) {
            let ways = on_disk(public, &names).into_iter().chain(at_origin(public, private));
            found.extend(ways.map(|overlap| (index, private, overlap)));
        }
    }
    found
}

/// The index of each route whose directory holds `secret`, with the way to it.
pub fn ways_to_secret(routes: &[Route], secret: &Path) -> Vec<(usize, Overlap)> {
    let names = names_of(secret);
    let ways = |(index, route)| on_disk(route, &names).into_iter().map(move |way| (index, way));
    routes.iter().enumerate().flat_map(ways).collect()
}

/// The absolute names of a file or directory: with none, some or all of its symbolic links resolved.
pub fn names_of(path: &Path) -> BTreeSet<PathBuf> {
    let Ok(path) = std::path::absolute(path) else { return BTreeSet::new() };
    let resolved_up_to = |start: &Path| {
        let mut name = start.canonicalize().ok()?;
        name.extend(path.strip_prefix(start).ok()?);
        Some(name).filter(|name| name.components().all(|step| step != Component::ParentDir))
    };
    path.ancestors().filter_map(resolved_up_to).collect()
}

fn is_public(route: &Route) -> bool {
    !route.is_private() && route.methods.as_ref().is_none_or(|methods| methods.allows(&http::Method::GET))
}

/// The ways through the route's directory to a place with these `names`.
fn on_disk(route: &Route, names: &BTreeSet<PathBuf>) -> Vec<Overlap> {
    let Some(root) = route.root.as_ref().and_then(|root| root.canonicalize().ok()) else { return Vec::new() };
    let way = |inside: &Path| {
        let encoded = inside.iter().map(|name| percent_encode(name.as_encoded_bytes(), RESERVED).to_string());
        match &encoded.collect::<Vec<_>>()[..] {
            [] => Overlap::Whole,
            rest => Overlap::Below(join(&segments(&route.path), rest)),
        }
    };
    names.iter().filter_map(|name| name.strip_prefix(&root).ok()).map(way).collect()
}

/// The way through an origin that both routes have.
fn at_origin(public: &Route, private: &Route) -> Option<Overlap> {
    let shares_origin = public.servers.iter().any(|server| private.servers.contains(server));
    // A store that wants credentials refuses by itself whoever comes without.
    let has_leave = public.s3.is_some() || private.s3.is_none();
    if !(shares_origin && has_leave) {
        return None;
    }
    if folder(public) == folder(private) {
        return Some(Overlap::Whole);
    }
    // A mapping lets no path climb.
    prefix_to(public, folder(private))
        .map(Overlap::Below)
        .or(public.mapping.is_none().then_some(Overlap::Beside))
}

/// The prefix by which `public` reaches the `inner` folder of its origin, if that lies in its own.
fn prefix_to(public: &Route, mut inner: Vec<String>) -> Option<String> {
    let outer = folder(public);
    let rest = inner.split_off(Some(outer.len()).filter(|&depth| depth <= inner.len())?);
    let in_both = |(outer, inner): (&String, &String)| path::in_both(outer, inner).map(str::to_owned);
    let shared: Vec<_> = outer.iter().zip(&inner).map(in_both).collect::<Option<_>>()?;
    let start = if keeps_paths(public) { shared } else { segments(&public.path) };
    Some(join(&start, &rest)).filter(|prefix| *prefix != path::shape(&public.path))
}

/// The segments of the route's folder at its origin. A wildcard is `*`.
fn folder(route: &Route) -> Vec<String> {
    match &route.mapping {
        Some(mapping) if !keeps_paths(route) => segments(mapping.to()),
        _ => segments(&route.path),
    }
}

fn keeps_paths(route: &Route) -> bool {
    route.mapping.as_ref().is_none_or(|mapping| mapping.changes_nothing())
}

fn join(start: &[String], rest: &[String]) -> String {
    start.iter().chain(rest).flat_map(|segment| ["/", segment]).collect()
}

fn segments(prefix: &str) -> Vec<String> {
    path::segments(&path::shape(prefix)).map(str::to_owned).collect()
}
