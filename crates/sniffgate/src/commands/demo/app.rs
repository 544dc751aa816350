//! Serves the demo's page, and the API that the page calls: set-up, uploads and reports.

use std::{net::SocketAddr, sync::Arc};

use bytes::Bytes;
use http::{Method, Request, Response, StatusCode, Uri, header};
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

/// With a file's path and query as its own query, this redirects to the file on the unguarded host. That host's
/// port is new at each start, so a page that linked to it directly would go stale.
const UNGUARDED: &str = "/unguarded";

const SCRIPT: &str = "text/javascript; charset=utf-8";
const ASSETS: [(&str, &str, &str); 8] = [
    ("/", "text/html; charset=utf-8", include_str!("page/index.html")),
    ("/icon.svg", "image/svg+xml", include_str!("page/icon.svg")),
    ("/page.css", "text/css; charset=utf-8", include_str!("page/page.css")),
    ("/report.css", "text/css; charset=utf-8", include_str!("page/report.css")),
    ("/dom.js", SCRIPT, include_str!("page/dom.js")),
    ("/files.js", SCRIPT, include_str!("page/files.js")),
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
        access::check(&request)?;
        let (head, body) = request.into_parts();
        let path = head.uri.path();
        let is_read = matches!(head.method, Method::GET | Method::HEAD);
        let asset = ASSETS.iter().find(|(each, ..)| *each == path);
        match (asset, path.strip_prefix(REPORT)) {
            (Some(&(_, content_type, text)), _) if is_read => Ok(own_response(content_type, text)),
            (_, Some(file)) if is_read => self.report(file, &head.uri),
            _ if is_read && path == UNGUARDED => self.redirect(head.uri.query().unwrap_or_default()),
            _ if is_read && path == "/api/setup" => Ok(json(&self.setup())),
            // No form can send a PUT, and no other site's script can without asking first.
            _ if head.method == Method::PUT && path == "/api/upload" => self.upload(&head.uri, body).await,
            _ => Err(HttpError::new(StatusCode::NOT_FOUND, "Nothing is here. The demo's page is at /.")),
        }
    }

    fn report(&self, path: &str, uri: &Uri) -> HttpResult {
        let file = self.store.get(path)?;
        let target = target(&file, path, uri);
        let no_answer = |_| HttpError::new(StatusCode::INTERNAL_SERVER_ERROR, "The file gave no answer.");
        let mut report = report::for_file(&file, &target, &host::headers(&file, uri)?).map_err(no_answer)?;
        report["origin"]["link"] = format!("{UNGUARDED}?{target}").into();
        report["guard"]["link"] = target.into();
        Ok(json(&report))
    }

    fn redirect(&self, target: &str) -> HttpResult {
        let location = format!("http://{}{target}", self.unguarded).parse().ok();
        let location = location
            .filter(|_| target.starts_with(store::FILES))
            .ok_or_else(|| HttpError::new(StatusCode::NOT_FOUND, "The query must be a file's path."))?;
        let mut response = own_response("text/plain", "");
        *response.status_mut() = StatusCode::FOUND;
        response.headers_mut().insert(header::LOCATION, location);
        Ok(response)
    }

    fn setup(&self) -> Value {
        let samples = samples::ALL.iter().map(|samples::SampleFile { name, label, lesson, .. }| {
            json!({ "name": name, "path": format!("{}{name}", store::FILES), "label": label, "lesson": lesson })
        });
        json!({
            "unguarded": format!("http://{}", self.unguarded),
            "limits": { "file": store::MAX_FILE_MIB, "total": store::MAX_TOTAL_MIB, "count": store::MAX_UPLOADS },
            "uploadLabel": store::UPLOAD_LABEL,
            "samples": samples.collect::<Value>(),
        })
    }

    async fn upload(&self, uri: &Uri, mut body: Incoming) -> HttpResult {
        let no_length = || HttpError::new(StatusCode::LENGTH_REQUIRED, "An upload needs a Content-Length.");
        let mut buffer = self.store.reserve(body.size_hint().exact().ok_or_else(no_length)?)?;
        while let Some(frame) = body.frame().await {
            let frame =
                frame.map_err(|_| HttpError::new(StatusCode::BAD_REQUEST, "The upload broke off."))?;
            buffer.bytes.extend_from_slice(&frame.into_data().unwrap_or_default());
        }
        let file = self.store.add(buffer)?;
        let name = host::parameter(uri, "name").unwrap_or_default();
        Ok(json(&json!({ "path": file.path_with_name(&name), "file": file.path() })))
    }
}

/// The path and query of the link that a report is about. All of it counts: Firefox takes no name from a URL
/// that has a query.
fn target(file: &StoredFile, path: &str, uri: &Uri) -> String {
    let path = host::parameter(uri, "name").map_or(path.to_owned(), |name| file.path_with_name(&name));
    let pairs = uri.query().unwrap_or_default().split('&');
    let kept: Vec<_> = pairs.filter(|pair| !pair.is_empty() && !pair.starts_with("name=")).collect();
    if kept.is_empty() { path } else { format!("{path}?{}", kept.join("&")) }
}

fn json(value: &Value) -> Response<Bytes> {
    own_response("application/json", value.to_string())
}
