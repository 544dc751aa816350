//! The narrowest format that a file's first bytes and its name show together.

use super::{
    Family, Format, catalog,
    content::{Content, describe},
    extension::Extension,
    magic::{self, ZipEntries, prove},
};
use crate::bytes::{Answer, Prefix};

/// A format that was found in a file's first bytes, and what the finding rests on.
///
/// ```
/// use sniffgate_engine::Prefix;
/// use sniffgate_engine::format::{Extension, detect};
///
/// let zip = Prefix::complete(b"PK\x03\x04\x14\0");
/// let app = detect(zip, Extension::of(b"app-release.apk"))?.unwrap();
/// assert_eq!(app.format().essence(), "application/vnd.android.package-archive");
/// assert!(app.is_proved() && app.used_name() && !app.fits("application/zip"));
/// # Ok::<(), sniffgate_engine::NeedMore>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Detection {
    format: Format,
    /// The widest format that the file may be said to have. It is `format`, unless that is only a good guess.
    widest: Format,
    is_proved: bool,
    used_name: bool,
    name_agrees: bool,
    has_office_parts: bool,
    /// Whether the name is that of Office before 2007, as when people rename a `.docx` to `.doc`.
    is_named_as_old_office: bool,
    is_named_as_package: bool,
    /// Whether it is only taken for MP3, and may as well be another of [`TAGGED_AUDIO`].
    is_hidden_by_tag: bool,
}

/// The formats that may follow an ID3 tag.
const TAGGED_AUDIO: [Format; 3] = [catalog::MP3, catalog::AAC, catalog::FLAC];

/// What the containers of video are if they hold no picture.
const SOUND_ALONE: [Format; 5] =
    [catalog::M4A, catalog::WEBM_AUDIO, catalog::MATROSKA_AUDIO, catalog::OGG_AUDIO, catalog::WMA];

/// The format that the bytes prove, narrowed by what the window shows of a container, or else by the name.
///
/// Text is ruled out within its first few bytes.
pub fn detect_proved(prefix: Prefix<'_>, extension: Option<Extension>) -> Answer<Option<Detection>> {
    prove(prefix)?.map_or(Ok(None), |proved| narrow_proof(proved, prefix, extension))
}

fn narrow_proof(
    proved: Format,
    prefix: Prefix<'_>,
    extension: Option<Extension>,
) -> Answer<Option<Detection>> {
    let named = extension.and_then(Extension::format);
    let shown = magic::narrow(proved, prefix)?.unwrap_or(proved);
    let detection = Detection { is_proved: true, ..Detection::new(shown, named) };
    if shown == catalog::MP3 && magic::is_hidden_by_tag(prefix) {
        return Ok(Some(match named.filter(|named| *named != shown && TAGGED_AUDIO.contains(named)) {
            Some(format) => Detection { is_proved: true, used_name: true, ..Detection::new(format, named) },
            None => Detection { is_hidden_by_tag: true, ..detection },
        }));
    }
    if detection.name_agrees {
        return Ok(Some(detection));
    }
    if shown == catalog::ZIP && extension.is_some_and(|extension| extension.is_zip_package()) {
        return Ok(Some(Detection { is_named_as_package: true, ..detection }));
    }
    // The names of a ZIP's entries do not tell DOCX from DOCM, so they count for less than the file's name.
    Ok(Some(match magic::zip_entries(shown, prefix)? {
        ZipEntries::Unknown => detection,
        ZipEntries::OfficeParts => Detection { has_office_parts: true, ..detection },
        ZipEntries::Of(format) => {
            Detection { format, has_office_parts: format.family() == Family::Document, ..detection }
        }
    }))
}

/// As [`detect_proved`], or else the format that the bytes suggest. On plain text it waits for the whole window.
///
/// Some evidence is so weak that it counts only if the name agrees: a PDF header or an MP3 frame after junk,
/// or an XML prolog that fills the window of an `.svg`.
pub fn detect(prefix: Prefix<'_>, extension: Option<Extension>) -> Answer<Option<Detection>> {
    describe(prefix)?.detect(prefix, extension)
}

