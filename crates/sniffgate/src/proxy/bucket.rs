//! Filters the requests and responses of a route with `s3`. The route lends its credentials to anyone, so it
//! forwards only a read of one object, and returns only that object.

use std::{rc::Rc, time::Duration};

use http::{HeaderMap, HeaderName, Request, Response, StatusCode, Uri, header, request::Parts};
use http_body_util::{BodyExt, Empty, Limited};
use percent_encoding::percent_decode_str;
use sniffgate_transport::upstream::UpstreamError;
use tokio::time::timeout;

use super::{
    failover::Failover,
    origin_body::OriginBody,
    resume::{self, ResumableBody},
};
use crate::{
    rejection::{plain_text, status_text},
    route::path::Folded,
    s3::{self, Provider, encode_path},
    text::Printable,
};

/// All that a store sees of a request's fields. Each store has fields of its own that ask for more than an
/// object, so a list of those to drop would never be whole.
const REQUEST_FIELDS: [&str; 12] = [
    "accept-encoding",
    "if-match",
    "if-modified-since",
    "if-none-match",
    "if-range",
    "if-unmodified-since",
    "origin",
    "range",
    "sniff-probe",
    "user-agent",
    "x-forwarded-for",
    "x-request-id",
];

/// All that a client sees of an object's fields, beside those of CORS. The rest tell of the store and the uploader.
const OBJECT_FIELDS: [&str; 15] = [
    "accept-ranges",
    "cache-control",
    "content-disposition",
    "content-encoding",
    "content-language",
    "content-length",
    "content-range",
    "content-security-policy",
    "content-type",
    "date",
    "etag",
    "expires",
    "last-modified",
    "vary",
    "x-content-type-options",
];

/// S3's limit on a key's bytes.
const MAX_KEY: usize = 1024;

/// How much of an error is read for its code, and for how long.
const MAX_ERROR: usize = 32 << 10;
const ERROR_WAIT: Duration = Duration::from_secs(1);

pub struct Bucket {
    pub route: String,
    /// The route's `upstream_path`, without its last slash.
    pub prefix: String,
    pub provider: Provider,
    pub stores: Rc<Failover>,
}

impl Bucket {
    pub async fn read(&self, request: Request<()>) -> Result<Response<OriginBody>, UpstreamError> {
        let (mut head, ()) = request.into_parts();
        let Some(target) = object(&self.prefix, head.uri.path()) else {
            return Ok(status_text(StatusCode::NOT_FOUND));
        };
        if let Err(cause) = self.provider.check().await {
            tracing::error!(route = self.route, cause = %Printable(cause.to_string()), "cannot sign a read");
            let text = "There are no credentials for the store. Try again.\n";
            return Ok(plain_text(StatusCode::SERVICE_UNAVAILABLE, OriginBody::Text(text.into())));
        }
        retain(&mut head.headers, |name| REQUEST_FIELDS.contains(&name.as_str()));
        let with_spaces = self.with_spaces(head.uri.path()).map(|target| (head.clone(), target));

        let mut response = self.ask(head, target).await?;
        // Amazon answers 403 for a missing key, unless the credentials may list.
        if matches!(response.status(), StatusCode::NOT_FOUND | StatusCode::FORBIDDEN)
            && let Some((head, target)) = with_spaces
        {
            drop(response);
            response = self.ask(head, target).await?;
        }
        match response.status() {
            StatusCode::OK if is_no_object(response.headers()) => Ok(status_text(StatusCode::NOT_FOUND)),
            StatusCode::OK | StatusCode::PARTIAL_CONTENT | StatusCode::NOT_MODIFIED => {
                if s3::hides_caching(&response) {
                    response.extensions_mut().insert(s3::HidesCaching);
                }
                retain(response.headers_mut(), |name| {
                    OBJECT_FIELDS.contains(&name.as_str()) || is_cors(name)
                });
                Ok(response.map(OriginBody::Remote))
            }
            _ => Ok(self.replace_error(response).await),
        }
    }

