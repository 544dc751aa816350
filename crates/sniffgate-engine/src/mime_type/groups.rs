//! The standard's MIME type groups, and minimizing.

use alloc::borrow::Cow;

use super::{MimeType, Syntax};
use crate::bytes::slices::{equals, has_prefix, has_suffix, is_among};

const FONTS: [&str; 6] = [
    "application/font-cff",
    "application/font-sfnt",
    "application/font-ttf",
    "application/font-woff",
    "application/vnd.ms-fontobject",
    "application/vnd.ms-opentype",
];

const JAVASCRIPT: [&str; 16] = [
    "application/ecmascript",
    "application/javascript",
    "application/x-ecmascript",
    "application/x-javascript",
    "text/ecmascript",
    "text/javascript",
    "text/javascript1.0",
    "text/javascript1.1",
    "text/javascript1.2",
    "text/javascript1.3",
    "text/javascript1.4",
    "text/javascript1.5",
    "text/jscript",
    "text/livescript",
    "text/x-ecmascript",
    "text/x-javascript",
];

/// The groups. A type can be in several, or in none.
///
/// ```
/// let svg = sniffgate_engine::MimeType::parse(b"image/svg+xml")?;
/// assert!(svg.is_image() && svg.is_xml() && svg.is_scriptable() && !svg.is_html());
/// # Ok::<(), sniffgate_engine::InvalidMimeType>(())
/// ```
impl<'a> MimeType<'a> {
    /// `image/*`.
    #[inline]
    pub fn is_image(&self) -> bool {
        self.starts_with("image/")
    }

    /// `audio/*`, `video/*` or `application/ogg`.
    #[inline]
    pub fn is_audio_or_video(&self) -> bool {
        self.starts_with("audio/") || self.starts_with("video/") || self.is("application/ogg")
    }

    /// `font/*`, or one of seven older `application/` types.
    ///
    /// A type parsed as in 2014 has that year's list: no `font/*`, and `font-off` in place of `font-otf`.
    pub fn is_font(&self) -> bool {
        self.is_any(&FONTS)
            || match self.syntax {
                Syntax::Today => self.starts_with("font/") || self.is("application/font-otf"),
                Syntax::Of2014 => self.is("application/font-off"),
            }
    }

    /// `application/zip`, or a subtype that ends in `+zip`.
    pub fn is_zip_based(&self) -> bool {
        self.ends_with("+zip") || self.is("application/zip")
    }

    /// `application/zip`, `application/x-gzip` or `application/x-rar-compressed`.
    pub fn is_archive(&self) -> bool {
        self.is_any(&["application/zip", "application/x-gzip", "application/x-rar-compressed"])
    }

    /// `text/xml`, `application/xml`, or a subtype that ends in `+xml`.
    #[inline]
    pub fn is_xml(&self) -> bool {
        self.ends_with("+xml") || self.is("text/xml") || self.is("application/xml")
    }

    /// `text/html`.
    #[inline]
    pub fn is_html(&self) -> bool {
        self.is("text/html")
    }

    /// HTML, XML or `application/pdf`.
    pub fn is_scriptable(&self) -> bool {
        self.is_html() || self.is_xml() || self.is("application/pdf")
    }

    /// `text/javascript`, or one of its fifteen older names.
    #[inline]
    pub fn is_javascript(&self) -> bool {
        self.is_any(&JAVASCRIPT)
    }

    /// `application/json`, `text/json`, or a subtype that ends in `+json`.
    pub fn is_json(&self) -> bool {
        self.ends_with("+json") || self.is("application/json") || self.is("text/json")
    }

    /// The standard's *minimize a supported MIME type*, which Resource Timing reports.
    ///
    /// JavaScript, JSON, SVG and other XML each have one name. Any other type gives its essence if
    /// `is_supported` says that the user agent can present it, and otherwise the empty string.
    ///
    /// ```
    /// use sniffgate_engine::MimeType;
    ///
    /// let is_supported = |essence: &str| essence == "image/png";
    /// assert_eq!(MimeType::parse(b"application/ld+json")?.minimize(is_supported), "application/json");
    /// assert_eq!(MimeType::parse(b"image/png;a=b")?.minimize(is_supported), "image/png");
    /// assert_eq!(MimeType::parse(b"image/jpe")?.minimize(is_supported), "");
    /// # Ok::<(), sniffgate_engine::InvalidMimeType>(())
    /// ```
    pub fn minimize(&self, is_supported: impl FnOnce(&str) -> bool) -> Cow<'a, str> {
        if self.is_javascript() {
            "text/javascript".into()
        } else if self.is_json() {
            "application/json".into()
        } else if self.is("image/svg+xml") {
            "image/svg+xml".into()
        } else if self.is_xml() {
            "application/xml".into()
        } else {
            Some(self.essence()).filter(|essence| is_supported(essence)).unwrap_or_default()
        }
    }

    #[inline]
    pub(crate) fn is(&self, essence: &str) -> bool {
        equals(self.essence, essence)
    }

    #[inline]
    pub(crate) fn is_any(&self, essences: &[&str]) -> bool {
        is_among(self.essence, essences)
    }

    #[inline]
    pub(crate) fn starts_with(&self, start: &str) -> bool {
        has_prefix(self.essence, start)
    }

    #[inline]
    fn ends_with(&self, end: &str) -> bool {
        has_suffix(self.essence, end)
    }
}
