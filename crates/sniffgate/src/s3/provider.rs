//! Where the credentials for the next request come from. Asking for them never waits.

use std::{path::Path, sync::Arc};

use super::credentials::Credentials;
use crate::watched::Watched;

#[derive(Clone, PartialEq, Eq)]
pub enum Provider {
    Fixed(Arc<Credentials>),
    File(Watched<Credentials>),
}

impl Provider {
    /// `None` if neither the key's id nor its secret is set.
    pub fn variables() -> anyhow::Result<Option<Self>> {
        Ok(Credentials::from_variables()?.map(|found| Self::Fixed(Arc::new(found))))
    }

    pub fn file(path: &Path) -> anyhow::Result<Self> {
        Watched::open(path, Credentials::parse).map(Self::File)
    }

    pub fn current(&self) -> Arc<Credentials> {
        match self {
            Self::Fixed(credentials) => Arc::clone(credentials),
            Self::File(file) => file.get(),
        }
    }

    /// Whether there are others by now than those that a store has refused. It waits half a second at most.
    pub async fn has_replaced(&self, refused: &Credentials) -> bool {
        if let Self::File(file) = self
            && *file.get() == *refused
        {
            file.look_again().await;
        }
        *self.current() != *refused
    }
}
