//! The list of types that may be uploaded.

use std::{collections::BTreeSet, error::Error, fmt};

use sniffgate_engine::{
    MimeType,
    format::{Format, TextFormat},
};

use super::{
    found::FileType,
    refusal::{Refusal, RefusalReason},
};
use crate::types::{MediaType, OCTET_STREAM, PLAIN_TEXT, TypeClass};

/// The top-level types that have passive members.
const WILDCARDS: [&str; 7] = ["*/*", "application/*", "audio/*", "font/*", "image/*", "text/*", "video/*"];

#[derive(Clone, Debug, Default)]
pub(super) struct AllowList {
    /// Wildcards, and types under the names that [`usual_name`] gives.
    entries: BTreeSet<String>,
}

impl AllowList {
    pub(super) fn add(&mut self, given: &str) -> Result<(), InvalidAllowedType> {
        let invalid = |cause: &str| Err(InvalidAllowedType(format!("{given:?} cannot be allowed: {cause}")));
        let Some(mime_type) = MimeType::parse(given.as_bytes()).ok().filter(|_| !given.contains(';')) else {
            return invalid("write one type/subtype, such as image/png or image/*");
        };
        let name = usual_name(&mime_type);
        if name.contains('*') && !WILDCARDS.contains(&name.as_str()) {
            return invalid(&format!("the wildcards are {}", WILDCARDS.join(", ")));
        }
        let can_match = name.contains('*')
            || name == OCTET_STREAM
            || Format::named(&name).is_some()
            || TextFormat::named(&name).is_some()
            || needs_naming(&mime_type);
        if !can_match {
            return invalid(
                "no file is known as that by its bytes. \
                 Other text is text/plain, and other binary data application/octet-stream",
            );
        }
        self.entries.insert(name);
        Ok(())
    }

    pub(super) fn allows(&self, file_type: FileType) -> bool {
        self.contains(file_type.essence())
            || match file_type {
                FileType::Text(Some(kind)) | FileType::Empty(Some(kind)) => {
                    kind.is_for_reading() && self.contains(PLAIN_TEXT)
                }
                // Microsoft Office's own files do not show their kind within the window. Word's old label fits
                // those, and no other package.
                FileType::Format(found) if found.is_unknown_package() && found.fits("application/msword") => {
                    self.entries.iter().any(|entry| entry.starts_with("application/vnd.openxmlformats-"))
                }
                _ => false,
            }
    }

    /// Refuses a label under which a store would serve any file as a page or a script.
    ///
    /// Browsers disagree on which of several types in one label counts, so all of them do.
    pub(super) fn check_label(&self, label: &[u8]) -> Result<(), Refusal> {
        let mut named = essences_in(label).filter_map(|essence| MimeType::parse(essence).ok());
        let Some(refused) = named.find(|named| needs_naming(named) && !self.contains(&usual_name(named)))
        else {
            return Ok(());
        };
        let essence = format!("{:.100}", refused.essence());
        let message = format!("The upload's label is not allowed: {essence}. {}", self.advice(&essence));
        Err(Refusal::new(RefusalReason::Label, message).with_essence(&essence))
    }

    /// Whether `other` allows all that this list does.
    pub(super) fn is_subset_of(&self, other: &Self) -> bool {
        let is_wildcard_in_other = |entry: &str| entry.ends_with('*') && other.entries.contains("*/*");
        self.entries.iter().all(|entry| other.contains(entry) || is_wildcard_in_other(entry))
    }

    /// Tells the sender of a refused `essence` what is allowed.
    pub(super) fn advice(&self, essence: &str) -> String {
        let entries: Vec<&str> = self.entries.iter().map(String::as_str).collect();
        let list = if entries.is_empty() { "nothing".to_owned() } else { entries.join(", ") };
        // Without this, refusing SVG under `image/*` would look like a contradiction.
        let note = if self.has_wildcard_for(essence) {
            " A wildcard covers only types that are safe to show."
        } else {
            ""
        };
        format!("Allowed: {list}.{note}")
    }

    fn contains(&self, essence: &str) -> bool {
        self.entries.contains(essence) || (self.has_wildcard_for(essence) && is_passive(essence))
    }

    fn has_wildcard_for(&self, essence: &str) -> bool {
        self.entries.iter().any(|entry| {
            entry == "*/*" || entry.strip_suffix('*').is_some_and(|top_level| essence.starts_with(top_level))
        })
    }
}

/// All that a lenient reader could take for the essence of `label`: the first word after each comma.
pub(super) fn essences_in(label: &[u8]) -> impl Iterator<Item = &[u8]> {
    let ends_word = |byte: &u8| !byte.is_ascii_graphic() || b";(\"".contains(byte);
    let values = label.split(|byte| b",\r\n".contains(byte));
    values.filter_map(move |value| value.split(ends_word).find(|word| !word.is_empty()))
}

/// One name for all the spellings of a type.
fn usual_name(mime_type: &MimeType<'_>) -> String {
    let essence = mime_type.essence();
    let format = Format::named(&essence).map(Format::essence);
    let name = match format.or_else(|| TextFormat::named(&essence).map(TextFormat::essence)) {
        Some(name) => name,
        None if mime_type.is_javascript() => "text/javascript",
        None if essence == "application/xml" => "text/xml",
        None => &essence,
    };
    name.to_owned()
}

/// Whether a file under this label can run script. The parts of a multipart response can be pages.
fn needs_naming(label: &MimeType<'_>) -> bool {
    matches!(MediaType::of(label).class, TypeClass::Active | TypeClass::Script | TypeClass::Multipart)
}

fn is_passive(essence: &str) -> bool {
    MimeType::parse(essence.as_bytes())
        .is_ok_and(|parsed| MediaType::of(&parsed).class.is_passive_by_default())
}

/// An entry for the list of allowed types was refused. The message says why.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InvalidAllowedType(String);

impl fmt::Display for InvalidAllowedType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Error for InvalidAllowedType {}
