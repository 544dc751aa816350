//! `UploadLayer`, and its builder methods.

use std::time::Duration;

use http::Response;
use http_body::Body;
use sniffgate_policy::{FileRule, InvalidAllowedType, Protocol, Refusal, UploadPolicy, Window};
use tower::Layer;

use super::{answer::Hook, future::Options, service::Upload};
use crate::budget;

/// Applies [`Upload`] to a service: files are checked by their bytes before the service can store them.
///
/// It reads each file of a form, or else the whole body, and changes no byte and no field. It answers a refusal
/// itself, with 415, 413 or 400, and puts the [`Refusal`] in that response's extensions. A handler extracts
/// [`FoundFiles`](crate::FoundFiles). Around a whole application, whose JSON must pass, set [`Protocol::Form`].
///
/// ```
/// use axum::{Router, body::Bytes, routing::put};
/// use tower_sniffgate::UploadLayer;
///
/// let pictures = UploadLayer::new().allow(["image/*"])?.max_size(2 << 20);
/// let app: Router = Router::new().route("/avatar", put(|_picture: Bytes| async {})).layer(pictures);
/// # Ok::<(), tower_sniffgate::InvalidAllowedType>(())
/// ```
///
/// A body in a `Content-Encoding` is judged by what it holds, and is passed on as it came, so a handler must undo
/// the coding or refuse it. With a `max_size` the layer refuses it.
///
/// The service must be `Clone`, since it is called only once the first bytes have passed.
#[derive(Clone, Debug)]
#[must_use]
pub struct UploadLayer {
    policy: UploadPolicy,
    options: Options,
}

impl UploadLayer {
    /// A layer that lets everything through, until it is given types or a size.
    pub fn new() -> Self {
        Self::from(UploadPolicy::new())
    }

    /// What the inner service speaks. The default is [`Protocol::Http`].
    pub fn protocol(self, protocol: Protocol) -> Self {
        Self { policy: self.policy.protocol(protocol), ..self }
    }

    /// Adds to the types that a file may have. From the first call on, all others are refused, and so is
    /// whatever cannot be seen. Wildcards leave out what runs: HTML, XML, SVG, script and programs must be named.
    ///
    /// # Errors
    ///
    /// If an entry is neither a type nor a wildcard.
    pub fn allow(self, types: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, InvalidAllowedType> {
        Ok(Self { policy: self.policy.allow(types)?, ..self })
    }

    /// The most bytes in one file, as it would be stored.
    pub fn max_size(self, bytes: u64) -> Self {
        Self { policy: self.policy.max_size(bytes), ..self }
    }

    /// Gives one field of a form its own types and size. Every part of that name is then a file.
    pub fn field(self, name: impl Into<String>, rule: FileRule) -> Self {
        Self { policy: self.policy.field(name, rule), ..self }
    }

    /// Under [`Protocol::S3`], admits multipart uploads. Part 1 is checked, and `max_size` bounds each part.
    pub fn in_parts(self, in_parts: bool) -> Self {
        Self { policy: self.policy.in_parts(in_parts), ..self }
    }

    /// Refuses nothing and holds nothing back. What would be refused is a `tracing` event at the info level,
    /// and [`WouldRefuse`](crate::WouldRefuse) in the response's extensions.
    pub fn dry_run(self, dry_run: bool) -> Self {
        Self { policy: self.policy.dry_run(dry_run), ..self }
    }

    /// Makes the response to a refusal, such as an API's own JSON. The layer still waits for a client that is
    /// sending, which a layer around it could not: that client would get a broken pipe in place of the answer.
    ///
    /// ```
    /// use axum::{Json, response::IntoResponse};
    /// use serde_json::json;
    /// use tower_sniffgate::UploadLayer;
    ///
    /// let layer = UploadLayer::new().max_size(2 << 20).on_refusal(|refusal| {
    ///     (refusal.status(), Json(json!({ "error": refusal.to_string() }))).into_response()
    /// });
    /// ```
    pub fn on_refusal<B>(mut self, answer: impl Fn(Refusal) -> Response<B> + Send + Sync + 'static) -> Self
    where
        B: Body<Data: Send> + Send + 'static,
    {
        self.options.hook = Some(Hook::new(answer));
        self
    }

    /// How many of a file's first bytes count. The default is 512.
    pub fn window(self, window: Window) -> Self {
        Self { policy: self.policy.window(window), ..self }
    }

    /// How long a body may send nothing while the layer waits for its first bytes. The default is 60 seconds.
    pub fn timeout(mut self, limit: Duration) -> Self {
        self.options.timeout = limit;
        self
    }

    /// How long a refusal waits for a client that is still sending, so that the client can read it.
    /// The rest of the upload is thrown away meanwhile. The default is 30 seconds. HTTP/2 waits one at most.
    pub fn linger(mut self, limit: Duration) -> Self {
        self.options.linger = limit;
        self
    }
}

impl Default for UploadLayer {
    fn default() -> Self {
        Self::new()
    }
}

/// The policy's decoders count against the one budget of the process, as those of every layer do.
impl From<UploadPolicy> for UploadLayer {
    fn from(policy: UploadPolicy) -> Self {
        let options =
            Options { timeout: Duration::from_secs(60), linger: Duration::from_secs(30), hook: None };
        Self { policy: policy.decoder_budget(budget::of_process()), options }
    }
}

impl<S> Layer<S> for UploadLayer {
    type Service = Upload<S>;

    fn layer(&self, inner: S) -> Upload<S> {
        Upload::new(inner, self.policy.clone(), self.options.clone())
    }
}
