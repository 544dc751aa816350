//! The label and the file's name, read from the heads. With the bytes, they are what the guard chooses a type by.

use http::StatusCode;
use sniffgate_engine::{
    Label, MimeType,
    field::is_token,
    format::{Extension, TextFormat},
};

use crate::{
    settings::{Active, DefaultCharset, Settings},
    types::{Essence, MediaType, TypeClass},
};

/// Names for UTF-8 that databases and programming languages use. Browsers ignore them, and garble the text.
const MISSPELT_UTF_8: &[&str] = &["utf_8", "utf8mb3", "utf8mb4", "utf-8-sig", "utf_8_sig", "cp65001"];

/// What `file --mime` writes where it cannot tell, and what programs print for a missing value.
const NO_CHARSET: &[&str] = &["", "binary", "unknown-8bit", "unknown", "undefined", "null", "none", "nil"];

/// All that the choice of a type depends on, besides the bytes.
#[derive(Debug)]
pub(super) struct Witnesses {
    /// The label under its usual name. No label counts as `application/octet-stream`.
    pub(super) label: MediaType,
    /// The label's essence as the origin spelt it.
    pub(super) supplied: Option<Essence>,
    /// The label's charset, if it is a token, which no browser can take for a second type.
    pub(super) charset: Option<Essence>,
    /// The boundary of a 206 `multipart/byteranges`, ready to be sent.
    pub(super) boundary: Option<String>,
    /// Whether the label is one of Apache's four `text/plain` defaults, sent without `nosniff`.
    pub(super) is_apache_default: bool,
    /// Whether the operator added the label to the passive list.
    pub(super) is_trusted: bool,
    pub(super) name: Option<Extension>,
    /// Whether the response is an error or a redirect, which must be shown rather than saved.
    pub(super) is_error: bool,
    pub(super) active: Active,
    pub(super) default_charset: DefaultCharset,
}

impl Witnesses {
    /// For a response with no label and no name.
    #[inline]
    pub(super) fn none(settings: &Settings) -> Self {
        Self {
            label: MediaType::BINARY,
            supplied: None,
            charset: None,
            boundary: None,
            is_apache_default: false,
            is_trusted: false,
            name: None,
            is_error: false,
            active: settings.active,
            default_charset: settings.default_charset,
        }
    }

    /// Fills in what [`none`](Self::none) left out. `supplied` is the type of `label`, as today's standard reads it.
    pub(super) fn read(
        &mut self,
        settings: &Settings,
        status: StatusCode,
        label: &Label<'_>,
        supplied: Option<&MediaType>,
        name: Option<Extension>,
    ) {
        self.is_error = status.as_u16() >= 300;
        // An error's body is not the file that the name belongs to.
        if settings.names && !self.is_error {
            self.name = name.filter(|&name| !names_a_removed_type(settings, name));
        }
        if let Some(supplied) = supplied {
            if status == StatusCode::PARTIAL_CONTENT && supplied.essence == "multipart/byteranges" {
                self.boundary = label.mime_type().and_then(boundary);
            }
            self.label = supplied.respelt();
            self.supplied = Some(supplied.essence.clone());
            self.charset = charset(label);
            self.is_apache_default = label.is_apache_default() && !label.no_sniff();
            self.is_trusted = settings.has_added(&self.label);
        }
    }

    /// Whether the label is one that origins send to make browsers save a file.
    pub(super) fn forces_download(&self) -> bool {
        // Windows programs have the second by right, so it is not vague.
        self.label.class == TypeClass::ForceDownload
            || (self.label.essence == "application/x-msdownload" && !self.is_known_mistake())
    }

    /// Whether some system's table of extensions wrongly gives this label to text with this name.
    pub(super) fn is_known_mistake(&self) -> bool {
        self.name.zip(self.supplied.as_deref()).is_some_and(|(name, label)| name.is_mislabelled_as(label))
    }

    /// The kind of text that the name stands for, if it is a text name.
    pub(super) fn named_text(&self) -> Option<TextFormat> {
        self.name?.text()
    }
}

fn names_a_removed_type(settings: &Settings, name: Extension) -> bool {
    let format = name.format().map(MediaType::of_format);
    let text = name.text().map(MediaType::of_text);
    [format, text].iter().flatten().any(|named| settings.has_removed(named))
}

fn charset(label: &Label<'_>) -> Option<Essence> {
    let charset = label.charset()?;
    // The usual one needs no check and no allocation.
    if *charset == *b"utf-8" {
        return Some("utf-8".into());
    }
    let charset = Some(charset).filter(|charset| is_token(charset))?;
    let name = str::from_utf8(&charset).ok()?.trim_matches('\'');
    let is_one_of = |names: &[&str]| names.iter().any(|other| name.eq_ignore_ascii_case(other));
    if is_one_of(MISSPELT_UTF_8) {
        return Some("utf-8".into());
    }
    (!is_one_of(NO_CHARSET)).then(|| name.to_owned().into())
}

/// A boundary of RFC 2046's characters, less the comma, at which some browsers split the field.
fn boundary(mime_type: &MimeType<'_>) -> Option<String> {
    let bytes = mime_type.parameter("boundary").filter(|bytes| !bytes.is_empty())?;
    let text = str::from_utf8(&bytes).ok()?;
    if is_token(&bytes) {
        return Some(text.to_owned());
    }
    let is_harmless = text.chars().all(|c| c.is_ascii_alphanumeric() || "'()+_-./:=? ".contains(c));
    is_harmless.then(|| format!("\"{text}\""))
}
