//! Where the credentials for the next request come from. Asking for valid ones never waits.

use std::{path::Path, sync::Arc};

use super::{chain::Chain, credentials::Credentials};
use crate::watched::Watched;

#[derive(Clone, PartialEq, Eq)]
pub enum Provider {
    Fixed(Arc<Credentials>),
    File(Watched<Credentials>),
    Chain(Chain),
}

impl Provider {
    /// `None` if neither the key's id nor its secret is set.
    pub fn variables() -> anyhow::Result<Option<Self>> {
        Ok(Credentials::from_variables()?.map(|found| Self::Fixed(Arc::new(found))))
    }

    pub fn file(path: &Path) -> anyhow::Result<Self> {
        Watched::open(path, Credentials::parse).map(Self::File)
    }

    /// AWS's standard chain, whose first source is the variables. It has no others before [`start`](Self::start).
    pub fn chain() -> anyhow::Result<Self> {
        let chain = Chain::new()?;
        Ok(Self::variables()?.unwrap_or(Self::Chain(chain)))
    }

    /// Blocks for the chain's first look-up, and fails if that does. It goes on trying even so.
    pub fn start(&self) -> anyhow::Result<()> {
        if let Self::Chain(chain) = self { chain.start() } else { Ok(()) }
    }

    /// Fails with the cause if there are none, or they have expired. Only then does it wait, half a second at most.
    pub async fn check(&self) -> anyhow::Result<()> {
        let Self::Chain(chain) = self else { return Ok(()) };
        if chain.check().is_err() {
            // A machine that was suspended, or whose clock was set, has missed the time to renew them.
            chain.look_again().await;
        }
        chain.check()
    }

    /// There are some for ever after [`check`](Self::check) has passed.
    pub fn latest(&self) -> Option<Arc<Credentials>> {
        match self {
            Self::Fixed(credentials) => Some(Arc::clone(credentials)),
            Self::File(file) => Some(file.get()),
            Self::Chain(chain) => chain.latest(),
        }
    }

    /// Whether there are others by now than those that a store has refused. It waits half a second at most.
    pub async fn has_replaced(&self, refused: Option<Arc<Credentials>>) -> bool {
        if self.latest() == refused {
            match self {
                Self::Fixed(_) => {}
                Self::File(file) => file.look_again().await,
                Self::Chain(chain) => chain.look_again().await,
            }
        }
        self.latest() != refused
    }
}
