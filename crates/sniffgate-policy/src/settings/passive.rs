//! The closed list of types that are served without a sandbox.

use std::collections::BTreeSet;

use sniffgate_engine::{MimeType, format::TextFormat};

use super::{InvalidSetting, Settings};
use crate::types::{Essence, MediaType, TypeClass};

/// Types that are added to the default list, which is [`TypeClass::is_passive_by_default`], or taken off it.
///
/// Each is held under its [`key`], so that a change applies to all its labels.
pub(super) type TypeSet = BTreeSet<Essence>;

impl Settings {
    pub(crate) fn is_passive(&self, media_type: &MediaType) -> bool {
        if media_type.class.is_passive_by_default() {
            !self.has_removed(media_type)
        } else {
            self.has_added(media_type)
        }
    }

    /// No file is served under a label that only forces a download, so adding one does nothing.
    pub(crate) fn has_added(&self, media_type: &MediaType) -> bool {
        !self.trust_as_passive.is_empty()
            && media_type.class != TypeClass::ForceDownload
            && self.trust_as_passive.contains(key(media_type))
    }

    pub(crate) fn has_removed(&self, media_type: &MediaType) -> bool {
        !self.remove_passive.is_empty() && self.remove_passive.contains(key(media_type))
    }

    pub(super) fn add_passive(&mut self, given: &str) -> Result<(), InvalidSetting> {
        let media_type = parse_trusted(given)?;
        if media_type.class.is_passive_by_default() {
            self.remove_passive.remove(key(&media_type));
        } else {
            self.trust_as_passive.insert(key(&media_type).to_owned().into());
        }
        Ok(())
    }

    pub(super) fn take_off_passive(&mut self, given: &str) -> Result<(), InvalidSetting> {
        let media_type = parse(given)?;
        if media_type.class.is_passive_by_default() {
            self.remove_passive.insert(key(&media_type).to_owned().into());
        } else if !self.trust_as_passive.remove(key(&media_type)) {
            return Err(InvalidSetting(format!("{given:?} is not on the passive list")));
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

/// A type that may be added to the list.
pub(super) fn parse_trusted(given: &str) -> Result<MediaType, InvalidSetting> {
    let media_type = parse(given)?;
    let danger = match media_type.class {
        TypeClass::Active => "it is HTML or XML, which runs script",
        TypeClass::Script => "other pages could load it as a script",
        TypeClass::Multipart => "its parts could be of any type",
        TypeClass::Vague => "it could be any file",
        TypeClass::PassiveText
        | TypeClass::ForceDownload
        | TypeClass::ReadableText
        | TypeClass::Format(_)
        | TypeClass::Stream { .. }
        | TypeClass::Unknown => return Ok(media_type),
    };
    Err(InvalidSetting(format!("{given:?} cannot be passive: {danger}")))
}

pub(super) fn parse(given: &str) -> Result<MediaType, InvalidSetting> {
    match MimeType::parse(given.as_bytes()) {
        Ok(mime_type) if !given.contains(';') => Ok(MediaType::of(&mime_type).respelt()),
        _ => Err(InvalidSetting(format!("{given:?} is not a plain type/subtype, such as text/markdown"))),
    }
}
