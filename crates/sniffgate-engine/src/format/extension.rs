//! What a file name's extension stands for.

use super::{
    Format, catalog,
    entry::Sign,
    table::{Column, Index, Key, packed},
    text_format::*,
};
use crate::bytes::slices::file_extension;

/// No extension in the tables is longer.
const LONGEST: usize = 16;

/// A file extension that names a [`Format`], a [`TextFormat`], both, or a package built on ZIP. HTML's and XML's
/// name none of these.
///
/// ```
/// use sniffgate_engine::format::Extension;
///
/// let ts = Extension::of(b"src/index.TS").unwrap();
/// assert_eq!(ts.format().unwrap().essence(), "video/mp2t");
/// assert_eq!(ts.text().unwrap().essence(), "text/plain");
/// assert!(ts.is_mislabelled_as("video/mp2t"));
/// assert_eq!(Extension::of(b"page.html"), None);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extension {
    format: Option<Format>,
    /// Its second meaning, as Gerber is of `.gbr`.
    other_format: Option<Format>,
    /// Its row in the table of text.
    text: Option<u8>,
    is_untyped_package: bool,
}

impl Extension {
    /// What follows the last dot of a file name, in any letter case, if the tables know it.
    pub fn of(file_name: &[u8]) -> Option<Self> {
        static FORMATS: Index<2048> = Index::new(&[&catalog::EXTENSIONS.cells()]);
        static TEXTS: Index<1024> = Index::new(&[&TEXT_EXTENSIONS.cells()]);
        static PACKAGES: Index<128> = Index::new(&[&UNTYPED_PACKAGES.cells()]);

        let given = file_extension(file_name);
        let mut buffer = [0; LONGEST];
        let extension = buffer.get_mut(..given.len()).filter(|extension| !extension.is_empty())?;
        extension
            .iter_mut()
            .zip(given)
            .for_each(|(lower_case, byte)| *lower_case = byte.to_ascii_lowercase());

        let key = Key::of(extension);
        let mut formats = FORMATS.rows(key).filter(|&row| catalog::EXTENSIONS.has_word(row, extension));
        let mut next_format = || formats.next().map(|row| Format::ALL[row]);
        let format = next_format();
        let other_format = format.and_then(|_| next_format());
        let text = TEXTS.rows(key).find(|&row| TEXT_EXTENSIONS.has_word(row, extension)).map(|row| row as u8);
        let is_untyped_package = PACKAGES.rows(key).any(|row| UNTYPED_PACKAGES.has_word(row, extension));
        let is_known = format.is_some() || text.is_some() || is_untyped_package;
        is_known.then_some(Self { format, other_format, text, is_untyped_package })
    }

    /// The format that files with this extension have, if their bytes agree.
    pub fn format(self) -> Option<Format> {
        self.format
    }

    pub(super) fn formats(self) -> impl Iterator<Item = Format> {
        self.format.into_iter().chain(self.other_format)
    }

    /// The kind of text that files with this extension hold.
    pub fn text(self) -> Option<TextFormat> {
        self.text.map(|row| TEXT_FORMATS[usize::from(row)])
    }

    /// Whether some system's table of extensions puts this label, which is not theirs, on such text files.
    pub fn is_mislabelled_as(self, essence: &str) -> bool {
        self.text.is_some_and(|row| WRONG_LABELS.has_word(row.into(), essence.as_bytes()))
    }

    /// Whether a ZIP with this extension is more than an archive, though its bytes prove no more.
    pub(super) fn is_zip_package(self) -> bool {
        self.is_untyped_package
            || self.format.is_some_and(|format| format.signs().contains(&Sign::Inside(catalog::ZIP)))
    }
}

/// Apps, libraries and documents that are ZIP archives, and have no label that is agreed on.
static UNTYPED_PACKAGES: Column<3> = packed!(
    "aab apks apkm xapk whl egg conda",
    "love mcpack mcaddon mcworld osz pk3 apkg h5p",
    "fig pbix twbx f3d slx npz keras pt pth"
);

