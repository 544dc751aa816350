//! What a response holds for the browser, whatever its status: its type, and whether its script would run.

mod inert_script;
mod multipart;

use super::{
    csp::Csp,
    presentation::Presentation,
    rules::{MAX_CODINGS, NavigationRules},
    viewer::Viewer,
};
use crate::{
    bytes::{Answer, Prefix, Window},
    profile::{Label, Sniffer},
};

/// A response's content, or that of the last part of a stream.
pub(super) struct Document {
    pub(super) presentation: Presentation,
    pub(super) is_attachment: bool,
    /// Whether script runs if it is shown.
    pub(super) runs_script: bool,
}

impl Document {
    pub(super) fn open(
        rules: &NavigationRules,
        label: &Label<'_>,
        body: Prefix<'_>,
        window: Window,
    ) -> Answer<Self> {
        let sniffer = Sniffer::new(label).with_window(window);
        let verdict = sniffer.sniff(body)?;
        let presentation = (rules.override_type)(label, verdict, body)?
            .unwrap_or_else(|| rules.present_verdict(label, verdict));
        let is_attachment = (rules.is_attachment)(label.head);
        let csp = Csp::of(label.head);
        let multipart = rules.multipart.filter(|multipart| (multipart.splits)(label, &presentation));

        // With too many codings the caller has not decoded the body, so assume the worst: HTML with script.
        let is_undecoded = (rules.codings)(label.head).len() > MAX_CODINGS;
        if is_undecoded && (multipart.is_some() || sniffer.sniff(Prefix::partial(b"")).is_err()) {
            let presentation = Presentation { viewer: Viewer::Markup, ..presentation };
            return Ok(Self { presentation, is_attachment, runs_script: !csp.sandboxes_script() });
        }
        if let Some(multipart) = multipart {
            return multipart::open(rules, multipart, label, body);
        }

        let may_run = presentation.viewer == Viewer::Markup && !is_attachment && !csp.forbids_script();
        let reads_body = rules.reads_body && !is_undecoded;
        let runs_script =
            may_run && !(reads_body && inert_script::is_inert(body, presentation.is_xml(), csp)?);
        Ok(Self { presentation, is_attachment, runs_script })
    }
}
