//! The small pieces that browsers' header parsers are made of.

/// All that comes before the first of `ends`.
pub(super) fn before<'a>(bytes: &'a [u8], ends: &[u8]) -> &'a [u8] {
    bytes.split(|byte| ends.contains(byte)).next().unwrap_or(bytes)
}

/// All that comes after the first `separator`, if there is one.
pub(super) fn after(bytes: &[u8], separator: u8) -> Option<&[u8]> {
    bytes.splitn(2, |&byte| byte == separator).nth(1)
}

/// Without any of `padding` at either end.
pub(super) fn trim_of<'a>(bytes: &'a [u8], padding: &[u8]) -> &'a [u8] {
    let start = bytes.iter().take_while(|byte| padding.contains(byte)).count();
    let end = bytes.iter().rposition(|byte| !padding.contains(byte)).map_or(start, |last| last + 1);
    &bytes[start..end]
}

/// The offset of the first `wanted`, which is nowhere if it is empty.
pub(super) fn find(bytes: &[u8], wanted: &[u8]) -> Option<usize> {
    bytes.windows(wanted.len().max(1)).position(|window| window == wanted)
}

// These three ignore letter case.

pub(super) fn is_among(bytes: &[u8], names: &[&str]) -> bool {
    names.iter().any(|name| bytes.eq_ignore_ascii_case(name.as_bytes()))
}

pub(super) fn has_prefix(bytes: &[u8], prefix: &str) -> bool {
    bytes.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix.as_bytes()))
}

pub(super) fn has_suffix(bytes: &[u8], suffix: &str) -> bool {
    let start = bytes.len().checked_sub(suffix.len());
    start.is_some_and(|start| bytes[start..].eq_ignore_ascii_case(suffix.as_bytes()))
}
