//! What a decision needs from the request, removing its conditions for `revalidate`, and making a probe of it.

use http::{HeaderName, Method, Request, header};
use sniffgate_engine::format::Extension;

use crate::{
    header::{Edit, signature, syntax::field_value},
    settings::{Mode, Settings},
    types::extension_of_path,
};

/// The conditions that can turn a GET into a 304.
const CACHE_CONDITIONS: [HeaderName; 2] = [header::IF_NONE_MATCH, header::IF_MODIFIED_SINCE];

/// Fields that describe the client's own request rather than its right to the file.
const NOT_FOR_A_PROBE: [HeaderName; 8] = [
    header::CONTENT_LENGTH,
    header::EXPECT,
    header::IF_MODIFIED_SINCE,
    header::IF_NONE_MATCH,
    header::IF_RANGE,
    header::TRAILER,
    header::TRANSFER_ENCODING,
    header::UPGRADE,
];

/// The little that a decision needs from a request, to keep until the response comes.
#[derive(Clone, Debug)]
pub struct RequestInfo {
    pub(crate) method: Method,
    pub(crate) extension: Option<Extension>,
    pub(crate) has_if_range: bool,
}

impl RequestInfo {
    /// For a request of which only the method and the URL's path are known. The path may be empty.
    pub fn new(method: &Method, path: &str) -> Self {
        Self { method: method.clone(), extension: extension_of_path(path), has_if_range: false }
    }

    /// Reads a request's head.
    pub fn of<B>(request: &Request<B>) -> Self {
        let has_if_range = request.headers().contains_key(header::IF_RANGE);
        Self { has_if_range, ..Self::new(request.method(), request.uri().path()) }
    }

    /// Whether the request asks for the file at its path.
    pub(crate) fn is_read(&self) -> bool {
        is_read(&self.method)
    }
}

fn is_read(method: &Method) -> bool {
    matches!(*method, Method::GET | Method::HEAD)
}

/// Makes the [`edits`], and returns them.
pub(crate) fn edit<B>(settings: &Settings, request: &mut Request<B>) -> Vec<Edit> {
    let edits = edits(settings, request);
    edits.iter().for_each(|edit| edit.clone().apply(request.headers_mut()));
    edits
}

/// A guard that does not revalidate drops the conditions from reads, so that browsers fetch again.
pub(crate) fn edits<B>(settings: &Settings, request: &Request<B>) -> Vec<Edit> {
    if settings.revalidate || settings.mode != Mode::Guard || !is_read(request.method()) {
        return Vec::new();
    }
    CACHE_CONDITIONS
        .into_iter()
        .filter(|name| request.headers().contains_key(name) && !signature::covers_condition(request, name))
        .map(Edit::Remove)
        .collect()
}

/// A GET for the window alone, if the answer to `request` could be a HEAD's, a 206 or a 304.
pub(crate) fn probe<B>(settings: &Settings, request: &Request<B>) -> Option<Request<()>> {
    if settings.mode != Mode::Guard || !settings.probe {
        return None;
    }
    let has = |name: &HeaderName| request.headers().contains_key(name);
    let may_need_one = match *request.method() {
        Method::HEAD => true,
        Method::GET => has(&header::RANGE) || CACHE_CONDITIONS.iter().any(has),
        _ => false,
    };
    if !may_need_one {
        return None;
    }
    let mut probe = Request::new(());
    *probe.uri_mut() = request.uri().clone();
    *probe.version_mut() = request.version();
    *probe.extensions_mut() = request.extensions().clone();
    let headers = probe.headers_mut();
    headers.clone_from(request.headers());
    for name in NOT_FOR_A_PROBE {
        headers.remove(name);
    }
    headers.insert(header::RANGE, field_value(format!("bytes=0-{}", settings.window.get() - 1)));
    Some(probe)
}
