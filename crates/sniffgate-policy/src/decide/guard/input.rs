//! What the guard knows of one response, and whether bytes or a probe could tell it more.

use http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode, header};
use sniffgate_engine::{Answer, Label, Prefix, format::Extension};

use super::{
    choose::{self, ServedType},
    witnesses::Witnesses,
};
use crate::{
    evidence::SkipReason,
    header::{
        caching::{is_caching_field, strong_etag},
        disposition::Disposition,
    },
    request::RequestInfo,
    settings::Settings,
    types::{MediaType, TypeClass, extension_of},
};

#[derive(Debug)]
pub(crate) struct GuardInput {
    pub(super) subject: Subject,
    pub(super) witnesses: Witnesses,
    pub(super) disposition: Disposition,
    /// The origin's fields that a cache would obey in the place of `Cache-Control`.
    pub(super) caching_fields: Vec<HeaderName>,
    /// The origin's own security policies, if this response lacked them and a probe showed them.
    pub(super) probed_policies: Vec<HeaderValue>,
    request: RequestInfo,
    status: StatusCode,
    /// Whether this is a 206 or a 304 that may have left out fields which the client has cached.
    is_abridged: bool,
    /// The strong `ETag` of a response that does not hold the whole file. A probe needs it.
    validator: Option<HeaderValue>,
    probe: Option<ProbeOutcome>,
}

/// What a response turned out to hold.
#[derive(Debug)]
pub(super) enum Subject {
    /// Bytes are wanted to tell.
    Unseen,
    File(ServedType),
    /// Nothing: it is a 204 or a 205, or an empty reply to a write.
    Empty,
    NotModified,
}

/// How far a probe got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ProbeOutcome {
    /// The head of its answer was accepted. Its body may yet fail to give evidence.
    Answered,
    Failed,
}

impl GuardInput {
    /// `supplied` is the type of `label`, which today's standard has read from `headers`.
    pub(crate) fn read(
        settings: &Settings,
        request: &RequestInfo,
        status: StatusCode,
        headers: &HeaderMap,
        label: &Label<'_>,
        supplied: Option<MediaType>,
    ) -> Self {
        let disposition = Disposition::read(headers);
        let witnesses = Witnesses::new(settings, status, label, supplied, name(request, &disposition));
        let is_abridged = match status {
            StatusCode::PARTIAL_CONTENT => request.has_if_range && witnesses.supplied.is_none(),
            // Only under an active label does the guard send fields that replace the cached ones.
            StatusCode::NOT_MODIFIED => {
                witnesses.label.class == TypeClass::Active
                    && !(headers.contains_key(header::CONTENT_DISPOSITION)
                        && headers.contains_key(header::CONTENT_SECURITY_POLICY))
            }
            _ => false,
        };
        let is_empty_reply =
            !request.is_read() && headers.get(header::CONTENT_LENGTH).is_some_and(|it| it == "0");
        let subject = match status {
            StatusCode::NOT_MODIFIED => Subject::NotModified,
            StatusCode::NO_CONTENT | StatusCode::RESET_CONTENT => Subject::Empty,
            _ if is_empty_reply => Subject::Empty,
            _ => choose::from_label_alone(&witnesses).map_or(Subject::Unseen, Subject::File),
        };
        let may_probe =
            is_abridged || (request.is_read() && is_excerpt(request, status) && status.is_success());
        let caching_fields =
            headers.keys().filter(|name| *name != header::CACHE_CONTROL && is_caching_field(name));
        Self {
            subject,
            witnesses,
            disposition,
            caching_fields: caching_fields.cloned().collect(),
            probed_policies: Vec::new(),
            request: request.clone(),
            status,
            is_abridged,
            validator: may_probe.then(|| strong_etag(headers).cloned()).flatten(),
            probe: None,
        }
    }

    pub(crate) fn wants_evidence(&self) -> bool {
        matches!(self.subject, Subject::Unseen)
    }

    /// Chooses the type, if `prefix` is enough for that.
    pub(crate) fn examine(&mut self, prefix: Prefix<'_>) -> Answer<()> {
        if !self.wants_evidence() {
            return Ok(());
        }
        self.subject = match prefix.bytes() {
            [] if !self.request.is_read() && prefix.is_final() => Subject::Empty,
            _ => Subject::File(choose::from_evidence(&self.witnesses, prefix)?),
        };
        Ok(())
    }

    /// Whether a request for the start of the file could tell more. `missing` is why the body did not.
    pub(crate) fn wants_probe(&self, missing: Option<SkipReason>) -> bool {
        let lacks_the_start = matches!(missing, Some(SkipReason::Partial | SkipReason::NoBody));
        self.validator.is_some()
            && (self.is_abridged
                || (lacks_the_start && self.wants_evidence() && !choose::is_label_credible(&self.witnesses)))
    }

    /// Whether the answer to a probe is about the very same version of the file.
    pub(crate) fn accepts_probe(&self, status: StatusCode, headers: &HeaderMap) -> bool {
        matches!(status, StatusCode::OK | StatusCode::PARTIAL_CONTENT)
            && self.validator.is_some()
            && strong_etag(headers) == self.validator.as_ref()
    }

    pub(crate) fn record_probe(&mut self, outcome: ProbeOutcome) {
        self.probe = Some(outcome);
    }

    /// Takes the label, the disposition and the origin's policies from a probe's head, if this response
    /// had no label or is abridged.
    pub(crate) fn complete_from_probe(
        &mut self,
        settings: &Settings,
        headers: &HeaderMap,
        label: &Label<'_>,
    ) {
        if !self.is_abridged && self.witnesses.supplied.is_some() {
            return;
        }
        self.probed_policies = headers.get_all(header::CONTENT_SECURITY_POLICY).iter().cloned().collect();
        if headers.contains_key(header::CONTENT_DISPOSITION) {
            self.disposition = Disposition::read(headers);
        }
        if self.status != StatusCode::NOT_MODIFIED {
            let supplied = label.mime_type().map(MediaType::of);
            let name = name(&self.request, &self.disposition);
            self.witnesses = Witnesses::new(settings, self.status, label, supplied, name);
            self.subject = choose::from_label_alone(&self.witnesses).map_or(Subject::Unseen, Subject::File);
        }
    }

    pub(super) fn asks_for_attachment(&self) -> bool {
        self.disposition.is_attachment || self.witnesses.forces_download()
    }

    /// Whether the type was chosen without something that the next response for this file may well have.
    /// A cache would keep the guess, or merge it over the right type.
    pub(super) fn must_not_be_cached(&self, missing: Option<SkipReason>) -> bool {
        let lacks_label = self.is_abridged && self.probe != Some(ProbeOutcome::Answered);
        let is_vague_excerpt =
            is_excerpt(&self.request, self.status) && self.witnesses.label.class.is_vague();
        lacks_label
            || missing.is_some_and(|reason| reason.is_temporary() || self.probe.is_some() || is_vague_excerpt)
    }
}

/// Whether the response describes a file without holding all of it.
fn is_excerpt(request: &RequestInfo, status: StatusCode) -> bool {
    request.method == Method::HEAD || status == StatusCode::PARTIAL_CONTENT
}

/// The extension of the origin's `filename`, or else of the path. The reply to a write is not the file there.
fn name(request: &RequestInfo, disposition: &Disposition) -> Option<Extension> {
    match disposition.file_name() {
        Some(file_name) => extension_of(file_name),
        None => request.extension.filter(|_| request.is_read()),
    }
}
