//! Step 1: which type to serve. The rules are tried in the order in which they stand here.
//!
//! Each asks the engine only what could change its outcome, so a type is chosen at the first byte that
//! settles it.

use sniffgate_engine::{
    Answer, NeedMore, Prefix,
    format::{self, Charset, Content, Detection, Extension, Family, Format, TextFormat},
};

use super::{charset, reason::Reason, witnesses::Witnesses};
use crate::{
    settings::Active,
    types::{Essence, MediaType, PLAIN_TEXT, TypeClass},
};

/// The outcome of step 1.
#[derive(Debug)]
pub(super) struct ServedType {
    pub(super) media_type: MediaType,
    pub(super) charset: Option<Essence>,
    pub(super) reason: Reason,
    /// The format that the bytes alone show.
    pub(super) format: Option<Format>,
}

/// The type, if no bytes are waited for: that of a live stream, or of a multipart body.
pub(super) fn from_label_alone(witnesses: &Witnesses) -> Option<ServedType> {
    witnesses.label.class.never_waits().then(|| by_label(witnesses, Reason::LabelStands))
}

/// The type, once `prefix` settles it.
pub(super) fn from_evidence(witnesses: &Witnesses, prefix: Prefix<'_>) -> Answer<ServedType> {
    let content = may_yield_to_suggestion(witnesses).then(|| format::describe(prefix)).transpose()?;
    let found = match content {
        Some(content) => content.detect(prefix, witnesses.name)?,
        None => format::detect_proved(prefix, witnesses.name)?,
    };
    let by_format = match found {
        Some(found) if found.is_proved() => Some(by_proof(witnesses, found, prefix)?),
        Some(found) => by_suggestion(witnesses, found),
        None => None,
    };
    let mut served = match (by_format, content) {
        (Some(served), _) => served,
        (None, Some(content)) if witnesses.label.class.is_vague() => {
            under_vague_label(witnesses, content, prefix)?
        }
        (None, _) => under_definite_label(witnesses, prefix)?,
    };
    if let Some(format) = chosen_by_name(witnesses, &served, prefix)? {
        // What the bytes alone show stays, and so does the label's charset.
        served =
            ServedType { media_type: MediaType::of_format(format), reason: Reason::NameChooses, ..served };
    }
    if served.media_type == MediaType::PLAIN_TEXT && is_stream_key(witnesses, prefix)? {
        return Ok(ServedType::binary(Reason::StreamKey));
    }
    if let Some(shown) = shown_text_type(witnesses, &served) {
        served.charset = charset::choose(witnesses, shown, prefix)?;
    }
    Ok(served)
}

/// The type of a file whose bytes were not seen. A name may stand in for a vague label, if its type is passive.
pub(super) fn without_evidence(witnesses: &Witnesses) -> ServedType {
    let name = witnesses.name.filter(|_| witnesses.label.class.is_vague());
    match name.and_then(MediaType::of_name).filter(|named| named.class.is_passive_by_default()) {
        Some(named) => ServedType::with_charset(witnesses, named, Reason::NameAlone),
        None => by_label(witnesses, Reason::LabelUnchecked),
    }
}

/// What replaces the type that was `served`, if the origin sent the file as an attachment. Pages load a style
/// sheet whatever its disposition, so only the origin's own label makes an attachment one.
pub(super) fn for_attachment(witnesses: &Witnesses, served: &ServedType) -> Option<ServedType> {
    const CSS: &str = "text/css";
    (served.media_type.essence == CSS && witnesses.supplied.as_deref() != Some(CSS))
        .then(|| ServedType::binary(Reason::AttachedStyle))
}

/// Whether the label is good enough without a probe: it names a format, and the name does not contradict it.
pub(super) fn is_label_credible(witnesses: &Witnesses) -> bool {
    witnesses.label.format().is_some() && witnesses.name.is_none_or(|name| name_fits_label(witnesses, name))
}

/// A proved format replaces every label that does not fit it, but for an unknown one on a container.
fn by_proof(witnesses: &Witnesses, found: Detection, prefix: Prefix<'_>) -> Answer<ServedType> {
    let label = &witnesses.label;
    let served = if found.fits(&label.essence) {
        by_label(witnesses, Reason::LabelFits)
    } else if label.class == TypeClass::Unknown && found.admits_unknown_labels() {
        by_label(witnesses, Reason::LabelOnContainer)
    } else if found.is_unknown_package() {
        ServedType::binary(Reason::Package)
    } else {
        ServedType::of_format(
            found.format(),
            if found.used_name() { Reason::NameNarrows } else { Reason::Proved },
        )
    };
    let format = if found.used_name() { format::prove(prefix)? } else { Some(found.format()) };
    Ok(ServedType { format, ..served })
}

