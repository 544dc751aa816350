//! The keys and flags that say where a route's requests go: to origins, to a bucket, or to a directory.

use std::{
    collections::BTreeSet,
    fs,
    net::IpAddr,
    path::{Path, PathBuf},
};

use anyhow::{Context, anyhow, bail, ensure};
use sniffgate_transport::net::Endpoint;
use toml::Spanned;

use super::{
    Options, Upstream, file,
    source::Source,
    value::{self, HostHeader, List, Setting},
};
use crate::{
    route::{Folder, Mapping, SentHost, path},
    s3::{self, DEFAULT_REGION, Provider, Signer},
    tls,
};

/// Where one route's requests go. The fields are those of a `Route`.
pub struct Destination {
    pub upstreams: Vec<usize>,
    pub root: Option<PathBuf>,
    pub mapping: Option<Mapping>,
    pub folder: Option<Folder>,
    pub sent_host: SentHost,
    pub s3: Option<Signer>,
}

pub struct Destinations<'a> {
    source: &'a Source,
    /// From `--upstream`.
    upstream: Option<Endpoint>,
    /// From `--root`.
    root: Option<PathBuf>,
    /// Those of all routes so far.
    pub upstreams: Vec<Upstream>,
}

impl<'a> Destinations<'a> {
    pub fn new(options: &Options, source: &'a Source) -> anyhow::Result<Self> {
        let upstream =
            options.upstream.as_deref().map(value::upstream).transpose().context("invalid --upstream")?;
        let root = options.root.as_deref().map(directory).transpose().context("invalid --root")?;
        ensure!(
            upstream.is_none() || root.is_none(),
            "give --upstream or --root, not both; their variables count too"
        );
        Ok(Self { source, upstream, root, upstreams: Vec::new() })
    }

    /// `host` and `path` are the route's, as checked.
    pub fn of(
        &mut self,
        entry: &Spanned<file::Route>,
        host: Option<&str>,
        path: &str,
    ) -> anyhow::Result<Destination> {
        if let root @ Some(_) = self.root(entry)? {
            return Ok(Destination {
                upstreams: Vec::new(),
                root,
                mapping: Some(Mapping::new(path, "/")),
                folder: None,
                sent_host: SentHost::Client,
                s3: None,
            });
        }
        let route = entry.get_ref();
        let upstreams = self.upstreams(entry)?;
        let check = |given: &Spanned<String>| {
            path::upstream_prefix(given.get_ref().trim())
                .map_err(|error| self.source.error(given.span(), error))
        };
        let upstream_path = route.upstream_path.as_ref().map(check).transpose()?;
        let s3 = self.signer(route, &upstreams)?;

        let sent_host = match route.host_header {
            _ if s3.is_some() => SentHost::Upstream,
            Some(Setting(HostHeader::Upstream)) => SentHost::Upstream,
            // On a route for one name, it is the operator who chose the client's `Host`.
            None if upstream_path.is_some() && host.is_none_or(|host| host.starts_with('*')) => {
                SentHost::Confined
            }
            Some(Setting(HostHeader::Client)) | None => SentHost::Client,
        };
        let mapping = match &upstream_path {
            Some(to) => Some(Mapping::new(path, to)),
            // A bucket's paths are confined even where they stay as they are.
            None => s3.as_ref().map(|_| unchanged(path)),
        };
        let folder = upstream_path.filter(|_| s3.is_none()).map(|prefix| {
            let name = self.upstreams[upstreams[0]].endpoint.authority.host().to_ascii_lowercase();
            Folder::new(&prefix, s3::bucket_of(&name))
        });
        Ok(Destination { upstreams, root: None, mapping, folder, sent_host, s3 })
    }

    /// The route's directory, unless it has origins. Either flag beats both keys.
    fn root(&self, entry: &Spanned<file::Route>) -> anyhow::Result<Option<PathBuf>> {
        let Some(given) = &entry.get_ref().root else { return Ok(self.root.clone()) };
        let at_root = |cause| self.source.error(given.span(), cause);
        if let Some(key) = origin_key(entry.get_ref()) {
            return Err(at_root(anyhow!("a route with `root` serves a directory, so it takes no `{key}`")));
        }
        if self.upstream.is_some() || self.root.is_some() {
            return Ok(self.root.clone());
        }
        if given.get_ref().as_os_str().is_empty() {
            return Err(at_root(anyhow!("`root` is empty; give a directory")));
        }
        directory(&self.source.resolve(given.get_ref())).map(Some).map_err(at_root)
    }

    fn signer(&self, route: &file::Route, upstreams: &[usize]) -> anyhow::Result<Option<Signer>> {
        let Some(s3) = &route.s3 else { return Ok(None) };
        let has_path = route.upstream_path.as_ref().is_some_and(|path| path.get_ref().trim() != "/");
        let names_a_bucket = |&index: &usize| names_a_bucket(&self.upstreams[index].endpoint, route);
        let signer = if has_path || upstreams.iter().all(names_a_bucket) {
            load_signer(s3.get_ref(), &self.upstreams[upstreams[0]].endpoint, self.source)
        } else {
            Err(anyhow!(
                "`s3` would open every bucket of this store; name one with upstream_path = \"/BUCKET\", \
                 or set host_header = \"upstream\" if the upstream's name is that of one bucket"
            ))
        };
        signer.map(Some).map_err(|error| self.source.error(s3.span(), error))
    }

