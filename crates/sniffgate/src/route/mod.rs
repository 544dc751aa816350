//! Which route a request takes.
//!
//! The path goes to the origin byte for byte, and the origin may resolve it in ways that we cannot know.
//! So a request is treated at least as strictly as every route that its path *could* lead to, or refused.

mod fields;
mod mapping;
mod methods;
mod path;

use std::{
    collections::{HashMap, HashSet},
    path::PathBuf,
};

use anyhow::ensure;
use sniffgate_policy::{Policy, UploadPolicy};

use self::path::Folded;
pub use self::{fields::Fields, mapping::Mapping, methods::Methods};
use crate::{rejection::Rejection, s3::Signer};

/// The requests for one host pattern and path prefix, and what is done with them.
pub struct Route {
    /// Stands for the route in logs and metrics.
    pub name: String,
    pub host: Option<String>,
    pub path: String,
    /// Indices in the configuration's upstreams, in rising order. Routes to one origin share its connections.
    pub upstreams: Vec<usize>,
    /// The directory that is served, if there are no upstreams.
    pub root: Option<PathBuf>,
    /// Without one, the origin gets the path as it came.
    pub mapping: Option<Mapping>,
    pub sends_upstream_host: bool,
    pub s3: Option<Signer>,
    /// Without a list, all are allowed.
    pub methods: Option<Methods>,
    pub headers: Option<Fields>,
    pub policy: Policy,
    /// In `observe` mode, the guard that the route's settings would make.
    pub preview: Option<Policy>,
    pub upload: UploadPolicy,
}

impl Route {
    /// Whether a request that names `other` reaches the same origin in the same way if it takes this route.
    fn has_same_destination(&self, other: &Self) -> bool {
        self.upstreams == other.upstreams
            && self.root == other.root
            && self.mapping == other.mapping
            && self.sends_upstream_host == other.sends_upstream_host
            && self.s3 == other.s3
    }

    /// Whether this route allows nothing that `other` forbids. Of two, neither may cover the other.
    fn covers(&self, other: &Self) -> bool {
        let covers_methods = other
            .methods
            .as_ref()
            .is_none_or(|allowed| self.methods.as_ref().is_some_and(|methods| methods.are_among(allowed)));
        // One field forbids and another permits, as in CORS, so no set of them is stricter than another.
        covers_methods
            && self.headers == other.headers
            && self.policy.covers(&other.policy)
            && self.upload.covers(&other.upload)
    }
}

/// Finds a request's route.
#[derive(Default)]
pub struct Router {
    /// By exact name, and by `.suffix` for wildcards.
    hosts: HashMap<String, Table>,
    any_host: Table,
}

/// The routes of one host pattern.
#[derive(Default)]
struct Table {
    /// By prefix without its last slash, so the root is "".
    literal: HashMap<String, usize>,
    folded: HashMap<String, Vec<usize>>,
    /// Each `upstream_path`, folded. A path that climbs out of another route can lead there.
    at_origins: Vec<(String, usize)>,
    /// The most segments that a prefix has.
    depth: usize,
}

impl Router {
    pub fn new(routes: &[Route]) -> Self {
        let mut router = Self::default();
        for (index, route) in routes.iter().enumerate() {
            let table = match &route.host {
                Some(host) => router.hosts.entry(host.trim_start_matches('*').to_owned()).or_default(),
                None => &mut router.any_host,
            };
            let prefix = route.path.trim_end_matches('/');
            table.literal.insert(prefix.to_owned(), index);
            table.folded.entry(Folded::new(prefix).text.into_owned()).or_default().push(index);
            if let Some(mapping) = route.mapping.as_ref().filter(|_| route.root.is_none()) {
                table.at_origins.push((Folded::new(mapping.to()).text.into_owned(), index));
            }
            table.depth = table.depth.max(prefix.matches('/').count());
        }
        router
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

    /// Checks a route's `path`, and spells it as a browser would send it.
    pub fn path_prefix(given: &str) -> anyhow::Result<String> {
        path::prefix(given)
    }

    /// The index of the route to take. `host` has no port.
    pub fn find(&self, routes: &[Route], host: &[u8], path: &str) -> Result<usize, Rejection> {
        if self.hosts.is_empty() && self.any_host.depth == 0 {
            return Ok(0);
        }
        let host = String::from_utf8_lossy(host).trim_end_matches('.').to_ascii_lowercase();
        let suffixes = host.match_indices('.').map(|(at, _)| &host[at..]);
        let named = std::iter::once(&*host).chain(suffixes).filter_map(|name| self.hosts.get(name));

        let folded = Folded::new(path);
        let (mut literal, mut reachable) = (None, Vec::new());
        for table in named.chain([&self.any_host]) {
            let found = table.longest(path);
            literal = literal.or(found.map(|(_, index)| index));
            table.add_reachable(&folded, found.map_or(0, |(depth, _)| depth), &mut reachable);
            let cannot_leave =
                if folded.may_climb { table.literal.contains_key("") } else { found.is_some() };
            if cannot_leave {
                break;
            }
        }

        // The origin stays the one that the path names, so that no other is reached outside its prefix.
        let literal = literal.ok_or(Rejection::NoRoute)?;
        let is_safe = |&index: &usize| {
            routes[index].has_same_destination(&routes[literal])
                && reachable.iter().all(|&other| routes[index].covers(&routes[other]))
        };
        std::iter::once(literal)
            .chain(reachable.iter().copied())
            .find(is_safe)
            .ok_or(Rejection::AmbiguousPath)
    }
}

impl Table {
    /// The depth and index of the longest prefix that `path` has, byte for byte.
    fn longest(&self, path: &str) -> Option<(usize, usize)> {
        let prefixes = path::prefixes(path).take(self.depth + 1).enumerate();
        prefixes.filter_map(|(depth, prefix)| Some((depth, *self.literal.get(prefix)?))).last()
    }

    /// Adds the routes that some origin could take the path to, given that it starts with a prefix of `depth`.
    fn add_reachable(&self, path: &Folded<'_>, depth: usize, reachable: &mut Vec<usize>) {
        if path.may_skip {
            let segments: HashSet<&str> = path.text.split('/').collect();
            // Only by climbing can a path leave the prefix that it starts with.
            let kept = path::prefixes(&path.text).nth(depth).filter(|_| !path.may_climb).unwrap_or("");
            let is_possible = |prefix: &str| {
                path::prefixes(prefix).any(|start| start == kept)
                    && prefix.split('/').all(|s| segments.contains(s))
            };
            let by_path = self.folded.iter().filter(|(prefix, _)| is_possible(prefix));
            reachable.extend(by_path.flat_map(|(_, routes)| routes));
            let at_origins =
                self.at_origins.iter().filter(|(prefix, _)| path.may_climb && is_possible(prefix));
            reachable.extend(at_origins.map(|(_, route)| route));
            reachable.sort_unstable();
        } else {
            let prefixes = path::prefixes(&path.text).take(self.depth + 1).skip(depth);
            reachable.extend(prefixes.filter_map(|prefix| self.folded.get(prefix)).flatten());
        }
    }
}
