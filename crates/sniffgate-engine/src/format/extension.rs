//! What a file name's extension stands for.

use super::{Format, catalog, text_format::TextFormat};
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
    text: Option<TextFormat>,
    wrong_labels: &'static [&'static str],
    pub(super) is_zip_package: bool,
}

impl Extension {
    /// What follows the last dot of a file name, in any letter case, if the tables know it.
    pub fn of(file_name: &[u8]) -> Option<Self> {
        let given = file_extension(file_name);
        let mut buffer = [0; LONGEST];
        let lower_case = buffer.get_mut(..given.len())?;
        lower_case.copy_from_slice(given);
        lower_case.make_ascii_lowercase();
        let extension = str::from_utf8(lower_case).ok()?;

        let format = catalog::by_extension(extension);
        let text = TextFormat::by_extension(extension);
        let is_zip_package = format.is_none() && is_zip_package(extension);
        (format.is_some() || text.is_some() || is_zip_package).then(|| Self {
            format,
            text,
            wrong_labels: wrong_labels(extension),
            is_zip_package,
        })
    }

    /// The format that files with this extension have.
    pub fn format(self) -> Option<Format> {
        self.format
    }

    /// The kind of text that files with this extension hold.
    pub fn text(self) -> Option<TextFormat> {
        self.text
    }

    /// Whether some system's table of extensions puts this label, which is not theirs, on such text files.
    pub fn is_mislabelled_as(self, essence: &str) -> bool {
        self.wrong_labels.contains(&essence)
    }
}

/// Apps, libraries and documents that are ZIP archives, and have no label that is agreed on.
#[rustfmt::skip]
fn is_zip_package(extension: &str) -> bool {
    matches!(
        extension,
        "ipa" | "aab" | "apks" | "apkm" | "xapk" | "appx" | "appxbundle" | "msix" | "msixbundle" | "vsix" | "nupkg"
        | "snupkg" | "whl" | "egg" | "conda" | "oxt" | "air" | "love" | "mcpack" | "mcaddon" | "mcworld" | "mrpack"
        | "osz" | "pk3" | "sb3" | "apkg" | "ggb" | "h5p" | "sketch" | "fig" | "xd" | "xmind" | "procreate" | "idml"
        | "cdr" | "hwpx" | "ofd" | "pbix" | "twbx" | "qgz" | "mscz" | "mxl" | "fcstd" | "f3d" | "slx" | "npz"
        | "keras" | "pt" | "pth" | "lottie" | "wacz" | "asice" | "pkpasses" | "potm" | "ppam" | "thmx" | "vsdm"
    )
}

/// What Windows, Apache's `mime.types` and freedesktop.org's database make of the extensions of text files.
#[rustfmt::skip]
fn wrong_labels(extension: &str) -> &'static [&'static str] {
    match extension {
        "csv" | "tsv" => &["application/vnd.ms-excel", "application/excel", "application/msexcel", "application/x-msexcel"],
        "ts" | "mts" | "cts" => &[
            "video/mp2t", "video/vnd.dlna.mpeg-tts", "video/mpeg", "model/vnd.mts", "text/vnd.trolltech.linguist",
            "text/vnd.qt.linguist", "text/texmacs",
        ],
        "patch" => &["application/mbox"],
        "tsx" => &["application/x-tiled-tsx"],
        "css" => &["application/x-pointplus"],
        "md" => &["application/x-genesis-rom"],
        "mdx" => &["application/x-genesis-32x-rom"],
        "pm" => &["application/x-pagemaker"],
        "vb" => &["application/x-virtual-boy-rom"],
        "py" => &["application/x-python-code"],
        "rs" => &["application/rls-services+xml"],
        "m" => &["application/vnd.wolfram.mathematica.package"],
        "mm" => &["application/x-freemind"],
        "ml" => &["application/vnd.ml"],
        "mod" => &["audio/x-mod", "video/mpeg", "application/xml-dtd"],
        "org" => &["application/vnd.lotus-organizer"],
        "sc" => &["application/vnd.ibm.secure-container"],
        "scm" => &["application/vnd.lotus-screencam"],
        "tpl" => &["application/vnd.groove-tool-template"],
        "sub" => &["image/vnd.dvb.subtitle"],
        "dot" => &["application/msword", "application/msword-template"],
        "pot" => &["application/vnd.ms-powerpoint"],
        "pub" => &["application/vnd.ms-publisher", "application/x-mspublisher", "application/vnd.exstream-package"],
        "key" => &["application/vnd.apple.keynote", "application/x-iwork-keynote-sffkey"],
        "bat" | "cmd" => &["application/x-msdownload", "application/x-msdos-program"],
        _ => &[],
    }
}
