//! What a `Content-Security-Policy` certainly forbids. In any doubt, it forbids nothing.

use crate::Head;

/// The policies in all of a response's field lines, joined by commas. Each of them is enforced.
#[derive(Clone, Copy)]
pub(super) struct Policies<'a>(&'a [u8]);

impl<'a> Policies<'a> {
    pub(super) fn of(head: &'a Head<'_>) -> Self {
        Self(head.content_security_policy.combined())
    }

    pub(super) fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    /// Whether no script at all can run.
    pub(super) fn forbid_script(self) -> bool {
        let allows_no_source = |policy, kind| {
            let sources = [kind, "script-src", "default-src"].iter().find_map(|name| directive(policy, name));
            sources
                .and_then(words)
                .is_some_and(|mut all| all.all(|word| word.eq_ignore_ascii_case(b"'none'")))
        };
        self.sandbox_script()
            || self.each().any(|policy| {
                allows_no_source(policy, "script-src-elem") && allows_no_source(policy, "script-src-attr")
            })
    }

    /// Whether there is a sandbox that does not allow scripts.
    pub(super) fn sandbox_script(self) -> bool {
        self.each()
            .filter_map(|policy| words(directive(policy, "sandbox")?))
            .any(|mut granted| !granted.any(|word| word.eq_ignore_ascii_case(b"allow-scripts")))
    }

    fn each(self) -> impl Iterator<Item = &'a [u8]> {
        self.0.split(|&byte| byte == b',')
    }
}

/// The first directive that any browser would give this name. Later ones are ignored, as is any that is not ASCII.
fn directive<'a>(policy: &'a [u8], name: &str) -> Option<&'a [u8]> {
    policy.split(|&byte| byte == b';').filter(|directive| directive.is_ascii()).find(|directive| {
        let first = directive.split(|byte| !byte.is_ascii_graphic()).find(|word| !word.is_empty());
        first.is_some_and(|word| word.eq_ignore_ascii_case(name.as_bytes()))
    })
}

/// The words after a directive's name, unless it holds a byte that browsers read differently.
fn words(directive: &[u8]) -> Option<impl Iterator<Item = &[u8]>> {
    let is_plain = directive.iter().all(|byte| matches!(byte, b'\t' | b' '..=b'~'));
    is_plain.then(|| directive.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()).skip(1))
}
