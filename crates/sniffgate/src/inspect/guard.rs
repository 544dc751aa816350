//! Runs the guard on a response, to tell what the proxy would send in its place.

use http::HeaderMap;
use serde::{Serialize, Serializer, ser::SerializeStruct};
use sniffgate_engine::{Answer, NeedMore, Window};
use tower_sniffgate::{Action, Decision, SniffLayer};

use super::{BodyEnd, ResponseSample};

/// What the guard, with its default settings, does with a response.
pub struct GuardResult {
    pub decision: Decision,
    /// The head as it leaves the guard, without the annotations.
    pub headers: HeaderMap,
}

impl GuardResult {
    /// Asks the layer's own policy, so this cannot disagree with the proxy.
    pub fn of(response: &ResponseSample, window: Option<Window>) -> Answer<Self> {
        let layer = SniffLayer::guard().annotate(false).window(window.unwrap_or(Window::CLASSIC));
        let mut headers = response.headers();
        let mut peeker = response.peek(layer.policy(), &headers);
        peeker.feed(&response.body);
        if peeker.wants_bytes() && response.end == BodyEnd::Open {
            return Err(NeedMore);
        }
        peeker.end();
        let decision = layer.policy().decide(&peeker);
        decision.apply(&mut headers);
        Ok(Self { decision, headers })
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
