//! `sniffgate serve` and `sniffgate check`.

mod bucket;
mod certificates;
mod configuration;
mod confinement;
#[cfg(feature = "credential-chain")]
mod credential_chain;
mod directory;
mod failover;
mod forwarding;
mod health;
mod http2;
mod internal;
mod lifecycle;
mod limits;
mod links;
pub mod load;
pub mod outages;
mod reports;
mod reuse;
mod route_keys;
mod routes;
#[cfg(target_os = "linux")]
mod splice;
mod streaming;
mod telemetry;
mod tls;
#[cfg(target_os = "linux")]
mod upgrading;
mod uploads;
