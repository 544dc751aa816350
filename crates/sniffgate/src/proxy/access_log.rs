//! One request's line in the access log.

use std::{net::IpAddr, time::Duration};

use http::{Method, StatusCode, header, request::Parts};
use ipnet::IpNet;
use sniffgate_policy::Decision;
use tower_sniffgate::Refusal;

use super::real_client::real_client;
use crate::{rejection::Rejection, telemetry::ACCESS, text::Printable};

/// The most bytes that are logged of a path, and of a method or a host. Lines wait in memory for their reader.
const MAX_PATH: usize = 4096;
const MAX_NAME: usize = 260;

/// The access log's fields. Queries, cookies and credentials are never among them.
pub struct Line {
    client: IpAddr,
    real_client: IpAddr,
    method: Method,
    host: String,
    path: String,
    /// The route whose origin named the file, in `X-Accel-Redirect`.
    pub redirected_by: Option<String>,
    pub status: Option<StatusCode>,
    pub bytes: u64,
    pub is_complete: bool,
    pub rejection: Option<Rejection>,
    pub upload_refusal: Option<Refusal>,
    pub dry_run_refusal: Option<Refusal>,
    pub decision: Option<Decision>,
    pub preview: Option<Decision>,
}

impl Line {
    pub fn new(client: IpAddr, head: &Parts, trusted: &[IpNet]) -> Self {
        let host =
            head.uri.host().or_else(|| head.headers.get(header::HOST)?.to_str().ok()).unwrap_or_default();
        let without_credentials = host.rsplit('@').next().unwrap_or_default();
        Self {
            client,
            real_client: real_client(client, &head.headers, trusted),
            method: head.method.clone(),
            host: shortened(without_credentials, MAX_NAME).to_owned(),
            path: Printable(without_signature(shortened(head.uri.path(), MAX_PATH))).to_string(),
            redirected_by: None,
            status: None,
            bytes: 0,
            is_complete: false,
            rejection: None,
            upload_refusal: None,
            dry_run_refusal: None,
            decision: None,
            preview: None,
        }
    }

    pub fn write(&self, route: Option<&str>, duration: Duration) {
        let decision = self.decision.as_ref();
        let preview = self.preview.as_ref();
        let upload = self.upload_refusal.as_ref().or(self.dry_run_refusal.as_ref());
        tracing::info!(
            target: ACCESS,
            client = %self.client,
            real_client = %self.real_client,
            method = shortened(self.method.as_str(), MAX_NAME),
            host = self.host,
            path = self.path,
            route,
            redirected_by = self.redirected_by,
            status = self.status.map(|status| status.as_u16()),
            bytes = self.bytes,
            complete = self.is_complete,
            duration_ms = duration.as_micros() as f64 / 1000.0,
            refusal = self.rejection.map(Rejection::name).or(self.upload_refusal.as_ref().map(|_| "upload")),
            upload_reason = upload.map(|refusal| refusal.reason().name()),
            upload_type = upload.and_then(Refusal::essence),
            supplied = decision.and_then(Decision::supplied_type),
            sniffed = decision.and_then(Decision::sniffed_type),
            served = decision.and_then(Decision::served_type),
            rule = decision.map(|decision| decision.rule().name()),
            skipped = decision.and_then(Decision::skipped).map(|skipped| skipped.name()),
            action = decision.map(|decision| decision.action().name()),
            guard_served = preview.and_then(Decision::served_type),
            guard_action = preview.map(|decision| decision.action().name()),
            "request",
        );
    }
}

/// A link whose `?` was lost or encoded on its way has its signature in the path.
fn without_signature(path: &str) -> &str {
    const NAME: &str = "signature";
    let mut ends = path.match_indices(NAME).map(|(at, _)| at + NAME.len());
    let has_value =
        |end: &usize| ["=", "%3D", "%3d", "%25"].iter().any(|sign| path[*end..].starts_with(sign));
    &path[..ends.find(has_value).unwrap_or(path.len())]
}

fn shortened(text: &str, max: usize) -> &str {
    (max..text.len()).find_map(|end| text.get(..end)).unwrap_or(text)
}
