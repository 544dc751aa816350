//! What a file is, by its first bytes and its name, whatever its label says.
//!
//! The standard's tables say what a browser would guess, and take any text that starts with `BM` for a
//! picture. The table here is stricter, so that text is never taken for a binary format, and wider: it knows
//! what browsers show or play, what phones and cameras write, and what people upload.
//!
//! | To learn | Ask |
//! |---|---|
//! | The format of bytes that are at hand | [`identify`] |
//! | The format of a body that is still arriving, and how strong the evidence is | [`detect`], [`detect_proved`] |
//! | The same without a name, and with containers left as they are | [`prove`], [`describe`] |
//! | The format that a name stands for, where the bytes show only its family | [`choose_by_name`] |
//! | Whether it is text, and in which charset | [`text()`] |
//! | Whether text opens as HTML or XML | [`markup()`] |
//! | What a label or a file name stands for | [`Format::named`], [`TextFormat::named`], [`Extension::of`] |
//!
//! ```
//! use sniffgate_engine::format::{self, Content};
//! use sniffgate_engine::{NeedMore, Prefix};
//!
//! let png = format::prove(Prefix::partial(b"\x89PNG\r\n\x1a\n"))?;
//! assert_eq!(png.map(|png| png.essence()), Some("image/png"));
//!
//! let prose = b"BMW sold more cars this year";
//! assert_eq!(format::prove(Prefix::partial(prose)), Ok(None));
//! assert_eq!(format::describe(Prefix::partial(prose)), Err(NeedMore));
//! assert_eq!(format::describe(Prefix::complete(prose)), Ok(Content::Text(Some("utf-8"))));
//! # Ok::<(), NeedMore>(())
//! ```
//!
//! A function that takes a [`Prefix`](crate::Prefix) reads all of it: cut it with
//! [`Prefix::within`](crate::Prefix::within) first.

mod catalog;
mod content;
mod detection;
mod entry;
mod extension;
mod identify;
mod magic;
#[cfg(test)]
mod manual;
mod markup;
mod named;
mod reader;
mod table;
#[cfg(test)]
mod tests;
mod text;
mod text_format;
mod xml;

use core::fmt;

#[cfg(feature = "std")]
pub use self::identify::{identify_path, identify_reader};
pub use self::{
    content::{Content, describe},
    detection::{Detection, detect, detect_proved},
    extension::Extension,
    identify::identify,
    magic::{may_begin_signature, prove},
    markup::{Markup, markup},
    named::choose_by_name,
    text::{Charset, Text, text},
    text_format::{TextFormat, is_for_reading},
};
use self::{
    entry::{Sign, Traits},
    table::{Index, Key},
};
use crate::names::named_enum;

/// A file format that can be told by its first bytes, or by those and its name. It displays as its essence.
///
/// ```
/// use sniffgate_engine::format::{Family, Format};
///
/// let mp4 = Format::named("video/x-m4v").unwrap();
/// assert_eq!(mp4.to_string(), "video/mp4");
/// assert_eq!((mp4.name(), mp4.extension(), mp4.family()), ("MP4 video", "mp4", Family::Video));
/// assert!(mp4.is_passive() && mp4.is_container());
/// assert!(mp4.fits("audio/mp4") && !mp4.fits("audio/mpeg"));
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Format {
    row: u16,
}

named_enum! {
    /// What a [`Format`] is for.
    pub enum Family {
        /// Raster and vector images, camera RAW, and image editors' files.
        Image = "image",
        /// Sound.
        Audio = "audio",
        /// Video, its playlists, and containers that may hold it.
        Video = "video",
        /// Fonts.
        Font = "font",
        /// PDF, office files, mail, books and captions.
        Document = "document",
        /// Archives, compressed files and packages, APK and JAR among them.
        Archive = "archive",
        /// Code that runs as it is: ELF, PE, Mach-O, WebAssembly and their like.
        Program = "program",
        /// 3D models and technical drawings.
        Model = "model",
        /// Databases, maps, scientific data, keys and traces.
        Data = "data",
    }
}

impl Format {
    /// Every format.
    ///
    /// ```
    /// use sniffgate_engine::format::{Family, Format};
    ///
    /// let fonts = Format::ALL.iter().filter(|format| format.family() == Family::Font && format.is_passive());
    /// assert!(fonts.map(|font| font.extension()).eq(["woff", "woff2", "ttf", "otf", "ttc", "eot"]));
    /// ```
    pub const ALL: &'static [Self] = catalog::ALL;

