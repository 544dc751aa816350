//! Sorts MIME types into the kinds that reports name: HTML, XML, picture, recording or PDF.

use sniffgate_engine::MimeType;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Medium {
    Html,
    /// SVG too.
    Xml,
    Picture,
    /// Audio, video and their playlists.
    Recording,
    Pdf,
    Other,
}

impl Medium {
    pub fn of(essence: &str) -> Self {
        match MimeType::parse(essence.as_bytes()) {
            Ok(mime_type) if mime_type.is_html() => Self::Html,
            Ok(mime_type) if mime_type.is_xml() || essence == "text/xsl" => Self::Xml,
            Ok(mime_type) if mime_type.is_image() => Self::Picture,
            Ok(mime_type) if mime_type.is_audio_or_video() || essence.ends_with("mpegurl") => Self::Recording,
            _ if essence == "application/pdf" => Self::Pdf,
            _ => Self::Other,
        }
    }

    pub fn is_markup(self) -> bool {
        matches!(self, Self::Html | Self::Xml)
    }
}
