//! Serves the demo's page, and the API that the page calls: set-up, uploads, reports and what has changed.

use std::{net::SocketAddr, sync::Arc};

use bytes::Bytes;
use http::{Method, Request, Response, StatusCode, Uri, request::Parts};
use http_body::Body;
use http_body_util::BodyExt;
use hyper::body::Incoming;
use serde_json::{Value, json};

use super::{
    access, host, report, samples,
    server::{HttpError, HttpResult, own_response},
    store::{self, Store, StoredFile},
};

/// With a file's path and query after it, this gives the report on that file. `name=NAME` renames the file.
const REPORT: &str = "/api/report";

const SCRIPT: &str = "text/javascript; charset=utf-8";
const ASSETS: [(&str, &str, &str); 9] = [
    ("/", "text/html; charset=utf-8", include_str!("page/index.html")),
    ("/icon.svg", "image/svg+xml", include_str!("page/icon.svg")),
    ("/page.css", "text/css; charset=utf-8", include_str!("page/page.css")),
    ("/report.css", "text/css; charset=utf-8", include_str!("page/report.css")),
    ("/dom.js", SCRIPT, include_str!("page/dom.js")),
    ("/files.js", SCRIPT, include_str!("page/files.js")),
    ("/memory.js", SCRIPT, include_str!("page/memory.js")),
    ("/page.js", SCRIPT, include_str!("page/page.js")),
    ("/report.js", SCRIPT, include_str!("page/report.js")),
];

pub struct App {
    pub store: Arc<Store>,
    /// Where the upload host listens, with no guard in front.
    pub unguarded: SocketAddr,
}

impl App {
    pub async fn answer(self: Arc<Self>, request: Request<Incoming>) -> HttpResult {
        access::check_for_app(&request)?;
        let (head, body) = request.into_parts();
        let path = head.uri.path();
        let is_read = matches!(head.method, Method::GET | Method::HEAD);
        let asset = ASSETS.iter().find(|(each, ..)| *each == path);
        match (asset, path.strip_prefix(REPORT)) {
            (Some(&(_, content_type, text)), _) if is_read => Ok(own_response(content_type, text)),
            (_, Some(file)) if is_read => self.report(file, &head),
            _ if is_read && path == "/api/state" => Ok(json(&self.state(&head.uri))),
            _ if is_read && path == "/api/setup" => Ok(json(&self.setup())),
            // No form can send a PUT, and no other site's script can without asking first.
            _ if head.method == Method::PUT && path == "/api/upload" => self.upload(body).await,
            _ => Err(HttpError::new(StatusCode::NOT_FOUND, "Nothing is here. The demo's page is at /.")),
        }
    }

    fn report(&self, path: &str, head: &Parts) -> HttpResult {
        let file = self.store.get(path)?;
        let target = target(&file, path, &head.uri)?;
        let headers = host::headers(&file, &head.uri)?;
        let no_answer = |_| HttpError::new(StatusCode::INTERNAL_SERVER_ERROR, "The file gave no answer.");
        let mut report = report::for_file(&file, &target, &headers).map_err(no_answer)?;
        report["run"] = self.run().into();
        report["origin"]["link"] = format!("http://{}{target}", self.unguarded_host(head)).into();
        report["guard"]["link"] = target.into();
        Ok(json(&report))
    }

    /// To a browser, `localhost` and `127.0.0.1` are two sites, and the host takes no link from another site.
    fn unguarded_host(&self, head: &Parts) -> String {
        match access::host(&head.headers) {
            Some(own) if own.host() == "localhost" => format!("localhost:{}", self.unguarded.port()),
            _ => self.unguarded.to_string(),
        }
    }

    /// Tells one run of the demo from the next, as far as a report depends on that.
    fn run(&self) -> String {
        self.unguarded.to_string()
    }

    /// What a page needs to see whether it is out of date: the run, and which of the query's files are gone.
    fn state(&self, uri: &Uri) -> Value {
        let paths = form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes()).map(|(_, path)| path);
        let gone: Value = paths.filter(|path| self.store.get(path).is_err()).collect();
        json!({ "run": self.run(), "gone": gone })
    }

    fn setup(&self) -> Value {
        let samples = samples::ALL.iter().map(|samples::SampleFile { name, label, lesson, .. }| {
            json!({ "name": name, "path": format!("{}{name}", store::FILES), "label": label, "lesson": lesson })
        });
        json!({
            "limits": { "file": store::MAX_FILE_MIB, "total": store::MAX_TOTAL_MIB, "count": store::MAX_UPLOADS },
            "uploadLabel": store::UPLOAD_LABEL,
            "samples": samples.collect::<Value>(),
        })
    }

    async fn upload(&self, mut body: Incoming) -> HttpResult {
        let no_length = || HttpError::new(StatusCode::LENGTH_REQUIRED, "An upload needs a Content-Length.");
        let mut buffer = self.store.reserve(body.size_hint().exact().ok_or_else(no_length)?)?;
        while let Some(frame) = body.frame().await {
            let frame =
                frame.map_err(|_| HttpError::new(StatusCode::BAD_REQUEST, "The upload broke off."))?;
            buffer.bytes.extend_from_slice(&frame.into_data().unwrap_or_default());
        }
        Ok(json(&json!({ "path": self.store.add(buffer)?.path() })))
    }
}

/// The path and query of the link that a report is about. All of it counts: Firefox takes no name from a URL
/// that has a query.
fn target(file: &StoredFile, path: &str, uri: &Uri) -> Result<String, HttpError> {
    let path = host::parameter(uri, "name").map_or(Ok(path.to_owned()), |name| file.path_with_name(&name))?;
    let pairs = uri.query().unwrap_or_default().split('&');
    let kept: Vec<_> = pairs.filter(|pair| !pair.is_empty() && !pair.starts_with("name=")).collect();
    Ok(if kept.is_empty() { path } else { format!("{path}?{}", kept.join("&")) })
}

fn json(value: &Value) -> Response<Bytes> {
    own_response("application/json", value.to_string())
}
