//! Whether each origin is up. All workers share this, and it is the metric too.

use std::{
    collections::HashMap,
    sync::{Mutex, MutexGuard, PoisonError},
};

use prometheus::{IntGauge, IntGaugeVec};

/// The states of all origins, by name. The lock is taken only when a configuration is loaded.
pub struct OriginStates {
    gauges: IntGaugeVec,
    known: Mutex<HashMap<String, OriginState>>,
}

#[derive(Clone)]
pub struct OriginState(IntGauge);

impl OriginStates {
    pub(super) fn new(gauges: IntGaugeVec) -> Self {
        Self { gauges, known: Mutex::default() }
    }

    /// An origin is up until it fails.
    pub fn get(&self, name: &str) -> OriginState {
        let new = || {
            let gauge = self.gauges.with_label_values(&[name]);
            gauge.set(1);
            OriginState(gauge)
        };
        self.known().entry(name.to_owned()).or_insert_with(new).clone()
    }

    /// Makes the series of these origins, and drops all others, which would otherwise alert for ever.
    pub fn declare(&self, names: &[String]) {
        for (gone, _) in self.known().extract_if(|name, _| !names.contains(name)) {
            let _ = self.gauges.remove_label_values(&[&gone]);
        }
        names.iter().for_each(|name| drop(self.get(name)));
    }

    fn known(&self) -> MutexGuard<'_, HashMap<String, OriginState>> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl OriginState {
    pub fn is_up(&self) -> bool {
        self.0.get() == 1
    }

    pub fn set(&self, is_up: bool) {
        self.0.set(is_up.into());
    }
}
