//! What a handler is told of a file that has passed.

use sniffgate_engine::format::Format;

use super::{
    claims::Claims,
    content::{Content, Shown},
};

/// A file that the check has seen and let through.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FoundFile {
    pub(super) content: Content,
    essence: &'static str,
    name: Option<String>,
    part: Option<FormPart>,
}

/// Where a file stands in a form.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::upload) struct FormPart {
    pub(in crate::upload) index: usize,
    pub(in crate::upload) field: String,
}

impl FoundFile {
    pub(in crate::upload) fn new(content: Content, claims: &Claims, part: Option<FormPart>) -> Self {
        Self { content, essence: content.essence(claims), name: claims.name().map(str::to_owned), part }
    }

    pub(super) fn with_essence(self, essence: &'static str) -> Self {
        Self { essence, ..self }
    }

    /// The file's type, such as `image/png`. Unknown binary data is `application/octet-stream`.
    pub fn essence(&self) -> &'static str {
        self.essence
    }

    /// The format that the file's bytes show. Text, HTML and unknown data have none.
    pub fn format(&self) -> Option<Format> {
        self.content.format()
    }

    /// The extension to store the file under, without the dot. It follows from the type. The sender's name only
    /// chooses among those of a type that several kinds of file share, as `.sldprt` and `.sldasm` do.
    pub fn extension(&self) -> &'static str {
        let of_family = match self.content.shown {
            Shown::Format(detection) => detection.format().extension(),
            Shown::Markup(_) => "xml",
            Shown::Text | Shown::Empty => "txt",
            Shown::Binary => "bin",
        };
        Format::named(self.essence)
            .map(|format| self.own_extension(format).unwrap_or(format.extension()))
            .or(mime2ext::mime2ext(self.essence))
            .unwrap_or(of_family)
    }

    /// That of the format's extensions which the sender's name has, if the bytes cannot tell them apart.
    fn own_extension(&self, format: Format) -> Option<&'static str> {
        let (_, given) = self.name()?.rsplit_once('.').filter(|_| !format.can_be_ruled_out())?;
        format.extensions().find(|extension| extension.eq_ignore_ascii_case(given))
    }

    /// The sender's name for the file, without its folders and at most its last 255 bytes. Show it, but do not
    /// make a path of it.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// In a form, the name of the file's field, up to its 256th byte.
    pub fn field(&self) -> Option<&str> {
        self.part.as_ref().map(|part| part.field.as_str())
    }

    /// In a form, the file's place among all the parts, from 0.
    pub fn part_index(&self) -> Option<usize> {
        self.part.as_ref().map(|part| part.index)
    }
}
