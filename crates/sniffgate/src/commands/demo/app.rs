//! Serves the demo's page, and the API that the page calls: set-up, uploads and reports.

use std::{net::SocketAddr, sync::Arc};

use bytes::Bytes;
use http::{Method, Request, Response, StatusCode, Uri};
use http_body::Body;
use http_body_util::BodyExt;
use hyper::body::Incoming;
use serde_json::{Value, json};

use super::{
    access, host, report, samples,
    server::{HttpError, HttpResult, own_response},
    store::{self, Store},
};

/// With a file's path and query after it, this gives the report on that file.
const REPORT: &str = "/api/report";

const ASSETS: [(&str, &str, &str); 4] = [
    ("/", "text/html; charset=utf-8", include_str!("page/index.html")),
    ("/page.css", "text/css; charset=utf-8", include_str!("page/page.css")),
    ("/page.js", "text/javascript; charset=utf-8", include_str!("page/page.js")),
    ("/icon.svg", "image/svg+xml", include_str!("page/icon.svg")),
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
            (_, Some(file)) if is_read => {
                let file = self.store.get(file)?;
                let report = report::for_file(&file, &host::headers(&file, &head.uri)?);
                let no_answer =
                    |_| HttpError::new(StatusCode::INTERNAL_SERVER_ERROR, "The file gave no answer.");
                Ok(json(&report.map_err(no_answer)?))
            }
            _ if is_read && path == "/api/setup" => Ok(json(&self.setup())),
            // No form can send a PUT, and no other site's script can without asking first.
            _ if head.method == Method::PUT && path == "/api/upload" => self.upload(&head.uri, body).await,
            _ => Err(HttpError::new(StatusCode::NOT_FOUND, "Nothing is here. The demo's page is at /.")),
        }
    }

    fn setup(&self) -> Value {
        let samples = samples::ALL.iter().map(|samples::SampleFile { name, label, lesson, .. }| {
            json!({ "name": name, "path": format!("{}{name}", store::FILES), "label": label, "lesson": lesson })
        });
        json!({
            "unguarded": format!("http://{}", self.unguarded),
            "limits": { "file": store::MAX_FILE_MIB, "total": store::MAX_TOTAL_MIB, "count": store::MAX_UPLOADS },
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
        let path = self.store.add(&host::parameter(uri, "name").unwrap_or_default(), buffer)?;
        Ok(json(&json!({ "path": path })))
    }
}

fn json(value: &Value) -> Response<Bytes> {
    own_response("application/json", value.to_string())
}
