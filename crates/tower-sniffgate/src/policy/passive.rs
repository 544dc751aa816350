//! The closed list of types that are served without a sandbox.

use std::{error::Error, fmt};

use sniffgate_engine::{MimeType, format};

use super::kind::{Essence, Kind};

/// An operator's changes to the list. The list itself is [`Kind::is_passive`].
#[derive(Clone, Debug, Default)]
pub(crate) struct PassiveList {
    added: Vec<Essence>,
    removed: Vec<Essence>,
}

impl PassiveList {
    pub(super) fn contains(&self, essence: &str, kind: Kind) -> bool {
        let is_in = |list: &[Essence]| list.iter().any(|listed| listed == essence);
        (kind.is_passive() || is_in(&self.added)) && !is_in(&self.removed)
    }

    pub(crate) fn add(&mut self, given: &str) -> Result<(), InvalidPassiveType> {
        let (essence, kind) = parse(given)?;
        let fault = match kind {
            Kind::Active => "it is HTML or XML, which runs script",
            Kind::Script => "other pages could load it as a script",
            Kind::Multipart => "its parts could be of any type",
            Kind::Vague => "it could be any file",
            Kind::Text | Kind::Format(_) | Kind::Stream { .. } | Kind::Unknown => {
                self.removed.retain(|removed| *removed != essence);
                self.added.push(essence);
                return Ok(());
            }
        };
        Err(InvalidPassiveType(format!("{given:?} cannot be passive: {fault}")))
    }

    pub(crate) fn remove(&mut self, given: &str) -> Result<(), InvalidPassiveType> {
        let (essence, kind) = parse(given)?;
        if !kind.is_passive() && !self.added.contains(&essence) {
            return Err(InvalidPassiveType(format!("{given:?} is not on the passive list")));
        }
        self.removed.push(essence);
        Ok(())
    }
}

/// The name under which the guard would serve `given`, and its kind.
fn parse(given: &str) -> Result<(Essence, Kind), InvalidPassiveType> {
    match MimeType::parse(given.as_bytes()) {
        Ok(mime_type) if !given.contains(';') => {
            let (essence, kind) = Kind::of(&mime_type);
            Ok((format::respell(&essence).map_or(essence, Essence::from), kind))
        }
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
