//! The choices that an operator makes by name.

use std::fmt;

/// What is done with a decision.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Mode {
    /// See [`SniffLayer::observe`](crate::SniffLayer::observe).
    Observe,
    /// See [`SniffLayer::rewrite`](crate::SniffLayer::rewrite).
    Rewrite,
    /// See [`SniffLayer::guard`](crate::SniffLayer::guard).
    Guard,
}

impl Mode {
    /// Every mode.
    pub const ALL: &[Self] = &[Self::Observe, Self::Rewrite, Self::Guard];

    /// The name in flags and configuration files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Observe => "observe",
            Self::Rewrite => "rewrite",
            Self::Guard => "guard",
        }
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// How the guard serves the active types, HTML and XML. Each way is sandboxed, so no script runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Active {
    /// As an attachment. SVG still works in `<img>`.
    #[default]
    Download,
    /// Shown as a page. A stranger can then put words and links of their own under your address.
    Sandbox,
    /// Shown as source. SVG stays SVG, as under [`Download`](Self::Download).
    Text,
}

impl Active {
    /// Every treatment.
    pub const ALL: &[Self] = &[Self::Download, Self::Sandbox, Self::Text];

    /// The name in flags and configuration files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Download => "download",
            Self::Sandbox => "sandbox",
            Self::Text => "text",
        }
    }
}

impl fmt::Display for Active {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