impl Content {
    /// As [`detect`], for a `prefix` of which [`describe`] has said this.
    pub fn detect(self, prefix: Prefix<'_>, extension: Option<Extension>) -> Answer<Option<Detection>> {
        let named = extension.and_then(Extension::format);
        Ok(match (self, named) {
            (Self::Proved(format), _) => narrow_proof(format, prefix, extension)?,
            (Self::Suggested(format), _) => Some(Detection::new(format, named)),
            (_, Some(format)) if magic::backs_name(format, prefix)? => {
                Some(Detection { used_name: true, ..Detection::new(format, named) })
            }
            _ => None,
        })
    }
}

/// The format in the container `shown` that a name stands for, if there is one.
fn narrow_by_name(shown: Format, named: Format) -> Option<Format> {
    if shown.may_hold(named) {
        return Some(named);
    }
    // Recorders write MP4 or WebM and call it `.mp3` or `.wav`. The name still tells that it is sound alone.
    if named.family() != Family::Audio || !named.is_passive() || shown.family() != Family::Video {
        return None;
    }
    SOUND_ALONE.into_iter().find(|&format| shown.may_hold(format))
}

impl Detection {
    /// A suggestion of `shown` by the bytes, narrowed to `named` if that is built on it.
    fn new(shown: Format, named: Option<Format>) -> Self {
        let narrowed = named.and_then(|named| narrow_by_name(shown, named));
        let format = narrowed.unwrap_or(shown);
        Self {
            format,
            widest: format,
            is_proved: false,
            used_name: narrowed.is_some(),
            name_agrees: named.is_some_and(|named| format.fits(named.essence())),
            has_office_parts: false,
            is_named_as_old_office: named.is_some_and(|named| catalog::OLE.may_hold(named)),
            is_named_as_package: false,
            is_hidden_by_tag: false,
        }
    }

    /// The narrowest format that is known.
    pub fn format(self) -> Format {
        self.format
    }

    /// Whether the bytes prove the format or its container. If not, they only suggest it.
    pub fn is_proved(self) -> bool {
        self.is_proved
    }

    /// Whether the bytes alone would have given a wider format, or none.
    pub fn used_name(self) -> bool {
        self.used_name
    }

    /// Whether the name's extension is one that such a file may have.
    pub fn name_agrees(self) -> bool {
        self.name_agrees
    }

    /// Whether a label, after [`respell`](super::respell), may stay on the file.
    ///
    /// DOCX's label fits a ZIP of which no more is known, but ZIP's does not fit a file named `.docx`,
    /// nor one whose entries are Word's.
    pub fn fits(self, essence: &str) -> bool {
        if self.is_hidden_by_tag {
            return TAGGED_AUDIO.iter().any(|format| format.fits(essence));
        }
        if !self.has_office_parts {
            return self.widest.fits(essence);
        }
        let is_kind_known = self.format != self.widest;
        match Format::named(essence) {
            Some(catalog::ZIP) => !is_kind_known,
            _ if self.widest.fits(essence) => true,
            _ => catalog::OLE.fits(essence) && (self.is_named_as_old_office || !is_kind_known),
        }
    }

    /// Whether a label that is not in the table may be right: the file is a container that other formats are
    /// built on, and its name does not say which.
    pub fn admits_unknown_labels(self) -> bool {
        self.widest.is_container() && !self.name_agrees
    }

    /// Whether the file is built on ZIP, but no format in the table is known to be its own: it is laid out like
    /// some Office file, or named like a package (`.aab`, `.whl`). Under ZIP's label it would be saved as `.zip`.
    pub fn is_unknown_package(self) -> bool {
        self.is_named_as_package || (self.has_office_parts && self.format == self.widest)
    }
}
