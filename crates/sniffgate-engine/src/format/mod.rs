//! What a resource's first bytes prove, whatever its label says.
//!
//! The standard's tables say what a browser would guess, and take any text that starts with `BM` for a
//! picture. The table here is stricter, so that text is never taken for a binary format, and wider: it knows
//! what browsers show or play today, and what phones and cameras write.
//!
//! ```
//! use sniffgate_engine::format::{self, Content};
//! use sniffgate_engine::{NeedMore, Prefix};
//!
//! let png = format::prove(Prefix::partial(b"\x89PNG\r\n\x1a\n"))?;
//! assert_eq!(png.map(|png| png.essence()), Some("image/png"));
//!
//! let prose = b"BMW sold more cars this year";
//! assert_eq!(format::prove(Prefix::partial(prose)), Ok(None));
//! assert_eq!(format::describe(Prefix::partial(prose)), Err(NeedMore));
//! assert_eq!(format::describe(Prefix::complete(prose)), Ok(Content::Text(Some("utf-8"))));
//! # Ok::<(), NeedMore>(())
//! ```
//!
//! Both [`prove`] and [`describe`] read all that they are given: cut the prefix with
//! [`Prefix::within`](crate::Prefix::within) first.

mod catalog;
mod content;
mod magic;
mod names;
mod reader;

use core::fmt;

pub use content::{Content, describe};
pub use magic::prove;
pub use names::respell;

/// A file format that can be told by its first bytes.
///
/// ```
/// use sniffgate_engine::format::Format;
///
/// let mp4 = Format::named("video/x-m4v").unwrap();
/// assert_eq!(mp4.essence(), "video/mp4");
/// assert!(mp4.is_passive() && mp4.is_container());
/// assert!(mp4.fits("audio/mp4") && !mp4.fits("audio/mpeg"));
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Format(&'static catalog::Entry);

impl Format {
    /// SVG, the only format here that can run script.
    pub const SVG: Self = catalog::SVG;

    /// The format that a lower-case essence names, by any spelling.
    pub fn named(essence: &str) -> Option<Self> {
        names::format_named(essence)
    }

    /// The name to serve the format under: one that browsers show or play, if any does.
    #[inline]
    pub fn essence(self) -> &'static str {
        self.0.essence
    }

    /// Whether a label, after [`respell`], may stay on bytes of this format: it is one of the format's own
    /// names, or fits its container.
    pub fn fits(self, essence: &str) -> bool {
        essence == self.0.essence || self.0.also_fits.contains(&essence)
    }

    /// Whether formats that are not known here are built on this one, as DOCX is on ZIP and camera RAW on TIFF.
    #[inline]
    pub fn is_container(self) -> bool {
        self.0.container
    }

    /// Whether this is a raster image, audio, video, a font or PDF.
    #[inline]
    pub fn is_passive(self) -> bool {
        self.0.passive
    }
}

impl fmt::Debug for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Format").field(&self.essence()).finish()
    }
}
