//! The rules that can choose a type, and whether each goes by the label, the bytes or the name.

use sniffgate_engine::named_enum;

named_enum! {
    /// What the guard took the served type from.
    pub enum Witness {
        /// The origin's `Content-Type`.
        Label = "label",
        /// The file's first bytes.
        Bytes = "bytes",
        /// The file's name, since no bytes were seen.
        Name = "name",
        /// The bytes and the name together.
        BytesAndName = "bytes-and-name",
    }
}

/// The rule that chose a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reason {
    LabelStands,
    LabelFits,
    LabelOnContainer,
    LabelUnchecked,
    Script,
    ReadableText,
    Multipart,
    NothingKnown,
    Proved,
    Suggested,
    Package,
    Program,
    Markup,
    Text,
    Binary,
    StreamKey,
    NameNarrows,
    NameAgrees,
    NameChooses,
    NamedText,
    NamedBinary,
    NameAlone,
    AttachedStyle,
}

impl Reason {
    pub(crate) fn witness(self) -> Witness {
        self.row().0
    }

    pub(crate) fn describe(self) -> &'static str {
        self.row().1
    }

    #[rustfmt::skip]
    fn row(self) -> (Witness, &'static str) {
        use Witness::*;
        match self {
            Self::LabelStands => (Label, "nothing in the bytes overrules the label"),
            Self::LabelFits => (Label, "the label fits the format of the bytes"),
            Self::LabelOnContainer => (Label, "the label may name a format that is built on that of the bytes"),
            Self::LabelUnchecked => (Label, "the label stands, since no bytes were seen"),
            Self::Script => (Label, "JavaScript goes as plain text, so that no page can run it"),
            Self::ReadableText => (Label, "the label names text for reading, which is shown as plain text"),
            Self::Multipart => (Label, "the parts of a multipart body could be of any type"),
            Self::NothingKnown => (Label, "the label is vague, and no bytes were seen"),
            Self::AttachedStyle => (Label, "an attachment is not made a style sheet, which pages could load"),
            Self::Proved => (Bytes, "the bytes prove a format that the label does not name"),
            Self::Suggested => (Bytes, "the bytes suggest a format, and the label is too weak to stand against it"),
            Self::Package => (Bytes, "the file is some document or package built on ZIP, which must not be saved as .zip"),
            Self::Program => (Bytes, "the bytes are a program, and no file is promoted to one"),
            Self::Markup => (Bytes, "the label is vague, and the bytes open like HTML or XML"),
            Self::Text => (Bytes, "the label is vague, and the bytes are text"),
            Self::Binary => (Bytes, "the label is a default, and the bytes are binary data of no known kind"),
            Self::StreamKey => (Bytes, "the 16 bytes look like the key of an HLS stream, which players cannot load as text"),
            Self::NameNarrows => (BytesAndName, "the bytes prove a container, and the name says what it holds"),
            Self::NameAgrees => (BytesAndName, "the bytes and the name agree on a format that the label does not name"),
            Self::NameChooses => (BytesAndName, "the bytes show only a family of formats, and the name says which it is"),
            Self::NamedText => (BytesAndName, "the bytes are text, and the name says of which kind"),
            Self::NamedBinary => (BytesAndName, "the label says text, but neither the bytes nor the name do"),
            Self::NameAlone => (Name, "no bytes were seen, and the name says more than the label"),
        }
    }
}
