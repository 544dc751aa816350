//! What the sender says of a file: its names and its labels.
//!
//! A request can give several of each. The first that says something chooses the file's type. Servers differ
//! in which one they keep, so all of them must be harmless, and only one that is sure to be kept vouches for markup.

use percent_encoding::percent_decode;
use sniffgate_engine::{
    MimeType,
    format::{Extension, Format, Markup},
};

use super::{
    cleaned,
    kind::{self, Kind},
};
use crate::types::PLAIN_TEXT;

/// How much of a name is kept for handlers.
const MAX_NAME: usize = 255;

#[derive(Clone, Debug, Default)]
pub(in crate::upload) struct Claims {
    name: Option<String>,
    /// Those of the names, in lower case.
    extensions: Vec<String>,
    /// The essences in the labels, by their usual names.
    labels: Vec<String>,
    /// The labels that a server may derive from the names.
    implied_labels: Vec<&'static str>,
    /// Whether the origin keeps a label, and one that every browser reads as it is read here.
    has_firm_label: bool,
    is_label_elsewhere: bool,
    /// The formats that a name would have to show, for a file whose name is not known.
    presumed: Vec<Format>,
}

impl Claims {
    pub(in crate::upload) fn new(
        names: impl IntoIterator<Item: AsRef<[u8]>>,
        labels: impl IntoIterator<Item: AsRef<[u8]>>,
    ) -> Self {
        let mut claims = Self::default();
        for label in labels {
            let parsed = essences_in(label.as_ref()).filter_map(|essence| MimeType::parse(essence).ok());
            claims.labels.extend(parsed.map(|mime_type| kind::usual_name(&mime_type)));
        }
        names.into_iter().for_each(|name| claims.add_file_name(name.as_ref()));
        claims
    }

    /// Says which of the labels the origin keeps with the file.
    pub(in crate::upload) fn keeping(self, label: Option<&[u8]>) -> Self {
        let is_firm = |label: &[u8]| MimeType::parse(label).is_ok() && !label.contains(&b',');
        Self { has_firm_label: label.is_some_and(is_firm), ..self }
    }

    /// Adds a name that an application may keep the file under, and that a web server then labels it by.
    pub(in crate::upload) fn add_file_name(&mut self, name: &[u8]) {
        // Any bytes can be a page or a script, but only markup can be XML.
        let implied =
            self.add_name(name).filter(|label| matches!(Kind::of(label), Kind::Html | Kind::Script));
        // A name that hides its extension is not trusted to keep markup from being served as XML.
        let hidden = cleaned::extension_of(name).filter(|cleaned| self.extensions.last() != Some(cleaned));
        let hidden = hidden.and_then(|extension| kind::type_of_extension(&extension));
        self.implied_labels.extend(implied.into_iter().chain(hidden.filter(|label| Kind::of(label).runs())));
    }

