//! The list of types that may be uploaded.

use std::{
    collections::BTreeSet,
    error::Error,
    fmt,
    sync::{Arc, Mutex, PoisonError},
};

use sniffgate_engine::{
    MimeType,
    format::{Family, Format},
};

use super::{
    claims::Claims,
    content::Content,
    found::FoundFile,
    kind::{self, Kind, top_level},
};
use crate::upload::refusal::{Refusal, RefusalReason};

/// The top-level types whose wildcards admit only what the bytes show: nobody expects junk to pass as a picture.
const SHOWN_BY_BYTES: [&str; 4] = ["audio", "font", "image", "video"];
/// Those whose wildcards also admit a registered type by its extension or label.
const TOLD_BY_NAME: [&str; 5] = ["application", "chemical", "message", "model", "text"];

#[derive(Clone, Debug, Default)]
pub(in crate::upload) struct AllowList {
    /// Wildcards, and types by their usual names.
    entries: Arc<BTreeSet<&'static str>>,
}

impl AllowList {
    /// The entry for what an operator wrote.
    pub(in crate::upload) fn entry(given: &str) -> Result<&'static str, InvalidAllowedType> {
        let invalid = |cause: &str| Err(InvalidAllowedType(format!("{given:?} cannot be allowed: {cause}")));
        let Some(mime_type) = MimeType::parse(given.as_bytes()).ok().filter(|_| !given.contains(';')) else {
            return invalid("write one type/subtype, such as image/png or image/*");
        };
        let name = kind::usual_name(&mime_type);
        let top_levels = [&SHOWN_BY_BYTES[..], &TOLD_BY_NAME].concat();
        let is_wildcard =
            name == "*/*" || name.strip_suffix("/*").is_some_and(|top| top_levels.contains(&top));
        if name.contains('*') && !is_wildcard {
            return invalid(&format!("the wildcards are */*, {}/*", top_levels.join("/*, ")));
        } else if !is_wildcard && !top_levels.contains(&top_level(&name)) && !Kind::of(&name).runs() {
            return invalid(&format!("a type starts with one of {}", top_levels.join(", ")));
        } else if let Some(meant) = with_letters_swapped(&name) {
            return invalid(&format!("did you mean {meant}?"));
        }
        Ok(intern(name))
    }

    pub(in crate::upload) fn entries(&self) -> impl Iterator<Item = &'static str> {
        self.entries.iter().copied()
    }

    /// The formats that are named one by one.
    pub(in crate::upload) fn formats(&self) -> impl Iterator<Item = Format> {
        self.entries().filter_map(Format::named)
    }

    /// Refuses a label or a name under which a server would serve any file as a page or a script.
    pub(in crate::upload) fn check_claims(&self, claims: &Claims) -> Result<(), Refusal> {
        // One XML label runs no more than another, and clients pick among them carelessly.
        let names_xml =
            || self.entries().any(|entry| matches!(Kind::of(entry), Kind::Xml | Kind::Format(Format::SVG)));
        let is_refused = |label: &str| {
            let kind = Kind::of(label);
            kind.runs() && !self.entries.contains(label) && !(kind == Kind::Xml && names_xml())
        };
        let Some((label, is_from_name)) = claims.served_as().find(|(label, _)| is_refused(label)) else {
            return Ok(());
        };
        let label = format!("{label:.100}");
        let what = if is_from_name { "name stands for a type that" } else { "label" };
        let message = format!("The upload's {what} is not allowed: {label}. {}", self.advice(&label, true));
        Err(Refusal::new(RefusalReason::Label, message).with_essence(&label))
    }

    /// The verdict on a file.
    pub(in crate::upload) fn admit(&self, found: FoundFile, claims: &Claims) -> Result<FoundFile, Refusal> {
        let content = found.content;
        let is_claimed =
            |entry: &&str| kind::is_unlisted(entry) && claims.say(entry) && content.may_be(entry, claims);
        let is_named_type_allowed = |essence: &&str| {
            // `*/*` says nothing of pictures, but `image/*` must not take a name's word for one.
            let wildcard_counts =
                self.entries.contains("*/*") || !SHOWN_BY_BYTES.contains(&top_level(essence));
            self.entries.contains(essence)
                || (wildcard_counts && self.covers_by_wildcard(essence) && !content.runs(claims))
        };
        let named = || content.named.map(Format::essence).filter(is_named_type_allowed);
        if let Some(essence) = self.types().find(is_claimed).or_else(named) {
            return Ok(found.with_essence(essence));
        }
        if self.has_type_for(content, claims)
            || (!content.runs(claims) && self.has_wildcard_for(content, claims))
        {
            return Ok(found);
        }
        let place = found.field().map(|field| format!(" in the field {field:?}")).unwrap_or_default();
        let (description, essence) = (content.description(claims), found.essence());
        let advice = self.advice(essence, content.runs(claims));
        let hint = content.hint(claims);
        let message = format!("The file{place} is not allowed: {description} ({essence}). {hint}{advice}");
        Err(Refusal::new(RefusalReason::Type, message).with_essence(essence))
    }

    fn has_type_for(&self, content: Content, claims: &Claims) -> bool {
        let (own, others) = (content.essence(claims), content.other_essences(claims));
        self.types().any(|entry| {
            entry == own
                || others.contains(&entry)
                || content.is_picture_under(entry)
                || (claims.are_unknown() && content.may_be(entry, claims))
                || (content.is_unknown_office_file() && entry.starts_with("application/vnd.openxmlformats-"))
        })
    }

    fn has_wildcard_for(&self, content: Content, claims: &Claims) -> bool {
        let is_told_by_name = |top: &str| {
            let by_extension = claims.extensions().map(|extension| format!("{top}/{extension}"));
            let mut claimed = claims.types().map(str::to_owned).chain(by_extension);
            let is_registered = |essence: &str| kind::is_unlisted(essence) && kind::is_registered(essence);
            (claims.are_unknown() && content.may_be_under(top))
                || claimed.any(|essence| {
                    top_level(&essence) == top && is_registered(&essence) && content.may_be(&essence, claims)
                })
        };
        self.covers_by_wildcard(content.essence(claims))
            || content.other_essences(claims).into_iter().any(|other| self.covers_by_wildcard(other))
            || TOLD_BY_NAME.into_iter().any(|top| self.covers_by_wildcard(top) && is_told_by_name(top))
    }

    /// Whether `other` allows all that this list does.
    pub(in crate::upload) fn is_subset_of(&self, other: &Self) -> bool {
        let is_under_wildcards = |entry: &str| match Kind::of(entry) {
            Kind::Format(format) if format.family() == Family::Program => false,
            kind => entry.ends_with('*') || !(kind.runs() || kind::is_unlisted(entry)),
        };
        self.entries().all(|entry| {
            other.entries.contains(entry) || (other.covers_by_wildcard(entry) && is_under_wildcards(entry))
        })
    }

    /// Tells the sender of a refused `essence` what is allowed.
    fn advice(&self, essence: &str, runs: bool) -> String {
        let entries: Vec<&str> = self.entries().collect();
        let list = if entries.is_empty() { "nothing".to_owned() } else { entries.join(", ") };
        // Without this, refusing SVG under `image/*` would look like a contradiction.
        let note = if runs && self.covers_by_wildcard(essence) {
            " A wildcard leaves out types that run."
        } else {
            ""
        };
        format!("Allowed: {list}.{note}")
    }

    fn types(&self) -> impl Iterator<Item = &'static str> {
        self.entries().filter(|entry| !entry.ends_with('*'))
    }

    fn covers_by_wildcard(&self, essence: &str) -> bool {
        self.entries().any(|entry| entry == "*/*" || entry.strip_suffix("/*") == Some(top_level(essence)))
    }
}

