//! Whether each node is up. All workers share this, and it outlives a reload.

use std::{
    collections::HashMap,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use crate::config::Config;

/// The health of all nodes, by name. No request takes the lock.
#[derive(Clone, Default)]
pub struct HealthBoard(Arc<Mutex<HashMap<String, Health>>>);

/// A node is up until it fails.
#[derive(Clone, Default)]
pub(super) struct Health {
    is_down: Arc<AtomicBool>,
}

impl HealthBoard {
    /// A worker that is a reload behind may ask for a node that is gone. That must not list it again.
    pub(super) fn of(&self, name: &str) -> Health {
        self.nodes().get(name).cloned().unwrap_or_default()
    }

    /// Lists the configuration's nodes, and forgets all others, which would otherwise alert for ever.
    pub fn configure(&self, config: &Config) {
        let names = config.upstreams.iter().map(|upstream| upstream.endpoint.to_string());
        let kept = names.map(|name| (name.clone(), self.of(&name))).collect();
        *self.nodes() = kept;
    }

    /// Each node's name, and whether it is up.
    pub fn snapshot(&self) -> Vec<(String, bool)> {
        self.nodes().iter().map(|(name, health)| (name.clone(), health.is_up())).collect()
    }

    fn nodes(&self) -> MutexGuard<'_, HashMap<String, Health>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Health {
    pub fn is_up(&self) -> bool {
        !self.is_down.load(Relaxed)
    }

    pub fn set(&self, is_up: bool) {
        self.is_down.store(!is_up, Relaxed);
    }
}
