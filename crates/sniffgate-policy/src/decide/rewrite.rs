//! The `rewrite` mode: send the computed type, so that every browser does what the profile would.

use http::header;
use sniffgate_engine::Computed;

use super::{content_type::ContentType, response::ResponseInfo};
use crate::header::{Editor, NOSNIFF};

/// What becomes of the label.
#[derive(Clone, Debug)]
pub(super) enum Rewrite {
    /// There is no verdict, so nothing changes.
    Leave,
    /// A 304 has a label that bytes could have overruled. A shared cache would merge it over the right one.
    DropLabel,
    /// The label is right, and is sent with its parameters and `nosniff`.
    Confirm(ContentType),
    /// The computed type is sent in its place, with `nosniff`.
    Replace(ContentType),
}

impl Rewrite {
    pub(super) fn of(response: &ResponseInfo, computed: Computed) -> Self {
        match computed {
            Computed::Undefined if response.is_not_modified() => Self::DropLabel,
            Computed::Undefined => Self::Leave,
            Computed::Sniffed(essence) if response.supplied.as_deref() != Some(essence) => {
                Self::Replace(ContentType::bare(essence.into()))
            }
            Computed::Sniffed(_) | Computed::Supplied => {
                response.whole_label.clone().map_or(Self::Leave, Self::Confirm)
            }
        }
    }

    pub(super) fn edit(&self, head: &mut impl Editor) {
        match self {
            Self::Leave => {}
            Self::DropLabel => head.unset(&header::CONTENT_TYPE),
            Self::Confirm(content_type) | Self::Replace(content_type) => {
                head.set(header::CONTENT_TYPE, content_type.value.clone());
                head.set(header::X_CONTENT_TYPE_OPTIONS, NOSNIFF);
            }
        }
    }
}