impl FromIterator<&'static str> for AllowList {
    fn from_iter<I: IntoIterator<Item = &'static str>>(entries: I) -> Self {
        Self { entries: Arc::new(entries.into_iter().collect()) }
    }
}

/// The format whose type has the letters of an unknown one in another order, as `image/png` has of `image/pgn`.
fn with_letters_swapped(essence: &str) -> Option<Format> {
    let sorted = |essence: &str| {
        let mut letters = essence.as_bytes().to_vec();
        letters.sort_unstable();
        letters
    };
    let is_known = kind::is_registered(essence);
    // Among hundreds of rare types, two may have the same letters by chance.
    let mut common = Format::ALL.iter().copied().filter(|format| format.can_be_ruled_out());
    common.find(|format| !is_known && sorted(format.essence()) == sorted(essence))
}

/// Keeps one copy of each entry for the life of the process, so that [`FoundFile::essence`] need not borrow.
fn intern(entry: String) -> &'static str {
    static ENTRIES: Mutex<BTreeSet<&'static str>> = Mutex::new(BTreeSet::new());
    let mut entries = ENTRIES.lock().unwrap_or_else(PoisonError::into_inner);
    let kept = entries.get(entry.as_str()).copied().unwrap_or_else(|| entry.leak());
    entries.insert(kept);
    kept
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
