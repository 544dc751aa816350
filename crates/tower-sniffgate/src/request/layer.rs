//! `UploadLayer`, and its builder methods.

use std::time::Duration;

use sniffgate_policy::{InvalidAllowedType, UploadPolicy, Window};
use tower::Layer;

use super::{future::Timeouts, service::Upload};
use crate::budget;

/// Applies [`Upload`] to a service: files are checked by their bytes before the service can store them.
///
/// It reads a raw body, `aws-chunked` framing and a POST's form, and changes no byte and no field. It answers
/// a refusal itself, with 415, 413 or 400 and one line of text, and puts the [`Refusal`](crate::Refusal) in
/// that response's extensions. A handler finds [`FoundFiles`](crate::FoundFiles) in the request's.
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
/// A body in a `Content-Encoding` or in `aws-chunked` framing is judged by what it holds, and is passed on as it
/// came. A handler must undo that, store the coding too, or refuse the request.
///
/// The service must be `Clone`, since it is called only once the first bytes have passed.
#[derive(Clone, Debug)]
#[must_use]
pub struct UploadLayer {
    policy: UploadPolicy,
    timeouts: Timeouts,
}

impl UploadLayer {
    /// A layer that lets everything through, until it is given types or a size.
    pub fn new() -> Self {
        Self::from(UploadPolicy::new())
    }

    /// Adds to the types that a file may have. From the first call on, all others are refused, and so is
    /// whatever cannot be seen. `image/*` and other wildcards cover passive types only, so SVG must be named.
    ///
    /// # Errors
    ///
    /// If an entry is not a wildcard, a type that bytes can show, or an active or script label.
    pub fn allow(self, types: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, InvalidAllowedType> {
        Ok(Self { policy: self.policy.allow(types)?, ..self })
    }

    /// The most bytes in one request's file, or in all the files of a form, as they would be stored.
    pub fn max_size(self, bytes: u64) -> Self {
        Self { policy: self.policy.max_size(bytes), ..self }
    }

    /// Admits the later pieces of S3 multipart and tus uploads, unchecked. `max_size` then limits each piece.
    ///
    /// Set it only before a service that speaks those protocols: any other would store such a piece as a file.
    pub fn in_parts(self, in_parts: bool) -> Self {
        Self { policy: self.policy.in_parts(in_parts), ..self }
    }

    /// How many of a file's first bytes count. The default is 512.
    pub fn window(self, window: Window) -> Self {
        Self { policy: self.policy.window(window), ..self }
    }

    /// How long a body may send nothing while the layer waits for its first bytes. The default is 60 seconds.
    pub fn timeout(mut self, limit: Duration) -> Self {
        self.timeouts.stall = limit;
        self
    }

    /// How long a refusal waits for a client that is still sending, so that the client can read it.
    /// The rest of the upload is thrown away meanwhile. The default is 30 seconds. HTTP/2 waits one at most.
    pub fn linger(mut self, limit: Duration) -> Self {
        self.timeouts.linger = limit;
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
        let timeouts = Timeouts { stall: Duration::from_secs(60), linger: Duration::from_secs(30) };
        Self { policy: policy.decoder_budget(budget::of_process()), timeouts }
    }
}

impl<S> Layer<S> for UploadLayer {
    type Service = Upload<S>;

    fn layer(&self, inner: S) -> Upload<S> {
        Upload::new(inner, self.policy.clone(), self.timeouts)
    }
}
