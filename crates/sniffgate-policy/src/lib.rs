#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]
// On docs.rs, each item names the feature that it needs.
#![cfg_attr(docsrs, feature(doc_cfg))]

// Each module uses only those above it.

mod header;

mod decode;

mod types;

mod settings;

mod evidence;

mod request;

mod decide;

mod policy;

mod exchange;

mod steps;

mod upload;

pub use decide::{Action, Decision, Witness};
pub use decode::{Decoder, DecoderBudget};
pub use evidence::{Evidence, Skipped};
pub use exchange::{Exchange, Step};
pub use header::{Decoding, Edit};
pub use policy::Policy;
pub use request::RequestInfo;
pub use settings::{Active, DefaultCharset, InvalidSetting, Mode, PolicyBuilder};
pub use sniffgate_engine::{
    Profile, Rule, Window,
    format::{Family, Format, identify, identify_path, identify_reader},
};
pub use steps::Peeker;
pub use upload::{
    FileRule, FoundFile, InvalidAllowedType, Protocol, Refusal, RefusalReason, UploadCheck, UploadPolicy,
};

// For the proxy, and no part of the documented surface.
#[doc(hidden)]
#[cfg(feature = "serde")]
pub use settings::{MAX_DURATION, parse_duration};
#[doc(hidden)]
pub use {
    header::{ContentRange, is_caching_field, is_guarded_field, strong_etag},
    types::is_event_stream,
    upload::{StoreOrder, is_address},
};
