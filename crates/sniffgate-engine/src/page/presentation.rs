//! How a browser presents a response: the type that it settles on, and the viewer for that type.

use alloc::borrow::Cow;

use super::viewer::Viewer;
use crate::mime_type::MimeType;

/// A type, and what opens it.
pub(super) struct Presentation {
    pub(super) essence: Option<Cow<'static, str>>,
    pub(super) viewer: Viewer,
}

impl Presentation {
    pub(super) const ERROR: Self = Self { essence: None, viewer: Viewer::Error };

    pub(super) fn is_xml(&self) -> bool {
        self.essence.as_ref().is_some_and(|essence| MimeType::from_parts(essence.as_bytes(), b"").is_xml())
    }

    pub(super) fn new(essence: &'static str, viewer: Viewer) -> Self {
        Self { essence: Some(essence.into()), viewer }
    }
}
