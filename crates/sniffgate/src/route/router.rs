//! Which route a request takes.
//!
//! The path goes to the origin byte for byte, and the origin may resolve it in ways that we cannot know.
//! So a request is treated at least as strictly as every route that its path *could* lead to, or refused.
//! A path that could lead to an internal route, or through another to private files or a secret, is not found.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    path::PathBuf,
};

use anyhow::ensure;

use super::{
    Route,
    overlap::{Overlap, overlaps, ways_to_secret},
    path::{self, Folded},
    pattern::Pattern,
    target,
};
use crate::rejection::Rejection;

/// Finds a request's route.
#[derive(Default)]
pub struct Router {
    /// By exact name, and by `.suffix` for wildcards.
    hosts: HashMap<String, Table>,
    any_host: Table,
    /// By a route's index, the prefixes that lead through it to what it must not serve.
    closed: BTreeMap<usize, Table>,
    has_internal: bool,
}

/// The routes of one host pattern.
#[derive(Default)]
struct Table {
    /// By prefix without its last slash, so the root is "".
    literal: HashMap<String, usize>,
    folded: HashMap<String, Vec<usize>>,
    /// The prefixes that have a wildcard, with the highest rank first.
    patterns: Vec<(Pattern, usize)>,
    /// Each `upstream_path`, folded. A path that climbs out of another route can lead there.
    at_origins: Vec<(String, usize)>,
    internal: Vec<usize>,
    /// The most segments that a prefix has.
    depth: usize,
}

/// The prefix that a path starts with for every origin, unless it climbs. No route of a lower rank can get it.
#[derive(Clone, Copy)]
enum Settled<'a> {
    Nothing,
    Literal { depth: usize },
    Pattern(&'a Pattern),
}

impl Router {
    /// No route serves any of the `secrets`, which are files.
    pub fn new(routes: &[Route], secrets: &[PathBuf]) -> Self {
        let mut router = Self::default();
        for (index, route) in routes.iter().enumerate() {
            router.table_of(route).add(route, index);
            router.has_internal |= route.is_internal;
        }
        let to_files = overlaps(routes).into_iter().map(|(public, _, way)| (public, way));
        let to_secrets = secrets.iter().flat_map(|secret| ways_to_secret(routes, secret));
        for (index, way) in to_files.chain(to_secrets).filter(|(_, way)| *way != Overlap::Whole) {
            let closed = router.closed.entry(index).or_default();
            if let Overlap::Below(prefix) = way {
                closed.add_prefix(&prefix, index);
            }
        }
        router
    }

    fn table_of(&mut self, route: &Route) -> &mut Table {
        match &route.host {
            Some(host) => self.hosts.entry(host.trim_start_matches('*').to_owned()).or_default(),
            None => &mut self.any_host,
        }
    }

    /// Whether any route is internal. Then `X-Accel-Redirect` and `X-Sendfile` are ours to follow.
    pub fn has_internal(&self) -> bool {
        self.has_internal
    }

    /// Checks a route's `host`: a name, an address, or `*.` and a name.
    pub fn host_pattern(given: &str) -> anyhow::Result<String> {
        let host = given.trim_end_matches('.').to_ascii_lowercase();
        let name = host.strip_prefix("*.").unwrap_or(&host);
        let is_label = |label: &str| {
            !label.is_empty() && label.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
        };
        let address = host.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
        ensure!(
            name.split('.').all(is_label)
                || address.is_some_and(|address| address.parse::<std::net::Ipv6Addr>().is_ok()),
            "a host is a name such as files.example.com or *.example.com, in ASCII, with no scheme or port"
        );
        Ok(host)
    }

