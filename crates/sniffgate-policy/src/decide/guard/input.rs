//! What the guard knows of one response, and whether bytes or a probe could tell it more.

use http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode, header};
use sniffgate_engine::{Answer, Label, Prefix, Profile, format::Extension};

use super::{
    choose::{self, ServedType},
    witnesses::Witnesses,
    xml,
};
use crate::{
    evidence::SkipReason,
    header::{
        ResponseFields,
        caching::{Vary, is_caching_field},
        disposition::Disposition,
        link,
        version::{Version, file_length},
    },
    request::{Asker, RequestInfo},
    settings::Settings,
    types::{MediaType, TypeClass, extension_of, extension_of_path},
};

#[derive(Debug)]
pub(crate) struct GuardInput {
    pub(super) subject: Subject,
    pub(super) witnesses: Witnesses,
    pub(super) disposition: Disposition,
    /// The origin's fields that a cache would obey in the place of `Cache-Control`.
    pub(super) caching_fields: Vec<HeaderName>,
    pub(super) vary: Vary,
    /// The origin's links that may stay, if any must go.
    pub(super) links: Option<Vec<u8>>,
    /// The origin's own security policies, if this response lacked them and a probe showed them.
    pub(super) probed_policies: Vec<HeaderValue>,
    pub(super) request: RequestInfo,
    status: StatusCode,
    /// Whether this is a 206 or a 304 that may have left out fields which the client has cached.
    is_abridged: bool,
    /// That of a response which a probe could complete.
    version: Option<Box<Version>>,
    probe: Option<ProbeOutcome>,
    /// Whether the file may be XML, once its first bytes have told.
    may_be_xml: Option<bool>,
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
    /// The name of a file, which a server in front will send under this response's type and disposition.
    Delegated(ServedType),
    /// Whatever it holds, a tool gets it as it is stored.
    Stored,
    /// Whatever it holds, it would run as XSLT.
    Refused,
}

/// How far a probe got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ProbeOutcome {
    /// The head of its answer was accepted. Its body may yet fail to give evidence.
    Answered,
    Failed,
}

impl GuardInput {
    /// For a response of which only the status is known.
    #[inline(always)]
    pub(crate) fn new(settings: &Settings, request: &RequestInfo, status: StatusCode) -> Self {
        Self {
            subject: Subject::Unseen,
            witnesses: Witnesses::none(settings),
            disposition: Disposition::default(),
            caching_fields: Vec::new(),
            vary: Vary::default(),
            links: None,
            probed_policies: Vec::new(),
            request: request.clone(),
            status,
            is_abridged: false,
            version: None,
            probe: None,
            may_be_xml: None,
        }
    }

    /// Reads the head, once. `supplied` is the type of `label`, which today's standard has read from `fields`.
    pub(crate) fn read(
        &mut self,
        settings: &Settings,
        fields: &ResponseFields<'_>,
        label: &Label<'_>,
        supplied: Option<&MediaType>,
    ) {
        let headers = fields.all;
        if fields.has_disposition {
            self.disposition = Disposition::read(headers);
        }
        if fields.has_vary {
            self.vary = Vary::read(headers);
        }
        if fields.has_link {
            self.links = link::without_loads(headers);
        }
        if fields.has_caching_field {
            let names =
                headers.keys().filter(|name| *name != header::CACHE_CONTROL && is_caching_field(name));
            self.caching_fields = names.cloned().collect();
        }
        // nginx sends the file with a 200, whatever the application's status.
        if fields.delegated.is_some() {
            self.status = StatusCode::OK;
        }
        let (request, status) = (&self.request, self.status);
        let name = name(request, &self.disposition, fields.delegated);
        self.witnesses.read(settings, status, label, supplied, name);
        let witnesses = &self.witnesses;

        let is_empty_reply =
            !request.is_read() && headers.get(header::CONTENT_LENGTH).is_some_and(|it| it == "0");
        self.subject = match (request.asker, status) {
            (Asker::XsltLoader, _) => Subject::Refused,
            _ if fields.delegated.is_some() => Subject::Delegated(choose::without_evidence(witnesses)),
            (Asker::Tool, _) => Subject::Stored,
            (_, StatusCode::NOT_MODIFIED) => Subject::NotModified,
            (_, StatusCode::NO_CONTENT | StatusCode::RESET_CONTENT) => Subject::Empty,
            _ if is_empty_reply => Subject::Empty,
            _ => choose::from_label_alone(witnesses).map_or(Subject::Unseen, Subject::File),
        };
        self.is_abridged = match self.subject {
            Subject::Unseen => {
                status == StatusCode::PARTIAL_CONTENT && request.has_if_range && witnesses.supplied.is_none()
            }
            // Only under an active label does the guard send fields that replace the cached ones.
            Subject::NotModified => {
                witnesses.label.class == TypeClass::Active
                    && !(fields.has_disposition && headers.contains_key(header::CONTENT_SECURITY_POLICY))
            }
            _ => false,
        };
        if self.is_abridged || (request.is_read() && is_excerpt(request, status) && status.is_success()) {
            self.version = Some(Box::new(Version::of(status, headers)));
        }
        // The head of an empty file tells all that its body would.
        if request.method == Method::HEAD && file_length(status, headers) == Some(0) {
            let _ = self.examine(Prefix::complete(b""));
        }
    }

