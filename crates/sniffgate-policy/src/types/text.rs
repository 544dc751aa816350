//! The labels and the extensions of text files. Bytes cannot tell one kind of text from another.

use super::PLAIN_TEXT;

/// The kinds of text among which a file's name can choose. None of them runs script.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TextType {
    Plain,
    Css,
    Json,
    Csv,
    Calendar,
    VCard,
}

impl TextType {
    /// The kind of text that has this lower-case extension.
    ///
    /// HTML and XML are left out, so that they stay downloads. So are `php`, `asp`, `jsp` and `cgi`, which
    /// in a path name the program that sent the file.
    #[rustfmt::skip]
    pub(super) fn for_extension(extension: &str) -> Option<Self> {
        Some(match extension {
            "css" => Self::Css,
            "json" | "geojson" | "topojson" | "jsonld" | "webmanifest" => Self::Json,
            "csv" => Self::Csv,
            "ics" | "ical" | "ifb" => Self::Calendar,
            "vcf" | "vcard" => Self::VCard,

            // Prose.
            "txt" | "text" | "md" | "markdown" | "mdown" | "mkd" | "mdx" | "rmd" | "qmd" | "rst" | "adoc"
            | "asciidoc" | "org" | "textile" | "wiki" | "tex" | "bib" | "nfo" | "pod" | "rdoc" | "po"
            // Diffs, logs and tables.
            | "diff" | "patch" | "log" | "out" | "err" | "tsv" | "jsonl" | "ndjson"
            // Configuration.
            | "yaml" | "yml" | "toml" | "ini" | "cfg" | "conf" | "env" | "properties" | "lock" | "json5"
            | "jsonc" | "tf" | "hcl" | "nix" | "cmake" | "mk" | "gradle" | "dockerfile" | "proto" | "graphql"
            // Subtitles and lyrics.
            | "srt" | "ass" | "ssa" | "sbv" | "lrc"
            // Source code.
            | "c" | "h" | "cc" | "cpp" | "cxx" | "hh" | "hpp" | "m" | "mm" | "cs" | "fs" | "vb" | "java" | "kt"
            | "kts" | "scala" | "groovy" | "clj" | "go" | "rs" | "zig" | "nim" | "d" | "swift" | "dart" | "py"
            | "pyi" | "rb" | "pl" | "pm" | "lua" | "r" | "jl" | "hs" | "ml" | "ex" | "exs" | "erl" | "el"
            | "lisp" | "scm" | "pas" | "f90" | "asm" | "s" | "v" | "sv" | "vhdl" | "sol" | "sql" | "tcl" | "awk"
            | "sh" | "bash" | "zsh" | "fish" | "csh" | "ps1" | "bat" | "cmd" | "js" | "mjs" | "cjs" | "jsx"
            | "ts" | "mts" | "cts" | "tsx" | "coffee" | "vue" | "svelte" | "astro" | "scss" | "sass" | "less"
            => Self::Plain,

            _ => return None,
        })
    }

    pub(crate) fn essence(self) -> &'static str {
        match self {
            Self::Plain => PLAIN_TEXT,
            Self::Css => "text/css",
            Self::Json => "application/json",
            Self::Csv => "text/csv",
            Self::Calendar => "text/calendar",
            Self::VCard => "text/vcard",
        }
    }
}

/// The usual name of a passive text type, if `essence` is a misspelling of it.
#[rustfmt::skip]
pub(super) fn respell(essence: &str) -> Option<&'static str> {
    Some(match essence {
        "plain/text" | "text/txt" | "text/text" | "application/text" | "application/txt" => PLAIN_TEXT,
        "text/json" | "text/x-json" | "application/x-json" => "application/json",
        "application/css" | "application/x-css" | "text/x-css" => "text/css",
        "application/csv" | "application/x-csv" | "text/x-csv" | "text/comma-separated-values"
        | "text/x-comma-separated-values" => "text/csv",
        _ => return None,
    })
}

/// Whether a type that is neither passive nor active is text for people to read.
#[rustfmt::skip]
pub(super) fn is_for_reading(essence: &str) -> bool {
    match essence.split_once('/') {
        // Browsers show every other `text/*` type as plain text. These are for a program that needs its label.
        Some(("text", subtype)) => !matches!(
            subtype,
            "calendar" | "x-calendar" | "x-vcalendar" | "vcalendar" | "vcard" | "x-vcard" | "x-vcf" | "directory"
            | "x-ms-contact" | "ldif" | "x-ldif" | "rtf" | "richtext" | "ofx" | "qif" | "x-qif" | "x-ms-iqy"
            | "x-ms-odc" | "x-ms-rqy" | "vnd.sun.j2me.app-descriptor" | "turtle" | "n3" | "uri-list"
        ),
        Some(("application", subtype)) => matches!(
            subtype.strip_prefix("x-").unwrap_or(subtype),
            "markdown" | "rst" | "tex" | "latex" | "bibtex" | "diff" | "patch" | "log"
            | "yaml" | "yml" | "toml" | "ini" | "wine-extension-ini" | "json5" | "graphql"
            | "subrip" | "srt" | "ass" | "ssa"
            | "sh" | "shellscript" | "bash" | "zsh" | "csh" | "powershell" | "bat" | "awk" | "tcl" | "sql"
            | "python" | "ruby" | "perl" | "php" | "httpd-php" | "httpd-php-source" | "lua" | "typescript"
            | "vnd.dart"
        ),
        _ => false,
    }
}
