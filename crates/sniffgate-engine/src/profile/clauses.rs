//! The conditions and clauses that more than one profile uses.

use crate::{
    algorithm::{Clause, Condition, Fact, Rule, when},
    mime_type::OCTET_STREAM,
};

pub(crate) const LABEL_STANDS: Clause =
    when(Condition::always("no other rule is for this label"), Rule::Supplied);

const NEVER_SNIFFS: Clause = when(Condition::always("this context never sniffs"), Rule::Supplied);
const ONE_TYPE: Clause =
    when(Condition::always("this context has one type, whatever the label"), Rule::Context);

pub(super) static PLUGIN: [Clause; 2] = [when(NO_TYPE, Rule::Context).otherwise(OCTET_STREAM), NEVER_SNIFFS];
/// The standard leaves open what a missing label gives here. We give no type.
pub(super) static STYLE_OR_SCRIPT: [Clause; 2] = [when(NO_TYPE, Rule::Context), NEVER_SNIFFS];
pub(super) static TEXT_TRACK: [Clause; 1] = [ONE_TYPE.otherwise("text/vtt")];
pub(super) static CACHE_MANIFEST: [Clause; 1] = [ONE_TYPE.otherwise("text/cache-manifest")];

// The conditions.

pub(crate) const NO_TYPE: Condition =
    Condition::any_of(&[Fact::NoType], "there is no usable label", "there is a usable label");
pub(super) const CALLED_UNKNOWN: Condition = Condition::any_of(
    &[Fact::UnknownType],
    "the label says that the type is unknown",
    "the label does not say that the type is unknown",
);
pub(crate) const UNKNOWN: Condition = Condition::any_of(
    &[Fact::NoType, Fact::UnknownType, Fact::Wildcard],
    "there is no usable label, or it says that the type is unknown",
    "the label names a type",
);
pub(crate) const NO_SNIFF: Condition =
    Condition::any_of(&[Fact::NoSniff], "the no-sniff flag is set", "the no-sniff flag is not set");
pub(crate) const APACHE_DEFAULT: Condition = Condition::any_of(
    &[Fact::ApacheDefault],
    "the label is exactly one that Apache put on files that it did not know",
    "the label does not count as one of Apache's text/plain defaults",
);
pub(crate) const XML: Condition =
    Condition::any_of(&[Fact::Xml], "the label is an XML type", "the label is not an XML type");
pub(crate) const TEXT_HTML: Condition =
    Condition::any_of(&[Fact::Html], "the label is text/html", "the label is not text/html");
pub(super) const XML_OR_HTML: Condition = Condition::any_of(
    &[Fact::Xml, Fact::Html],
    "the label is HTML or an XML type",
    "the label is neither HTML nor an XML type",
);
pub(crate) const IMAGE: Condition =
    Condition::any_of(&[Fact::Image], "the label is an image type", "the label is not an image type");
pub(crate) const MEDIA: Condition = Condition::any_of(
    &[Fact::AudioVideo],
    "the label is an audio or video type",
    "the label is not an audio or video type",
);
pub(super) const NO_TYPE_NO_SNIFF: Condition = Condition::any_of(
    &[Fact::NoType],
    "there is no usable label, and the no-sniff flag is set",
    "there is a usable label, or the no-sniff flag is not set",
)
.and(&[Fact::NoSniff]);
