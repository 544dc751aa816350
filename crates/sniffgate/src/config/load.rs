//! Merges the flags with the configuration file, and checks the result.

use std::{collections::HashSet, path::Path};

use anyhow::{bail, ensure};
use toml::Spanned;
use tower_sniffgate::{Mode, Policy, Protocol};

use super::{
    Config, Options, Process,
    destination::{Destination, Destinations},
    file, listener, pitfalls,
    source::Source,
    value::{self, FieldValue, List, Setting},
};
use crate::{
    route::{Fields, InternalRoots, Keys, Methods, Route, Router, SentHost, Server, path},
    telemetry::Log,
    text,
    watched::Watched,
};

impl Options {
    /// Reads the file, if there is one, and lays these options over it.
    pub fn load(&self) -> anyhow::Result<Config> {
        if let Some(path) = &self.stray_argument {
            bail!(flag_for(path));
        }
        let source = self.config.as_deref().map(Source::read).transpose()?.unwrap_or_default();
        let config = load(self, &source, source.parse()?)?;
        let upstreams =
            self.upstream.clone().map_or_else(|| source.route_values("upstream"), |flag| vec![flag]);
        Ok(Config { warnings: pitfalls::find(&config, &upstreams)?, ..config })
    }
}

/// Reads a file for its routes' policies alone. That takes none of the keys, certificates or credentials
/// that only the server has.
pub fn load_routes(path: &Path) -> anyhow::Result<Config> {
    let source = Source::read(path)?;
    let mut file = source.parse()?;
    file.route.iter_mut().for_each(|route| route.get_mut().links = None);
    load_offline(path, &source, file)
}

/// The same, with the keys that sign links.
pub fn load_links(path: &Path) -> anyhow::Result<Config> {
    let source = Source::read(path)?;
    load_offline(path, &source, source.parse()?)
}

fn load_offline(path: &Path, source: &Source, mut file: file::File) -> anyhow::Result<Config> {
    ensure!(!file.route.is_empty(), "{}: no [[route]]", path.display());
    file.listener.clear();
    for route in file.route.iter_mut().map(Spanned::get_mut) {
        (route.upstream_ca, route.s3) = (None, None);
        // The directory may be on another machine, and the origin may come from a flag.
        if route.upstream.is_none() {
            route.root = None;
        }
        // The origins stay apart, since a private folder is closed only to the routes that share its origin.
        let stand_in = Setting(List(vec![value::upstream("unused.invalid")?]));
        let Setting(List(origins)) = route.upstream.get_or_insert(stand_in);
        // TLS would need the system's certificates.
        origins.iter_mut().for_each(|origin| origin.is_https = false);
    }
    load(&Options::default(), source, file)
}

/// What to say of an argument that came without its flag. A URL is not repeated, as it may hold a password.
fn flag_for(argument: &Path) -> String {
    match argument.display().to_string() {
        text if argument.is_dir() => format!("to serve a directory, give it as --root {text}"),
        text if text.contains(':') && !argument.exists() => "give the origin as --upstream URL".to_owned(),
        text => format!("give the configuration file as --config {text}"),
    }
}

fn load(options: &Options, source: &Source, mut file: file::File) -> anyhow::Result<Config> {
    let destinations = Destinations::new(options, source)?;
    if file.route.is_empty() {
        match &options.config {
            _ if options.upstream.is_some() || options.root.is_some() => {
                file.route.push(Spanned::new(0..0, file::Route::default()))
            }
            Some(path) => bail!("{}: no [[route]]; add one with an upstream", path.display()),
            None => bail!("no origin to serve: give --upstream URL, --root DIR or --config FILE"),
        }
    }

    let mut loader = Loader { options, source, file: &file, destinations };
    let mut routes = Vec::new();
    let mut places = HashSet::new();
    for entry in &file.route {
        let route = loader.route(entry)?;
        if !places.insert((route.host.clone(), path::shape(&route.path))) {
            return Err(source.error(entry.span(), "an earlier route has the same host and path"));
        }
        routes.push(route);
    }
    let log = Log {
        format: choose(options.log_format, file.log.format).unwrap_or(Log::default().format),
        level: choose(options.log_level, file.log.level).unwrap_or(Log::default().level),
    };
    let named = file.secrets().into_iter().map(|secret| source.resolve(secret));
    let secrets: Vec<_> = named.chain(options.config.clone()).collect();
    Ok(Config {
        listeners: listener::load(&file.listener, options.listen, source)?,
        router: Router::new(&routes, &secrets),
        internal_roots: InternalRoots::new(&routes),
        routes,
        secrets,
        upstreams: loader.destinations.upstreams,
        trusted_proxies: file.trusted_proxies.iter().map(|network| network.0).collect(),
        limits: file.limits,
        timeouts: file.timeouts,
        access_log: options.access_log.unwrap_or(file.log.access),
        process: Process {
            workers: options.workers.map_or(file.workers, usize::from),
            admin: choose(options.admin, file.admin),
            log,
        },
        warnings: Vec::new(),
        written_routes: source.routes(),
    })
}

fn choose<T>(flag: Option<T>, setting: Option<Setting<T>>) -> Option<T> {
    flag.or(setting.map(|Setting(value)| value))
}

