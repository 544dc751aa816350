//! Tells what the guard would send in a response's place, or what it did if the response has been through it.

use http::{HeaderMap, header};
use serde::{Serialize, Serializer, ser::SerializeStruct};
use sniffgate_engine::{Answer, Profile};
use sniffgate_policy::{Action, Active, Decision, Policy, Witness};

use super::{Prediction, RawField, ResponseSample, SniffStatus};

/// What a guard does with a response.
pub struct GuardResult {
    /// The policy's decision on the response as it was given.
    pub decision: Decision,
    /// The head after that decision.
    pub headers: HeaderMap,
    /// The response's own `Sniff-Status`.
    pub status: Option<SniffStatus>,
    /// Whether the response has been through a guard already. `verdict` is then that guard's.
    pub is_guarded: bool,
    pub verdict: GuardVerdict,
}

/// How the guard serves a file, and why. It serializes as the `guard` object of `--json`.
pub struct GuardVerdict {
    pub served_type: Option<String>,
    pub is_attachment: bool,
    pub action: Action,
    pub witness: Option<Witness>,
    /// The rule that chose the type.
    pub reason: Option<&'static str>,
    /// Whether it is a download that `active = "sandbox"` would show, if that is known.
    pub is_active_download: Option<bool>,
}

impl GuardResult {
    pub fn of(response: &ResponseSample, policy: &Policy) -> Answer<Self> {
        let decision = response.decide(policy)?;
        let mut headers = response.headers();
        let status = SniffStatus::of(response);
        let is_guarded = decision.is_applied_to(&headers)
            || (status.as_ref().is_some_and(SniffStatus::is_from_guard) && is_defused(response)?);
        let verdict = if is_guarded {
            GuardVerdict::of_guarded(response, &decision, status.as_ref(), policy)?
        } else {
            GuardVerdict::of(response, &decision, policy)?
        };
        decision.apply(&mut headers);
        Ok(Self { decision, headers, status, is_guarded, verdict })
    }

    /// Whether the response's label is a guard's or a rewriting proxy's, and so not the origin's own.
    pub fn hides_origin(&self) -> bool {
        self.is_guarded || self.status.as_ref().and_then(SniffStatus::action) == Some(Action::Relabel)
    }

    /// What is done, in a few words.
    pub fn summary(&self) -> String {
        let Some(essence) = &self.verdict.served_type else {
            return "sends no type".to_owned();
        };
        let manner = match self.verdict.action {
            Action::Download => "as a sandboxed download",
            _ if self.verdict.is_attachment => "as a download, as the origin asks",
            Action::Sandbox | Action::Text => "in a sandbox",
            _ => "inline",
        };
        format!("{} {essence} {manner}", if self.is_guarded { "has sent" } else { "sends" })
    }
}

/// Whether the response bears out a `Sniff-Status` that calls it guarded. An operator's guard may have a
/// security policy of its own, so the fields cannot simply be compared with ours.
fn is_defused(response: &ResponseSample) -> Answer<bool> {
    let prediction = Prediction::of(response, Profile::Whatwg.into())?;
    Ok(prediction.no_sniff && !prediction.runs_script && response.has("content-security-policy"))
}

impl GuardVerdict {
    fn of(response: &ResponseSample, decision: &Decision, policy: &Policy) -> Answer<Self> {
        let is_active_download = match decision.action() {
            Action::Download if !decision.is_delegated() => {
                let sandboxing = policy.to_builder().active(Active::Sandbox).build();
                Some(response.decide(&sandboxing)?.action() == Action::Sandbox)
            }
            _ => None,
        };
        Ok(Self {
            served_type: decision.served_type().map(str::to_owned),
            is_attachment: decision.is_attachment(),
            action: decision.action(),
            witness: decision.witness(),
            reason: decision.reason(),
            is_active_download,
        })
    }

    /// What an earlier guard did. `Sniff-Status` names no rule, so the origin's response is put together again
    /// and decided anew. That decision's reasons are given only if it comes to the same result.
    fn of_guarded(
        response: &ResponseSample,
        decision: &Decision,
        status: Option<&SniffStatus>,
        policy: &Policy,
    ) -> Answer<Self> {
        let disposition = response.headers().remove(header::CONTENT_DISPOSITION);
        let is_attachment = disposition.is_some_and(|value| value.as_bytes().starts_with(b"attachment"));
        let unannotated = match decision.action() {
            Action::Download if !is_attachment => Action::Sandbox,
            action => action,
        };
        let stated = Self {
            served_type: decision.supplied_type().map(str::to_owned),
            is_attachment,
            action: status.and_then(SniffStatus::action).unwrap_or(unannotated),
            witness: status.and_then(SniffStatus::witness),
            reason: None,
            is_active_download: None,
        };
        let Some(status) = status.filter(|status| status.skipped.is_none()) else { return Ok(stated) };

        let mut origin = response.without("content-type").without("x-content-type-options");
        origin.fields.extend(status.supplied.as_ref().map(|label| RawField::new("Content-Type", label)));
        let policy = match stated.action {
            Action::Sandbox => policy.to_builder().active(Active::Sandbox).build(),
            Action::Text => policy.to_builder().active(Active::Text).build(),
            _ => policy.clone(),
        };
        let replayed = Self::of(&origin, &origin.decide(&policy)?, &policy)?;
        let agrees = replayed.served_type == stated.served_type
            && replayed.action == stated.action
            && stated.witness.is_none_or(|witness| replayed.witness == Some(witness));
        Ok(if agrees { Self { is_attachment, ..replayed } } else { stated })
    }
}

impl Serialize for GuardVerdict {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_struct("GuardVerdict", 3)?;
        object.serialize_field("content_type", &self.served_type)?;
        object.serialize_field("inline", &!self.is_attachment)?;
        object.serialize_field("action", self.action.name())?;
        object.end()
    }
}
