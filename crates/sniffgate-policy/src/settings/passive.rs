//! The closed list of types that are served without a sandbox.

use std::{collections::BTreeSet, error::Error, fmt};

use sniffgate_engine::{MimeType, format::TextFormat};

use crate::types::{Essence, MediaType, TypeClass};

/// How the list differs from the default one, which is [`TypeClass::is_passive_by_default`].
///
/// A format is held under its own name, so that a change applies to all its labels.
#[derive(Clone, Debug, Default)]
pub(crate) struct PassiveList {
    added: BTreeSet<Essence>,
    removed: BTreeSet<Essence>,
}

impl PassiveList {
    pub(crate) fn contains(&self, media_type: &MediaType) -> bool {
        if media_type.class.is_passive_by_default() {
            !self.has_removed(media_type)
        } else {
            self.has_added(media_type)
        }
    }

    pub(crate) fn has_added(&self, media_type: &MediaType) -> bool {
        !self.added.is_empty() && self.added.contains(key(media_type))
    }

    pub(crate) fn has_removed(&self, media_type: &MediaType) -> bool {
        !self.removed.is_empty() && self.removed.contains(key(media_type))
    }

    pub(crate) fn added(&self) -> impl Iterator<Item = &str> {
        self.added.iter().map(Essence::as_ref)
    }

    pub(crate) fn removed(&self) -> impl Iterator<Item = &str> {
        self.removed.iter().map(Essence::as_ref)
    }

    pub(super) fn is_subset_of(&self, other: &Self) -> bool {
        self.added.is_subset(&other.added) && self.removed.is_superset(&other.removed)
    }

    pub(crate) fn add(&mut self, given: &str) -> Result<(), InvalidPassiveType> {
        let media_type = parse(given)?;
        if let Some(danger) = danger(media_type.class) {
            return Err(InvalidPassiveType(format!("{given:?} cannot be passive: {danger}")));
        }
        if media_type.class.is_passive_by_default() {
            self.removed.remove(key(&media_type));
        } else {
            self.added.insert(key(&media_type).to_owned().into());
        }
        Ok(())
    }

    pub(crate) fn remove(&mut self, given: &str) -> Result<(), InvalidPassiveType> {
        let media_type = parse(given)?;
        if media_type.class.is_passive_by_default() {
            self.removed.insert(key(&media_type).to_owned().into());
        } else if !self.added.remove(key(&media_type)) {
            return Err(InvalidPassiveType(format!("{given:?} is not on the passive list")));
        }
        Ok(())
    }
}

/// The one name under which the list holds every spelling of a type.
fn key(media_type: &MediaType) -> &str {
    let essence = &*media_type.essence;
    match media_type.class {
        TypeClass::Format(format) => format.essence(),
        TypeClass::PassiveText if essence.ends_with("+json") => "application/json",
        _ => TextFormat::named(essence).map_or(essence, |text| text.essence()),
    }
}

/// Why no type of this class may be added.
fn danger(class: TypeClass) -> Option<&'static str> {
    match class {
        TypeClass::Active => Some("it is HTML or XML, which runs script"),
        TypeClass::Script => Some("other pages could load it as a script"),
        TypeClass::Multipart => Some("its parts could be of any type"),
        TypeClass::Vague => Some("it could be any file"),
        // Adding it has no effect, since the guard never serves a file under it.
        TypeClass::ForceDownload => None,
        TypeClass::PassiveText
        | TypeClass::ReadableText
        | TypeClass::Format(_)
        | TypeClass::Stream { .. }
        | TypeClass::Unknown => None,
    }
}

fn parse(given: &str) -> Result<MediaType, InvalidPassiveType> {
    match MimeType::parse(given.as_bytes()) {
        Ok(mime_type) if !given.contains(';') => Ok(MediaType::of(&mime_type).respelt()),
        _ => Err(InvalidPassiveType(format!("{given:?} is not a plain type/subtype, such as text/markdown"))),
    }
}

/// A change to the passive list was refused. The message says why.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InvalidPassiveType(String);

impl fmt::Display for InvalidPassiveType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Error for InvalidPassiveType {}
