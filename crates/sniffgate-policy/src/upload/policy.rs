//! `UploadPolicy`: the settings of the upload check, and the call that starts one.

use std::sync::Arc;

use http::Request;
use sniffgate_engine::Window;

use super::{allow::InvalidAllowedType, check::UploadCheck, head::Head, refusal::Refusal, rules::Rules};
use crate::decode::DecoderBudget;

/// Which uploads may be stored. It is cheap to clone.
///
/// ```
/// use http::Request;
/// use sniffgate_policy::{RefusalReason, UploadPolicy};
///
/// let policy = UploadPolicy::new().allow(["image/*", "application/pdf"])?.max_size(2 << 20);
/// let request = Request::put("/avatar.png").header("content-type", "image/png").body(())?;
///
/// let mut check = policy.check(&request, None)?.expect("a PUT is an upload");
/// let refusal = check.feed(b"<html><script>").unwrap_err();
/// assert_eq!((refusal.reason(), refusal.essence()), (RefusalReason::Type, Some("text/html")));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct UploadPolicy {
    rules: Arc<Rules>,
}

impl UploadPolicy {
    /// A policy that lets everything through, until it is given types or a size.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds to the types that a file may have. From the first call on, all others are refused, and so is
    /// whatever cannot be seen. `image/*` and other wildcards cover passive types only, so SVG must be named.
    ///
    /// # Errors
    ///
    /// If an entry is not a wildcard, a type that bytes can show, or an active or script label.
    pub fn allow(
        mut self,
        types: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Self, InvalidAllowedType> {
        let list = self.rules_mut().allow.get_or_insert_default();
        types.into_iter().try_for_each(|given| list.add(given.as_ref()))?;
        Ok(self)
    }

    /// The most bytes in one request's file, or in all the files of a form, as they would be stored.
    pub fn max_size(mut self, bytes: u64) -> Self {
        self.rules_mut().max_size = Some(bytes);
        self
    }

    /// Admits the later pieces of S3 multipart and tus uploads, unchecked. `max_size` then limits each piece.
    ///
    /// Set it only before a service that speaks those protocols: any other would store such a piece as a file.
    pub fn in_parts(mut self, in_parts: bool) -> Self {
        self.rules_mut().in_parts = in_parts;
        self
    }

    /// How many of a file's first bytes count. The default is 512.
    pub fn window(mut self, window: Window) -> Self {
        self.rules_mut().reading.window = window;
        self
    }

    /// The most memory that waiting decoders may hold, all together. The default is 64 MiB.
    pub fn decoder_memory(mut self, bytes: usize) -> Self {
        self.rules_mut().reading.decoder_memory = bytes;
        self
    }

    /// Where decoders count their memory, to share one bound with other policies.
    pub fn decoder_budget(mut self, budget: DecoderBudget) -> Self {
        self.rules_mut().reading.decoder_budget = budget;
        self
    }

    /// Whether this policy lets nothing through that `other` refuses. Of two, neither may cover the other.
    pub fn covers(&self, other: &Self) -> bool {
        let (own, other) = (&self.rules, &other.rules);
        let covers_types = match (&own.allow, &other.allow) {
            (Some(own), Some(other)) => own.is_subset_of(other),
            (_, other) => other.is_none(),
        };
        let covers_size = own.max_size.unwrap_or(u64::MAX) <= other.max_size.unwrap_or(u64::MAX);
        other.is_open() || (covers_types && covers_size && (other.in_parts || !own.in_parts))
    }

    /// Starts on a request whose body has `length` bytes, if that is known. It does not touch the body.
    ///
    /// Gives `None` if there is nothing to check, as for a GET.
    ///
    /// # Errors
    ///
    /// If the head alone is reason to refuse the upload.
    pub fn check<B>(
        &self,
        request: &Request<B>,
        length: Option<u64>,
    ) -> Result<Option<UploadCheck>, Refusal> {
        if self.rules.is_open() {
            Ok(None)
        } else {
            UploadCheck::start(&self.rules, Head::of(request), length)
        }
    }

    fn rules_mut(&mut self) -> &mut Rules {
        Arc::make_mut(&mut self.rules)
    }
}
