//! How each edition reads the supplied type and its flags from the field lines.

use crate::{
    algorithm::{Fact, Facts},
    bytes::slices::{equals, split_before},
    http::{Head, field},
    mime_type::MimeType,
};

/// What a profile's reader finds in a head.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ParsedLabel<'a> {
    pub(crate) mime_type: Option<MimeType<'a>>,
    pub(crate) no_sniff: bool,
    pub(crate) apache_default: bool,
}

impl ParsedLabel<'_> {
    /// The facts that do not depend on the type.
    #[inline]
    pub(super) fn flags(&self) -> Facts {
        Facts::from_list(&[Fact::Any])
            .with_if(Fact::ApacheDefault, self.apache_default)
            .with_if(Fact::NoSniff, self.no_sniff)
    }
}

/// Today: Fetch's *extract a MIME type* and *determine nosniff*.
///
/// The sniffing standard still speaks of the last line, but browsers and their tests follow Fetch.
/// Only the Apache check looks at that line.
pub(crate) fn fetch<'a>(head: &'a Head<'a>) -> ParsedLabel<'a> {
    with_fetch_flags(last_type(field::values(head.content_type.combined()).filter_map(parse_value)), head)
}

/// A shortcut for [`fetch`], if the field is absent or is one value that parses. Nearly all responses are so.
#[inline(always)]
pub(super) fn fetch_single_value<'a>(head: &'a Head<'a>) -> Option<ParsedLabel<'a>> {
    let mime_type = match head.content_type.combined() {
        [] => None,
        field => Some(parse_value(field).filter(|only| !only.raw_parameters().contains(&b','))?),
    };
    Some(with_fetch_flags(mime_type, head))
}

#[inline(always)]
fn with_fetch_flags<'a>(mime_type: Option<MimeType<'a>>, head: &Head<'_>) -> ParsedLabel<'a> {
    ParsedLabel {
        mime_type,
        no_sniff: no_sniff(head),
        apache_default: head.content_type.lines().last().is_some_and(|line| is_apache_default(line))
            && mime_type.is_some_and(|mime_type| mime_type.is("text/plain")),
    }
}

/// 2014: the last line, and any line that is exactly `nosniff`.
pub(crate) fn whatwg_2014<'a>(head: &'a Head<'a>) -> ParsedLabel<'a> {
    let line = head.content_type.lines().last().copied().unwrap_or_default();
    ParsedLabel {
        mime_type: MimeType::parse_2014(line).ok(),
        no_sniff: head.content_type_options.lines().iter().any(|line| line == b"nosniff"),
        apache_default: is_apache_default(line),
    }
}

/// 2008: the first line. The text leaves parsing to HTTP, for which today's parser stands in.
pub(crate) fn html5_2008<'a>(head: &'a Head<'a>) -> ParsedLabel<'a> {
    let line = first_line(head);
    ParsedLabel {
        mime_type: MimeType::parse(line).ok(),
        no_sniff: false,
        apache_default: is_apache_default(line),
    }
}

/// 2007: as 2008, but with one Apache value less, and none beside a `Content-Encoding`.
pub(crate) fn html5_2007<'a>(head: &'a Head<'a>) -> ParsedLabel<'a> {
    let apache_default = is_apache_default_2007(first_line(head)) && head.content_encoding.lines().is_empty();
    ParsedLabel { apache_default, ..html5_2008(head) }
}

pub(super) fn first_line<'a>(head: &Head<'a>) -> &'a [u8] {
    head.content_type.lines().first().copied().unwrap_or_default()
}

/// Whether the first value is `nosniff` in any letter case.
#[inline]
pub(crate) fn no_sniff(head: &Head<'_>) -> bool {
    // A quote before the first comma makes the value something else anyway.
    let (first, _) = split_before(head.content_type_options.combined(), |byte| byte == b',');
    equals(field::trim_end(first), "nosniff")
}

/// One value of the field, which counts if it parses and is not `*/*`.
#[inline(always)]
fn parse_value(value: &[u8]) -> Option<MimeType<'_>> {
    MimeType::parse(value).ok().filter(|mime_type| !mime_type.is("*/*"))
}

/// The last type. If it has no charset, it takes that of the first of the same-essence types just before it.
#[inline]
pub(crate) fn last_type<'a>(mut mime_types: impl Iterator<Item = MimeType<'a>>) -> Option<MimeType<'a>> {
    let mut first_of_run = mime_types.next()?;
    let mut last = first_of_run;
    for mime_type in mime_types {
        if !mime_type.raw_essence().eq_ignore_ascii_case(first_of_run.raw_essence()) {
            first_of_run = mime_type;
        }
        last = mime_type.inheriting_charset(&first_of_run);
    }
    Some(last)
}

#[inline]
fn is_apache_default(line: &[u8]) -> bool {
    is_apache_default_2007(line) || line == b"text/plain; charset=UTF-8"
}

#[inline]
fn is_apache_default_2007(line: &[u8]) -> bool {
    line == b"text/plain"
        || line == b"text/plain; charset=ISO-8859-1"
        || line == b"text/plain; charset=iso-8859-1"
}
