//! The fields that the guard sends.

use http::{HeaderMap, HeaderName, HeaderValue, header};

use crate::{
    decide::content_type::ContentType,
    header::{Edit, NOSNIFF, SERVICE_WORKER_ALLOWED, caching::NO_STORE, security_policy, syntax::only_line},
};

#[derive(Clone, Debug)]
pub(crate) struct GuardHeaders {
    pub(super) content_type: Option<ContentType>,
    /// Sent beside the origin's own. With `None` neither is sent, so that a cache keeps those that it has.
    pub(super) policy: Option<HeaderValue>,
    /// The origin's own policies, where only a probe showed them.
    pub(super) origin_policies: Vec<HeaderValue>,
    pub(super) disposition: Option<HeaderValue>,
    pub(crate) is_attachment: bool,
    /// If the response must not be cached, the origin's fields that would let a cache keep it anyway.
    pub(crate) no_store: Option<Vec<HeaderName>>,
}

impl GuardHeaders {
    /// A security policy, and no type or disposition.
    pub(super) fn with_policy(policy: Option<HeaderValue>) -> Self {
        Self {
            content_type: None,
            policy,
            origin_policies: Vec::new(),
            disposition: None,
            is_attachment: false,
            no_store: None,
        }
    }

    #[inline]
    pub(crate) fn for_each_edit(&self, edit: &mut impl FnMut(Edit)) {
        let set_or_remove = |name, value: Option<&HeaderValue>| match value {
            Some(value) => Edit::Set(name, value.clone()),
            None => Edit::Remove(name),
        };
        edit(Edit::Remove(header::REFRESH));
        edit(Edit::Remove(SERVICE_WORKER_ALLOWED));
        edit(set_or_remove(header::CONTENT_TYPE, self.content_type.as_ref().map(|sent| &sent.value)));
        edit(Edit::Set(header::X_CONTENT_TYPE_OPTIONS, NOSNIFF));
        for policy in &self.origin_policies {
            edit(Edit::Append(header::CONTENT_SECURITY_POLICY, policy.clone()));
        }
        edit(match &self.policy {
            Some(policy) => Edit::Append(header::CONTENT_SECURITY_POLICY, policy.clone()),
            None => Edit::Remove(header::CONTENT_SECURITY_POLICY),
        });
        edit(set_or_remove(header::CONTENT_DISPOSITION, self.disposition.as_ref()));
        if let Some(caching_fields) = &self.no_store {
            caching_fields.iter().cloned().map(Edit::Remove).for_each(&mut *edit);
            edit(Edit::Set(header::CACHE_CONTROL, NO_STORE));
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
