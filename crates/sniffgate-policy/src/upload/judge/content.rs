//! What a file's first bytes show, and the types that it can then honestly have.

use sniffgate_engine::{
    Answer, Prefix,
    format::{self, Detection, Family, Format, Markup, TextFormat},
};

use super::{
    claims::Claims,
    kind::{self, HTML, JAVASCRIPT, JSON, Kind, XML, top_level},
};
use crate::types::{OCTET_STREAM, PLAIN_TEXT};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::upload) struct Content {
    pub(super) shown: Shown,
    /// The format that the name chooses within the family that is `shown`. The file passes as either.
    pub(super) named: Option<Format>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shown {
    Format(Detection),
    Markup(Markup),
    Text,
    /// No bytes, which only a text file may have.
    Empty,
    Binary,
}

impl Content {
    pub(in crate::upload) fn of(prefix: Prefix<'_>, claims: &Claims) -> Answer<Self> {
        let shown = Shown::of(prefix, claims)?;
        let named = match (shown, claims.listed_extension()) {
            // Every name has a say in whether markup is harmless: see `may_be`.
            (Shown::Markup(_), _) | (_, None) => None,
            (_, Some(name)) => format::choose_by_name(prefix, name)?,
        };
        Ok(Self { shown, named: named.filter(|format| !Kind::of(format.essence()).runs()) })
    }

    /// Whether a file that starts with these few bytes could still turn out to be markup, or to have a signature.
    pub(in crate::upload) fn is_open(start: &[u8]) -> bool {
        let prefix = Prefix::partial(start);
        !matches!(format::prove(prefix), Ok(Some(_)))
            && (format::markup(prefix).is_err() || format::may_begin_signature(start))
    }

    /// The file's type, as far as the engine's tables know it.
    pub(super) fn essence(self, claims: &Claims) -> &'static str {
        let claimed_markup =
            || claims.types().map(Kind::of).find(|kind| matches!(kind, Kind::Html | Kind::Xml));
        match self.shown {
            Shown::Format(detection) => detection.format().essence(),
            Shown::Markup(markup) => match (markup, claimed_markup()) {
                (Markup::Html, _) | (_, Some(Kind::Html)) | (Markup::Hidden, None) => HTML,
                _ => XML,
            },
            Shown::Text | Shown::Empty => claims.types().find_map(kind_of_text).unwrap_or(PLAIN_TEXT),
            Shown::Binary => OCTET_STREAM,
        }
    }

    /// The other types in those tables that the file passes as.
    pub(super) fn other_essences(self, claims: &Claims) -> Vec<&'static str> {
        let Shown::Format(detection) = self.shown else {
            let is_for_reading =
                TextFormat::named(self.essence(claims)).is_some_and(TextFormat::is_for_reading);
            return Vec::from_iter(is_for_reading.then_some(PLAIN_TEXT));
        };
        let format = detection.format();
        // `.zip` says that a file is no DOCX, but `.webm` does not say that it has a picture.
        let has_name_chosen = detection.name_agrees() && format.is_container() && !is_media(format.essence());
        let named = claims.listed_extension().and_then(|name| name.format());
        let labelled = claims.labelled_format().filter(|_| !has_name_chosen);
        // Recorders and systems call sound in WebM by either type.
        let video = Format::named("video/webm").filter(|_| format.essence() == "audio/webm");
        let fitting = [named, labelled, video]
            .into_iter()
            .flatten()
            .map(Format::essence)
            .filter(|other| detection.fits(other));
        fitting.chain(passes_as_unknown(format).then_some(OCTET_STREAM)).collect()
    }

    /// Whether it is a picture that browsers do not show, and `essence` a wider type for it: any camera RAW,
    /// its maker's, or any Netpbm image.
    pub(super) fn is_picture_under(self, essence: &str) -> bool {
        let is_unshown = |format: Format| format.family() == Family::Image && !format.is_passive();
        matches!(self.shown, Shown::Format(found) if is_unshown(found.format()) && found.fits(essence))
            && Format::named(essence).is_some_and(is_unshown)
    }

    /// Whether the bytes are of the family that files of this type have.
    pub(super) fn may_be(self, essence: &str, claims: &Claims) -> bool {
        match (self.shown, Kind::of(essence)) {
            (Shown::Format(detection), Kind::Format(_)) => detection.fits(essence),
            (Shown::Format(detection), Kind::Zip) => {
                Format::named("application/zip").is_some_and(|zip| zip.fits(detection.format().essence()))
            }
            (Shown::Markup(Markup::Xml), Kind::Zip) => essence.ends_with("+xml"),
            (Shown::Format(detection), Kind::Other) => may_hold(detection, essence),
            (Shown::Format(detection), Kind::Vague) => passes_as_unknown(detection.format()),
            (Shown::Markup(_), Kind::Html) => true,
            (Shown::Markup(markup), Kind::Xml) => markup != Markup::Html,
            // XML of a type without `+xml` is harmless, unless another name has it served as XML.
            (Shown::Markup(Markup::Xml | Markup::Tag), Kind::Other) => {
                top_level(essence) != "message" && claims.say_only(essence)
            }
            (Shown::Text | Shown::Empty, Kind::Text | Kind::Script) => true,
            (Shown::Text, Kind::Other | Kind::Multipart) => true,
            (Shown::Binary, Kind::Other | Kind::Vague) => top_level(essence) != "message",
            _ => false,
        }
    }

    /// Whether a file of some type that the tables lack, under this top-level type, could have these bytes.
    pub(super) fn may_be_under(self, top_level: &str) -> bool {
        self.shown == Shown::Text || (self.shown == Shown::Binary && !matches!(top_level, "message" | "text"))
    }

    /// Whether it is an Office Open XML file whose kind lies past the window, as in those that Office writes.
    pub(super) fn is_unknown_office_file(self) -> bool {
        // Word's old label fits those, and no other package.
        matches!(self.shown, Shown::Format(found) if found.is_unknown_package() && found.fits("application/msword"))
    }

    /// Whether the file is a page, XML, a script or a program.
    pub(super) fn runs(self, claims: &Claims) -> bool {
        self.format().is_some_and(|format| format.family() == Family::Program)
            || Kind::of(self.essence(claims)).runs()
    }

    pub(super) fn format(self) -> Option<Format> {
        match self.shown {
            Shown::Format(detection) => Some(detection.format()),
            _ => None,
        }
    }

    /// A sentence for the sender of a file that is called text, but cannot be told from binary data.
    pub(super) fn hint(self, claims: &Claims) -> &'static str {
        if self.shown == Shown::Binary && claims.types().any(|essence| Kind::of(essence) == Kind::Text) {
            "If it is text, save it as UTF-8, or as UTF-16 with a byte order mark. "
        } else {
            ""
        }
    }

    /// What to call the file in a message.
    pub(super) fn description(self, claims: &Claims) -> &'static str {
        match (self.shown, self.essence(claims)) {
            (Shown::Format(detection), _) => detection.format().name(),
            (Shown::Empty, _) => "empty file",
            (Shown::Binary, _) => "unknown binary data",
            (_, HTML) => "HTML",
            (_, XML) => "XML",
            (_, JAVASCRIPT) => "script",
            _ => "text",
        }
    }
}

