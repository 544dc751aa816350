//! A careless upload host, the guard in front of it, and a page that shows the difference.
//!
//! ```text
//! --listen -> the proxy -+- /        observe -> app:  the page, uploading, reports
//!                        +- /files/  guard ---> host: the files, as labelled  <- a port of its own
//! ```
//!
//! Uploads do run script when they are opened on the host's own port, so that port counts as a stranger's.

mod access;
mod app;
mod host;
mod report;
mod samples;
mod server;
mod store;

use std::{
    io::{self, Write},
    net::{Ipv4Addr, Ipv6Addr, SocketAddr},
    sync::Arc,
};

use anyhow::Context;
use sniffgate_transport::net;
use tower_sniffgate::Mode;

use self::{app::App, store::Store};
use crate::{
    config::{self, Config},
    route::{Route, Router},
    server::{Server, Signals, TakeOver, runtime},
};

const DEFAULT: SocketAddr = loopback(8080);
const FREE_PORT: SocketAddr = loopback(0);

/// The flags of `demo`.
#[derive(clap::Args)]
pub struct DemoArgs {
    /// Where to serve the page and the guarded files [default: 127.0.0.1:8080, or a free port]
    #[arg(long, value_name = "ADDR", value_parser = config::address)]
    listen: Option<SocketAddr>,
}

/// Serves until any signal comes. Nothing here is worth draining or reloading.
pub fn run(options: &DemoArgs) -> anyhow::Result<()> {
    runtime()?.block_on(async {
        let mut signals = Signals::new()?;
        let app_port = net::bind(FREE_PORT)?;
        let app_address = app_port.local_addr()?;
        // The host stays on loopback, and on the page's own address if it can, so that the page may link to it.
        let page = reachable(options.listen.unwrap_or(DEFAULT)).ip();
        let host_port = net::bind(if page.is_loopback() { (page, 0).into() } else { FREE_PORT })?;
        let host_address = host_port.local_addr()?;
        let start =
            |listen| Server::start(proxy_config(listen, app_address, host_address)?, TakeOver::FromDraining);
        let proxy = match options.listen {
            Some(listen) => start(listen)?,
            None => start(DEFAULT).or_else(|_| start(FREE_PORT))?,
        };

        let store = Arc::new(Store::new());
        let app = Arc::new(App { store: Arc::clone(&store), unguarded: host_address });
        tokio::spawn(server::serve(app_port, move |request| Arc::clone(&app).answer(request)));
        tokio::spawn(server::serve(host_port, move |request| {
            std::future::ready(host::answer(&store, &request))
        }));

        greet(proxy.addresses().next().context("the proxy has no address")?, host_address)?;
        signals.next().await;
        Ok(())
    })
}

/// A proxy that guards the host's files, and passes everything else to the app.
fn proxy_config(listen: SocketAddr, app: SocketAddr, host: SocketAddr) -> anyhow::Result<Config> {
    let load = |upstream: SocketAddr, mode| {
        let options = config::Options {
            listen: Some(listen),
            upstream: Some(upstream.to_string()),
            mode: Some(mode),
            workers: Some(1),
            ..Default::default()
        };
        options.load()
    };
    let mut config = load(app, Mode::Observe)?;
    let guard = load(host, Mode::Guard)?;
    for route in guard.routes {
        let upstreams = route.upstreams.iter().map(|index| config.upstreams.len() + index).collect();
        config.routes.push(Route { path: store::FILES.to_owned(), upstreams, ..route });
    }
    config.upstreams.extend(guard.upstreams);
    config.router = Router::new(&config.routes, &[]);
    config.limits.connections = server::MAX_CONNECTIONS;
    Ok(config)
}

/// The address at which this machine reaches a listener.
fn reachable(listening: SocketAddr) -> SocketAddr {
    match listening {
        _ if !listening.ip().is_unspecified() => listening,
        SocketAddr::V4(_) => loopback(listening.port()),
        SocketAddr::V6(_) => (Ipv6Addr::LOCALHOST, listening.port()).into(),
    }
}

fn greet(listening: SocketAddr, unguarded: SocketAddr) -> io::Result<()> {
    let address = reachable(listening);
    if !listening.ip().is_loopback() {
        let _ = writeln!(io::stderr(), "sniffgate: anyone who can reach {listening} can upload to the demo");
    }
    let sample = format!("{}{}", store::FILES, samples::FIRST.name);
    let greeting = format!(
        "The demo is at http://{address}/ until you press Ctrl-C.\n\n\
         A stranger's HTML, with no label, through the guard:\n\n    curl -i http://{address}{sample}\n\n\
         The same file from the unguarded host is at http://{unguarded}{sample}\n"
    );
    io::stdout().write_all(greeting.as_bytes())
}

const fn loopback(port: u16) -> SocketAddr {
    SocketAddr::new(std::net::IpAddr::V4(Ipv4Addr::LOCALHOST), port)
}