    /// SVG, the only format here that is markup and that bytes alone can show.
    pub const SVG: Self = catalog::SVG;

    /// The format that a lower-case essence names, by any spelling.
    pub fn named(essence: &str) -> Option<Self> {
        by_label(essence).map(|(format, _)| format)
    }

    /// The type to serve the format under: one that browsers show or play, if any does.
    #[inline]
    pub fn essence(self) -> &'static str {
        catalog::ESSENCES[self.row()]
    }

    /// What to call the format in a message, such as `PNG image` or `Windows program`.
    pub fn name(self) -> &'static str {
        catalog::NAMES.cell(self.row())
    }

    /// The usual file extension, in lower case and without the dot.
    pub fn extension(self) -> &'static str {
        self.extensions().next().unwrap_or_default()
    }

    /// All its file extensions, the usual one first. Another format, or text, may have one of them too.
    pub fn extensions(self) -> impl Iterator<Item = &'static str> {
        catalog::EXTENSIONS.cell(self.row()).split_ascii_whitespace()
    }

    /// What the format is for.
    #[inline]
    pub fn family(self) -> Family {
        self.traits().family
    }

    /// Whether a label, after [`respell`], may stay on bytes of this format: it is one of the format's own
    /// labels, or that of a format whose bytes can start the same way.
    pub fn fits(self, essence: &str) -> bool {
        let is_own_or_narrower =
            |(other, spelling): (Self, &str)| spelling == essence && (other == self || self.may_hold(other));
        essence == self.essence()
            || catalog::ALSO_FITS.has_word(self.row(), essence.as_bytes())
            || by_label(essence).is_some_and(is_own_or_narrower)
    }

    /// Whether other formats are built on this one, as DOCX is on ZIP and camera RAW on TIFF.
    #[inline]
    pub fn is_container(self) -> bool {
        self.traits().is_container
    }

    /// Whether this is safe and useful to show: a common raster image, audio, video or font, HLS, WebVTT, PDF,
    /// GeoJSON or JSON-LD.
    #[inline]
    pub fn is_passive(self) -> bool {
        self.traits().is_passive
    }

    /// Whether every file of this format shows it, or its container, in its first bytes. If not, only a name or
    /// a label may tell, and bytes that show nothing do not make such a label wrong.
    #[inline]
    pub fn can_be_ruled_out(self) -> bool {
        self.traits().can_be_ruled_out
    }

    /// Whether a file whose bytes prove this format may really be the narrower `other`.
    fn may_hold(self, other: Self) -> bool {
        other.signs().iter().any(|sign| matches!(sign, Sign::On(container) if *container == self))
    }

    fn signs(self) -> &'static [Sign] {
        catalog::SIGNS[self.row()]
    }

    #[inline]
    fn traits(self) -> Traits {
        catalog::TRAITS[self.row()]
    }

    #[inline]
    fn row(self) -> usize {
        self.row.into()
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.essence())
    }
}

impl fmt::Debug for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Format").field(&self.essence()).finish()
    }
}

/// The label to serve in place of a lower-case essence that [`Format::named`] knows.
///
/// A good label stays as it is. A misspelling becomes the format's [essence](Format::essence).
///
/// ```
/// use sniffgate_engine::format::respell;
///
/// assert_eq!(respell("image/jpg"), Some("image/jpeg"));
/// assert_eq!(respell("image/apng"), Some("image/apng"));
/// assert_eq!(respell("image/blob"), None);
/// ```
pub fn respell(essence: &str) -> Option<&'static str> {
    by_label(essence).map(|(_, spelling)| spelling)
}

/// The format that has this label, and the label as it should be spelt.
fn by_label(label: &str) -> Option<(Format, &'static str)> {
    use catalog::{ALIASES, ESSENCES, MISSPELT};
    static LABELS: Index<2048> = Index::new(&[&ESSENCES, &ALIASES.cells(), &MISSPELT.cells()]);
    LABELS.rows(Key::of(label.as_bytes())).find_map(|row| {
        let spelling = if label == ESSENCES[row] || MISSPELT.has_word(row, label.as_bytes()) {
            ESSENCES[row]
        } else {
            ALIASES.cell(row).split_ascii_whitespace().find(|&alias| alias == label)?
        };
        Some((Format::ALL[row], spelling))
    })
}
