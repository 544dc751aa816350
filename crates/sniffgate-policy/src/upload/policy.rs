//! `UploadPolicy`: the settings of the upload check, and the call that starts one.

use std::sync::Arc;

use http::Request;
use sniffgate_engine::Window;

use super::{
    check::UploadCheck,
    head::Head,
    judge::InvalidAllowedType,
    refusal::Refusal,
    rules::{FileRule, Protocol, Rules, Size},
};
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
    pub(super) rules: Arc<Rules>,
}

impl UploadPolicy {
    /// A policy that lets everything through, until it is given types or a size.
    pub fn new() -> Self {
        Self::default()
    }

    /// What the service behind the check speaks. The default is [`Protocol::Http`].
    pub fn protocol(mut self, protocol: Protocol) -> Self {
        let rules = self.rules_mut();
        (rules.protocol, rules.is_presumed) = (Some(protocol), false);
        self
    }

    /// Sets the protocol unless it is set, for a program whose settings file has another default.
    ///
    /// Such a default may be wrong. So under [`Protocol::S3`], a compressed body must then be within `max_size`
    /// both as a store keeps it and as another server would, decompressed.
    pub fn default_protocol(mut self, protocol: Protocol) -> Self {
        if self.rules.protocol.is_none() {
            let rules = self.rules_mut();
            (rules.protocol, rules.is_presumed) = (Some(protocol), true);
        }
        self
    }

    /// Adds to the types that a file may have. From the first call on, all others are refused, and so is
    /// whatever cannot be seen. Wildcards leave out what runs: HTML, XML, SVG, script and programs must be named.
    ///
    /// # Errors
    ///
    /// If an entry is neither a type nor a wildcard.
    pub fn allow(
        mut self,
        types: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Self, InvalidAllowedType> {
        self.rules_mut().allow = self.rules.files().allow(types)?.allow;
        Ok(self)
    }

    /// The most bytes in one file, as it would be stored.
    pub fn max_size(mut self, bytes: u64) -> Self {
        self.rules_mut().max_size = Some(Size(bytes));
        self
    }

    /// Gives one field of a form its own types and size. Every part of that name is then a file.
    pub fn field(mut self, name: impl Into<String>, rule: FileRule) -> Self {
        self.rules_mut().fields.insert(name.into(), rule);
        self
    }

    /// Under [`Protocol::S3`], admits multipart uploads. Part 1 is checked, and `max_size` bounds each part.
    pub fn in_parts(mut self, in_parts: bool) -> Self {
        self.rules_mut().in_parts = in_parts;
        self
    }

    /// Refuses nothing and holds nothing back. [`UploadCheck::would_refuse`] tells what would be refused.
    pub fn dry_run(mut self, dry_run: bool) -> Self {
        self.rules_mut().dry_run = dry_run;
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
        self.rules.covers(&other.rules)
    }

    /// Whether the policy lets everything through, for want of types and a size.
    pub fn is_open(&self) -> bool {
        self.rules.is_open()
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
        if self.is_open() { Ok(None) } else { UploadCheck::start(&self.rules, Head::of(request, length)) }
    }

    fn rules_mut(&mut self) -> &mut Rules {
        Arc::make_mut(&mut self.rules)
    }
}
