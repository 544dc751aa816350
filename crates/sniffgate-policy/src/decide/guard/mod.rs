//! The `guard` mode, in two steps: [`choose`] a type, then [`treat`] the response by that type alone.
//!
//! The label, the bytes and the name take part only in the first step. So a wrong guess can cost
//! convenience, but never safety.
//!
//! Both steps go by the response alone, so that a cache can keep one copy for everyone. Where the
//! [asker](crate::request::Asker) matters, `Vary` says so.

mod charset;
mod choose;
mod headers;
mod input;
mod reason;
mod treat;
mod witnesses;
mod xml;

use http::{HeaderMap, HeaderValue};
use sniffgate_engine::format::{Extension, Format};

use self::{
    choose::ServedType,
    headers::{GuardHeaders, VaryEdit},
    input::Subject,
    reason::Reason,
};
pub(crate) use self::{
    headers::Caching,
    input::{GuardInput, ProbeOutcome},
};
pub use self::{reason::Witness, treat::Action};
use super::content_type::ContentType;
use crate::{
    evidence::SkipReason,
    header::disposition::Disposition,
    settings::Settings,
    types::{MediaType, TypeClass},
};

/// The guard's part of a decision.
#[derive(Clone, Debug)]
pub(super) struct GuardDecision {
    pub(super) action: Action,
    /// Absent if no type was chosen.
    pub(super) reason: Option<Reason>,
    pub(super) format: Option<Format>,
    /// The format that the file's name stands for.
    pub(super) named_format: Option<Format>,
    /// Whether every byte that the guard wanted was seen.
    pub(super) has_evidence: bool,
    pub(super) is_delegated: bool,
    pub(super) headers: GuardHeaders,
    /// The type whose class chose the treatment.
    treated_as: Option<MediaType>,
    is_error: bool,
}

/// Tells the load of a style sheet for XML, and a navigation, from other requests.
const DESTINATION: HeaderValue = HeaderValue::from_static("Sec-Fetch-Dest");
const AUTHORIZATION: HeaderValue = HeaderValue::from_static("Authorization");
const CREDENTIALS_AND_DESTINATION: HeaderValue =
    HeaderValue::from_static("Authorization, Cookie, Sec-Fetch-Dest");

pub(super) fn decide(settings: &Settings, input: &GuardInput, missing: Option<SkipReason>) -> GuardDecision {
    match &input.subject {
        Subject::File(served) | Subject::Delegated(served) => serve_file(settings, input, served, None),
        Subject::Unseen => {
            let served = choose::without_evidence(&input.witnesses);
            serve_file(settings, input, &served, missing.or(Some(SkipReason::Error)))
        }
        Subject::Empty => serve_empty(settings, input),
        Subject::NotModified => serve_not_modified(settings, input),
        Subject::Stored => serve_as_stored(settings, input),
        Subject::Refused => refuse(settings, input),
    }
}

fn serve_file(
    settings: &Settings,
    input: &GuardInput,
    served: &ServedType,
    missing: Option<SkipReason>,
) -> GuardDecision {
    let replaced = choose::for_attachment(&input.witnesses, served).filter(|_| input.asks_for_attachment());
    let served = replaced.as_ref().unwrap_or(served);
    let is_error = input.witnesses.is_error;
    let is_delegated = matches!(input.subject, Subject::Delegated(_));
    let (media_type, action) = if is_delegated {
        treat::treat_unprotected(settings, &served.media_type)
    } else {
        treat::treat(settings, &served.media_type, served.format, is_error)
    };
    let is_relabelled = input.witnesses.supplied.as_ref() != Some(&media_type.essence);
    let action = if action == Action::None && is_relabelled { Action::Relabel } else { action };

    let essence = media_type.essence.clone();
    let content_type = match (&served.charset, &input.witnesses.boundary) {
        (_, Some(boundary)) => ContentType::with_parameter(essence, "boundary", boundary),
        (Some(charset), None) => ContentType::with_parameter(essence, "charset", charset),
        (None, None) => ContentType::bare(essence),
    };
    // Browsers put a page of their own in the place of an error that is an attachment.
    let is_attachment = !is_error && (action == Action::Download || input.asks_for_attachment());
    let caching = if input.must_not_be_cached(missing) {
        Caching::Nobody(input.caching_fields.clone())
    } else {
        Caching::AsTheOriginSays
    };
    let vary = if input.may_be_xslt(&media_type) {
        VaryEdit::Set(input.vary.with(DESTINATION))
    } else {
        VaryEdit::Keep
    };
    GuardDecision {
        action,
        reason: Some(served.reason),
        format: served.format,
        named_format: input.witnesses.name.and_then(Extension::format),
        has_evidence: missing.is_none() && !is_delegated,
        is_delegated,
        headers: GuardHeaders {
            content_type: Some(content_type),
            disposition: input.disposition.serialize(is_attachment),
            is_attachment,
            is_as_stored: false,
            policy: Some(security_policy(settings, &media_type, action)),
            origin_policies: input.probed_policies.clone(),
            caching,
            vary,
            links: input.links.clone(),
        },
        treated_as: Some(media_type),
        is_error,
    }
}

fn security_policy(settings: &Settings, media_type: &MediaType, action: Action) -> HeaderValue {
    let policy = &settings.security_policy;
    match action {
        Action::None | Action::Relabel => &policy.passive,
        Action::Sandbox | Action::Text if media_type.class == TypeClass::Active => &policy.page,
        _ => &policy.sandboxed,
    }
    .clone()
}

