//! One call from a file to its format, for callers that do not stream.

#[cfg(feature = "std")]
use std::{
    fs::File,
    io::{self, Read},
    path::Path,
    vec::Vec,
};

use super::{
    Format,
    detection::{Detection, detect},
    entry::{BINARY, TEXT, XML},
    extension::Extension,
    named::find_sign,
};
use crate::bytes::{Prefix, Window};

/// The format that a file's bytes prove or suggest. Plain text, HTML and unknown data have none.
///
/// Give it the whole file, or at least its first 512 bytes. It reads up to 8192. The `name` can tell formats
/// apart that share a container, or back up weak evidence, but never gives a format by itself:
/// [`choose_by_name`](super::choose_by_name) does that.
///
/// ```
/// use sniffgate_engine::format::{Family, identify};
///
/// let program = identify(b"\x7fELF\x02\x01\x01\0", Some("avatar.png")).unwrap();
/// assert_eq!((program.family(), program.name()), (Family::Program, "ELF program"));
///
/// let zip = b"PK\x03\x04\x14\0";
/// assert_eq!(identify(zip, None).unwrap().extension(), "zip");
/// assert_eq!(identify(zip, Some("Minutes.DOCX")).unwrap().name(), "Word document");
/// assert_eq!(identify(b"<script>alert(1)</script>", Some("avatar.png")), None);
/// ```
pub fn identify(bytes: &[u8], name: Option<&str>) -> Option<Format> {
    let extension = name.and_then(|name| Extension::of(name.as_bytes()));
    let prefix = Prefix::complete(bytes).within(Window::MAX);
    // A complete prefix always has an answer.
    match extension.and_then(|extension| find_sign(prefix, extension).ok()?) {
        None | Some((_, BINARY | TEXT | XML)) => detect(prefix, extension).ok()?.map(Detection::format),
        Some((format, _)) => Some(format),
    }
}

/// As [`identify`], taking up to 8192 bytes from `reader`. Needs the `std` feature.
///
/// ```
/// use sniffgate_engine::format::{Format, identify_reader};
///
/// let drawing = br#"<svg xmlns="http://www.w3.org/2000/svg"/>"#;
/// assert_eq!(identify_reader(&drawing[..], None)?, Some(Format::SVG));
/// # Ok::<(), std::io::Error>(())
/// ```
#[cfg(feature = "std")]
pub fn identify_reader(reader: impl Read, name: Option<&str>) -> io::Result<Option<Format>> {
    let mut start = Vec::with_capacity(Window::MAX.get());
    reader.take(Window::MAX.get() as u64).read_to_end(&mut start)?;
    Ok(identify(&start, name))
}

/// As [`identify`], for the file at `path` and under its name. Needs the `std` feature.
///
/// ```
/// let format = sniffgate_engine::format::identify_path("tests/samples/red.pdf")?;
/// assert_eq!(format.unwrap().essence(), "application/pdf");
/// # Ok::<(), std::io::Error>(())
/// ```
#[cfg(feature = "std")]
pub fn identify_path(path: impl AsRef<Path>) -> io::Result<Option<Format>> {
    let path = path.as_ref();
    identify_reader(File::open(path)?, Some(&path.to_string_lossy()))
}
