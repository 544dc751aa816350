//! Reading text files in the encodings that editors save, and escaping untrusted text for terminals and logs.

use std::{
    fmt::{self, Write},
    fs::File,
    io::Read,
    path::Path,
};

use anyhow::{Context, bail, ensure};

/// Far more than any configuration or certificate needs. The limit stops an endless file such as `/dev/zero`.
const MAX_FILE: u64 = 16 << 20;

/// Reads a small text file, in any encoding that [`decode`] accepts.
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
    let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    if is_malformed {
        let line = 1 + text.lines().take_while(|line| !line.contains(char::REPLACEMENT_CHARACTER)).count();
        bail!("line {line} is not {}; save the file as UTF-8", encoding.name());
    }
    ensure!(!text.contains('\0'), "the file holds NUL bytes; save it as UTF-8 text");
    Ok(text)
}

/// Shows text with its control characters escaped, so that it cannot command a terminal or forge a log line.
pub struct Printable<T>(pub T);

impl<T: AsRef<str>> fmt::Display for Printable<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for c in self.0.as_ref().chars() {
            if is_unsafe_to_print(c) {
                write!(f, "{}", c.escape_default())?;
            } else {
                f.write_char(c)?;
            }
        }
        Ok(())
    }
}

/// Whether a character is a control code, a Unicode line break, or a mark that changes the direction of text.
pub fn is_unsafe_to_print(c: char) -> bool {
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
