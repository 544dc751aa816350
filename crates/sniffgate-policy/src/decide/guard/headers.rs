//! The fields that the guard sends.

use http::{HeaderMap, HeaderName, HeaderValue, header};

use crate::{
    decide::content_type::ContentType,
    header::{
        Edit, NOSNIFF, SERVICE_WORKER_ALLOWED,
        caching::{NO_STORE, NOT_FOR_CDNS},
        security_policy,
        syntax::only_line,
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
    pub(super) links: Option<Vec<HeaderValue>>,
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
    #[inline]
    pub(crate) fn for_each_edit(&self, edit: &mut impl FnMut(Edit)) {
        let set_or_remove = |name, value: Option<&HeaderValue>| match value {
            Some(value) => Edit::Set(name, value.clone()),
            None => Edit::Remove(name),
        };
        edit(Edit::Remove(header::REFRESH));
        edit(Edit::Remove(SERVICE_WORKER_ALLOWED));
        if let Some(links) = &self.links {
            edit(Edit::Remove(header::LINK));
            links.iter().for_each(|link| edit(Edit::Append(header::LINK, link.clone())));
        }
        if !self.is_as_stored {
            edit(set_or_remove(header::CONTENT_TYPE, self.content_type.as_ref().map(|sent| &sent.value)));
            edit(set_or_remove(header::CONTENT_DISPOSITION, self.disposition.as_ref()));
        }
        edit(Edit::Set(header::X_CONTENT_TYPE_OPTIONS, NOSNIFF));
        for policy in &self.origin_policies {
            edit(Edit::Append(header::CONTENT_SECURITY_POLICY, policy.clone()));
        }
        edit(match &self.policy {
            Some(policy) => Edit::Append(header::CONTENT_SECURITY_POLICY, policy.clone()),
            None => Edit::Remove(header::CONTENT_SECURITY_POLICY),
        });
        match &self.caching {
            Caching::AsTheOriginSays => {}
            Caching::Nobody(fields) => {
                fields.iter().cloned().map(Edit::Remove).for_each(&mut *edit);
                edit(Edit::Set(header::CACHE_CONTROL, NO_STORE));
            }
            Caching::NoCdn(fields) => {
                let for_cdns = fields.iter().filter(|name| *name != header::EXPIRES);
                for_cdns.cloned().map(Edit::Remove).for_each(&mut *edit);
                NOT_FOR_CDNS.into_iter().for_each(|(name, value)| edit(Edit::Set(name, value)));
            }
        }
        match &self.vary {
            VaryEdit::Keep => {}
            VaryEdit::Set(names) => edit(Edit::Set(header::VARY, names.clone())),
            VaryEdit::Remove => edit(Edit::Remove(header::VARY)),
        }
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
