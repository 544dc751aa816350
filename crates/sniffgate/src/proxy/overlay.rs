//! Lays over a private file's response what its application or its link has said about the file.
//!
//! This layer is below the guard, so the guard judges the application's label and name, and has the last word.

use std::{
    convert::Infallible,
    task::{Context, Poll},
};

use futures_util::{TryFutureExt, future::LocalBoxFuture};
use http::{HeaderMap, HeaderValue, Request, Response, StatusCode, header};
use sniffgate_policy::is_caching_field;
use tower::Service;

use super::origin_body::OriginBody;
use crate::route::{
    Redirected,
    caching::{self, Sharing},
};

/// A request's extension. A probe gets a copy, and so the same answer.
#[derive(Clone)]
pub struct Overlay {
    /// The fields of the response that had `X-Accel-Redirect`.
    pub application: Option<HeaderMap>,
    /// The `Content-Disposition` that a link asks for.
    pub download: Option<HeaderValue>,
}

impl Overlay {
    fn apply(self, response: &mut Response<OriginBody>) {
        if let Some(application) = &self.application {
            carry_over(application, response);
        }
        if let Some(download) = self.download.filter(|_| is_file(response)) {
            response.headers_mut().insert(header::CONTENT_DISPOSITION, download);
        }
    }
}

fn carry_over(application: &HeaderMap, response: &mut Response<OriginBody>) {
    let (status, is_file) = (response.status(), is_file(response));
    let headers = response.headers_mut();
    // The label of several ranges holds their boundary.
    let is_multipart = status == StatusCode::PARTIAL_CONTENT && !headers.contains_key(header::CONTENT_RANGE);
    // An error of the moment must not outlast it. And whoever stored the file does not say who may read it.
    let is_kept = is_file && Sharing::strictest(headers) < Sharing::NoStore;
    caching::remove_fields(headers);
    headers.remove(header::AGE);
    let has_caching = is_file && application.get_all(header::CACHE_CONTROL).iter().any(is_a_choice);

    // An empty label is the usual way to leave it to the server.
    for (name, value) in application.iter().filter(|(_, value)| !value.is_empty()) {
        match *name {
            header::CONTENT_TYPE if is_file && !is_multipart => drop(headers.insert(name, value.clone())),
            header::CONTENT_DISPOSITION if is_file => drop(headers.insert(name, value.clone())),
            // nginx drops `Vary`, though `Vary: Cookie` may be all that keeps users apart in a shared cache.
            header::SET_COOKIE | header::VARY => drop(headers.append(name, value.clone())),
            header::EXPIRES if is_file => drop(headers.append(name, value.clone())),
            _ if has_caching && is_caching_field(name) => drop(headers.append(name, value.clone())),
            _ => {}
        }
    }
    if !has_caching {
        let private = if is_kept { "private" } else { "private, no-store" };
        headers.insert(header::CACHE_CONTROL, HeaderValue::from_static(private));
    }
    response.extensions_mut().insert(Redirected { has_caching });
}

/// Symfony and Laravel call every file `public`, behind a login too, and a shared cache would then hand it to
/// anyone. An application that means it gives a lifetime as well.
fn is_a_choice(cache_control: &HeaderValue) -> bool {
    !cache_control.is_empty() && cache_control != "public"
}

/// Whether the response is about the file, and no error that would be saved under the file's name.
pub fn is_file<B>(response: &Response<B>) -> bool {
    response.status().is_success() || response.status() == StatusCode::NOT_MODIFIED
}

/// Applies a request's [`Overlay`], if it has one.
#[derive(Clone)]
pub struct Overlaid<S>(pub S);

type Answer = LocalBoxFuture<'static, Result<Response<OriginBody>, Infallible>>;

impl<S: Service<Request<B>, Future = Answer>, B> Service<Request<B>> for Overlaid<S> {
    type Response = Response<OriginBody>;
    type Error = Infallible;
    type Future = Answer;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, mut request: Request<B>) -> Answer {
        let Some(overlay) = request.extensions_mut().remove::<Overlay>() else { return self.0.call(request) };
        Box::pin(self.0.call(request).map_ok(|mut response| {
            overlay.apply(&mut response);
            response
        }))
    }
}