    pub(crate) fn is_refused(&self) -> bool {
        matches!(self.subject, Subject::Refused)
    }

    pub(super) fn is_not_modified(&self) -> bool {
        self.status == StatusCode::NOT_MODIFIED
    }

    pub(crate) fn wants_evidence(&self) -> bool {
        matches!(self.subject, Subject::Unseen)
    }

    /// Whether the label makes it likely that the whole window will be read as text.
    pub(crate) fn expects_text(&self) -> bool {
        matches!(
            self.witnesses.label.class,
            TypeClass::Vague | TypeClass::PassiveText | TypeClass::ReadableText
        )
    }

    /// Chooses the type, if `prefix` is enough for that.
    pub(crate) fn examine(&mut self, prefix: Prefix<'_>) -> Answer<()> {
        if !self.wants_evidence() {
            return Ok(());
        }
        self.may_be_xml = Some(xml::may_open(prefix)?);
        self.subject = match prefix.bytes() {
            [] if !self.request.is_read() && prefix.is_final() => Subject::Empty,
            _ => Subject::File(choose::from_evidence(&self.witnesses, prefix)?),
        };
        Ok(())
    }

    /// Whether a request for the start of the file could change the answer. `missing` is why the body did not
    /// show that start, and `is_readable` whether the file's coding lets any body show it.
    pub(crate) fn wants_probe(&self, missing: Option<SkipReason>, is_readable: bool) -> bool {
        let lacks_the_start = matches!(missing, Some(SkipReason::Partial | SkipReason::NoBody));
        // A player asks for many ranges, and a store refuses a GET that was presigned as a HEAD. There a probe
        // is worth its cost only if the label is no good.
        let is_cheap = self.request.method == Method::HEAD && !self.request.is_presigned_head;
        let wants_bytes = self.wants_evidence() && (is_cheap || !choose::is_label_credible(&self.witnesses));
        self.version.is_some() && (self.is_abridged || (lacks_the_start && is_readable && wants_bytes))
    }

    /// Whether the answer to a probe is about the same version of the file.
    pub(crate) fn accepts_probe(&self, status: StatusCode, headers: &HeaderMap) -> bool {
        matches!(status, StatusCode::OK | StatusCode::PARTIAL_CONTENT)
            && self.version.as_ref().is_some_and(|version| version.is_that_of(status, headers))
    }

    pub(crate) fn record_probe(&mut self, outcome: ProbeOutcome) {
        self.probe = Some(outcome);
    }

    /// Takes the label, the disposition and the origin's policies from a probe's head, if this response
    /// had no label or is abridged.
    pub(crate) fn complete_from_probe(&mut self, settings: &Settings, fields: &ResponseFields<'_>) {
        if !self.is_abridged && self.witnesses.supplied.is_some() {
            return;
        }
        self.probed_policies = fields.all.get_all(header::CONTENT_SECURITY_POLICY).iter().cloned().collect();
        if fields.has_disposition {
            self.disposition = Disposition::read(fields.all);
        }
        if !self.is_not_modified() {
            let label = Label::read(Profile::Whatwg, &fields.for_sniffing);
            let supplied = label.mime_type().map(MediaType::of);
            let name = name(&self.request, &self.disposition, None);
            self.witnesses = Witnesses::none(settings);
            self.witnesses.read(settings, self.status, &label, supplied.as_ref(), name);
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
        let is_doubted = self.probe.is_some() && !choose::is_label_credible(&self.witnesses);
        lacks_label || missing.is_some_and(|reason| reason.is_temporary() || is_doubted || is_vague_excerpt)
    }

    /// Whether a cache that handed this response to a browser as XSLT could make it run. Without the file's
    /// start, the type that is `served` is believed only of a response that does not hold that start.
    pub(super) fn may_be_xslt(&self, served: &MediaType) -> bool {
        let lacks_the_start =
            is_excerpt(&self.request, self.status) || matches!(self.subject, Subject::Delegated(_));
        self.request.is_read() && self.may_be_xml.unwrap_or(!(lacks_the_start && served.is_binary_format()))
    }
}

/// Whether the response describes a file without holding all of it.
fn is_excerpt(request: &RequestInfo, status: StatusCode) -> bool {
    request.method == Method::HEAD || status == StatusCode::PARTIAL_CONTENT
}

/// The extension of the origin's `filename`, or else of the file that is `delegated`, or else of the path. The
/// reply to a write is not the file there.
fn name(
    request: &RequestInfo,
    disposition: &Disposition,
    delegated: Option<&HeaderValue>,
) -> Option<Extension> {
    match disposition.file_name() {
        Some(file_name) => extension_of(file_name),
        None => delegated
            .and_then(|target| extension_of_path(&String::from_utf8_lossy(target.as_bytes())))
            .or(request.extension.filter(|_| request.is_read())),
    }
}