    /// Adds a name that counts last, and gives the label that a server would derive from it.
    pub(in crate::upload) fn add_name(&mut self, name: &[u8]) -> Option<&'static str> {
        let base = name.rsplit(|byte| b"/\\".contains(byte)).next().unwrap_or(name);
        if self.name.is_none() && !base.is_empty() {
            self.name =
                Some(String::from_utf8_lossy(&base[base.len().saturating_sub(MAX_NAME)..]).into_owned());
        }
        self.extensions.push(extension_of(name)?);
        kind::type_of_extension(self.extensions.last()?)
    }

    /// Adds an object's key. A store that gets no label, an empty one or a vague one may take it from there.
    pub(in crate::upload) fn add_key(&mut self, key: &[u8], has_label: bool) {
        let implied = self.add_name(key);
        if !has_label || self.labels.iter().any(|label| Kind::of(label) == Kind::Vague) {
            self.implied_labels.extend(implied);
        }
    }

    /// Says that the label came with an earlier request, as it does for a piece of an upload in parts.
    pub(in crate::upload) fn with_label_elsewhere(self) -> Self {
        Self { is_label_elsewhere: true, ..self }
    }

    /// Lets weak evidence of these formats count, as the right name would, if the name is not known.
    pub(in crate::upload) fn presume(&mut self, formats: impl Iterator<Item = Format>) {
        if self.are_unknown() {
            self.presumed.extend(formats);
        }
    }

    pub(super) fn presumed(&self) -> &[Format] {
        &self.presumed
    }

    /// The first name, without its folders.
    pub(super) fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    pub(super) fn extensions(&self) -> impl Iterator<Item = &str> {
        self.extensions.iter().map(String::as_str)
    }

    /// The labels that say something.
    pub(in crate::upload) fn labels(&self) -> impl Iterator<Item = &str> {
        self.labels.iter().map(String::as_str).filter(|label| Kind::of(label) != Kind::Vague)
    }

    /// Every label that the file may be served under, and whether it comes from a name.
    pub(super) fn served_as(&self) -> impl Iterator<Item = (&str, bool)> {
        let implied = self.implied_labels.iter().map(|&label| (label, true));
        self.labels().map(|label| (label, false)).chain(implied)
    }

    /// The types that the names stand for, and then the labels.
    pub(super) fn types(&self) -> impl Iterator<Item = &str> {
        self.extensions()
            .filter_map(|extension| kind::type_of_extension(extension).map(|known| known as &str))
            .chain(self.labels())
    }

    /// The first name's extension that the engine knows.
    pub(super) fn listed_extension(&self) -> Option<Extension> {
        self.extensions().find_map(kind::listed_extension)
    }

    /// The first label's format, if it has one that bytes must show.
    pub(super) fn labelled_format(&self) -> Option<Format> {
        self.labels().find_map(kind::listed_format)
    }

    /// Whether a name or a label is that of an [unlisted](kind::is_unlisted) type.
    pub(super) fn say(&self, essence: &str) -> bool {
        self.labels.iter().any(|label| label == essence)
            || self.extensions().any(|extension| kind::has_extension(essence, extension))
    }

    /// As [`say`](Self::say), and no name says otherwise.
    pub(super) fn say_only(&self, essence: &str) -> bool {
        self.say(essence) && self.extensions().all(|extension| kind::has_extension(essence, extension))
    }

    /// Whether the label is plain text or JSON, which .NET, Dart and aiohttp put on a form's fields.
    pub(in crate::upload) fn are_those_of_a_field(&self) -> bool {
        matches!(&self.labels[..], [label] if [PLAIN_TEXT, kind::JSON].contains(&label.as_str()) || label.ends_with("+json"))
    }

    /// Whether no name or label says more than that the body is XML.
    pub(in crate::upload) fn say_at_most_xml(&self) -> bool {
        self.types().all(|essence| essence == kind::XML)
    }

    /// Whether an earlier request may have said anything at all of the file.
    pub(super) fn are_unknown(&self) -> bool {
        self.is_label_elsewhere && self.types().all(|essence| Kind::of(essence) == Kind::Vague)
    }

    /// Whether text that opens with this markup is mere text, which nothing would serve as a page.
    pub(super) fn make_text_of(&self, markup: Markup) -> bool {
        let is_named_as_text = !self.extensions.is_empty() && self.extensions().all(kind::is_served_as_text);
        // Windows calls CSV an Excel file.
        let listed = self.listed_extension();
        let is_text_label = |label: &str| {
            Kind::of(label) == Kind::Text || listed.is_some_and(|name| name.is_mislabelled_as(label))
        };
        let is_labelled_as_text = if markup == Markup::Tag {
            // No browser sniffs such a tag, so the label need not say anything.
            self.labels().all(is_text_label)
        } else {
            self.has_firm_label && self.labels.iter().all(|label| is_text_label(label))
        };
        is_named_as_text && is_labelled_as_text
    }
}

/// All that a lenient reader could take for the essence of `label`: the first word after each comma.
pub(in crate::upload) fn essences_in(label: &[u8]) -> impl Iterator<Item = &[u8]> {
    let ends_word = |byte: &u8| !byte.is_ascii_graphic() || b";(\"".contains(byte);
    let values = label.split(|byte| b",\r\n".contains(byte));
    values.filter_map(move |value| value.split(ends_word).find(|word| !word.is_empty()))
}

/// What follows the last dot, as the most lenient framework reads it: they undo escapes, and drop what is not printable.
fn extension_of(name: &[u8]) -> Option<String> {
    let name = percent_decode(name).decode_utf8_lossy();
    let base = name.rsplit('/').next()?;
    let base = base.trim_end_matches(|last: char| !last.is_ascii_alphanumeric());
    let last = base.rsplit('.').next()?;
    // Django and formidable undo character references: `&#46;` is a dot, and `&shy;` is then dropped.
    let before_reference =
        last.split_once('&').filter(|_| last != base).map(|(start, _)| start.to_ascii_lowercase());
    let may_run =
        |start: String| ["html", "shtml", "xhtml", "js", "mjs"].iter().any(|page| page.starts_with(&start));
    if last.contains("&#") || last.contains("&period;") || before_reference.is_some_and(may_run) {
        return Some("html".to_owned());
    }
    let (_, extension) = base.rsplit_once('.')?;
    Some(extension.to_ascii_lowercase().chars().filter(char::is_ascii_alphanumeric).collect())
}
