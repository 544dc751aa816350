//! The kinds of text, which bytes cannot tell apart: their labels. Their extensions are in `extension.rs`.

use super::Format;
use crate::mime_type::{MimeType, TEXT, saved_text};

/// A kind of text that is neither markup nor script to a browser. All its labels give the same value.
///
/// ```
/// use sniffgate_engine::format::TextFormat;
///
/// let csv = TextFormat::named("text/x-csv").unwrap();
/// assert_eq!(csv.essence(), "text/csv");
/// assert!(!csv.is_for_reading());
/// assert!(TextFormat::named("text/markdown").unwrap().is_for_reading());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TextFormat {
    essence: &'static str,
    is_for_reading: bool,
}

pub(super) const CSS: TextFormat = for_programs("text/css");
pub(super) const JSON: TextFormat = for_programs("application/json");
pub(super) const CSV: TextFormat = for_programs("text/csv");
pub(super) const CALENDAR: TextFormat = for_programs("text/calendar");
pub(super) const VCARD: TextFormat = for_programs("text/vcard");
pub(super) const PLAIN: TextFormat = for_reading(TEXT);
pub(super) const MARKDOWN: TextFormat = for_reading("text/markdown");
pub(super) const DIFF: TextFormat = for_reading("text/x-diff");
pub(super) const YAML: TextFormat = for_reading("application/yaml");
pub(super) const TOML: TextFormat = for_reading("application/toml");
pub(super) const SUBRIP: TextFormat = for_reading("application/x-subrip");

const fn for_programs(essence: &'static str) -> TextFormat {
    TextFormat { essence, is_for_reading: false }
}

const fn for_reading(essence: &'static str) -> TextFormat {
    TextFormat { essence, is_for_reading: true }
}

impl TextFormat {
    /// The kind of text that a lower-case essence names, by any spelling.
    #[rustfmt::skip]
    pub fn named(essence: &str) -> Option<Self> {
        Some(match essence {
            "text/css" | "text/x-css" | "application/css" | "application/x-css" => CSS,
            "application/json" | "application/x-json" | "text/json" | "text/x-json" => JSON,
            "text/csv" | "text/x-csv" | "application/csv" | "application/x-csv" | "text/comma-separated-values"
            | "text/x-comma-separated-values" => CSV,
            "text/calendar" | "text/x-calendar" | "text/vcalendar" | "text/x-vcalendar" | "application/ics" => CALENDAR,
            "text/vcard" | "text/x-vcard" | "text/x-vcf" | "text/directory" | "application/vcard" => VCARD,
            "text/plain" | "text/txt" | "text/text" | "plain/text" | "application/text" | "application/txt" => PLAIN,
            "text/markdown" | "text/x-markdown" | "text/x-web-markdown" | "text/md" | "application/markdown"
            | "application/x-markdown" => MARKDOWN,
            "text/x-diff" | "text/x-patch" | "text/diff" | "application/x-diff" | "application/x-patch" => DIFF,
            "application/yaml" | "application/x-yaml" | "text/yaml" | "text/x-yaml" | "text/yml" => YAML,
            "application/toml" | "application/x-toml" | "text/toml" | "text/x-toml" => TOML,
            "application/x-subrip" | "application/x-srt" | "application/srt" | "text/srt" | "text/x-srt"
            | "text/x-subrip" => SUBRIP,
            _ => return None,
        })
    }

    /// Its usual label. Logs, settings and source code are `text/plain`.
    pub fn essence(self) -> &'static str {
        self.essence
    }

    /// Whether it loses nothing as `text/plain`. CSS, JSON, CSV, calendars and vCards need their own types.
    pub fn is_for_reading(self) -> bool {
        self.is_for_reading
    }
}

/// Whether a lower-case essence is that of text that people read, and that loses nothing as `text/plain`.
///
/// That is prose, diffs, logs, settings, subtitles, source code, and any other `text/*` type that browsers
/// show as plain text. It is never HTML, XML, JavaScript, an event stream or a [`Format`].
///
/// ```
/// use sniffgate_engine::format::is_for_reading;
///
/// assert!(is_for_reading("text/x-python") && is_for_reading("application/x-sh"));
/// assert!(!is_for_reading("text/css") && !is_for_reading("text/xsl"));
/// ```
pub fn is_for_reading(essence: &str) -> bool {
    if let Some(format) = TextFormat::named(essence) {
        return format.is_for_reading;
    }
    let Some(subtype) = essence.strip_prefix("text/") else { return is_source_code(essence) };
    let mime_type = MimeType::from_parts(essence.as_bytes(), b"");
    let has_other_use = mime_type.is_scriptable()
        || mime_type.is_javascript()
        || mime_type.is_any(saved_text::IN_ALL)
        || mime_type.is_any(saved_text::IN_CHROMIUM_AND_FIREFOX)
        || matches!(subtype, "event-stream" | "*")
        || Format::named(essence).is_some();
    !has_other_use
}

#[rustfmt::skip]
fn is_source_code(essence: &str) -> bool {
    let Some(subtype) = essence.strip_prefix("application/") else { return false };
    matches!(
        subtype.strip_prefix("x-").unwrap_or(subtype),
        "sh" | "shellscript" | "csh" | "bash" | "zsh" | "bat" | "powershell" | "awk" | "perl" | "python" | "ruby"
        | "php" | "httpd-php" | "httpd-php-source" | "tcl" | "lua" | "typescript" | "vnd.dart" | "sql" | "graphql"
        | "tex" | "latex" | "bibtex" | "json5" | "log" | "ini" | "wine-extension-ini" | "ass" | "ssa"
        | "rst" | "yml" | "jsonc" | "properties" | "vnd.coffeescript" | "coffeescript" | "ksh" | "fishscript"
        | "shell" | "batch" | "go" | "rust" | "kotlin" | "csharp" | "swift" | "scala" | "r" | "texinfo" | "cmake"
        | "c" | "c++" | "cpp" | "java-source" | "python2" | "python3" | "vnd.oai.openapi"
    )
}