/// An empty reply is no file: it gains no type and no disposition, and nothing counts as repaired.
fn serve_empty(settings: &Settings, input: &GuardInput) -> GuardDecision {
    // The sandbox is there in case the reply is not empty after all. It does not stop these two classes.
    let is_harmless = !matches!(input.witnesses.label.class, TypeClass::Script | TypeClass::Multipart);
    let essence = input.witnesses.supplied.clone().filter(|_| is_harmless);
    let content_type = essence.map(|essence| match &input.witnesses.charset {
        Some(charset) => ContentType::with_parameter(essence, "charset", charset),
        None => ContentType::bare(essence),
    });
    let is_attachment = input.disposition.is_attachment && !input.witnesses.is_error;
    let headers = GuardHeaders {
        content_type,
        disposition: input.disposition.serialize(is_attachment),
        is_attachment,
        links: input.links.clone(),
        ..sandboxed(settings)
    };
    GuardDecision::without_type(Action::None, headers)
}

/// A cache merges a 304's fields over the guarded ones that it holds, so they must not be weaker.
fn serve_not_modified(settings: &Settings, input: &GuardInput) -> GuardDecision {
    let label = &input.witnesses.label;
    let vary = if label.is_binary_format() {
        // Pictures and videos are to be cached once for everyone. The label may be false, though, and then the
        // origin's own `Vary` must not replace the one that the file's bytes earned it.
        VaryEdit::Remove
    } else if input.vary.is_empty() && input.request.has_credentials {
        // Some origins leave their `Vary` off a 304. Ours replaces the cached one, which may keep users apart.
        VaryEdit::Set(CREDENTIALS_AND_DESTINATION)
    } else {
        VaryEdit::Set(input.vary.with(DESTINATION))
    };
    let headers = GuardHeaders { vary, links: input.links.clone(), ..GuardHeaders::default() };
    let Some(action) = treat::active_action(settings, label) else {
        return GuardDecision::without_type(Action::None, headers);
    };
    // These fields replace the cached ones, so they keep the origin's own policy and the file's name.
    let is_attachment = action == Action::Download;
    let headers = GuardHeaders {
        policy: Some(security_policy(settings, label, action)),
        disposition: input.disposition.serialize(true).filter(|_| is_attachment),
        is_attachment,
        origin_policies: input.probed_policies.clone(),
        ..headers
    };
    GuardDecision { treated_as: Some(label.clone()), ..GuardDecision::without_type(action, headers) }
}

/// A tool gets the fields that are stored with the file, and no cache may hand those to a browser.
/// Anyone can forge a signature, so the sandbox stays.
fn serve_as_stored(settings: &Settings, input: &GuardInput) -> GuardDecision {
    let mut headers = GuardHeaders {
        caching: Caching::NoCdn(input.caching_fields.clone()),
        vary: VaryEdit::Set(input.vary.with(AUTHORIZATION)),
        links: input.links.clone(),
        ..sandboxed(settings)
    };
    // A cache would merge a 304's label into the copy that it holds for browsers.
    if !input.is_not_modified() {
        headers.is_as_stored = true;
        headers.content_type = input.witnesses.supplied.clone().map(ContentType::bare);
        headers.is_attachment = input.disposition.is_attachment;
    }
    GuardDecision::without_type(Action::None, headers)
}

/// The fields of the 403 for a browser that asks for a page's XSLT.
fn refuse(settings: &Settings, input: &GuardInput) -> GuardDecision {
    let headers = GuardHeaders {
        caching: Caching::Nobody(input.caching_fields.clone()),
        vary: VaryEdit::Set(DESTINATION),
        ..sandboxed(settings)
    };
    GuardDecision::without_type(Action::Refuse, headers)
}

fn sandboxed(settings: &Settings) -> GuardHeaders {
    GuardHeaders { policy: Some(settings.security_policy.sandboxed.clone()), ..GuardHeaders::default() }
}

impl GuardDecision {
    fn without_type(action: Action, headers: GuardHeaders) -> Self {
        Self {
            action,
            reason: None,
            format: None,
            named_format: None,
            has_evidence: false,
            is_delegated: false,
            headers,
            treated_as: None,
            is_error: false,
        }
    }

    pub(super) fn served_type(&self) -> Option<&str> {
        self.headers.content_type.as_ref().map(|content_type| &*content_type.essence)
    }

    /// Whether a second guard may pass the response on as it is: nothing has undone this decision since it
    /// was applied to `headers`, and that guard's `settings` would not be stricter.
    pub(super) fn satisfies(&self, settings: &Settings, headers: &HeaderMap) -> bool {
        // The request may have been signed on its way from that guard to this one.
        let is_intact = !self.headers.is_as_stored
            && self.headers.are_in(headers)
            && (!self.headers.is_attachment || Disposition::read(headers).is_attachment);
        let is_strict_enough = self.treated_as.as_ref().is_none_or(|media_type| {
            let (_, required) = treat::treat(settings, media_type, self.format, self.is_error);
            [Action::None, self.action].contains(&required) || self.action == Action::Download
        });
        let own = &settings.security_policy;
        let has_same_directives = self
            .headers
            .policy
            .as_ref()
            .is_none_or(|sent| [&own.passive, &own.sandboxed, &own.page].contains(&sent));
        is_intact && is_strict_enough && has_same_directives
    }
}
