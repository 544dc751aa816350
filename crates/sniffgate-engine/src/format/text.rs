//! Whether bytes are text, and which charset they show.

use super::reader::Reader;
use crate::bytes::{Answer, Prefix, binary, slices::find};

/// What the first bytes of a text show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Text {
    charset: Charset,
    has_binary_bytes: bool,
}

/// The charset that the first bytes of a text show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Charset {
    /// Only ASCII, so the rest may be in any charset that extends it.
    Ascii,
    /// UTF-8, by a byte order mark or by valid characters beyond ASCII.
    Utf8,
    /// UTF-16LE, by a byte order mark.
    Utf16Le,
    /// UTF-16BE, by a byte order mark.
    Utf16Be,
    /// Not UTF-8, but the bytes do not say what it is.
    Other,
}

impl Text {
    /// The charset that the bytes show.
    pub fn charset(self) -> Charset {
        self.charset
    }

    /// Whether the standard calls it binary, because of a stray NUL or a terminal's control codes.
    pub fn has_binary_bytes(self) -> bool {
        self.has_binary_bytes
    }
}

impl Charset {
    /// The value for a `charset` parameter, if the bytes settle it.
    pub fn name(self) -> Option<&'static str> {
        match self {
            Self::Utf8 => Some("utf-8"),
            Self::Utf16Le => Some("utf-16le"),
            Self::Utf16Be => Some("utf-16be"),
            Self::Ascii | Self::Other => None,
        }
    }

    pub(super) fn by_bom(prefix: Prefix<'_>) -> Answer<Option<Self>> {
        const BOMS: &[(&[u8], Charset)] = &[
            (b"\xEF\xBB\xBF", Charset::Utf8),
            (b"\xFF\xFE", Charset::Utf16Le),
            (b"\xFE\xFF", Charset::Utf16Be),
        ];
        let reader = Reader(prefix);
        reader.answer(reader.lookup(0, BOMS))
    }

    /// The charset of bytes without a BOM. More bytes can change it, unless it is `Other`.
    pub(super) fn of_bytes(prefix: Prefix<'_>) -> Self {
        let bytes = prefix.bytes();
        if prefix.is_ascii() {
            return Self::Ascii;
        }
        let valid = match str::from_utf8(bytes) {
            Ok(_) => bytes,
            // The last character is cut short. That is no fault unless the resource itself ends there.
            Err(error) if error.error_len().is_none() && !prefix.is_whole() => &bytes[..error.valid_up_to()],
            Err(_) => return Self::Other,
        };
        if valid.is_ascii() { Self::Ascii } else { Self::Utf8 }
    }
}

/// Tells text from binary data, which gives `None`. Without a BOM, text is known only at the window's end.
///
/// It is more lenient than the standard, for which one control byte makes a file binary. Logs have those.
/// UTF-8 may hold a terminal's control codes, and one other binary data byte in 32. Text in
/// another charset may hold one in 128. Random data has one in 10.
///
/// ```
/// use sniffgate_engine::Prefix;
/// use sniffgate_engine::format::{Charset, text};
///
/// let log = text(Prefix::complete("job 9\n\0✓ passed\n".as_bytes()))?.unwrap();
/// assert!(log.charset() == Charset::Utf8 && log.has_binary_bytes());
/// assert_eq!(text(Prefix::complete(b"caf\xe9 noir"))?.unwrap().charset(), Charset::Other);
/// assert_eq!(text(Prefix::complete(b"\x01\x02\x03\x04"))?, None);
/// # Ok::<(), sniffgate_engine::NeedMore>(())
/// ```
pub fn text(prefix: Prefix<'_>) -> Answer<Option<Text>> {
    const UTF_32BE_BOM: &[u8] = b"\0\0\xFE\xFF";
    if let Some(charset) = Charset::by_bom(prefix)? {
        return Ok(Some(Text { charset, has_binary_bytes: false }));
    }
    if prefix.starts_with(UTF_32BE_BOM)? {
        return Ok(Some(Text { charset: Charset::Other, has_binary_bytes: true }));
    }

    let bytes = prefix.bytes();
    let charset = Charset::of_bytes(prefix);
    let has_binary_bytes = prefix.first_binary().is_some();
    if has_binary_bytes && has_too_many_controls(bytes, charset, prefix.limit()) {
        return Ok(None);
    }
    prefix.at_end(())?;
    let charset = if charset == Charset::Ascii && !prefix.is_known_plain() && is_iso_2022_jp(bytes) {
        Charset::Other
    } else {
        charset
    };
    Ok(Some(Text { charset, has_binary_bytes }))
}

/// Whether `bytes` have more binary data bytes than a text of `length` bytes may.
fn has_too_many_controls(bytes: &[u8], charset: Charset, length: usize) -> bool {
    /// Bell, backspace, vertical tab, and the two shifts, which `tput` sends with its colours.
    const TERMINAL_CODES: &[u8] = b"\x07\x08\x0B\x0E\x0F";
    /// Under this length, a few letters among binary data are too likely to be chance.
    const SHORTEST: usize = 12;

    // DOS ends a text with this byte.
    let bytes = bytes.strip_suffix(b"\x1A").unwrap_or(bytes);
    let controls = bytes.iter().filter(|&&byte| binary::is_binary(byte));
    if charset == Charset::Other || length < SHORTEST {
        return controls.count() > length / 128;
    }
    let strays = controls.clone().filter(|byte| !TERMINAL_CODES.contains(byte)).count();
    // A progress bar has many backspaces, but not three for each other character.
    strays > length.div_ceil(32) || controls.count() > length - length / 4
}

/// ISO-2022-JP is all ASCII bytes, and switches to kanji with one of these escape sequences.
fn is_iso_2022_jp(bytes: &[u8]) -> bool {
    // Looking at every byte, with no early end, lets the compiler look at many at once.
    let has_escape = bytes.iter().fold(false, |found, &byte| found | (byte == 0x1B));
    has_escape && [b"\x1B$B", b"\x1B$@"].iter().any(|escape| find(bytes, *escape).is_some())
}
