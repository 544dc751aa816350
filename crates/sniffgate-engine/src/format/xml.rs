//! Reads the start of XML or HTML, in UTF-8 or its like or in UTF-16.

use super::reader::{Check, Miss, Reader, optional};

/// A position in XML whose markup is ASCII, one character to each code unit.
pub(super) struct Xml<'a> {
    reader: Reader<'a>,
    at: usize,
    encoding: Encoding,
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
    pub fn new(reader: Reader<'a>) -> Check<Self> {
        const STARTS: &[(&[u8], (usize, Encoding))] = &[
            (b"\xEF\xBB\xBF", (3, Encoding::Bytes)),
            (b"\xFF\xFE", (2, Encoding::Utf16Le)),
            (b"\xFE\xFF", (2, Encoding::Utf16Be)),
            (b"<\0", (0, Encoding::Utf16Le)),
            (b"\0<", (0, Encoding::Utf16Be)),
        ];
        let (at, encoding) = optional(reader.lookup(0, STARTS))?.unwrap_or((0, Encoding::Bytes));
        Ok(Self { reader, at, encoding })
    }

    pub fn skip_space(&mut self) -> Check {
        self.skip_while(|unit| unit.is_ascii_whitespace())
    }

    pub fn skip_while(&mut self, skipped: impl Fn(u8) -> bool) -> Check {
        if let Encoding::Bytes = self.encoding {
            self.at = self.reader.skip(self.at, |byte| byte != 0 && skipped(byte))?;
        }
        while skipped(self.peek()?) {
            self.next()?;
        }
        Ok(())
    }

    pub fn skip_past(&mut self, end: &[u8]) -> Check {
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
    pub fn take(&mut self, expected: &[u8]) -> Check<bool> {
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
    pub fn next(&mut self) -> Check<u8> {
        let unit = self.peek()?;
        self.at += if matches!(self.encoding, Encoding::Bytes) { 1 } else { 2 };
        Ok(unit)
    }

    /// The next code unit, or `FF` for one that is wider than a byte. XML has no NUL.
    #[inline]
    pub fn peek(&self) -> Check<u8> {
        let unit = match self.encoding {
            Encoding::Bytes => self.reader.byte(self.at)?.into(),
            Encoding::Utf16Le => self.reader.u16_le(self.at)?,
            Encoding::Utf16Be => self.reader.u16_be(self.at)?,
        };
        if unit == 0 { Err(Miss::Mismatch) } else { Ok(u8::try_from(unit).unwrap_or(u8::MAX)) }
    }
}

pub(super) fn is_in_name(unit: u8) -> bool {
    unit.is_ascii_alphanumeric() || matches!(unit, b'-' | b'.' | b'_' | 0x80..)
}
