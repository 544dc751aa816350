//! rustls configurations from PEM files. Verification cannot be switched off.

mod certificate;
mod client;
mod server;

pub use self::{
    certificate::Validity,
    client::client,
    server::{Identity, server},
};
