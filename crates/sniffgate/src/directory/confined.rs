//! Opening a file below a directory that strangers can fill with links, pipes and hidden files.

use std::{
    fs::File,
    io::{self, ErrorKind},
    path::{Component, Path, PathBuf},
};

#[cfg(target_os = "linux")]
use rustix::fs::OFlags;

/// Without `NONBLOCK`, opening a pipe would wait for a writer.
#[cfg(target_os = "linux")]
pub const TO_READ: OFlags = OFlags::RDONLY
    .union(OFlags::NONBLOCK)
    .union(OFlags::NOCTTY)
    .union(OFlags::NOFOLLOW)
    .union(OFlags::CLOEXEC);

/// Opens the file that a [visible](is_visible) `path` names below `root`. It blocks.
///
/// Links are followed as long as they end below `root`, at nothing hidden, and in none of the `closed` places
/// that lie there. All else is `NotFound`.
pub fn open(root: &Path, path: &Path, closed: &[PathBuf]) -> io::Result<File> {
    // The root is resolved each time, since it may be a link that a deployment moves.
    let root = root.canonicalize()?;
    let target = root.join(path).canonicalize().map_err(bad_name_as_not_found)?;
    let inside = target.strip_prefix(&root).ok().filter(|inside| is_visible(inside) && target.is_file());
    let holds_target = |place: &PathBuf| {
        place.canonicalize().is_ok_and(|place| place.starts_with(&root) && target.starts_with(place))
    };
    // The router has refused the places' own names.
    let inside = inside.filter(|inside| *inside == path || !closed.iter().any(holds_target));
    open_without_links(&root, inside.ok_or(ErrorKind::NotFound)?).map_err(bad_name_as_not_found)
}

/// Whether `path` only leads down, and through no name that starts with a dot.
pub fn is_visible(path: &Path) -> bool {
    path.components().all(|component| match component {
        Component::Normal(name) => !name.as_encoded_bytes().starts_with(b"."),
        Component::CurDir => true,
        _ => false,
    })
}

/// A client can bring these about at will, so they are no fault to report.
fn bad_name_as_not_found(error: io::Error) -> io::Error {
    use ErrorKind::{InvalidFilename, InvalidInput, NotADirectory};
    let is_bad_name = matches!(error.kind(), InvalidFilename | InvalidInput | NotADirectory);
    #[cfg(target_os = "linux")]
    let is_bad_name =
        is_bad_name || rustix::io::Errno::from_io_error(&error) == Some(rustix::io::Errno::LOOP);
    if is_bad_name { ErrorKind::NotFound.into() } else { error }
}

/// `path` had no link when it was checked. Going one step at a time, none that was put there since is followed.
#[cfg(target_os = "linux")]
fn open_without_links(root: &Path, path: &Path) -> io::Result<File> {
    use rustix::fs::{Mode, open, openat};

    let to_pass = OFlags::PATH | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    let mut names = path.iter();
    let last = names.next_back().ok_or(ErrorKind::NotFound)?;
    let mut parent = open(root, to_pass, Mode::empty())?;
    for name in names {
        parent = openat(&parent, name, to_pass, Mode::empty())?;
    }
    Ok(openat(&parent, last, TO_READ, Mode::empty())?.into())
}

#[cfg(not(target_os = "linux"))]
fn open_without_links(root: &Path, path: &Path) -> io::Result<File> {
    File::open(root.join(path))
}
