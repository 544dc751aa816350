//! The parts of a response's head that sniffing reads.

use alloc::{boxed::Box, vec, vec::Vec};
use core::slice;

use super::field;

/// The parts of a response's head that some profile reads. It allocates only for a repeated or malformed field.
///
/// ```
/// use sniffgate_engine::{Head, Label, Profile};
///
/// let mut head = Head::new();
/// head.push("Content-Type", b"text/plain");
/// head.push("content-type", b"text/html");
///
/// let essence = |profile| Label::read(profile, &head).mime_type().unwrap().essence().into_owned();
/// assert_eq!(essence(Profile::Whatwg), "text/html");
/// assert_eq!(essence(Profile::Html5_2008), "text/plain");
/// ```
#[derive(Clone, Debug)]
pub struct Head<'a> {
    pub(crate) status: u16,
    pub(crate) path: &'a str,
    pub(crate) content_type: FieldLines<'a>,
    pub(crate) content_type_options: FieldLines<'a>,
    pub(crate) content_encoding: FieldLines<'a>,
    pub(crate) content_disposition: FieldLines<'a>,
    pub(crate) content_security_policy: FieldLines<'a>,
    pub(crate) location: FieldLines<'a>,
    /// A copy that also counts lines with blanks before the colon, made when the first such line comes.
    padded: Option<Box<Self>>,
}

impl<'a> Head<'a> {
    /// A head with status 200, no fields and no URL.
    #[inline]
    pub const fn new() -> Self {
        Self {
            status: 200,
            path: "",
            content_type: FieldLines::Absent,
            content_type_options: FieldLines::Absent,
            content_encoding: FieldLines::Absent,
            content_disposition: FieldLines::Absent,
            content_security_policy: FieldLines::Absent,
            location: FieldLines::Absent,
            padded: None,
        }
    }

    /// Sets the status, which no edition reads but browsers do.
    #[inline]
    #[must_use]
    pub fn with_status(mut self, status: u16) -> Self {
        self.status = status;
        self
    }

    /// Sets the URL's path, for its file extension, which no edition reads but browsers do.
    #[inline]
    #[must_use]
    pub fn with_path(mut self, url_path: &'a str) -> Self {
        self.path = url_path;
        self
    }

    /// Adds one field line. The name may be in any letter case, and is ignored if no profile reads it.
    ///
    /// Give the name as it was sent: Chromium reads one with blanks before its colon, and others do not.
    #[inline(always)]
    pub fn push(&mut self, name: &str, value: &'a [u8]) {
        if self.padded.is_some() || name.ends_with(BLANKS) {
            self.push_padded(name, value);
        }
        self.push_exact(name, value);
    }

    /// The fields for a reader that allows blanks after a name.
    pub(crate) fn with_padded_names(&self) -> &Self {
        self.padded.as_deref().unwrap_or(self)
    }

    #[cold]
    fn push_padded(&mut self, name: &str, value: &'a [u8]) {
        let padded = self.padded.take().unwrap_or_else(|| Box::new(self.clone()));
        self.padded.insert(padded).push_exact(name.trim_end_matches(BLANKS), value);
    }

    /// Inlined, a constant `name` is not compared at all, which saves 100 instructions.
    #[inline(always)]
    fn push_exact(&mut self, name: &str, value: &'a [u8]) {
        let lines = if name.eq_ignore_ascii_case("content-type") {
            &mut self.content_type
        } else if name.eq_ignore_ascii_case("x-content-type-options") {
            &mut self.content_type_options
        } else if name.eq_ignore_ascii_case("content-encoding") {
            &mut self.content_encoding
        } else if name.eq_ignore_ascii_case("content-disposition") {
            &mut self.content_disposition
        } else if name.eq_ignore_ascii_case("content-security-policy") {
            &mut self.content_security_policy
        } else if name.eq_ignore_ascii_case("location") {
            &mut self.location
        } else {
            return;
        };
        lines.push(field::trim(value));
    }
}

const BLANKS: [char; 2] = [' ', '\t'];

impl Default for Head<'_> {
    fn default() -> Self {
        Self::new()
    }
}

/// The lines of one name, each without the whitespace around it.
#[derive(Clone, Debug)]
pub(crate) enum FieldLines<'a> {
    Absent,
    Single(&'a [u8]),
    Repeated(Box<Repeated<'a>>),
}

#[derive(Clone, Debug)]
pub(crate) struct Repeated<'a> {
    lines: Vec<&'a [u8]>,
    combined: Vec<u8>,
}

impl<'a> FieldLines<'a> {
    /// Each line, in order.
    #[inline]
    pub(crate) fn lines(&self) -> &[&'a [u8]] {
        match self {
            Self::Absent => &[],
            Self::Single(line) => slice::from_ref(line),
            Self::Repeated(repeated) => &repeated.lines,
        }
    }

    /// The lines, joined by a comma and a space.
    #[inline]
    pub(crate) fn combined(&self) -> &[u8] {
        match self {
            Self::Absent => &[],
            Self::Single(line) => line,
            Self::Repeated(repeated) => &repeated.combined,
        }
    }

    #[inline]
    fn push(&mut self, line: &'a [u8]) {
        match self {
            Self::Absent => *self = Self::Single(line),
            Self::Single(first) => *self = Self::Repeated(Repeated::new(first, line)),
            Self::Repeated(repeated) => repeated.push(line),
        }
    }
}

impl<'a> Repeated<'a> {
    #[cold]
    fn new(first: &'a [u8], second: &'a [u8]) -> Box<Self> {
        let mut repeated = Box::new(Self { lines: vec![first], combined: first.to_vec() });
        repeated.push(second);
        repeated
    }

    #[cold]
    fn push(&mut self, line: &'a [u8]) {
        self.lines.push(line);
        self.combined.extend_from_slice(b", ");
        self.combined.extend_from_slice(line);
    }
}
