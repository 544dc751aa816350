//! The methods that a route allows.

use anyhow::{Context, ensure};
use http::{HeaderValue, Method};

pub struct Methods(Vec<Method>);

impl Methods {
    pub fn reads() -> Self {
        Self(vec![Method::GET, Method::HEAD])
    }

    /// Names are taken in upper case, as clients send them.
    pub fn parse(names: &[String]) -> anyhow::Result<Self> {
        ensure!(!names.is_empty(), "an empty list would refuse everything; to allow all, leave it out");
        let mut methods = Vec::new();
        for name in names {
            let method = name.to_ascii_uppercase().parse().ok().filter(|_| name != "*");
            let method = method.with_context(|| {
                format!("`{name}` is not a method; give a list such as [\"GET\", \"HEAD\"]")
            })?;
            if !methods.contains(&method) {
                methods.push(method);
            }
        }
        Ok(Self(methods))
    }

    pub fn allows(&self, method: &Method) -> bool {
        self.0.contains(method)
    }

    pub fn are_among(&self, other: &Self) -> bool {
        self.0.iter().all(|method| other.allows(method))
    }

    pub fn names(&self) -> Vec<&str> {
        self.0.iter().map(Method::as_str).collect()
    }

    /// The value of `Allow`.
    pub fn to_field(&self) -> Option<HeaderValue> {
        HeaderValue::from_str(&self.names().join(", ")).ok()
    }
}
