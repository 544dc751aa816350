//! SVG: an XML document whose root element is `svg`, after any prolog, in UTF-8 or its like or in UTF-16.

use crate::format::Format;
use crate::format::catalog::SVG;
use crate::format::reader::{Check, Miss, Reader, ensure, optional};

/// Reads the prolog, and stops at the first thing that cannot precede an SVG root.
pub(super) fn root(reader: Reader<'_>) -> Check<Format> {
    let mut xml = Xml::new(reader)?;
    let found = xml.find_root();
    if xml.has_named_svg && reader.0.is_cut_by_window() { reader.or_at_end(found, ()) } else { found }
        .and(Ok(SVG))
}

/// A prolog that fills the window, so that the root is out of sight. A long licence comment does that.
pub(super) fn unfinished_prolog(reader: Reader<'_>) -> Check<Format> {
    let found = Xml::new(reader)?.find_root();
    if reader.0.is_cut_by_window() { reader.or_at_end(found, ()) } else { found }.and(Ok(SVG))
}

/// A position in XML whose markup is ASCII, one character to each code unit.
struct Xml<'a> {
    reader: Reader<'a>,
    at: usize,
    encoding: Encoding,
    /// Whether a DOCTYPE or a tag has named `svg`. That settles it if the window ends before the rest.
    has_named_svg: bool,
}

#[derive(Clone, Copy)]
enum Encoding {
    Bytes,
    Utf16Le,
    Utf16Be,
}

impl<'a> Xml<'a> {
    /// Finds the encoding by the BOM, or by the zeros in the `<?` of a declaration, as XML parsers do.
    #[inline]
    fn new(reader: Reader<'a>) -> Check<Self> {
        const STARTS: &[(&[u8], (usize, Encoding))] = &[
            (b"\xEF\xBB\xBF", (3, Encoding::Bytes)),
            (b"\xFF\xFE", (2, Encoding::Utf16Le)),
            (b"\xFE\xFF", (2, Encoding::Utf16Be)),
            (b"<\0", (0, Encoding::Utf16Le)),
            (b"\0<", (0, Encoding::Utf16Be)),
        ];
        let (at, encoding) = optional(reader.lookup(0, STARTS))?.unwrap_or((0, Encoding::Bytes));
        Ok(Self { reader, at, encoding, has_named_svg: false })
    }

    fn find_root(&mut self) -> Check {
        let mut is_xml = false;
        loop {
            self.skip_space()?;
            ensure(self.take(b"<")?)?;
            if self.take(b"?")? {
                is_xml = true;
                self.skip_past(b"?>")?;
            } else if self.take(b"!--")? {
                self.skip_past(b"-->")?;
            } else if self.take(b"!DOCTYPE")? {
                self.skip_space()?;
                // A web page is ruled out here, rather than after its DOCTYPE and comments.
                ensure(is_xml || !(self.take(b"html")? || self.take(b"HTML")?))?;
                self.has_named_svg = self.take_name_if_svg()?;
                self.skip_doctype()?;
            } else {
                ensure(self.take_name_if_svg()?)?;
                self.has_named_svg = true;
                return self.rest_of_tag();
            }
        }
    }

    /// Requires an attribute, an empty element or a child, which prose such as `<svg> is a tag` lacks.
    fn rest_of_tag(&mut self) -> Check {
        self.skip_space()?;
        let expected: &[u8] = if self.take(b">")? {
            b"<"
        } else if self.take(b"/")? {
            b">"
        } else {
            self.skip_while(|unit| unit == b':' || is_in_name(unit))?;
            b"="
        };
        self.skip_space()?;
        ensure(self.take(expected)?)
    }

    /// Skips to the end of a DOCTYPE. A `>` in a literal or in the internal subset does not end it.
    fn skip_doctype(&mut self) -> Check {
        let mut is_in_subset = false;
        loop {
            match self.next()? {
                quote @ (b'"' | b'\'') => self.skip_past(&[quote])?,
                b'<' if self.take(b"!--")? => self.skip_past(b"-->")?,
                b'<' if self.take(b"?")? => self.skip_past(b"?>")?,
                b'[' => is_in_subset = true,
                b']' => is_in_subset = false,
                b'>' if !is_in_subset => return Ok(()),
                _ => {}
            }
        }
    }

    /// Takes a whole name, and tells whether it is `svg` with or without a namespace prefix.
    fn take_name_if_svg(&mut self) -> Check<bool> {
        let is_svg = self.take_part_if_svg()?;
        if self.take(b":")? { self.take_part_if_svg() } else { Ok(is_svg) }
    }

    fn take_part_if_svg(&mut self) -> Check<bool> {
        let is_svg = self.take(b"svg")? && !is_in_name(self.peek()?);
        self.skip_while(is_in_name).and(Ok(is_svg))
    }

    fn skip_space(&mut self) -> Check {
        self.skip_while(|unit| unit.is_ascii_whitespace())
    }

    fn skip_while(&mut self, skipped: impl Fn(u8) -> bool) -> Check {
        if let Encoding::Bytes = self.encoding {
            self.at = self.reader.skip(self.at, |byte| byte != 0 && skipped(byte))?;
        }
        while skipped(self.peek()?) {
            self.next()?;
        }
        Ok(())
    }

    fn skip_past(&mut self, end: &[u8]) -> Check {
        loop {
            self.skip_while(|unit| unit != end[0])?;
            if self.take(end)? {
                return Ok(());
            }
            self.next()?;
        }
    }

    /// Moves past `expected` if it comes next.
    #[inline]
    fn take(&mut self, expected: &[u8]) -> Check<bool> {
        let start = self.at;
        for &expected in expected {
            if self.next()? != expected {
                self.at = start;
                return Ok(false);
            }
        }
        Ok(true)
    }

    #[inline]
    fn next(&mut self) -> Check<u8> {
        let unit = self.peek()?;
        self.at += if matches!(self.encoding, Encoding::Bytes) { 1 } else { 2 };
        Ok(unit)
    }

    /// The next code unit, or `FF` for one that is wider than a byte. XML has no NUL.
    #[inline]
    fn peek(&self) -> Check<u8> {
        let unit = match self.encoding {
            Encoding::Bytes => self.reader.byte(self.at)?.into(),
            Encoding::Utf16Le => self.reader.u16_le(self.at)?,
            Encoding::Utf16Be => self.reader.u16_be(self.at)?,
        };
        if unit == 0 { Err(Miss::Mismatch) } else { Ok(u8::try_from(unit).unwrap_or(u8::MAX)) }
    }
}

fn is_in_name(unit: u8) -> bool {
    unit.is_ascii_alphanumeric() || matches!(unit, b'-' | b'.' | b'_' | 0x80..)
}
