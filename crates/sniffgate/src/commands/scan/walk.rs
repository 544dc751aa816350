//! Lists the files under a directory, following symbolic links as a static server does.
//!
//! Each directory is listed once, however many links lead to it, so the work is linear in what is on the disk.
//! Only one is open at a time, so no depth can use up the file descriptors.

use std::{
    collections::{HashSet, VecDeque},
    fs::{self, DirEntry, FileType, Metadata, ReadDir},
    io,
    path::{Path, PathBuf},
};

/// An iterator over the regular files at or below a path.
pub struct Walk {
    /// The directory that is being listed.
    current: Option<(PathBuf, ReadDir)>,
    /// What is left to visit. Subdirectories go to the front and links to the back, so that a file is
    /// reported under its real path if it has one below the root.
    pending: VecDeque<PathBuf>,
    listed: HashSet<DirectoryId>,
}

/// Something that the walk came across, but cannot read.
pub struct Unreadable {
    pub path: PathBuf,
    pub cause: io::Error,
}

impl Iterator for Walk {
    type Item = Result<PathBuf, Unreadable>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let (path, is_file) = match self.current.take() {
                None => {
                    let path = self.pending.pop_front()?;
                    let is_file = self.visit(&path);
                    (path, is_file)
                }
                Some((directory, mut entries)) => match entries.next() {
                    None => continue,
                    Some(Err(cause)) => (directory, Err(cause)),
                    Some(Ok(entry)) => {
                        self.current = Some((directory, entries));
                        (entry.path(), self.visit_entry(&entry))
                    }
                },
            };
            match is_file {
                Ok(true) => return Some(Ok(path)),
                Ok(false) => continue,
                Err(cause) => return Some(Err(Unreadable { path, cause })),
            }
        }
    }
}

impl Walk {
    pub fn new(root: &Path) -> Self {
        Self { current: None, pending: [root.to_owned()].into(), listed: HashSet::new() }
    }

    /// Returns whether `path` is a file. If it is a directory that has not been listed, starts to list it.
    fn visit(&mut self, path: &Path) -> io::Result<bool> {
        let metadata = fs::metadata(path)?;
        if !metadata.is_dir() {
            return require_regular(metadata.file_type()).map(|()| true);
        }
        if self.listed.insert(directory_id(path, &metadata)?) {
            self.current = Some((path.to_owned(), fs::read_dir(path)?));
        } else if leads_to_own_ancestor(path)? {
            return Err(io::Error::other("a symbolic link loop"));
        }
        Ok(false)
    }

    /// Returns whether `entry` is a file. If it is a directory, keeps it for later.
    fn visit_entry(&mut self, entry: &DirEntry) -> io::Result<bool> {
        let own_type = entry.file_type()?;
        let target_type =
            if own_type.is_symlink() { fs::metadata(entry.path())?.file_type() } else { own_type };
        if own_type.is_dir() {
            self.pending.push_front(entry.path());
        } else if target_type.is_dir() {
            self.pending.push_back(entry.path());
        } else {
            require_regular(target_type)?;
        }
        Ok(target_type.is_file())
    }
}

/// To open a FIFO or to read a device could wait for ever.
fn require_regular(file_type: FileType) -> io::Result<()> {
    if file_type.is_file() { Ok(()) } else { Err(io::Error::other("not a regular file")) }
}

fn leads_to_own_ancestor(link: &Path) -> io::Result<bool> {
    let Some(parent) = link.parent() else { return Ok(false) };
    Ok(parent.canonicalize()?.starts_with(link.canonicalize()?))
}

/// The same for every path to one directory: its device and inode.
#[cfg(unix)]
type DirectoryId = (u64, u64);

#[cfg(unix)]
fn directory_id(_: &Path, metadata: &Metadata) -> io::Result<DirectoryId> {
    use std::os::unix::fs::MetadataExt;
    Ok((metadata.dev(), metadata.ino()))
}

/// The same for every path to one directory: the path without links.
#[cfg(not(unix))]
type DirectoryId = PathBuf;

#[cfg(not(unix))]
fn directory_id(path: &Path, _: &Metadata) -> io::Result<DirectoryId> {
    path.canonicalize()
}
