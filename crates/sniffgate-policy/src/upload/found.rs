//! What an uploaded file is, by its first bytes. Its name only narrows a container or text.

use sniffgate_engine::{
    Answer, Prefix,
    format::{self, Content, Detection, Extension, Format, TextFormat},
};

use crate::types::{OCTET_STREAM, PLAIN_TEXT};

/// A file that the check has seen and let through.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FoundFile {
    pub(super) file_type: FileType,
    pub(super) part: Option<FormPart>,
}

/// Where a file stands in a form.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct FormPart {
    pub(super) index: usize,
    pub(super) name: String,
}

impl FoundFile {
    /// The file's type, such as `image/png`. Unknown binary data is `application/octet-stream`.
    pub fn essence(&self) -> &'static str {
        self.file_type.essence()
    }

    /// The file's format. Text, HTML and unknown data have none.
    pub fn format(&self) -> Option<Format> {
        match self.file_type {
            FileType::Format(detection) => Some(detection.format()),
            _ => None,
        }
    }

    /// In a form, the name of the file's field, up to its 256th byte.
    pub fn field(&self) -> Option<&str> {
        self.part.as_ref().map(|part| part.name.as_str())
    }

    /// In a form, the file's place among all the parts, from 0.
    pub fn part_index(&self) -> Option<usize> {
        self.part.as_ref().map(|part| part.index)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum FileType {
    Format(Detection),
    /// `text/html` or `text/xml`.
    Markup(&'static str),
    /// Text, of the kind that its name says.
    Text(Option<TextFormat>),
    /// No bytes, which only a text file may have.
    Empty(Option<TextFormat>),
    Binary,
}

impl FileType {
    pub(super) fn of(prefix: Prefix<'_>, extension: Option<Extension>) -> Answer<Self> {
        let detection = format::detect(prefix, extension)?;
        let kind = extension.and_then(Extension::text);
        // Markdown may hold HTML, and many a README opens with it.
        let is_markdown = kind.is_some_and(|kind| kind.essence() == "text/markdown");
        let is_svg = detection.is_some_and(|found| found.format() == Format::SVG);
        // Weak evidence that needs the name must not hide a page, as `%PDF-` inside HTML would. An SVG with
        // a long prolog does open like markup.
        if let Content::Markup(essence) = format::describe(prefix)?
            && !is_markdown
            && !is_svg
        {
            return Ok(Self::Markup(essence));
        }
        if let Some(found) = detection {
            return Ok(Self::Format(found));
        }
        Ok(match format::text(prefix)? {
            Some(_) if prefix.bytes().is_empty() => Self::Empty(kind),
            Some(_) => Self::Text(kind),
            None => Self::Binary,
        })
    }

    pub(super) fn essence(self) -> &'static str {
        match self {
            Self::Format(detection) => detection.format().essence(),
            Self::Markup(essence) => essence,
            Self::Text(kind) | Self::Empty(kind) => kind.map_or(PLAIN_TEXT, TextFormat::essence),
            Self::Binary => OCTET_STREAM,
        }
    }

    /// What to call it in a message.
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Format(detection) => detection.format().name(),
            Self::Markup("text/html") => "HTML",
            Self::Markup(_) => "XML",
            Self::Text(_) => "text",
            Self::Empty(_) => "empty file",
            Self::Binary => "unknown binary data",
        }
    }
}
