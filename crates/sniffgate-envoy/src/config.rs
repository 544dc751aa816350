//! The filter's configuration: the policy's own settings, and the cluster that probes go to.

use std::{error::Error, rc::Rc};

use serde_json::{Map, Value};
use sniffgate_policy::Policy;

pub(crate) struct Config {
    pub(crate) policy: Policy,
    /// Without one, the filter does not probe. The route's own cluster is no safe default: Envoy does not show how
    /// the route rewrote the request, so a probe could name a path that the route keeps clients from.
    pub(crate) probe_cluster: Option<Rc<str>>,
}

impl Config {
    /// Reads a JSON object. No configuration at all means the defaults.
    pub(crate) fn parse(json: &[u8]) -> Result<Self, Box<dyn Error>> {
        let mut keys: Map<String, Value> =
            if json.trim_ascii().is_empty() { Map::new() } else { serde_json::from_slice(json)? };
        let probe_cluster = match keys.remove("probe_cluster") {
            None => None,
            Some(Value::String(name)) if !name.is_empty() => Some(name.into()),
            Some(_) => return Err("`probe_cluster` is the name of a cluster".into()),
        };
        Ok(Self { policy: serde_path_to_error::deserialize(Value::Object(keys))?, probe_cluster })
    }
}
