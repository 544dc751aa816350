//! The request: who asks, the edits to it, and the probe that is made of it.

use http::{HeaderMap, HeaderName, HeaderValue, Method, Request, header};
use sniffgate_engine::{Window, format::Extension};

use crate::{
    header::{
        Edit, content_range, signature,
        syntax::{field_value, only_line},
    },
    settings::{Mode, Settings},
    types::extension_of_path,
};

const SEC_FETCH_DEST: &str = "sec-fetch-dest";
const SNIFF_PROBE: &str = "sniff-probe";
const PROBE_MARK: HeaderName = HeaderName::from_static(SNIFF_PROBE);

/// The little that a decision needs from a request, to keep until the response comes.
#[derive(Clone, Debug)]
pub struct RequestInfo {
    pub(crate) method: Method,
    pub(crate) extension: Option<Extension>,
    pub(crate) asker: Asker,
    /// Whether it has a `Cookie` or an `Authorization`, so that its answer may be for one user alone.
    pub(crate) has_credentials: bool,
    pub(crate) has_if_range: bool,
    pub(crate) is_presigned_head: bool,
    has_if_none_match: bool,
    has_if_modified_since: bool,
    has_probe_mark: bool,
}

/// The kinds of request that the guard answers differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Asker {
    /// A browser, or whatever cannot be told from one.
    Anyone,
    /// A browser that will run the file as a page's XSLT, whatever its label and its security policy.
    XsltLoader,
    /// A client of an object store, which may write back the fields that it reads. No browser signs by itself.
    Tool,
}

impl RequestInfo {
    /// For a request of which only the method and the URL's path are known. The path may be empty.
    pub fn new(method: &Method, path: &str) -> Self {
        Self {
            method: method.clone(),
            extension: extension_of_path(path),
            asker: Asker::Anyone,
            has_credentials: false,
            has_if_range: false,
            is_presigned_head: false,
            has_if_none_match: false,
            has_if_modified_since: false,
            has_probe_mark: false,
        }
    }

    /// Reads a request's head.
    pub fn of<B>(request: &Request<B>) -> Self {
        let mut info = Self::new(request.method(), request.uri().path());
        info.is_presigned_head = request.method() == Method::HEAD && signature::is_presigned(request);
        info.read_fields(request.headers());
        info
    }

    /// For a browser's request, one pass costs two thirds of what it would to ask the map for each of these fields.
    fn read_fields(&mut self, headers: &HeaderMap) {
        for (name, value) in headers {
            match name.as_str() {
                "if-range" => self.has_if_range = true,
                "if-none-match" => self.has_if_none_match = true,
                "if-modified-since" => self.has_if_modified_since = true,
                SNIFF_PROBE => self.has_probe_mark = true,
                SEC_FETCH_DEST if is(value, "xslt") => self.asker = Asker::XsltLoader,
                "authorization" if self.asker == Asker::Anyone && signature::is_sigv4(headers) => {
                    self.asker = Asker::Tool;
                }
                "authorization" | "cookie" => self.has_credentials = true,
                _ => {}
            }
        }
    }

    /// Whether the request asks for the file at its path.
    pub(crate) fn is_read(&self) -> bool {
        matches!(self.method, Method::GET | Method::HEAD)
    }
}

/// Reads a request, and makes its [`edits`]. None of them touches a field that a decision depends on.
pub(crate) fn prepare<B>(settings: &Settings, request: &mut Request<B>) -> (RequestInfo, Vec<Edit>) {
    let info = RequestInfo::of(request);
    let edits = edits(settings, request, &info);
    edits.iter().for_each(|edit| edit.clone().apply(request.headers_mut()));
    (info, edits)
}