struct Loader<'a> {
    options: &'a Options,
    source: &'a Source,
    file: &'a file::File,
    destinations: Destinations<'a>,
}

impl Loader<'_> {
    fn route(&mut self, entry: &Spanned<file::Route>) -> anyhow::Result<Route> {
        let route = entry.get_ref();
        let host = self.checked(&route.host, Router::host_pattern)?;
        let path = self.checked(&route.path, path::route_prefix)?.unwrap_or_else(|| "/".to_owned());
        let name = self.checked(&route.name, name)?;
        let policy = self.policy(route);
        let Destination { upstreams, root, mapping, folder, sent_host, s3 } =
            self.destinations.of(entry, host.as_deref(), &path)?;
        let is_private = route.internal || route.links.is_some();
        let only_reads = root.is_some() || s3.is_some() || is_private;
        if is_private && route.upload.is_some() {
            let cause = "a route with `internal` or `links` is only read, so it takes no `upload`";
            return Err(self.source.error(entry.span(), cause));
        }
        // The application has chosen the file, and the client must not choose the site or the bucket by its `Host`.
        let sent_host =
            if route.internal && route.host_header.is_none() { SentHost::Upstream } else { sent_host };
        let server = |&index: &usize| Server::of(&self.destinations.upstreams[index].endpoint);
        Ok(Route {
            name: name.unwrap_or_else(|| format!("{}{path}", host.as_deref().unwrap_or_default())),
            host,
            path,
            is_internal: route.internal,
            links: self.links(route)?,
            servers: upstreams.iter().map(server).collect(),
            upstreams,
            methods: self.methods(route, only_reads)?,
            headers: self.headers(route)?,
            root,
            mapping,
            s3,
            folder,
            sent_host,
            preview: (policy.mode() == Mode::Observe).then(|| policy.to_builder().mode(Mode::Guard).build()),
            upload: route
                .upload
                .clone()
                .unwrap_or_default()
                .default_protocol(Protocol::S3)
                .window(policy.window())
                .decoder_memory(self.file.limits.decoder_memory),
            policy,
        })
    }

    fn checked(
        &self,
        given: &Option<Spanned<String>>,
        check: fn(&str) -> anyhow::Result<String>,
    ) -> anyhow::Result<Option<String>> {
        let check = |text: &Spanned<String>| {
            check(text.get_ref().trim()).map_err(|e| self.source.error(text.span(), e))
        };
        given.as_ref().map(check).transpose()
    }

    /// The route's policy, with the flags laid over it.
    fn policy(&self, route: &file::Route) -> Policy {
        let Options { mode, profile, window, active, .. } = *self.options;
        let written = route.policy.clone().unwrap_or_else(|| Policy::new(Mode::Guard));
        written
            .to_builder()
            .mode(mode.unwrap_or(written.mode()))
            .profile(profile.unwrap_or(written.profile()))
            .window(window.unwrap_or(written.window()))
            .active(active.unwrap_or(written.active()))
            .decoder_memory(self.file.limits.decoder_memory)
            // A preview's decoders count together with the Layers', across reloads.
            .decoder_budget(tower_sniffgate::decoder_budget())
            .build()
    }

    /// `only_reads` is for a directory, a bucket or private files, which allow no more than GET and HEAD.
    fn methods(&self, route: &file::Route, only_reads: bool) -> anyhow::Result<Option<Methods>> {
        let Some(given) = &route.methods else { return Ok(only_reads.then(Methods::reads)) };
        let Setting(List(names)) = given.get_ref();
        let methods = Methods::parse(names).map_err(|error| self.source.error(given.span(), error))?;
        if only_reads && !methods.are_among(&Methods::reads()) {
            return Err(self.source.error(
                given.span(),
                "a route with `root` or `s3`, or a private one, allows only GET and HEAD",
            ));
        }
        Ok(Some(methods))
    }

    fn links(&self, route: &file::Route) -> anyhow::Result<Option<Watched<Keys>>> {
        let Some(links) = &route.links else { return Ok(None) };
        if route.internal {
            let cause = "no link can reach an `internal` route; for both ways, make two routes";
            return Err(self.source.error(links.span(), cause));
        }
        let file = self.source.resolve(&links.get_ref().key_file);
        Watched::open(&file, Keys::parse).map(Some).map_err(|error| {
            let cause = format!("{error:#}; make a key with `openssl rand -hex 32`, and put it in that file");
            self.source.error(links.span(), cause)
        })
    }

    fn headers(&self, route: &file::Route) -> anyhow::Result<Option<Fields>> {
        let mut fields = Fields::default();
        for (name, given) in &route.headers {
            let Setting(FieldValue(value)) = given.get_ref();
            fields.add(name, value).map_err(|error| self.source.error(given.span(), error))?;
        }
        Ok((!route.headers.is_empty()).then_some(fields))
    }
}

fn name(given: &str) -> anyhow::Result<String> {
    ensure!(
        !given.is_empty() && !given.contains(text::is_unsafe_to_print),
        "a name must not be empty or hold control characters"
    );
    Ok(given.to_owned())
}
