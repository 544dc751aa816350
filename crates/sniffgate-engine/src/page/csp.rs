//! What a `Content-Security-Policy` certainly forbids. In any doubt, it forbids nothing.

use crate::{bytes::slices::is_among, http::Head};

/// The policies in all of a response's field lines, joined by commas. Each of them is enforced.
#[derive(Clone, Copy)]
pub(super) struct Csp<'a>(&'a [u8]);

impl<'a> Csp<'a> {
    pub(super) fn of(head: &'a Head<'_>) -> Self {
        Self(head.content_security_policy.combined())
    }

    pub(super) fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    /// Whether no script at all can run.
    pub(super) fn forbids_script(self) -> bool {
        self.sandboxes_script() || self.allows_only(|source| is_among(source, &["'none'"]))
    }

    /// Whether script can come only from a URL. Whatever allows inline script is written in quotes.
    pub(super) fn forbids_inline_script(self) -> bool {
        self.allows_only(|source| !source.contains(&b'\'') || is_among(source, &["'none'", "'self'"]))
    }

    /// Whether there is a sandbox that does not allow scripts.
    pub(super) fn sandboxes_script(self) -> bool {
        self.each()
            .filter_map(|policy| words(directive(policy, "sandbox")?))
            .any(|mut granted| !granted.any(|word| is_among(word, &["allow-scripts"])))
    }

    /// Whether one policy limits both script elements and event handlers to sources that pass a `test`.
    fn allows_only(self, test: fn(&[u8]) -> bool) -> bool {
        let limits = |policy, kind| {
            let sources = [kind, "script-src", "default-src"].iter().find_map(|name| directive(policy, name));
            sources.and_then(words).is_some_and(|mut sources| sources.all(test))
        };
        self.each().any(|policy| limits(policy, "script-src-elem") && limits(policy, "script-src-attr"))
    }

    fn each(self) -> impl Iterator<Item = &'a [u8]> {
        self.0.split(|&byte| byte == b',')
    }
}

/// The first directive that any browser would give this name. Later ones are ignored, as is any that is not ASCII.
fn directive<'a>(policy: &'a [u8], name: &str) -> Option<&'a [u8]> {
    policy.split(|&byte| byte == b';').filter(|directive| directive.is_ascii()).find(|directive| {
        let first = directive.split(|byte| !byte.is_ascii_graphic()).find(|word| !word.is_empty());
        first.is_some_and(|word| is_among(word, &[name]))
    })
}

/// The words after a directive's name, unless it holds a byte that browsers read differently.
fn words(directive: &[u8]) -> Option<impl Iterator<Item = &[u8]>> {
    let is_plain = directive.iter().all(|byte| matches!(byte, b'\t' | b' '..=b'~'));
    is_plain.then(|| directive.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()).skip(1))
}
