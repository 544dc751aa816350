//! Stands in for the provider chain in a build without the feature `credential-chain`.

use std::sync::Arc;

use anyhow::bail;

use super::credentials::Credentials;

#[derive(Clone, PartialEq, Eq)]
pub enum Chain {}

impl Chain {
    pub fn new() -> anyhow::Result<Self> {
        bail!("this sniffgate has no credential chain; build it with the cargo feature `credential-chain`")
    }

    pub fn start(&self) -> anyhow::Result<()> {
        match *self {}
    }

    pub fn latest(&self) -> Option<Arc<Credentials>> {
        match *self {}
    }

    pub fn check(&self) -> anyhow::Result<()> {
        match *self {}
    }

    pub async fn look_again(&self) {
        match *self {}
    }
}
