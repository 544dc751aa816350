//! How many bytes of a resource count.

use core::{fmt, str::FromStr};

/// The greatest length of the resource header: from 1 to 8192 bytes. Bytes past it never count.
///
/// ```
/// use sniffgate_engine::Window;
///
/// assert_eq!(Window::new(1445)?.get(), 1445);
/// assert!(Window::new(0).is_err() && Window::new(8193).is_err());
/// # Ok::<(), sniffgate_engine::InvalidWindow>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Window(pub(crate) u16);

impl Window {
    /// 512 bytes, as in every edition before today's.
    pub const CLASSIC: Self = Self(512);
    /// The largest window, 8192 bytes.
    pub const MAX: Self = Self(8192);

    /// A window of `bytes` bytes.
    pub const fn new(bytes: usize) -> Result<Self, InvalidWindow> {
        if bytes >= 1 && bytes <= Self::MAX.get() { Ok(Self(bytes as u16)) } else { Err(InvalidWindow(())) }
    }

    /// The size in bytes.
    #[inline]
    pub const fn get(self) -> usize {
        self.0 as usize
    }
}

impl FromStr for Window {
    type Err = InvalidWindow;

    fn from_str(text: &str) -> Result<Self, InvalidWindow> {
        text.parse().map_or(Err(InvalidWindow(())), Self::new)
    }
}

impl fmt::Display for Window {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// The size is not one that a [`Window`] can have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InvalidWindow(());

impl fmt::Display for InvalidWindow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a window is a number of bytes from 1 to {}", Window::MAX)
    }
}

impl core::error::Error for InvalidWindow {}
