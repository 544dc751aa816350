//! Lets a file's name choose a format within the family that its bytes show.

use super::{
    Format,
    content::{Content, describe},
    entry::Sign,
    extension::Extension,
    markup::{Markup, markup},
    reader::Reader,
    text::text,
    xml::Xml,
};
use crate::bytes::{Answer, Prefix};

/// The format that a name stands for, if the bytes are of its family: text, XML, some container, or binary data
/// that nobody knows. It is for the formats that [`detect`](super::detect) cannot find, and answers at once for
/// the extensions of others.
///
/// This is the weakest evidence, since any binary data may be named `.tga`. It never gives a format that would
/// be shown where the file's family would not.
///
/// ```
/// use sniffgate_engine::Prefix;
/// use sniffgate_engine::format::{Extension, Format, choose_by_name};
///
/// let mail = Extension::of(b"invoice.eml").unwrap();
/// let chosen = |bytes| choose_by_name(Prefix::complete(bytes), mail);
/// assert_eq!(chosen(b"Subject: Invoice\r\n"), Ok(Format::named("message/rfc822")));
/// assert_eq!(chosen(b"<html><script>"), Ok(None));
/// ```
pub fn choose_by_name(prefix: Prefix<'_>, extension: Extension) -> Answer<Option<Format>> {
    Ok(find_sign(prefix, extension)?.map(|(format, _)| format))
}

/// The first sign of the extension's formats that needs the name, and that the bytes have.
pub(super) fn find_sign(prefix: Prefix<'_>, extension: Extension) -> Answer<Option<(Format, Sign)>> {
    for format in extension.formats() {
        for &sign in format.signs().iter().filter(|sign| sign.needs_name()) {
            if has(prefix, sign)? {
                return Ok(Some((format, sign)));
            }
        }
    }
    Ok(None)
}

fn has(prefix: Prefix<'_>, sign: Sign) -> Answer<bool> {
    let reader = Reader(prefix);
    let holds = |mark| Ok(reader.answer(reader.find(0, mark))?.is_some());
    let is_plain_text = || Ok(markup(prefix)?.is_none() && text(prefix)?.is_some());
    Ok(match (sign, describe(prefix)?) {
        (_, Content::Proved(shown) | Content::Suggested(shown)) => sign == Sign::Inside(shown),
        (Sign::Binary(_, b""), Content::Binary) => text(prefix)?.is_none(),
        (Sign::Binary(at, magic), Content::Binary) => {
            reader.answer(reader.expect_magic(at.into(), magic))?.is_some()
        }
        (Sign::Text(start), _) if !prefix.bytes().is_empty() => {
            let opens_so =
                Xml::new(reader).and_then(|mut text| text.skip_space().and_then(|()| text.take(start)));
            reader.answer(opens_so)? == Some(true) && is_plain_text()?
        }
        (Sign::TextWith(mark), _) => holds(mark)? && is_plain_text()?,
        (Sign::Xml(mark), _) => matches!(markup(prefix)?, Some(Markup::Xml | Markup::Tag)) && holds(mark)?,
        _ => false,
    })
}
