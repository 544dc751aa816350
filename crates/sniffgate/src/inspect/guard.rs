//! Runs the guard on a response, to tell what the proxy would send in its place.

use http::HeaderMap;
use serde::{Serialize, Serializer, ser::SerializeStruct};
use sniffgate_engine::{Answer, NeedMore, Window};
use sniffgate_policy::{Action, Decision, Mode, Policy};

use super::ResponseSample;

/// What the guard, with its default settings, does with a response.
pub struct GuardResult {
    pub decision: Decision,
    /// The head as it leaves the guard, without the annotations.
    pub headers: HeaderMap,
    /// How many bytes counted.
    pub window: Window,
}

impl GuardResult {
    /// Asks the proxy's own policy. Without a `window`, it has its default one.
    pub fn of(response: &ResponseSample, window: Option<Window>) -> Answer<Self> {
        let defaults = Policy::new(Mode::Guard);
        let window = window.unwrap_or(defaults.window());
        let policy = defaults.to_builder().annotate(false).window(window).build();
        let peeker = response.peek(&policy);
        if peeker.wants_bytes() {
            return Err(NeedMore);
        }
        let decision = policy.decide(&peeker);
        let mut headers = response.headers();
        decision.apply(&mut headers);
        Ok(Self { decision, headers, window })
    }

    /// What is done, in a few words.
    pub fn summary(&self) -> String {
        let Some(essence) = self.decision.served_type() else {
            return "leaves the type to the cached response".to_owned();
        };
        let manner = match self.decision.action() {
            Action::Download => "as a sandboxed download",
            Action::Sandbox | Action::Text => "in a sandbox",
            _ if self.decision.is_attachment() => "as a download, as the origin asks",
            _ => "inline",
        };
        format!("sends {essence} {manner}")
    }
}

impl Serialize for GuardResult {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_struct("GuardResult", 3)?;
        object.serialize_field("content_type", &self.decision.served_type())?;
        object.serialize_field("inline", &!self.decision.is_attachment())?;
        object.serialize_field("action", self.decision.action().name())?;
        object.end()
    }
}