/// A navigation loses its conditions, since a 304 would revive a page that was cached before the guard was on.
/// Without `revalidate` every read does. And no client may pass a download off as a probe.
pub(crate) fn edits<B>(settings: &Settings, request: &Request<B>, info: &RequestInfo) -> Vec<Edit> {
    let mut edits = Vec::new();
    if settings.mode != Mode::Guard {
        return edits;
    }
    let must_go = |condition| {
        info.is_read()
            && (!settings.revalidate || is_navigation(request.headers()))
            && !signature::covers(request, &condition)
    };
    if info.has_if_none_match && must_go(header::IF_NONE_MATCH) {
        edits.push(Edit::Remove(header::IF_NONE_MATCH));
    }
    if info.has_if_modified_since && must_go(header::IF_MODIFIED_SINCE) {
        edits.push(Edit::Remove(header::IF_MODIFIED_SINCE));
    }
    if info.has_probe_mark && !is_like_a_probe(request) {
        edits.push(Edit::Remove(PROBE_MARK));
    }
    edits
}

/// Whether the answer will be opened as a page, in a tab or inside another page.
fn is_navigation(headers: &HeaderMap) -> bool {
    const PAGES: [&str; 6] = ["document", "iframe", "frame", "fencedframe", "embed", "object"];
    let opens_a_page = match headers.get(const { HeaderName::from_static(SEC_FETCH_DEST) }) {
        Some(destination) => PAGES.iter().any(|page| is(destination, page)),
        // Only secure origins get `Sec-Fetch-*`. The others get this field with each navigation.
        None => headers.contains_key(header::UPGRADE_INSECURE_REQUESTS),
    };
    opens_a_page
        || headers
            .get(const { HeaderName::from_static("sec-fetch-mode") })
            .is_some_and(|mode| is(mode, "navigate"))
}

fn is(value: &HeaderValue, token: &str) -> bool {
    value.as_bytes().trim_ascii().eq_ignore_ascii_case(token.as_bytes())
}

/// Whether a request asks for no more than a window, as the probe of another guard in front does.
fn is_like_a_probe<B>(request: &Request<B>) -> bool {
    let range = only_line(request.headers(), header::RANGE).and_then(|range| range.to_str().ok());
    let last = range.and_then(|range| content_range::number(range.strip_prefix("bytes=0-")?));
    request.method() == Method::GET
        && last.is_some_and(|last| last < Window::MAX.get() as u64)
        && !request.headers().contains_key(header::IF_RANGE)
}

/// A GET for the window alone, if the answer to `request` could be a HEAD's, a 206 or a 304.
///
/// It is marked, so that an origin which counts downloads can leave it out.
pub(crate) fn probe<B>(settings: &Settings, request: &Request<B>) -> Option<Request<()>> {
    if settings.mode != Mode::Guard || !settings.probe {
        return None;
    }
    let asks_for_less = |name: &HeaderName| {
        matches!(*name, header::RANGE | header::IF_NONE_MATCH | header::IF_MODIFIED_SINCE)
    };
    let may_need_one = match *request.method() {
        Method::HEAD => true,
        Method::GET => request.headers().keys().any(asks_for_less),
        _ => false,
    };
    // A store would refuse another range under the same signature.
    if !may_need_one
        || (request.headers().contains_key(header::RANGE) && signature::covers(request, &header::RANGE))
    {
        return None;
    }
    let mut probe = Request::new(());
    *probe.uri_mut() = request.uri().clone();
    *probe.version_mut() = request.version();
    *probe.extensions_mut() = request.extensions().clone();
    let headers = probe.headers_mut();
    headers.clone_from(request.headers());
    headers.retain(|name, _| !is_for_the_client_alone(name));
    // To format the usual value would cost an allocation.
    let range = match settings.window {
        Window::CLASSIC => const { HeaderValue::from_static("bytes=0-511") },
        window => field_value(format!("bytes=0-{}", window.get() - 1)),
    };
    headers.insert(header::RANGE, range);
    headers.insert(PROBE_MARK, const { HeaderValue::from_static("?1") });
    Some(probe)
}

/// Whether a field describes the client's own request rather than its right to the file.
fn is_for_the_client_alone(name: &HeaderName) -> bool {
    matches!(
        *name,
        header::CONTENT_LENGTH
            | header::EXPECT
            | header::IF_MODIFIED_SINCE
            | header::IF_NONE_MATCH
            | header::IF_RANGE
            | header::TRAILER
            | header::TRANSFER_ENCODING
            | header::UPGRADE
    )
}