/// A suggested format replaces a vague label, and any label if the name agrees. SVG replaces some more.
fn by_suggestion(witnesses: &Witnesses, found: Detection) -> Option<ServedType> {
    let label = &witnesses.label;
    let format = found.format();
    let served = if found.fits(&label.essence) {
        by_label(witnesses, Reason::LabelFits)
    } else if found.name_agrees() && (found.used_name() || !label.class.is_vague()) {
        ServedType::of_format(format, Reason::NameAgrees)
    } else if !format.is_passive() && !found.name_agrees() && witnesses.named_text().is_some() {
        // A README may open with a drawing.
        return None;
    } else if label.class.is_vague() || (format == Format::SVG && may_be_put_on_svg(label)) {
        ServedType::of_format(format, Reason::Suggested)
    } else {
        return None;
    };
    Some(ServedType { format: Some(format), ..served })
}

/// Bytes of no known format under a vague label are text of the name's kind, markup, plain text or binary.
fn under_vague_label(witnesses: &Witnesses, content: Content, prefix: Prefix<'_>) -> Answer<ServedType> {
    if let Some(named) = witnesses.named_text()
        && format::text(prefix)?.is_some()
    {
        return Ok(ServedType::with_charset(witnesses, MediaType::of_text(named), Reason::NamedText));
    }
    Ok(match content {
        Content::Markup(essence) => disguised_markup(witnesses, essence),
        Content::Text(_) => ServedType::with_charset(witnesses, MediaType::PLAIN_TEXT, Reason::Text),
        _ => ServedType::binary(Reason::Binary),
    })
}

/// Markup under a vague label becomes a page only if the operator chose to show pages, in some way.
fn disguised_markup(witnesses: &Witnesses, essence: &'static str) -> ServedType {
    let media_type = if witnesses.is_error {
        MediaType::PLAIN_TEXT
    } else if witnesses.active == Active::Download {
        return ServedType::binary(Reason::Markup);
    } else {
        MediaType::known(essence, TypeClass::Active)
    };
    ServedType::with_charset(witnesses, media_type, Reason::Markup)
}

/// On bytes of no known format a definite label stands, with four exceptions.
fn under_definite_label(witnesses: &Witnesses, prefix: Prefix<'_>) -> Answer<ServedType> {
    if let Some(named) = text_that_beats_label(witnesses)
        && format::text(prefix)?.is_some()
    {
        return Ok(ServedType::with_charset(witnesses, MediaType::of_text(named), Reason::NamedText));
    }
    if witnesses.is_apache_default {
        // A stray control byte makes browsers save the file. Under a text name, it is still text to read.
        let has_text_name = witnesses.named_text().is_some();
        if !format::text(prefix)?.is_some_and(|text| has_text_name || !text.has_binary_bytes()) {
            return Ok(ServedType::binary(Reason::Binary));
        }
    }
    // Some files prove nothing, such as an encrypted HLS segment. As plain text with `nosniff` they would be
    // shown as garbage.
    let label = &witnesses.label;
    if (*label == MediaType::PLAIN_TEXT || label.class == TypeClass::ReadableText)
        && witnesses.name.is_some_and(|name| name.format().is_some())
        && format::text(prefix)?.is_none()
    {
        return Ok(ServedType::binary(Reason::NamedBinary));
    }
    // An installer may be a shell script with an archive behind it. Browsers show `text/*` whatever it holds.
    if label.class == TypeClass::ReadableText
        && !label.essence.starts_with("text/")
        && format::text(prefix)?.is_none()
    {
        return Ok(ServedType::with_charset(witnesses, witnesses.label.clone(), Reason::LabelStands));
    }
    Ok(by_label(witnesses, Reason::LabelStands))
}

/// The format that the name chooses within the bytes' family, such as DXF among kinds of text. The label must
/// say nothing, or be overruled already, or be one that no bytes bear out, such as a server's guess from the name.
fn chosen_by_name(witnesses: &Witnesses, served: &ServedType, prefix: Prefix<'_>) -> Answer<Option<Format>> {
    let label = &witnesses.label;
    let is_open = label.class.is_vague()
        || served.media_type.class.is_vague()
        || served.reason == Reason::Proved
        || witnesses.is_known_mistake()
        || (label.class == TypeClass::Unknown && !witnesses.is_trusted);
    match witnesses.name {
        Some(name) if is_open => {
            Ok(format::choose_by_name(prefix, name)?.filter(|format| !format.fits(&label.essence)))
        }
        _ => Ok(None),
    }
}

