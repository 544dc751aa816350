//! What a response holds for the browser, whatever its status.

use super::{
    coding::MAX_CODINGS,
    dead_script::is_dead,
    habits::{Content, Habits},
    policy::Policies,
    viewer::Viewer,
};
use crate::{Answer, Label, Prefix, Sniffer, Window};

/// A response's content, or that of the last part of a stream.
pub(super) struct Document {
    pub(super) content: Content,
    pub(super) is_attachment: bool,
    /// Whether script runs if it is shown.
    pub(super) runs_script: bool,
}

impl Document {
    pub(super) fn open(habits: &Habits, label: &Label<'_>, body: Prefix<'_>, window: Window) -> Answer<Self> {
        let sniffer = Sniffer::new(label).with_window(window);
        let verdict = sniffer.sniff(body)?;
        let content =
            (habits.overrule)(label, verdict, body)?.unwrap_or_else(|| habits.content(label, verdict));
        let is_attachment = (habits.is_attachment)(label.head);
        let policies = Policies::of(label.head);
        let dialect = habits.multipart.filter(|dialect| (dialect.splits)(label, &content));

        // With too many codings nobody has seen the real bytes, so they are taken for the worst.
        let is_unseen = (habits.codings)(label.head).len() > MAX_CODINGS;
        if is_unseen && (dialect.is_some() || sniffer.sniff(Prefix::partial(b"")).is_err()) {
            let content = Content { viewer: Viewer::Markup, ..content };
            return Ok(Self { content, is_attachment, runs_script: !policies.sandbox_script() });
        }
        if let Some(dialect) = dialect {
            return dialect.open(habits, label, body);
        }

        let may_run = content.viewer == Viewer::Markup && !is_attachment && !policies.forbid_script();
        let reads_body = label.profile.browser().is_some() && !is_unseen;
        let runs_script = may_run && !(reads_body && is_dead(body, content.is_xml(), policies)?);
        Ok(Self { content, is_attachment, runs_script })
    }
}