    /// The index of the route to take. `host` has no port.
    pub fn find(&self, routes: &[Route], host: &[u8], path: &str) -> Result<usize, Rejection> {
        if self.hosts.is_empty() && self.any_host.depth == 0 && !self.has_internal && self.closed.is_empty() {
            return Ok(0);
        }
        let host = self.host_key(host);
        let folded = Folded::new(path);
        let (mut plain, mut reachable) = (None, Vec::new());
        for table in self.tables(&host) {
            let (found, settled) = table.find(path);
            plain = plain.or(found);
            let settled = if folded.may_climb { Settled::Nothing } else { settled };
            reachable.extend(found);
            table.add_reachable_literals(&folded, settled, &mut reachable);
            table.add_reachable_patterns(&folded, settled, &mut reachable);
            if !matches!(settled, Settled::Nothing) || table.literal.contains_key("") {
                break;
            }
        }

        if reachable.iter().any(|&index| routes[index].is_internal) {
            return Err(Rejection::Internal);
        }
        // The origin stays the one that the path names, so that no other is reached outside its prefix.
        let plain = plain.ok_or(Rejection::NoRoute)?;
        let is_safe = |&index: &usize| {
            (index == plain || routes[index].has_same_destination(&routes[plain]))
                && reachable.iter().all(|&other| index == other || routes[index].covers(&routes[other]))
        };
        match std::iter::once(plain).chain(reachable.iter().copied()).find(is_safe) {
            // It asks for a link itself, so what is closed to the public routes is no concern of its.
            Some(taken) if routes[taken].links.is_some() && !self.is_closed(routes, taken, path) => Ok(taken),
            _ if reachable.iter().any(|&index| self.is_closed(routes, index, path)) => {
                Err(Rejection::Internal)
            }
            taken => taken.ok_or(Rejection::AmbiguousPath),
        }
    }

    /// Whether `path` could lead through this route to what it must not serve.
    fn is_closed(&self, routes: &[Route], index: usize, path: &str) -> bool {
        let Some(closed) = self.closed.get(&index) else { return false };
        let (path, mut reachable) = (Folded::new(path), Vec::new());
        closed.add_reachable_literals(&path, Settled::Nothing, &mut reachable);
        closed.add_reachable_patterns(&path, Settled::Nothing, &mut reachable);
        // Only an origin resolves `..`. A directory's secrets are no reason to refuse what climbs elsewhere.
        (path.may_climb && routes[index].root.is_none()) || !reachable.is_empty()
    }

    /// The index of the internal route that a `decoded` path names, and the path as a request spells it.
    ///
    /// An internal route for any host also serves a host that has routes of its own.
    pub fn find_internal(&self, routes: &[Route], host: &[u8], decoded: &[u8]) -> Option<(usize, String)> {
        self.tables(&self.host_key(host)).find_map(|table| {
            table.internal.iter().find_map(|&index| {
                let path = target::spell(&routes[index].path, decoded)?;
                (table.find(&path).0 == Some(index) && !self.is_closed(routes, index, &path))
                    .then_some((index, path))
            })
        })
    }

    /// The host as the tables spell it. Where no route names one, any will do, and none takes an allocation.
    fn host_key(&self, host: &[u8]) -> String {
        if self.hosts.is_empty() {
            return String::new();
        }
        String::from_utf8_lossy(host).trim_end_matches('.').to_ascii_lowercase()
    }

    /// The tables that apply to a host, from the one that names it most closely.
    fn tables(&self, host: &str) -> impl Iterator<Item = &Table> {
        let suffixes = host.match_indices('.').map(|(at, _)| &host[at..]);
        let named = std::iter::once(host).chain(suffixes).filter_map(|name| self.hosts.get(name));
        named.chain([&self.any_host])
    }
}

impl Table {
    fn add(&mut self, route: &Route, index: usize) {
        self.add_prefix(route.path.trim_end_matches('/'), index);
        if let Some(mapping) = route.mapping.as_ref().filter(|_| route.root.is_none()) {
            self.at_origins.push((Folded::new(mapping.to()).text.into_owned(), index));
        }
        self.internal.extend(route.is_internal.then_some(index));
    }

