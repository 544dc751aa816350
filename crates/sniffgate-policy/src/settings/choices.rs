//! The settings whose values an operator chooses by name.

use sniffgate_engine::named_enum;

named_enum! {
    /// What is done with a response, once its type is known.
    pub enum Mode {
        /// Add `Sniffed-Type` and `Sniff-Status`, and change nothing else.
        Observe = "observe",
        /// Send the computed type with `nosniff`. For origins that you trust: an unlabelled page becomes HTML.
        Rewrite = "rewrite",
        /// Serve strangers' files: repair careless labels, and sandbox every type that is not passive.
        Guard = "guard",
    }
}

named_enum! {
    /// How the guard serves the active types, HTML and XML. Each way is sandboxed, so no script runs.
    #[derive(Default)]
    pub enum Active {
        /// As an attachment. SVG still works in `<img>`.
        #[default]
        Download = "download",
        /// Shown as a page. A stranger can then put words and links of their own under your address.
        Sandbox = "sandbox",
        /// Shown as source. SVG stays SVG, as under [`Download`](Self::Download).
        Text = "text",
    }
}

impl Active {
    /// Higher for a treatment that shows less of the file.
    pub(super) fn strictness(self) -> u8 {
        match self {
            Self::Sandbox => 0,
            Self::Text => 1,
            Self::Download => 2,
        }
    }
}

named_enum! {
    /// The charset that the guard gives plain text and CSV whose label has none and whose window is all ASCII.
    #[derive(Default)]
    pub enum DefaultCharset {
        /// UTF-8, which is right for nearly all text written today.
        #[default]
        Utf8 = "utf-8",
        /// None, so that browsers guess. For stores of older text, whose first accent may come late.
        None = "none",
    }
}
