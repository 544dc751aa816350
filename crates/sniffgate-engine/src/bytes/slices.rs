//! Splitting, trimming and comparing byte slices, for the parsers of header fields.

/// Splits before the first byte that `stops`, or at the end.
#[inline]
pub(crate) fn split_before(bytes: &[u8], mut stops: impl FnMut(u8) -> bool) -> (&[u8], &[u8]) {
    bytes.split_at(bytes.iter().position(|&byte| stops(byte)).unwrap_or(bytes.len()))
}

/// All that comes before the first of `ends`.
pub(crate) fn before<'a>(bytes: &'a [u8], ends: &[u8]) -> &'a [u8] {
    split_before(bytes, |byte| ends.contains(&byte)).0
}

/// All that comes after the first `separator`, if there is one.
pub(crate) fn after(bytes: &[u8], separator: u8) -> Option<&[u8]> {
    split_before(bytes, |byte| byte == separator).1.get(1..)
}

/// The offset of the first `wanted`. An empty one is never found.
pub(crate) fn find(bytes: &[u8], wanted: &[u8]) -> Option<usize> {
    bytes.windows(wanted.len().max(1)).position(|window| window == wanted)
}

/// What follows the last dot in the last segment of a path or a file name. It may be empty.
pub(crate) fn file_extension(path: &[u8]) -> &[u8] {
    match path.iter().rposition(|&byte| byte == b'.' || byte == b'/').map(|last| &path[last..]) {
        Some([b'.', extension @ ..]) => extension,
        _ => b"",
    }
}

#[inline]
pub(crate) fn trim_start(bytes: &[u8], is_padding: impl Fn(u8) -> bool) -> &[u8] {
    split_before(bytes, |byte| !is_padding(byte)).1
}

#[inline]
pub(crate) fn trim_end(bytes: &[u8], is_padding: impl Fn(u8) -> bool) -> &[u8] {
    &bytes[..bytes.iter().rposition(|&byte| !is_padding(byte)).map_or(0, |last| last + 1)]
}

/// Without any of `padding` at either end.
pub(crate) fn trim_any<'a>(bytes: &'a [u8], padding: &[u8]) -> &'a [u8] {
    let is_padding = |byte| padding.contains(&byte);
    trim_end(trim_start(bytes, is_padding), is_padding)
}

// The comparisons below ignore the letter case of `bytes`. Their other argument must be in lower case.

/// Unlike `eq_ignore_ascii_case`, this converts only one side, and a constant side folds away.
#[inline(always)]
pub(crate) fn equals(bytes: &[u8], lower_case: &str) -> bool {
    debug_assert!(!lower_case.bytes().any(|byte| byte.is_ascii_uppercase()), "{lower_case} has upper case");
    let case_bit = |byte: u8| if byte.is_ascii_lowercase() { 0x20 } else { 0 };
    bytes.len() == lower_case.len()
        && bytes.iter().zip(lower_case.bytes()).all(|(byte, wanted)| byte | case_bit(wanted) == wanted)
}

#[inline]
pub(crate) fn is_among(bytes: &[u8], names: &[&str]) -> bool {
    names.iter().any(|name| equals(bytes, name))
}

#[inline]
pub(crate) fn has_prefix(bytes: &[u8], prefix: &str) -> bool {
    bytes.get(..prefix.len()).is_some_and(|start| equals(start, prefix))
}

#[inline]
pub(crate) fn has_suffix(bytes: &[u8], suffix: &str) -> bool {
    equals(&bytes[bytes.len().saturating_sub(suffix.len())..], suffix)
}
