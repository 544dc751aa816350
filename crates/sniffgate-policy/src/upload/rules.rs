//! The values that an `UploadPolicy` holds, as the parts of the check read them.

use std::collections::BTreeMap;

use sniffgate_engine::named_enum;

use super::{
    judge::{AllowList, Claims, InvalidAllowedType},
    refusal::Refusal,
};
use crate::settings::Settings;

named_enum! {
    /// What the service behind the check speaks. The check reads a request as that service will.
    pub enum Protocol {
        /// An endpoint that takes a form or a raw body. Each file of a form is checked, or else the whole body.
        Http = "http",
        /// A whole application, which takes files only in forms. Other bodies, such as JSON, pass unread.
        Form = "form",
        /// An object store with S3's API.
        S3 = "s3",
        /// A server for resumable uploads by tus.
        Tus = "tus",
    }
}

/// The types and the size that the files of one form field may have. What it leaves open is as for other files.
///
/// ```
/// use sniffgate_policy::{FileRule, UploadPolicy};
///
/// let cv = FileRule::new().allow(["application/pdf"])?.max_size(1 << 20);
/// let policy = UploadPolicy::new().allow(["image/*"])?.field("cv", cv);
/// # Ok::<(), sniffgate_policy::InvalidAllowedType>(())
/// ```
#[derive(Clone, Debug, Default)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Deserialize, serde::Serialize),
    serde(default, deny_unknown_fields)
)]
#[must_use]
pub struct FileRule {
    pub(super) allow: Option<AllowList>,
    pub(super) max_size: Option<Size>,
}

/// A number of bytes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Size(pub(super) u64);

impl FileRule {
    /// A rule that leaves both open.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds to the types that a file may have, as [`UploadPolicy::allow`](crate::UploadPolicy::allow) does.
    ///
    /// # Errors
    ///
    /// If an entry is neither a type nor a wildcard.
    pub fn allow(self, types: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, InvalidAllowedType> {
        let earlier = self.allow.iter().flat_map(|list| list.entries()).map(Ok);
        let added = types.into_iter().map(|given| AllowList::entry(given.as_ref()));
        Ok(Self { allow: Some(earlier.chain(added).collect::<Result<_, _>>()?), ..self })
    }

    /// The most bytes in a file.
    pub fn max_size(self, bytes: u64) -> Self {
        Self { max_size: Some(Size(bytes)), ..self }
    }

    pub(super) fn is_open(&self) -> bool {
        self.allow.is_none() && self.max_size.is_none()
    }

    pub(super) fn check_claims(&self, claims: &Claims) -> Result<(), Refusal> {
        self.allow.as_ref().map_or(Ok(()), |allow| allow.check_claims(claims))
    }

    pub(super) fn check_size(&self, size: Option<u64>) -> Result<(), Refusal> {
        match self.max_size {
            Some(Size(limit)) if size > Some(limit) => Err(Refusal::too_large("upload", limit)),
            _ => Ok(()),
        }
    }

    /// Whether this rule lets nothing through that `other` refuses.
    fn covers(&self, other: &Self) -> bool {
        let covers_types = match (&self.allow, &other.allow) {
            (Some(own), Some(other)) => own.is_subset_of(other),
            (_, other) => other.is_none(),
        };
        covers_types && other.check_size(Some(self.max_size.map_or(u64::MAX, |size| size.0))).is_ok()
    }
}

/// The fields are the keys in a file, and are described at the methods of [`UploadPolicy`](crate::UploadPolicy).
#[derive(Clone, Debug, Default)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Deserialize, serde::Serialize),
    serde(default, deny_unknown_fields)
)]
pub(super) struct Rules {
    pub(super) protocol: Option<Protocol>,
    /// Whether `protocol` is a program's default, and not its operator's word.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(super) is_presumed: bool,
    pub(super) allow: Option<AllowList>,
    pub(super) max_size: Option<Size>,
    pub(super) fields: BTreeMap<String, FileRule>,
    pub(super) in_parts: bool,
    pub(super) dry_run: bool,
    /// A file's first bytes are read as the guard reads them: with its window and its decoders' budget.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(super) reading: Settings,
}

impl Rules {
    pub(super) fn protocol(&self) -> Protocol {
        self.protocol.unwrap_or(Protocol::Http)
    }

    /// The rule for every file that is in none of the `fields`.
    pub(super) fn files(&self) -> FileRule {
        FileRule { allow: self.allow.clone(), max_size: self.max_size }
    }

    /// Whether everything passes.
    pub(super) fn is_open(&self) -> bool {
        self.files().is_open() && self.fields.values().all(FileRule::is_open)
    }

    /// Whether types are checked, so that what cannot be seen is refused.
    pub(super) fn checks_types(&self) -> bool {
        self.allow.is_some() || self.fields.values().any(|rule| rule.allow.is_some())
    }

    /// The rule for the files of one of the `fields`, with what it leaves open filled in.
    pub(super) fn of_field(&self, name: &str) -> Option<FileRule> {
        let own = self.fields.get(name)?;
        let allow = own.allow.clone().or_else(|| self.allow.clone());
        Some(FileRule { allow, max_size: own.max_size.or(self.max_size) })
    }

    /// Whether these rules let nothing through that `other` refuses.
    pub(super) fn covers(&self, other: &Self) -> bool {
        let covers_field = |name: &String| match (self.of_field(name), other.of_field(name)) {
            (Some(own), theirs) => own.covers(theirs.as_ref().unwrap_or(&other.files())),
            // Only `other` takes a plain field of this name for a file.
            (None, _) => false,
        };
        other.is_open()
            || other.dry_run
            || (!self.dry_run
                && self.protocol() == other.protocol()
                && (self.is_presumed || !other.is_presumed || other.max_size.is_none())
                && (other.in_parts || !self.in_parts)
                && self.files().covers(&other.files())
                && self.fields.keys().chain(other.fields.keys()).all(covers_field))
    }
}
