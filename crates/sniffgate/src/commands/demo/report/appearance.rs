//! What a person sees when a browser opens a file, as far as the file's first bytes tell.
//!
//! A prediction says which viewer gets the file. Whether that viewer can make anything of it is another matter.

use sniffgate_engine::{
    Answer, Outcome, Prefix, Window,
    format::{self, Content, Family, Format},
    named_enum,
};

use crate::inspect::{Medium, Prediction, RawField, ResponseSample};

named_enum! {
    /// The page has words for each.
    pub enum Appearance {
        Script = "script",
        /// XML, whose script runs only if the parser gets that far.
        XmlScript = "xml-script",
        XmlError = "xml-error",
        Page = "page",
        Text = "text",
        Picture = "picture",
        BrokenPicture = "broken-picture",
        Player = "player",
        BrokenPlayer = "broken-player",
        Pdf = "pdf",
        BrokenPdf = "broken-pdf",
        Saved = "saved",
        Refused = "refused",
    }
}

impl Appearance {
    /// `response` has no content coding.
    pub fn of(response: &ResponseSample, prediction: &Prediction) -> Answer<Self> {
        match prediction.outcome {
            Some(Outcome::Shown) => {}
            Some(Outcome::Saved) => return Ok(Self::Saved),
            None if prediction.runs_script => return Ok(Self::Script),
            _ => return Ok(Self::Refused),
        }
        let essence = prediction.essence.as_deref().unwrap_or_default();
        let content = format::describe(Prefix::complete(&response.body).within(Window::MAX))?;
        // Otherwise the bytes are those of a multipart stream, and not of the part that is shown.
        let is_whole_file = !prediction.sniffed.as_ref().is_some_and(|it| it.starts_with("multipart/"));

        Ok(match Medium::of(essence) {
            Medium::Xml if prediction.runs_script => Self::XmlScript,
            _ if prediction.runs_script => Self::Script,
            Medium::Xml if is_whole_file && starts_badly(&response.body) => Self::XmlError,
            Medium::Html | Medium::Xml => Self::Page,
            Medium::Picture if is_whole_file && !can_decode(prediction, content)? => Self::BrokenPicture,
            Medium::Picture => Self::Picture,
            Medium::Recording if is_whole_file && !may_be_recording(content) => Self::BrokenPlayer,
            Medium::Recording => Self::Player,
            // Firefox hands binary data to its PDF viewer if the name says PDF.
            medium if medium == Medium::Pdf || essence == "application/octet-stream" => {
                let has_header = response.body.windows(5).any(|bytes| bytes == b"%PDF-");
                if has_header { Self::Pdf } else { Self::BrokenPdf }
            }
            _ => Self::Text,
        })
    }
}

/// Tells XML that runs no script because it is broken from XML that merely has none to run.
fn starts_badly(xml: &[u8]) -> bool {
    let start = xml.trim_ascii_start();
    !start.starts_with(b"<") || (start.starts_with(b"<?xml ") && start.len() < xml.len())
}

/// A browser decodes a picture by its bytes, so any that it would show under its true label will do.
fn can_decode(prediction: &Prediction, content: Content) -> Answer<bool> {
    let Content::Proved(format) = content else { return Ok(false) };
    let fields = vec![RawField::new("Content-Type", format.essence())];
    let labelled =
        Prediction::of(&ResponseSample { fields, ..ResponseSample::default() }, prediction.scenario)?;
    Ok(format.family() == Family::Image && labelled.outcome == Some(Outcome::Shown))
}

/// Players skip junk, so unknown binary data may still play.
fn may_be_recording(content: Content) -> bool {
    let is_recording = |format: Format| matches!(format.family(), Family::Audio | Family::Video);
    match content {
        Content::Proved(format) | Content::Suggested(format) => is_recording(format),
        content => content == Content::Binary,
    }
}