    fn upstreams(&mut self, entry: &Spanned<file::Route>) -> anyhow::Result<Vec<usize>> {
        let endpoints = match (&self.upstream, &entry.get_ref().upstream) {
            (Some(flag), _) => vec![flag.clone()],
            (None, Some(Setting(List(endpoints)))) if !endpoints.is_empty() => endpoints.clone(),
            _ => return Err(self.source.error(entry.span(), "this route has no `upstream` or `root`")),
        };
        let indices = endpoints.into_iter().map(|endpoint| self.upstream(entry, endpoint));
        Ok(indices.collect::<anyhow::Result<BTreeSet<_>>>()?.into_iter().collect())
    }

    /// The index of one of the route's upstreams, which is added if it is new.
    fn upstream(&mut self, entry: &Spanned<file::Route>, endpoint: Endpoint) -> anyhow::Result<usize> {
        let route = entry.get_ref();
        let span = route.upstream_ca.as_ref().map_or(entry.span(), Spanned::span);
        let ca = route.upstream_ca.as_ref().map(|path| self.source.resolve(path.get_ref()));
        if ca.is_some() && !endpoint.is_https {
            return Err(self.source.error(span, "`upstream_ca` needs an https:// upstream"));
        }
        let ca_validity = ca.as_deref().map_or(Ok(None), tls::Validity::of_authorities);
        let ca_validity = ca_validity.map_err(|error| self.source.error(span.clone(), error))?;
        let mut upstream = Upstream { endpoint, ca, ca_validity, tls: None };
        if let Some(index) = self.upstreams.iter().position(|old| old.is_same_as(&upstream)) {
            return Ok(index);
        }
        if upstream.endpoint.is_https {
            upstream.tls =
                Some(tls::client(upstream.ca.as_deref()).map_err(|error| self.source.error(span, error))?);
        }
        self.upstreams.push(upstream);
        Ok(self.upstreams.len() - 1)
    }
}

/// A mapping that leaves the paths below `path` as they are.
fn unchanged(path: &str) -> Mapping {
    let literals = path::segments(path).take_while(|segment| !path::is_wildcard(segment));
    let start: String = literals.flat_map(|segment| ["/", segment]).collect();
    Mapping::new(&start, &start)
}

fn load_signer(s3: &file::S3, store: &Endpoint, source: &Source) -> anyhow::Result<Signer> {
    let provider = match &s3.credentials_file {
        Some(_) if s3.credential_chain => bail!("give `credentials_file` or `credential_chain`, not both"),
        None if s3.credential_chain => Provider::chain()?,
        Some(path) => Provider::file(&source.resolve(path))?,
        None => Provider::variables()?.context(
            "`s3` needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY in the environment, a `credentials_file`, \
             or credential_chain = true",
        )?,
    };
    let host = store.authority.host().to_ascii_lowercase();
    let region = s3.region.as_deref().map(str::trim).or_else(|| s3::region_of(&host));
    Signer::new(region.unwrap_or(DEFAULT_REGION), provider)
}

/// Whether the server's name can be taken for that of one bucket. Otherwise a path's first segment chooses it.
///
/// Only a provider's known form shows this. For others the operator must say so, and is believed unless the
/// name can only be a whole store's: an address, one label, or `s3` and a domain.
fn names_a_bucket(endpoint: &Endpoint, route: &file::Route) -> bool {
    let host = endpoint.authority.host().to_ascii_lowercase();
    let is_s3 = |label: &str| label == "s3" || label.starts_with("s3-");
    let may_name_one = host.parse::<IpAddr>().is_err()
        && host.split_once('.').is_some_and(|(first, rest)| !is_s3(first) || rest.split('.').any(is_s3));
    s3::bucket_of(&host).is_some()
        || (may_name_one && matches!(route.host_header, Some(Setting(HostHeader::Upstream))))
}

/// Checks that a `root` is a directory. Its links stay unresolved, so that one can be moved while we serve.
fn directory(path: &Path) -> anyhow::Result<PathBuf> {
    ensure!(!path.is_file(), "{} is a file; give the directory that holds it", path.display());
    // Looking up `.` needs the right to enter it.
    fs::metadata(path.join("."))
        .and_then(|_| std::path::absolute(path))
        .with_context(|| format!("cannot serve {}", path.display()))
}

/// The first of the route's keys that only make sense with an `upstream`.
fn origin_key(route: &file::Route) -> Option<&'static str> {
    let keys = [
        ("upstream", route.upstream.is_some()),
        ("upstream_path", route.upstream_path.is_some()),
        ("upstream_ca", route.upstream_ca.is_some()),
        ("host_header", route.host_header.is_some()),
        ("s3", route.s3.is_some()),
        ("upload", route.upload.is_some()),
    ];
    keys.into_iter().find_map(|(key, is_given)| is_given.then_some(key))
}
