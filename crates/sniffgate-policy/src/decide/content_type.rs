//! A `Content-Type` to send.

use http::HeaderValue;

use crate::{header::syntax::field_value, types::Essence};

/// The value of `$essence` and `$suffix` if the essence is one of those listed, or else `$other`. A constant is not
/// checked byte by byte when it is used, which saves 100 to 300 instructions, and it needs no allocation.
macro_rules! ready_made {
    ($essence:expr, $suffix:literal, [$($listed:literal),+ $(,)?], $other:expr) => {
        match $essence {
            $($listed => const { HeaderValue::from_static(concat!($listed, $suffix)) },)+
            _ => $other,
        }
    };
}

/// The field's value, and the essence in it.
#[derive(Clone, Debug)]
pub(crate) struct ContentType {
    pub(super) essence: Essence,
    pub(super) value: HeaderValue,
}

impl ContentType {
    /// Without parameters.
    pub(super) fn bare(essence: Essence) -> Self {
        Self { value: essence_value(&essence), essence }
    }

    /// With one parameter, whose `value` is a token or is quoted already.
    pub(super) fn with_parameter(essence: Essence, name: &str, value: &str) -> Self {
        let written = || field_value([&essence, "; ", name, "=", value].concat());
        let value = match (name, value) {
            ("charset", "utf-8") => ready_made!(
                &*essence,
                "; charset=utf-8",
                ["text/plain", "text/html", "text/css", "text/csv", "application/json"],
                written()
            ),
            _ => written(),
        };
        Self { essence, value }
    }
}

/// An essence as a field value. One from the tables is not copied.
pub(super) fn essence_value(essence: &Essence) -> HeaderValue {
    ready_made!(
        &**essence,
        "",
        [
            "image/jpeg",
            "image/png",
            "image/webp",
            "video/mp4",
            "text/plain",
            "text/html",
            "application/json",
            "application/pdf",
            "application/octet-stream"
        ],
        match essence {
            Essence::Borrowed(essence) => HeaderValue::from_static(essence),
            Essence::Owned(essence) => field_value(essence.as_str()),
        }
    )
}
