//! A `Content-Type` to send.

use http::HeaderValue;

use crate::{header::syntax::field_value, types::Essence};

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
        let value = match (&*essence, name, value) {
            ("text/plain", "charset", "utf-8") => {
                const { HeaderValue::from_static("text/plain; charset=utf-8") }
            }
            _ => field_value([&essence, "; ", name, "=", value].concat()),
        };
        Self { essence, value }
    }
}

/// An essence as a field value. One from the tables is not copied.
pub(super) fn essence_value(essence: &Essence) -> HeaderValue {
    match essence {
        Essence::Borrowed(essence) => HeaderValue::from_static(essence),
        Essence::Owned(essence) => field_value(essence.as_str()),
    }
}