impl Shown {
    fn of(prefix: Prefix<'_>, claims: &Claims) -> Answer<Self> {
        let named = claims.listed_extension().filter(|name| name.format().is_some() || name.text().is_none());
        let labelled = || kind::listed_extension(claims.labelled_format()?.extension());
        let mut detection = format::detect(prefix, named.or_else(labelled))?;
        for presumed in claims.presumed() {
            detection = detection.or(format::detect(prefix, kind::listed_extension(presumed.extension()))?);
        }
        // Weak evidence must not hide a page, as `%PDF-` inside HTML would.
        if !detection.is_some_and(Detection::is_proved)
            && let Some(markup) = format::markup(prefix)?
        {
            return Ok(match detection {
                _ if claims.make_text_of(markup) && format::text(prefix)?.is_some() => Self::Text,
                Some(drawing) if drawing.format() == Format::SVG => Self::Format(drawing),
                // Stata's binary files open with a tag. It is harmless unless a name has it served as XML.
                Some(data) if markup == Markup::Tag && is_named_only_as(data.format(), claims) => {
                    Self::Format(data)
                }
                _ => Self::Markup(markup),
            });
        }
        Ok(match detection {
            Some(detection) => Self::Format(detection),
            None if format::text(prefix)?.is_none() => Self::Binary,
            None if prefix.bytes().is_empty() => Self::Empty,
            None => Self::Text,
        })
    }
}

/// Whether the claims are all those of a rare format.
fn is_named_only_as(format: Format, claims: &Claims) -> bool {
    !format.can_be_ruled_out() && claims.say_only(format.essence())
}

/// What text is under a name or a label of this type, if the type says.
fn kind_of_text(essence: &str) -> Option<&'static str> {
    match Kind::of(essence) {
        Kind::Html => Some(HTML),
        Kind::Script => Some(JAVASCRIPT),
        _ if essence.ends_with("+json") => Some(JSON),
        _ => TextFormat::named(essence).map(TextFormat::essence),
    }
}

/// A magic number that proves nothing must not shut a file out of a list that takes unknown data.
fn passes_as_unknown(format: Format) -> bool {
    !format.can_be_ruled_out()
}

/// Whether a file of a type that the table lacks may be built on the format that was found, or only resemble it.
fn may_hold(detection: Detection, essence: &str) -> bool {
    let format = detection.format();
    let is_general = match format.family() {
        Family::Program => return false,
        Family::Document => format.essence() == "application/x-ole-storage",
        _ => true,
    };
    let is_same_medium = top_level(essence) == top_level(format.essence())
        || (is_media(essence) && is_media(format.essence()));
    (is_general && is_same_medium && detection.admits_unknown_labels())
        || (!detection.is_proved() && format != Format::SVG)
}

fn is_media(essence: &str) -> bool {
    matches!(top_level(essence), "audio" | "video") || essence == "application/ogg"
}
