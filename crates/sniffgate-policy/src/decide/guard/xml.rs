//! Whether a file's first bytes rule out that a browser reads it as XML, and so as XSLT.

use sniffgate_engine::{Answer, NeedMore, Prefix};

/// It errs towards yes, which only costs a `Vary`. A proved format is no argument: `<!--ftyp` opens an MP4 file
/// and a comment.
pub(super) fn may_open(prefix: Prefix<'_>) -> Answer<bool> {
    // White space, the byte order marks, and the zeros of UTF-16 and UTF-32.
    let is_padding =
        |byte: &&u8| matches!(byte, b' ' | b'\t' | b'\r' | b'\n' | 0 | 0xEF | 0xBB | 0xBF | 0xFE | 0xFF);
    let (padding, rest) = prefix.bytes().split_at(prefix.bytes().iter().take_while(is_padding).count());
    match rest {
        // An MP4 file's first box may be 0x3C bytes long. In UTF-32, which opens alike, another zero follows.
        [b'<', next, ..] if padding == b"\0\0\0" => Ok(*next == 0),
        [b'<', _, ..] => Ok(true),
        // An escape of ISO-2022-JP, the byte order mark of GB18030, and `<?` in EBCDIC.
        [0x1B, ..] | [0x84, 0x31, ..] | [0x4C, 0x6F, 0xA7, ..] => Ok(true),
        [] | [b'<' | 0x84 | 0x4C] | [0x4C, 0x6F] => prefix.is_final().then_some(true).ok_or(NeedMore),
        _ => Ok(false),
    }
}
