//! Text as people save it, and text that is safe to show them.

use std::{
    fmt::{self, Write},
    fs::File,
    io::Read,
    path::Path,
};

use anyhow::{Context, bail, ensure};

/// Far more than any configuration or certificate, and little enough to survive `/dev/zero`.
const MAX_FILE: u64 = 16 << 20;

/// Reads a small text file, however it was [saved](decode).
pub fn read(path: &Path) -> anyhow::Result<String> {
    let read = || read_from(File::open(path)?);
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// As [`read`], from a file that is open already.
pub fn read_from(file: impl Read) -> anyhow::Result<String> {
    let mut bytes = Vec::new();
    file.take(MAX_FILE + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= MAX_FILE, "the file is larger than {} MiB", MAX_FILE >> 20);
    decode(&bytes)
}

/// Decodes a text file: UTF-8 with or without a BOM, or UTF-16 with one, as Windows writes it.
/// Every kind of line end becomes LF.
pub fn decode(bytes: &[u8]) -> anyhow::Result<String> {
    let text = match bytes {
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes)?,
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes)?,
        [0xEF, 0xBB, 0xBF, rest @ ..] | rest => match str::from_utf8(rest) {
            Ok(text) if text.contains('\0') => bail!("the file holds NUL bytes; save it as UTF-8 text"),
            Ok(text) => text.to_owned(),
            Err(error) => {
                let line = 1 + rest[..error.valid_up_to()].iter().filter(|&&byte| byte == b'\n').count();
                bail!("line {line} is not UTF-8; save the file as UTF-8")
            }
        },
    };
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> anyhow::Result<String> {
    let (pairs, odd) = bytes.as_chunks();
    let text = String::from_utf16(&pairs.iter().copied().map(unit).collect::<Vec<_>>()).ok();
    text.filter(|_| odd.is_empty()).context("the file starts like UTF-16 but is not; save it as UTF-8")
}

/// Shows a value with its control characters escaped, so that it cannot steer a terminal or forge a log line.
pub struct Printable<T>(pub T);

impl<T: AsRef<str>> fmt::Display for Printable<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0
            .as_ref()
            .chars()
            .try_for_each(|c| if steers(c) { write!(f, "{}", c.escape_default()) } else { f.write_char(c) })
    }
}

/// Whether a character commands a terminal, or moves the text around it.
pub fn steers(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{061C}' | '\u{200E}' | '\u{200F}' | '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_of_saving_gives_the_same_text() {
        let saved: [&[u8]; 5] = [
            b"a\n\xC3\xA9",
            b"\xEF\xBB\xBFa\r\n\xC3\xA9",
            b"a\r\xC3\xA9",
            b"\xFF\xFEa\0\r\0\n\0\xE9\0",
            b"\xFE\xFF\0a\0\n\0\xE9",
        ];
        for bytes in saved {
            assert_eq!(decode(bytes).unwrap(), "a\né");
        }
    }

    #[test]
    fn other_encodings_are_refused_with_the_cause() {
        for (bytes, cause) in [(&b"a\n\xE9"[..], "line 2"), (b"a\0b\0", "NUL"), (b"\xFF\xFEa", "UTF-16")] {
            assert!(decode(bytes).unwrap_err().to_string().contains(cause), "{cause}");
        }
    }

    #[test]
    fn control_characters_are_shown_not_obeyed() {
        assert_eq!(Printable("é\x1b[0m\n\u{9b}\u{202e}").to_string(), r"é\u{1b}[0m\n\u{9b}\u{202e}");
    }
}