    async fn ask(&self, mut head: Parts, target: Uri) -> Result<Response<ResumableBody>, UpstreamError> {
        head.uri = target;
        let send = |head| resume::send(&self.stores, Request::from_parts(head, Empty::new()));
        let used = self.provider.latest();
        let response = send(head.clone()).await?;
        // A key may be revoked the moment that its successor is in place. Amazon answers 400 to an old token.
        if matches!(response.status(), StatusCode::FORBIDDEN | StatusCode::BAD_REQUEST)
            && self.provider.has_replaced(used).await
        {
            drop(response);
            return send(head).await;
        }
        Ok(response)
    }

    /// The other object that a path with a `+` may name. Amazon reads it as a space and writes its objects'
    /// addresses so, while MinIO and SeaweedFS read it as itself. Links of both kinds must work.
    fn with_spaces(&self, path: &str) -> Option<Uri> {
        let key = path.strip_prefix(&self.prefix).filter(|key| key.contains('+'))?;
        // Some stores trim a segment, and `..+` must not become a way out.
        let key = Some(key.replace('+', "%20")).filter(|key| !Folded::new(key).may_climb)?;
        object(&self.prefix, &format!("{}{key}", self.prefix))
    }

    /// A store's error names the bucket, and may repeat the signed request. Only its code goes to the log.
    async fn replace_error(&self, response: Response<ResumableBody>) -> Response<OriginBody> {
        let (mut head, body) = response.into_parts();
        let text = timeout(ERROR_WAIT, Limited::new(body, MAX_ERROR).collect()).await;
        let text = text.ok().and_then(Result::ok).map(|text| text.to_bytes()).unwrap_or_default();
        let code = s3::error_code(&text);

        let (status, is_routine) = match (head.status.as_u16(), code) {
            (404, Some("NoSuchBucket")) => (head.status, false),
            (404 | 412 | 416, _) => (head.status, true),
            (400, Some(code)) if is_about_the_key(code) => (StatusCode::NOT_FOUND, true),
            (400.., _) => (head.status, false),
            // Such as a redirect to the bucket's own region.
            _ => (StatusCode::BAD_GATEWAY, false),
        };
        if !is_routine {
            tracing::warn!(
                route = self.route,
                status = head.status.as_u16(),
                code,
                "the store refused a read"
            );
        }
        retain(&mut head.headers, |name| {
            [header::CONTENT_RANGE, header::RETRY_AFTER, header::VARY].contains(name) || is_cors(name)
        });
        let mut response = status_text(status);
        response.headers_mut().extend(head.headers);
        response
    }
}

/// The target to sign, if `path` names an object below `prefix`. It has no query.
fn object(prefix: &str, path: &str) -> Option<Uri> {
    let decode = |text| percent_decode_str(text).decode_utf8().ok();
    let key = decode(path.strip_prefix(prefix)?.strip_prefix('/')?)?;
    let is_folder = key.rsplit(['/', '\\']).next().is_none_or(|name| name.trim().is_empty());
    if is_folder || key.len() > MAX_KEY || key.contains('\0') || key.split('/').any(|segment| segment == ".")
    {
        return None;
    }
    encode_path(format!("{}/{key}", decode(prefix)?).as_bytes()).parse().ok()
}

/// No listing can be asked for, unless an endpoint was taken for a bucket's.
fn is_no_object(headers: &HeaderMap) -> bool {
    let label = headers.get(header::CONTENT_TYPE).and_then(|label| label.to_str().ok()).unwrap_or_default();
    s3::is_about_a_bucket(label, headers) || s3::is_folder(label, headers)
}

/// Whether the store says that no object can have this key.
fn is_about_the_key(code: &str) -> bool {
    ["InvalidObjectName", "InvalidResourceName", "InvalidURI", "KeyTooLongError"]
        .contains(&code.trim_start_matches("XMinio"))
}

fn is_cors(name: &HeaderName) -> bool {
    name.as_str().starts_with("access-control-")
}

fn retain(headers: &mut HeaderMap, is_kept: impl Fn(&HeaderName) -> bool) {
    let dropped: Vec<_> = headers.keys().filter(|name| !is_kept(name)).cloned().collect();
    for name in dropped {
        headers.remove(name);
    }
}