    fn add_prefix(&mut self, prefix: &str, index: usize) {
        if let Some(pattern) = Pattern::new(prefix) {
            let place = self.patterns.partition_point(|(other, _)| other.rank().ge(pattern.rank()));
            self.patterns.insert(place, (pattern, index));
        } else {
            self.literal.insert(prefix.to_owned(), index);
            self.folded.entry(Folded::new(prefix).text.into_owned()).or_default().push(index);
        }
        self.depth = self.depth.max(prefix.matches('/').count());
    }

    /// The route that `path` names byte for byte, and how much of that is certain.
    fn find(&self, path: &str) -> (Option<usize>, Settled<'_>) {
        let prefixes = path::prefixes(path).take(self.depth + 1).enumerate();
        let longest = prefixes.filter_map(|(depth, prefix)| Some((depth, *self.literal.get(prefix)?))).last();
        let by_literal = longest.map_or(Settled::Nothing, |(depth, _)| Settled::Literal { depth });

        let mut rivals = self.patterns.iter().filter(|(pattern, _)| by_literal.allows(pattern));
        let Some((pattern, index)) = rivals.find(|(pattern, _)| pattern.matches(path)) else {
            return (longest.map(|(_, index)| index), by_literal);
        };
        // What a wildcard took for one segment, such as `a%2Fb`, an origin may take for two, or for none.
        let matched = path::prefixes(path).nth(pattern.depth()).unwrap_or(path);
        (Some(*index), if Folded::new(matched).is_uneven { by_literal } else { Settled::Pattern(pattern) })
    }

    /// Adds the routes without a wildcard that some origin could take the path to.
    fn add_reachable_literals(&self, path: &Folded<'_>, settled: Settled<'_>, reachable: &mut Vec<usize>) {
        let depth = settled.least_literal_depth();
        if !path.may_skip {
            let prefixes = path::prefixes(&path.text).take(self.depth + 1).skip(depth);
            return reachable.extend(prefixes.filter_map(|prefix| self.folded.get(prefix)).flatten());
        }
        let segments: HashSet<&str> = path.text.split('/').collect();
        let kept = path::prefixes(&path.text).nth(depth).unwrap_or("");
        let is_possible = |prefix: &str| {
            let fixed = path::segments(&path.text).take(path.fixed_depth);
            path::prefixes(prefix).any(|start| start == kept)
                && path::segments(prefix).zip(fixed).all(|(ours, theirs)| ours == theirs)
                && prefix.split('/').all(|segment| segments.contains(segment))
        };
        let before = reachable.len();
        let by_path = self.folded.iter().filter(|(prefix, _)| is_possible(prefix));
        reachable.extend(by_path.flat_map(|(_, routes)| routes));
        let at_origins = self.at_origins.iter().filter(|(prefix, _)| path.may_climb && is_possible(prefix));
        reachable.extend(at_origins.map(|(_, route)| route));
        // A hash map's order would make the choice among equally strict routes differ from run to run.
        reachable[before..].sort_unstable();
    }

    fn add_reachable_patterns(&self, path: &Folded<'_>, settled: Settled<'_>, reachable: &mut Vec<usize>) {
        let is_possible =
            |pattern: &Pattern| settled.allows(pattern) && pattern.may_match(path, settled.depth());
        reachable.extend(self.patterns.iter().filter(|(each, _)| is_possible(each)).map(|(_, route)| route));
    }
}

impl Settled<'_> {
    fn depth(self) -> usize {
        match self {
            Self::Nothing => 0,
            Self::Literal { depth } => depth,
            Self::Pattern(pattern) => pattern.depth(),
        }
    }

    /// The fewest segments that a prefix without a wildcard needs, so as not to lose to this one.
    fn least_literal_depth(self) -> usize {
        if let Self::Pattern(pattern) = self { pattern.literal_depth() + 1 } else { self.depth() }
    }

    /// Whether `rival` does not lose to this prefix where both match.
    fn allows(self, rival: &Pattern) -> bool {
        match self {
            Self::Pattern(pattern) => rival.rank().ge(pattern.rank()),
            _ => rival.literal_depth() >= self.depth(),
        }
    }
}
