//! Finds where a public route leads to a private route's files, as `root = "/srv"` does beside `/srv/private`.

use std::path::Path;

use percent_encoding::percent_encode;

use super::{Route, path, target::RESERVED};

#[derive(Debug, PartialEq, Eq)]
pub enum Overlap {
    /// The private files are below this prefix of the public route, which the router then closes.
    Below(String),
    /// Both routes serve one folder, so there is nothing that could be closed.
    Whole,
}

/// Each public route's index, with a private route that it overlaps.
pub fn overlaps(routes: &[Route]) -> impl Iterator<Item = (usize, &Route, Overlap)> {
    routes.iter().filter(|route| route.is_private()).flat_map(move |private| {
        let publics = routes.iter().enumerate().filter(|(_, public)| opens_store_of(public, private));
        publics.filter_map(move |(index, public)| Some((index, private, overlap(public, private)?)))
    })
}

/// Each route's index, with a path at which it would serve a key file, and so let its readers sign links.
pub fn key_files(routes: &[Route]) -> impl Iterator<Item = (usize, String)> {
    let files = routes.iter().filter_map(|route| Some(on_disk(route.links.as_ref()?.path())));
    files.flat_map(move |file| {
        routes.iter().enumerate().filter_map(move |(index, route)| {
            let inside = file.strip_prefix(&on_disk(route.root.as_ref()?)[..])?;
            Some((index, join(&segments(&route.path), inside)))
        })
    })
}

/// Whether anyone can read through `public` from the file system or the origin that `private` reads.
fn opens_store_of(public: &Route, private: &Route) -> bool {
    let shares_origin = public.upstreams.iter().any(|origin| private.upstreams.contains(origin));
    // A store that wants credentials refuses by itself whoever comes without.
    let has_leave = public.s3.is_some() || private.s3.is_none();
    !public.is_private()
        && public.methods.as_ref().is_none_or(|methods| methods.allows(&http::Method::GET))
        && ((public.root.is_some() && private.root.is_some()) || (shares_origin && has_leave))
}

fn overlap(public: &Route, private: &Route) -> Option<Overlap> {
    let (outer, mut inner) = (folder(public), folder(private));
    if outer == inner {
        return Some(Overlap::Whole);
    }
    let rest = inner.split_off(Some(outer.len()).filter(|&depth| depth <= inner.len())?);
    let in_both = |(outer, inner): (String, String)| match (&*outer, &*inner) {
        ("*", _) => Some(inner),
        (_, "*") => Some(outer),
        _ => (outer == inner).then_some(outer),
    };
    let shared: Vec<_> = outer.into_iter().zip(inner).map(in_both).collect::<Option<_>>()?;
    let start = if keeps_paths(public) { shared } else { segments(&public.path) };
    let prefix = join(&start, &rest);
    (prefix != path::shape(&public.path)).then_some(Overlap::Below(prefix))
}

/// The segments of the route's folder, on the disk or at its origin. A wildcard is `*`.
fn folder(route: &Route) -> Vec<String> {
    match (&route.root, &route.mapping) {
        (Some(root), _) => on_disk(root),
        (None, Some(mapping)) if !keeps_paths(route) => segments(mapping.to()),
        (None, _) => segments(&route.path),
    }
}

fn on_disk(path: &Path) -> Vec<String> {
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    path.iter().map(|name| percent_encode(name.as_encoded_bytes(), RESERVED).to_string()).collect()
}

fn keeps_paths(route: &Route) -> bool {
    route.root.is_none() && route.mapping.as_ref().is_none_or(|mapping| mapping.changes_nothing())
}

fn join(start: &[String], rest: &[String]) -> String {
    start.iter().chain(rest).flat_map(|segment| ["/", segment]).collect()
}

fn segments(prefix: &str) -> Vec<String> {
    path::segments(&path::shape(prefix)).map(str::to_owned).collect()
}