/// What the label alone gives. `reason` applies if it is served as it is.
fn by_label(witnesses: &Witnesses, reason: Reason) -> ServedType {
    let (media_type, reason) = match witnesses.label.class {
        TypeClass::Vague | TypeClass::ForceDownload => return ServedType::binary(Reason::NothingKnown),
        TypeClass::Multipart if witnesses.boundary.is_none() => return ServedType::binary(Reason::Multipart),
        // Neither an attachment nor a sandbox stops another page's `<script src>`.
        TypeClass::Script => (MediaType::PLAIN_TEXT, Reason::Script),
        TypeClass::ReadableText if !witnesses.is_trusted => (MediaType::PLAIN_TEXT, Reason::ReadableText),
        _ => (witnesses.label.clone(), reason),
    };
    ServedType::with_charset(witnesses, media_type, reason)
}

/// Whether weaker evidence than a proof could change the type. Looking for it may take the whole window.
fn may_yield_to_suggestion(witnesses: &Witnesses) -> bool {
    let names_another_format = |name: Extension| name.format().is_some() && !name_fits_label(witnesses, name);
    witnesses.label.class.is_vague()
        || may_be_put_on_svg(&witnesses.label)
        || witnesses.name.is_some_and(names_another_format)
        || text_that_beats_label(witnesses).is_some()
}

/// Whether this is generic XML or some other image, which sniffers and image uploaders put on SVG.
fn may_be_put_on_svg(label: &MediaType) -> bool {
    match label.class {
        TypeClass::Format(format) => format.family() == Family::Image && format.is_passive(),
        TypeClass::Unknown => label.essence.starts_with("image/"),
        _ => matches!(&*label.essence, "text/xml" | "application/xml"),
    }
}

/// The name's kind of text, if the label is one that text with that name gets only by mistake.
///
/// CSS and JSON beat only a label that some table is known to give them: a host may set any other precisely so
/// that pages cannot load the file.
fn text_that_beats_label(witnesses: &Witnesses) -> Option<TextFormat> {
    let named = witnesses.named_text()?;
    let is_loaded_by_pages = matches!(named.essence(), "text/css" | "application/json");
    let is_mistake = (witnesses.label.denies_text() && !is_loaded_by_pages) || witnesses.is_known_mistake();
    is_mistake.then_some(named)
}

/// Whether bytes that pass for text are the key of an encrypted HLS stream, as one random key in six does.
/// Chromium's player cannot load it from another origin as `text/plain` with `nosniff`.
fn is_stream_key(witnesses: &Witnesses, prefix: Prefix<'_>) -> Answer<bool> {
    const KEY_LENGTH: usize = 16;
    let length = prefix.bytes().len();
    if length > KEY_LENGTH {
        return Ok(false);
    }
    let may_be_key = match witnesses.name {
        Some(name) => name.format().is_some_and(|format| format.extension() == "key"),
        None if witnesses.label.class.is_vague() => {
            format::text(prefix)?.is_some_and(|text| text.charset() == Charset::Other)
        }
        None => false,
    };
    if may_be_key && !prefix.is_final() {
        return Err(NeedMore);
    }
    Ok(may_be_key && length == KEY_LENGTH)
}

fn name_fits_label(witnesses: &Witnesses, name: Extension) -> bool {
    name.format().is_some_and(|named| named.fits(&witnesses.label.essence))
}

/// The essence under which the file's text will be read, if it is text that needs a charset.
fn shown_text_type<'a>(witnesses: &Witnesses, served: &'a ServedType) -> Option<&'a str> {
    let media_type = &served.media_type;
    match media_type.class {
        TypeClass::PassiveText | TypeClass::ReadableText => Some(&media_type.essence),
        TypeClass::Active if witnesses.active == Active::Text && !media_type.is_svg() => Some(PLAIN_TEXT),
        _ => (served.reason == Reason::NamedText).then_some(&*media_type.essence),
    }
}

impl ServedType {
    /// A type that keeps the label's charset.
    fn with_charset(witnesses: &Witnesses, media_type: MediaType, reason: Reason) -> Self {
        Self { media_type, charset: witnesses.charset.clone(), reason, format: None }
    }

    fn binary(reason: Reason) -> Self {
        Self { media_type: MediaType::BINARY, charset: None, reason, format: None }
    }

    /// A promotion to `format`. None leads to code that a browser could run, such as WebAssembly.
    fn of_format(format: Format, reason: Reason) -> Self {
        if format.family() == Family::Program {
            return Self::binary(Reason::Program);
        }
        Self { media_type: MediaType::of_format(format), ..Self::binary(reason) }
    }
}
