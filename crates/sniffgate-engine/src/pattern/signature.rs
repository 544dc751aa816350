//! One row of a table: a byte pattern, and the type that it stands for.

use core::{fmt, ops::Range};

use crate::bytes::Prefix;

/// A row of a [`Table`](super::Table).
#[derive(Debug)]
pub(crate) struct Signature {
    pub(crate) essence: &'static str,
    pattern: &'static [u8],
    /// The part of the pattern whose mask is 00.
    ignored: Range<usize>,
    /// Letters, which the pattern has in upper case, are masked with DF.
    any_case: bool,
    pub(crate) after_whitespace: bool,
    /// A tag-terminating byte must follow the pattern.
    terminated: bool,
    /// What to call the signature, and the steps that find it once the pattern may match.
    finder: Option<(&'static str, Finder)>,
}

/// Finds a signature that takes more than a pattern. If it has not all arrived, gives the earliest range in
/// which it could still appear.
pub(crate) type Finder = fn(Prefix<'_>) -> Option<Range<usize>>;

/// The row for resources that start with exactly `pattern`.
pub(crate) const fn row(pattern: &'static [u8], essence: &'static str) -> Signature {
    Signature {
        essence,
        pattern,
        ignored: 0..0,
        any_case: false,
        after_whitespace: false,
        terminated: false,
        finder: None,
    }
}

impl Signature {
    /// Lets these bytes of the pattern be anything.
    pub(crate) const fn ignoring(self, ignored: Range<usize>) -> Self {
        Self { ignored, ..self }
    }

    /// Lets the pattern's letters be in lower case too.
    pub(crate) const fn any_case(self) -> Self {
        Self { any_case: true, ..self }
    }

    /// Lets whitespace bytes come before the pattern.
    pub(crate) const fn after_whitespace(self) -> Self {
        Self { after_whitespace: true, ..self }
    }

    /// Requires a space or `>` after the pattern.
    pub(crate) const fn terminated(self) -> Self {
        Self { terminated: true, ..self }
    }

    /// Leaves the rest to `finder`. The `name` completes "found ...".
    pub(crate) const fn then(self, name: &'static str, finder: Finder) -> Self {
        Self { finder: Some((name, finder)), ..self }
    }

    /// Where the signature is, or may be once more bytes come, if its pattern stands at `start`.
    #[inline(always)]
    pub(crate) fn locate(&self, prefix: Prefix<'_>, start: usize) -> Option<Range<usize>> {
        let bytes = prefix.after(start);
        if !bytes.iter().take(self.pattern.len()).enumerate().all(|(index, &byte)| self.allows(index, byte)) {
            return None;
        }
        if self.terminated && !matches!(bytes.get(self.pattern.len()), None | Some(b' ' | b'>')) {
            return None;
        }
        match self.finder {
            Some((_, finder)) => finder(prefix),
            None => prefix.may_reach(start..start + self.pattern.len() + usize::from(self.terminated)),
        }
    }

    /// Whether, after `length` matching bytes, all that is missing is one byte that may be anything.
    #[inline]
    pub(crate) fn lacks_only_a_wildcard(&self, length: usize) -> bool {
        length + 1 == self.pattern.len() && self.ignores(length)
    }

    /// Whether the row can match with `byte` at `index` of its pattern, which may be shorter than that.
    pub(crate) const fn may_have(&self, index: usize, byte: u8) -> bool {
        index >= self.pattern.len() || self.allows(index, byte)
    }

    #[inline]
    const fn allows(&self, index: usize, byte: u8) -> bool {
        let byte = if self.any_case { byte.to_ascii_uppercase() } else { byte };
        byte == self.pattern[index] || self.ignores(index)
    }

    #[inline]
    const fn ignores(&self, index: usize) -> bool {
        self.ignored.start <= index && index < self.ignored.end
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((name, _)) = self.finder {
            return f.write_str(name);
        }
        f.write_str("the signature \"")?;
        for (index, byte) in self.pattern.iter().enumerate() {
            if self.ignores(index) { f.write_str("?") } else { byte.escape_ascii().fmt(f) }?;
        }
        f.write_str("\"")?;
        if self.any_case {
            f.write_str(" in any letter case")?;
        }
        if self.terminated {
            f.write_str(", then a space or \">\"")?;
        }
        Ok(())
    }
}