/// Declares the table of text: extensions, their kind of text, and the labels that they get by mistake.
macro_rules! texts {
    ($($extensions:literal => $format:ident $(, not $wrong_labels:literal)?;)+) => {
        const TEXT_ROWS: usize = [$($format),+].len();
        const _: () = assert!(TEXT_ROWS <= u8::MAX as usize);
        static TEXT_FORMATS: [TextFormat; TEXT_ROWS] = [$($format),+];
        static TEXT_EXTENSIONS: Column<TEXT_ROWS> = packed!($($extensions),+);
        static WRONG_LABELS: Column<TEXT_ROWS> = packed!($(concat!($($wrong_labels)?)),+);
    };
}

// Rows are short, since a look-up reads through the one that it finds. `php`, `asp`, `jsp` and `cgi` are left
// out: in a URL they name the program that sent the file.
texts! {
    "json geojson topojson jsonld webmanifest har ipynb gltf" => JSON;
    "ics ical ifb vcs" => CALENDAR;
    "vcf vcard" => VCARD;
    "markdown mdown mkd rmd qmd" => MARKDOWN;
    "diff" => DIFF;
    "yaml yml" => YAML;
    "toml" => TOML;
    "srt" => SUBRIP;
    // Prose, logs and subtitles.
    "txt text log out err nfo rst adoc asciidoc textile" => PLAIN;
    "wiki tex bib po ass ssa sbv lrc rdoc pod" => PLAIN;
    // Settings, keys and data.
    "ini cfg conf config env properties lock sum" => PLAIN;
    "gitignore tf hcl nix asc pem md5 sha1 sha256 sha512" => PLAIN;
    "jsonl ndjson json5 jsonc gv" => PLAIN;
    // Source code.
    "js mjs cjs jsx vue svelte astro coffee scss sass" => PLAIN;
    "less hbs ejs erb twig j2 c h cc cpp cxx hh hpp cs fs" => PLAIN;
    "java kt kts scala groovy gradle clj go zig swift" => PLAIN;
    "dart pyi rb pl lua r jl hs ex exs erl el lisp tcl" => PLAIN;
    "asm s sql graphql proto sh bash zsh fish ps1 mk" => PLAIN;
    "cmake dockerfile awk csh ksh psm1 vbs nim pas f90" => PLAIN;
    "sol sv vhdl liquid njk mustache jinja razor cshtml" => PLAIN;
    // What Windows, Apache's `mime.types` and freedesktop.org's database make of these.
    "csv" => CSV, not "application/vnd.ms-excel application/excel application/msexcel \
        application/x-msexcel";
    "tsv" => PLAIN, not "application/vnd.ms-excel application/excel application/msexcel \
        application/x-msexcel";
    "ts mts cts" => PLAIN, not "video/mp2t video/vnd.dlna.mpeg-tts video/mpeg model/vnd.mts \
        text/vnd.trolltech.linguist text/vnd.qt.linguist text/texmacs";
    "patch" => DIFF, not "application/mbox";
    "tsx" => PLAIN, not "application/x-tiled-tsx";
    "css" => CSS, not "application/x-pointplus";
    "md" => MARKDOWN, not "application/x-genesis-rom";
    "mdx" => MARKDOWN, not "application/x-genesis-32x-rom";
    "pm" => PLAIN, not "application/x-pagemaker";
    "vb" => PLAIN, not "application/x-virtual-boy-rom";
    "py" => PLAIN, not "application/x-python-code";
    "rs" => PLAIN, not "application/rls-services+xml";
    "m" => PLAIN, not "application/vnd.wolfram.mathematica.package";
    "mm" => PLAIN, not "application/x-freemind";
    "ml" => PLAIN, not "application/vnd.ml";
    "mod" => PLAIN, not "audio/x-mod video/mpeg application/xml-dtd";
    "org" => PLAIN, not "application/vnd.lotus-organizer";
    "sc" => PLAIN, not "application/vnd.ibm.secure-container";
    "scm" => PLAIN, not "application/vnd.lotus-screencam";
    "tpl" => PLAIN, not "application/vnd.groove-tool-template";
    "sub" => PLAIN, not "image/vnd.dvb.subtitle";
    "dot" => PLAIN, not "application/msword application/msword-template";
    "pot" => PLAIN, not "application/vnd.ms-powerpoint";
    "pub" => PLAIN, not "application/vnd.ms-publisher application/x-mspublisher \
        application/vnd.exstream-package";
    "key" => PLAIN, not "application/vnd.apple.keynote application/x-iwork-keynote-sffkey";
    "bat cmd" => PLAIN, not "application/x-msdownload application/x-msdos-program";
}
