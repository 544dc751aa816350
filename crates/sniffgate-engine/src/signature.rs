//! One row of a table: a byte pattern, and the type that it stands for.

use core::{fmt, ops::Range};

use crate::Prefix;

/// A row of a [`Table`](crate::table::Table).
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
    algorithm: Option<(&'static str, Algorithm)>,
}

/// Finds where a signature is, or the range that ends soonest where it may yet be.
pub(crate) type Algorithm = fn(Prefix<'_>) -> Option<Range<usize>>;

/// The row for resources that start with exactly `pattern`.
pub(crate) const fn row(pattern: &'static [u8], essence: &'static str) -> Signature {
    Signature {
        essence,
        pattern,
        ignored: 0..0,
        any_case: false,
        after_whitespace: false,
        terminated: false,
        algorithm: None,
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

    /// Leaves the rest to `algorithm`. The `name` completes "found ...".
    pub(crate) const fn then(self, name: &'static str, algorithm: Algorithm) -> Self {
        Self { algorithm: Some((name, algorithm)), ..self }
    }

    /// Where the signature is or may yet be, if its pattern is to stand at `start`.
    #[inline(always)]
    pub(crate) fn locate(&self, prefix: Prefix<'_>, start: usize) -> Option<Range<usize>> {
        let bytes = prefix.after(start);
        if !bytes.iter().take(self.pattern.len()).enumerate().all(|(index, &byte)| self.allows(index, byte)) {
            return None;
        }
        if self.terminated && !matches!(bytes.get(self.pattern.len()), None | Some(b' ' | b'>')) {
            return None;
        }
        match self.algorithm {
            Some((_, algorithm)) => algorithm(prefix),
            None => prefix.may_reach(start..start + self.pattern.len() + usize::from(self.terminated)),
        }
    }

    /// Whether any one byte more completes the pattern, after `length` bytes that agree with it.
    #[inline]
    pub(crate) fn is_completed_by_any_byte(&self, length: usize) -> bool {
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
        if let Some((name, _)) = self.algorithm {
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
