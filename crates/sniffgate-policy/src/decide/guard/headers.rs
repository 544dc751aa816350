//! The fields that the guard sends.

use http::{HeaderMap, HeaderName, HeaderValue, header};

use crate::{
    decide::content_type::ContentType,
    header::{
        Editor, NOSNIFF, SERVICE_WORKER_ALLOWED,
        caching::{NO_STORE, NOT_FOR_CDNS},
        security_policy,
        syntax::{field_value, only_line},
    },
};

/// By default there is no type, disposition or security policy, and the origin's other fields stay.
#[derive(Clone, Debug, Default)]
pub(crate) struct GuardHeaders {
    pub(super) content_type: Option<ContentType>,
    pub(super) disposition: Option<HeaderValue>,
    pub(crate) is_attachment: bool,
    /// Whether the origin's type and disposition stay byte for byte, in the place of those above.
    pub(super) is_as_stored: bool,
    /// Sent beside the origin's own. With `None` neither is sent, so that a cache keeps those that it has.
    pub(super) policy: Option<HeaderValue>,
    /// The origin's own policies, where only a probe showed them.
    pub(super) origin_policies: Vec<HeaderValue>,
    pub(crate) caching: Caching,
    pub(super) vary: VaryEdit,
    /// The origin's links that stay, if any must go.
    pub(super) links: Option<Vec<u8>>,
}

/// Who may keep a response. The lists are the origin's fields that a cache obeys in the place of `Cache-Control`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) enum Caching {
    #[default]
    AsTheOriginSays,
    Nobody(Vec<HeaderName>),
    /// `Cache-Control` and `Expires` stay, since they are stored with the file.
    NoCdn(Vec<HeaderName>),
}

#[derive(Clone, Debug, Default)]
pub(super) enum VaryEdit {
    #[default]
    Keep,
    Set(HeaderValue),
    Remove,
}

impl GuardHeaders {
    pub(crate) fn edit(&self, head: &mut impl Editor) {
        head.unset(&header::REFRESH);
        head.unset(&SERVICE_WORKER_ALLOWED);
        if let Some(links) = &self.links {
            head.set_or_unset(header::LINK, (!links.is_empty()).then(|| field_value(links.as_slice())));
        }
        if !self.is_as_stored {
            head.set_or_unset(
                header::CONTENT_TYPE,
                self.content_type.as_ref().map(|sent| sent.value.clone()),
            );
            head.set_or_unset(header::CONTENT_DISPOSITION, self.disposition.clone());
        }
        head.set(header::X_CONTENT_TYPE_OPTIONS, NOSNIFF);
        for policy in &self.origin_policies {
            head.add(header::CONTENT_SECURITY_POLICY, policy.clone());
        }
        match &self.policy {
            Some(policy) => head.add(header::CONTENT_SECURITY_POLICY, policy.clone()),
            None => head.unset(&header::CONTENT_SECURITY_POLICY),
        }
        match &self.caching {
            Caching::AsTheOriginSays => {}
            Caching::Nobody(fields) => {
                fields.iter().for_each(|name| head.unset(name));
                head.set(header::CACHE_CONTROL, NO_STORE);
            }
            Caching::NoCdn(fields) => {
                fields.iter().filter(|name| *name != header::EXPIRES).for_each(|name| head.unset(name));
                NOT_FOR_CDNS.into_iter().for_each(|(name, value)| head.set(name, value));
            }
        }
        match &self.vary {
            VaryEdit::Keep => {}
            VaryEdit::Set(names) => head.set(header::VARY, names.clone()),
            VaryEdit::Remove => head.unset(&header::VARY),
        }
    }

    /// How many fields are sent, but for the type and the rare ones.
    pub(crate) fn fields_beside_the_type(&self) -> usize {
        let optional =
            [self.policy.is_some(), self.disposition.is_some(), matches!(self.vary, VaryEdit::Set(_))];
        1 + optional.into_iter().filter(|&is_sent| is_sent).count()
    }

    /// Whether `headers` have this type, `nosniff`, this security policy or a stricter one, and no field
    /// that the guard removes.
    pub(crate) fn are_in(&self, headers: &HeaderMap) -> bool {
        let has_type = match &self.content_type {
            Some(sent) => {
                only_line(headers, header::CONTENT_TYPE).is_some_and(|line| has_essence(line, &sent.essence))
            }
            None => !headers.contains_key(header::CONTENT_TYPE),
        };
        let has_policy = match &self.policy {
            Some(policy) => security_policy::is_sent(policy, headers),
            None => !headers.contains_key(header::CONTENT_SECURITY_POLICY),
        };
        has_type
            && has_policy
            && only_line(headers, header::X_CONTENT_TYPE_OPTIONS) == Some(&NOSNIFF)
            && !headers.contains_key(header::REFRESH)
            && !headers.contains_key(SERVICE_WORKER_ALLOWED)
    }
}

/// Whether a `Content-Type` line starts with `essence`, and has no comma that could start a second type.
fn has_essence(line: &HeaderValue, essence: &str) -> bool {
    let rest = line.as_bytes().strip_prefix(essence.as_bytes());
    rest.is_some_and(|rest| matches!(rest, [] | [b';', ..]) && !rest.contains(&b','))
}
