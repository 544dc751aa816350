//! The label that a file gets for its extension, from a `root` route and in `explain` and `scan` alike.

use std::path::Path;

use sniffgate_engine::format::{Extension, Format, TextFormat, respell};

/// `None` for an extension that says too little.
///
/// `mime_guess` knows the extensions of pages, scripts and text, but many of its types are out of date or wrong. The
/// engine's table corrects them. It adds only pictures, sound and the like: other formats share extensions such as
/// `.db` and `.a` with unrelated files, and without a label the guard goes by the bytes.
pub fn label_for(file: &Path) -> Option<&'static str> {
    let extension = file.extension()?.to_str()?;
    let format = Extension::of(file.as_os_str().as_encoded_bytes()).and_then(Extension::format);
    let passive = format.filter(|format| format.is_passive());
    // A format's other extensions may have a narrower type, as `.apng` has.
    if passive.is_some_and(|format| format.extension().eq_ignore_ascii_case(extension)) {
        return passive.map(Format::essence);
    }
    match (mime_guess::from_ext(extension).first_raw(), format) {
        (guess @ (None | Some("application/octet-stream")), _) => passive.map(Format::essence).or(guess),
        // Text stays text: a `.scr` is a script to some programs, and a program to Windows.
        (Some(guess), Some(format)) if !guess.starts_with("text/") => {
            Some(respell(guess).filter(|label| format.fits(label)).unwrap_or(format.essence()))
        }
        (Some("application/javascript"), _) => Some("text/javascript"),
        (Some("application/x-sql"), _) => Some("application/sql"),
        (Some(guess), _) => Some(TextFormat::named(guess).map_or(guess, TextFormat::essence)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn everyday_extensions_have_the_types_of_today() {
        for (names, label) in [
            ("a.png dir.html/A.PNG", "image/png"),
            ("a.apng", "image/apng"),
            ("a.jpg a.JPEG a.pjp", "image/jpeg"),
            ("a.ico a.cur", "image/x-icon"),
            ("a.svg a.svgz", "image/svg+xml"),
            ("a.mp4 a.m4v a.m4s", "video/mp4"),
            ("a.ts a.m2ts", "video/mp2t"),
            ("a.m3u8", "application/vnd.apple.mpegurl"),
            ("a.m3u", "audio/x-mpegurl"),
            ("a.m4a a.m4b", "audio/mp4"),
            ("a.mid a.midi", "audio/midi"),
            ("a.woff", "font/woff"),
            ("a.otf", "font/otf"),
            ("a.tgz a.tar.gz", "application/gzip"),
            ("a.rpm", "application/x-rpm"),
            ("a.cbz", "application/vnd.comicbook+zip"),
            ("a.stl", "model/stl"),
            ("a.html a.png.htm", "text/html"),
            ("a.js a.mjs", "text/javascript"),
            ("a.webmanifest", "application/manifest+json"),
            ("a.yaml a.yml", "application/yaml"),
            ("a.toml", "application/toml"),
            ("a.txt a.scr", "text/plain"),
            ("a.sql", "application/sql"),
            ("a.vcf", "text/vcard"),
            ("a.bin a.exe", "application/octet-stream"),
        ] {
            for name in names.split(' ') {
                assert_eq!(label_for(Path::new(name)), Some(label), "{name}");
            }
        }
        for name in ["png", ".png", "a.", "a.png/b", "Thumbs.db", "a.unheard-of"] {
            assert_eq!(label_for(Path::new(name)), None, "{name}");
        }
    }
}
