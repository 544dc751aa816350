//! Step 2: whether a type is sent inline, in a sandbox or as a download. The guard's safety rests on this file.

use sniffgate_engine::{format::Format, named_enum};

use crate::{
    settings::{Active, Settings},
    types::{MediaType, TypeClass},
};

named_enum! {
    /// What is done to a response, beyond annotating it and sending its type with `nosniff`.
    pub enum Action {
        /// Its type stands.
        None = "none",
        /// It gets another type.
        Relabel = "relabel",
        /// It is shown as source, in a sandbox.
        Text = "text",
        /// It is shown in a sandbox.
        Sandbox = "sandbox",
        /// It is a sandboxed attachment.
        Download = "download",
        /// It is withheld, and the client gets a 403.
        Refuse = "refuse",
    }
}

/// The type to send for the `chosen` one, and its treatment. [`Action::None`] means no sandbox.
///
/// `found` is the format of the bytes. An error or a redirect is always shown, in a sandbox.
pub(super) fn treat(
    settings: &Settings,
    chosen: &MediaType,
    found: Option<Format>,
    is_error: bool,
) -> (MediaType, Action) {
    // A format that the operator took off the list must not get back on under another label that fits it.
    let is_removed = found.is_some_and(|format| settings.has_removed(&MediaType::of_format(format)));
    match active_action(settings, chosen) {
        Some(Action::Text) => {
            // An operator who took plain text off the list wants none of it shown.
            let may_show = is_error || settings.is_passive(&MediaType::PLAIN_TEXT);
            (MediaType::PLAIN_TEXT, if may_show { Action::Text } else { Action::Download })
        }
        _ if is_error => (chosen.clone(), Action::Sandbox),
        Some(action) => (chosen.clone(), action),
        None if settings.is_passive(chosen) && !is_removed => (chosen.clone(), Action::None),
        None => (chosen.clone(), Action::Download),
    }
}

/// As [`treat`], for a file that a server in front will send with neither the security policy nor `nosniff`.
/// The type and the disposition must be enough, whatever the operator chose for pages.
pub(super) fn treat_unprotected(settings: &Settings, chosen: &MediaType) -> (MediaType, Action) {
    match chosen.class {
        // `<img>` shows SVG under no other type.
        TypeClass::Active if !chosen.is_svg() => (MediaType::BINARY, Action::Download),
        // WebKit sniffs plain text into HTML, whatever its charset.
        _ if settings.is_passive(chosen) && *chosen != MediaType::PLAIN_TEXT => {
            (chosen.clone(), Action::None)
        }
        _ => (chosen.clone(), Action::Download),
    }
}

/// What the operator chose for this type, if it is active.
pub(super) fn active_action(settings: &Settings, media_type: &MediaType) -> Option<Action> {
    (media_type.class == TypeClass::Active).then(|| match settings.active {
        Active::Sandbox => Action::Sandbox,
        Active::Text if !media_type.is_svg() => Action::Text,
        Active::Text | Active::Download => Action::Download,
    })
}
