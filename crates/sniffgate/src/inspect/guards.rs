//! `--config` and `--route`: chooses the route whose guard settings apply to a response.

use std::path::PathBuf;

use anyhow::{Context, bail};
use sniffgate_policy::{Mode, Policy};

use crate::{
    config::{self, Config},
    route::Route,
};

/// The flags that choose the guard's settings. No variable stands in for them.
#[derive(clap::Args)]
pub struct GuardArgs {
    /// Take the guard's settings from this configuration file [default: the guard's defaults]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,

    /// The route to take them from [default: the only one, or the one that a URL leads to]
    #[arg(long, value_name = "NAME", requires = "config")]
    route: Option<String>,
}

/// The guards that the flags allow for.
pub enum Guards {
    /// The same for every response.
    One(Guard),
    /// That of the route which a response's URL leads to.
    ByUrl(Box<Config>),
}

#[derive(Clone)]
pub struct Guard {
    /// Always in `guard` mode.
    pub policy: Policy,
    /// The name of the route that the settings are from.
    pub route: Option<String>,
    /// That route's own mode.
    pub mode: Mode,
}

impl GuardArgs {
    /// `are_urls` tells whether all inputs are HTTP URLs, which can choose their own routes.
    pub fn load(&self, are_urls: bool) -> anyhow::Result<Guards> {
        let Some(path) = &self.config else {
            return Ok(Guards::One(Guard {
                policy: Policy::new(Mode::Guard),
                route: None,
                mode: Mode::Guard,
            }));
        };
        let config = config::load_routes(path)?;
        let is_meant = |route: &&Route| self.route.as_ref().is_none_or(|name| route.name == name.trim());
        let meant: Vec<_> = config.routes.iter().filter(is_meant).collect();
        let names = config.routes.iter().map(|route| &*route.name);
        match (&meant[..], &self.route) {
            ([route], _) => Ok(Guards::One(Guard::of(route))),
            ([], Some(name)) => bail!("{}: {}", path.display(), config::unknown("route", name, names)),
            (_, Some(name)) => bail!("{}: several routes are named `{name}`", path.display()),
            (_, None) if are_urls => Ok(Guards::ByUrl(Box::new(config))),
            (_, None) => {
                let names: Vec<_> = names.collect();
                bail!(
                    "{} has several routes; choose with --route (one of: {})",
                    path.display(),
                    names.join(", ")
                )
            }
        }
    }
}

impl Guards {
    /// `host` and `path` are those of the response's URL, as far as it has one.
    pub fn choose(&self, host: Option<&str>, path: &str) -> anyhow::Result<Guard> {
        let config = match self {
            Self::One(guard) => return Ok(guard.clone()),
            Self::ByUrl(config) => config,
        };
        let index = config.router.find(&config.routes, host.unwrap_or_default().as_bytes(), path);
        let index = index.ok().context("no route takes this host and path; choose one with --route")?;
        Ok(Guard::of(&config.routes[index]))
    }
}

impl Guard {
    fn of(route: &Route) -> Self {
        let policy = route.policy.to_builder().mode(Mode::Guard).build();
        Self { policy, route: Some(route.name.clone()), mode: route.policy.mode() }
    }

    /// What must be said if the proxy would not do what this guard does.
    pub fn caveat(&self) -> Option<String> {
        let name = self.route.as_ref().filter(|_| self.mode != Mode::Guard)?;
        Some(format!(
            "The route {name} is in {} mode, so nothing is guarded there yet: \
             the guard's answer is what mode = \"guard\" would give.",
            self.mode
        ))
    }
}
