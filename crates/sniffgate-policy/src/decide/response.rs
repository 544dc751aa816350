//! All that a decision needs from a response: its head, read once, and what its bytes have shown.

use http::{Method, StatusCode};
use sniffgate_engine::{
    Answer, Label, NeedMore, Prefix, Profile, Sniffer, Verdict,
    format::{self, Detection, Format},
};

use super::{
    content_type::ContentType,
    guard::{GuardInput, ProbeOutcome},
};
use crate::{
    header::{ResponseFields, syntax::field_value},
    request::RequestInfo,
    settings::{Mode, Settings},
    types::{Essence, MediaType},
};

/// Two questions are put to the bytes: the profile's (what would a browser compute?) and the guard's (what
/// should be served?). Each is settled by itself, so the guard's answer does not depend on the profile.
#[derive(Debug)]
pub(crate) struct ResponseInfo {
    status: StatusCode,
    /// The label's essence, as the profile reads it.
    pub(super) supplied: Option<Essence>,
    pub(super) sniffer: Sniffer,
    /// The sniffer's last answer. `None` until it is asked.
    verdict: Option<Answer<Verdict>>,
    /// False under a label such as `text/event-stream`, even if the profile would sniff it.
    may_wait: bool,
    /// In `rewrite`, the label with its parameters.
    pub(super) whole_label: Option<ContentType>,
    /// The format, where it is looked for outside the guard.
    pub(super) format: Answer<Option<Format>>,
    /// In `guard` mode, and only there.
    guard: Option<GuardInput>,
}

impl ResponseInfo {
    pub(crate) fn read(settings: &Settings, request: &RequestInfo, fields: &ResponseFields<'_>) -> Box<Self> {
        let label = Label::read(settings.profile, &fields.for_sniffing);
        let supplied = label.mime_type().map(MediaType::of);
        let sniffer = Sniffer::new(&label).with_window(settings.window);

        let whole_label = match (settings.mode, label.mime_type(), &supplied) {
            (Mode::Rewrite, Some(mime_type), Some(supplied)) => Some(ContentType {
                essence: supplied.essence.clone(),
                value: field_value(mime_type.to_bytes()),
            }),
            _ => None,
        };
        let may_wait = !supplied.as_ref().is_some_and(|supplied| supplied.class.never_waits());
        let wants_format = settings.find_format && settings.mode != Mode::Guard && may_wait;
        // The guard's part starts empty and is filled in where it stays, which saves about 300 instructions of moves.
        let mut response = Box::new(Self {
            status: fields.status,
            may_wait,
            supplied: None,
            sniffer,
            verdict: None,
            whole_label,
            format: if wants_format { Err(NeedMore) } else { Ok(None) },
            guard: match settings.mode {
                Mode::Guard => Some(GuardInput::new(settings, request, fields.status)),
                Mode::Observe | Mode::Rewrite => None,
            },
        });
        if let Some(guard) = &mut response.guard {
            // The guard reads the label as today's standard does, whatever the profile.
            if settings.profile == Profile::Whatwg {
                guard.read(settings, fields, &label, supplied.as_ref());
            } else {
                let label = Label::read(Profile::Whatwg, &fields.for_sniffing);
                guard.read(settings, fields, &label, label.mime_type().map(MediaType::of).as_ref());
            }
        }
        response.supplied = supplied.map(|supplied| supplied.essence);
        // If the body is read anyway, to ask whether the label alone settles it would waste 300 instructions.
        if !response.guard_wants_evidence() || request.method == Method::HEAD {
            response.verdict = Some(response.verdict());
        }
        response
    }

    /// Answers the questions that `prefix` can answer. It is `Ok` once none is left.
    pub(crate) fn examine(&mut self, prefix: Prefix<'_>) -> Answer<()> {
        let prefix =
            if self.guard().is_some_and(GuardInput::expects_text) { prefix.scanned() } else { prefix };
        if self.may_wait && !matches!(self.verdict, Some(Ok(_))) {
            self.verdict = Some(self.sniffer.sniff(prefix));
        }
        if self.format.is_err() {
            self.format = format::detect(prefix, None).map(|found| found.map(Detection::format));
        }
        let guard_answer = self.guard.as_mut().map_or(Ok(()), |guard| guard.examine(prefix));
        if self.wants_verdict() || self.format.is_err() { Err(NeedMore) } else { guard_answer }
    }

    /// Answers the guard's question alone. That is all a probe is for: a browser never sees its bytes.
    ///
    /// An empty answer shows nothing. It may come from a handler that is only meant for HEAD.
    pub(crate) fn examine_probe(&mut self, prefix: Prefix<'_>) -> Answer<()> {
        match &mut self.guard {
            Some(guard) if !prefix.bytes().is_empty() => guard.examine(prefix),
            _ => Err(NeedMore),
        }
    }

    /// Whether a question is still open.
    pub(crate) fn wants_evidence(&self) -> bool {
        self.guard_wants_evidence() || self.wants_verdict() || self.format.is_err()
    }

    pub(crate) fn guard_wants_evidence(&self) -> bool {
        self.guard().is_some_and(GuardInput::wants_evidence)
    }

    /// The profile's answer, by the label and the bytes so far.
    pub(super) fn verdict(&self) -> Answer<Verdict> {
        self.verdict.unwrap_or_else(|| self.sniffer.sniff(Prefix::partial(b"")))
    }

    /// Takes from the head of a probe's answer what this response left out.
    pub(crate) fn complete_from_probe(&mut self, settings: &Settings, fields: &ResponseFields<'_>) {
        if let Some(guard) = &mut self.guard {
            guard.complete_from_probe(settings, fields);
        }
    }

    pub(crate) fn guard(&self) -> Option<&GuardInput> {
        self.guard.as_ref()
    }

    pub(crate) fn record_probe(&mut self, outcome: ProbeOutcome) {
        if let Some(guard) = &mut self.guard {
            guard.record_probe(outcome);
        }
    }

    pub(super) fn is_not_modified(&self) -> bool {
        self.status == StatusCode::NOT_MODIFIED
    }

    fn wants_verdict(&self) -> bool {
        self.may_wait && self.verdict().is_err()
    }
}
