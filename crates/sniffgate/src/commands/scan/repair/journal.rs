//! The record of one run of `--fix --yes`, from which `--undo` restores. It is a stored format, in JSON Lines.
//!
//! ```text
//! {"sniffgate_journal":1,"started":"...","bucket":"uploads","endpoint":"http://127.0.0.1:9000","region":"us-east-1"}
//! {"change":{"key":"a.png","before":{...},"after":{...},...}}    on disk before the copy is sent
//! {"done":{"key":"a.png","copy":{...}}}                           the copy was seen, with this stamp
//! {"dropped":{"key":"a.png"}}                                     or: the object is not of our writing
//! ```
//!
//! A change with neither ending may or may not have been made. A later version of this program must still read
//! version 1.

use std::{
    collections::{BTreeMap, VecDeque},
    fs::{self, File, OpenOptions},
    io::{self, BufRead, BufReader, Read, Seek, Write},
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use anyhow::{Context, anyhow, bail, ensure};
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::state::Stamp;
use crate::{
    commands::scan::{
        bucket::Location,
        labels::{Labels, Text},
    },
    inspect,
};

const VERSION: u32 = 1;

/// A store's head has at most 64 KiB, and each byte of it takes at most six here.
const MAX_LINE: u64 = 1 << 20;

/// How many changes wait for their ending while a journal is read: several times the most `--jobs`.
const MAX_OPEN: usize = 1024;

#[derive(Serialize, Deserialize)]
struct Heading<L> {
    sniffgate_journal: u32,
    /// It puts journals in order, whatever they are named.
    started: Option<String>,
    #[serde(flatten)]
    location: L,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Line {
    Change(Box<Change>),
    Done { key: Text, copy: Stamp },
    Dropped { key: Text },
}

#[derive(Serialize, Deserialize)]
pub struct Change {
    pub key: Text,
    pub before: Labels,
    pub after: Labels,
    pub original: Stamp,
    pub size: u64,
    pub first_bytes_sha256: String,
    /// The metadata and the other fields that the copy is to keep.
    pub kept: BTreeMap<String, Text>,
}

/// A change, and the stamp of its copy if that was seen.
pub type Entry = (Box<Change>, Option<Stamp>);

/// Makes its file with the first change, so that a run with nothing to do leaves none.
pub struct Writer {
    location: Location,
    file: Mutex<Sink>,
    announce: Box<dyn Fn(&Path) + Send + Sync>,
}

enum Sink {
    NotYet,
    Open(PathBuf, Arc<File>),
    /// A write failed. No line may follow what it left.
    Broken(PathBuf),
}

impl Writer {
    /// `announce` is told of the file as soon as it is there, since a run that is killed prints no summary.
    pub fn new(location: Location, announce: impl Fn(&Path) + Send + Sync + 'static) -> Self {
        Self { location, file: Mutex::new(Sink::NotYet), announce: Box::new(announce) }
    }

    pub fn path(&self) -> Option<PathBuf> {
        match &*self.file.lock().ok()? {
            Sink::NotYet => None,
            Sink::Open(path, _) | Sink::Broken(path) => Some(path.clone()),
        }
    }

    /// The journals in the current directory that other runs on this bucket have written.
    pub fn others(&self) -> Vec<PathBuf> {
        let (start, own) = (format!("sniffgate-{}-", self.location.bucket), self.path());
        let is_for_bucket = |path: &PathBuf| {
            let Ok(journal) = File::open(path).map_err(Into::into).and_then(|file| Reader::start(path, file))
            else {
                return false;
            };
            journal.location == self.location
        };
        let names = fs::read_dir(".").into_iter().flatten().flatten().map(|entry| entry.file_name());
        let mut paths: Vec<_> = names
            .filter(|name| name.to_str().is_some_and(|name| name.starts_with(&start) && is_plain(name)))
            .map(PathBuf::from)
            .filter(|path| Some(path) != own.as_ref() && path.is_file() && is_for_bucket(path))
            .collect();
        paths.sort();
        paths
    }

    /// Once it returns, a change is on disk. An ending need not be, since `--undo` can do without.
    pub async fn write(self: &Arc<Self>, line: Line) -> anyhow::Result<()> {
        let writer = Arc::clone(self);
        let write = move || {
            let file = writer.append(&(inspect::json(&line)? + "\n"))?;
            // Outside the lock, so that jobs share the wait.
            if matches!(line, Line::Change(_)) {
                file.sync_data()?;
            }
            anyhow::Ok(())
        };
        tokio::task::spawn_blocking(write).await?.context("cannot write the journal in the current directory")
    }

    fn append(&self, line: &str) -> anyhow::Result<Arc<File>> {
        let mut sink = self.file.lock().map_err(|_| anyhow!("an earlier write failed"))?;
        let (path, file) = match &*sink {
            Sink::NotYet => self.create()?,
            Sink::Open(path, file) => (path.clone(), Arc::clone(file)),
            Sink::Broken(_) => bail!("an earlier write failed"),
        };
        let written = (&*file).write_all(line.as_bytes());
        *sink = if written.is_ok() { Sink::Open(path, Arc::clone(&file)) } else { Sink::Broken(path) };
        Ok(written.map(|()| file)?)
    }

    fn create(&self) -> anyhow::Result<(PathBuf, Arc<File>)> {
        let mut options = OpenOptions::new();
        options.append(true).create_new(true);
        // It holds keys and metadata, which may be private.
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let now = Timestamp::now();
        let stem = format!("sniffgate-{}-{}", self.location.bucket, now.strftime("%Y%m%dT%H%M%SZ"));
        let mut path = PathBuf::from(format!("{stem}.jsonl"));
        let mut number = 1;
        let mut file = loop {
            match options.open(&path) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => number += 1,
                file => break file?,
            }
            path = format!("{stem}_{number}.jsonl").into();
        };
        let heading =
            Heading { sniffgate_journal: VERSION, started: Some(now.to_string()), location: &self.location };
        // Without its heading, it would spoil an `--undo *.jsonl`.
        file.write_all((inspect::json(&heading)? + "\n").as_bytes())
            .inspect_err(|_| drop(fs::remove_file(&path)))?;
        // Else a power cut could take the file's name with it.
        #[cfg(unix)]
        File::open(".")?.sync_all()?;
        (self.announce)(&path);
        Ok((path, Arc::new(file)))
    }
}

/// Whether a name can go into a shell's command as it is.
fn is_plain(name: &str) -> bool {
    name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
}

/// Yields a journal's entries, less those that were dropped.
pub struct Reader {
    pub location: Location,
    pub started: Option<Timestamp>,
    /// How many entries there are.
    pub length: u64,
    path: PathBuf,
    lines: Lines,
    open: VecDeque<Box<Change>>,
}

impl Reader {
    /// Reads all of the journal once, so that a fault in it is found before anything is restored.
    pub fn open(path: &Path) -> anyhow::Result<Self> {
        let open = || {
            let mut file = File::open(path)?;
            let mut first = Self::start(path, file.try_clone()?)?;
            let mut length = 0;
            while first.next_entry()?.is_some() {
                length += 1;
            }
            file.rewind().context("it must be a file, since it is read twice")?;
            anyhow::Ok(Self { length, ..Self::start(path, file)? })
        };
        open().with_context(|| format!("cannot read {}", path.display()))
    }

    fn start(path: &Path, file: File) -> anyhow::Result<Self> {
        // An editor may have saved it with a BOM, or as UTF-16.
        let input = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file);
        let mut lines = Lines { input: BufReader::new(input), number: 0 };
        let first = lines.next()?.unwrap_or_default();
        let Ok(Heading::<serde_json::Value> { sniffgate_journal: version, started, location }) =
            serde_json::from_slice(&first)
        else {
            bail!("it does not start as a journal of `scan --fix --yes` does");
        };
        ensure!(version == VERSION, "it is a journal of version {version}, which needs a newer sniffgate");
        let location = serde_json::from_value(location).context("its first line is damaged")?;
        let started = started.and_then(|time| time.parse().ok());
        Ok(Self { location, started, length: 0, path: path.to_owned(), lines, open: VecDeque::new() })
    }

    fn next_entry(&mut self) -> anyhow::Result<Option<Entry>> {
        while self.open.len() < MAX_OPEN
            && let Some(line) = self.next_line()?
        {
            let (key, copy) = match line {
                Line::Change(change) => {
                    self.open.push_back(change);
                    continue;
                }
                Line::Done { key, copy } => (key, Some(copy)),
                Line::Dropped { key } => (key, None),
            };
            let position = self.open.iter().rposition(|change| change.key == key);
            if let (Some(change), Some(_)) = (position.and_then(|at| self.open.remove(at)), &copy) {
                return Ok(Some((change, copy)));
            }
        }
        Ok(self.open.pop_front().map(|change| (change, None)))
    }

    fn next_line(&mut self) -> anyhow::Result<Option<Line>> {
        let Some(text) = self.lines.next()? else { return Ok(None) };
        let number = self.lines.number;
        match serde_json::from_slice(&text) {
            Ok(line) => Ok(Some(line)),
            // The run ended within this line. If it is a change, the copy was never sent.
            Err(error) if error.is_eof() && self.lines.next()?.is_none() => Ok(None),
            Err(error) => bail!("line {number} is damaged at column {}", error.column()),
        }
    }
}

impl Iterator for Reader {
    type Item = anyhow::Result<Entry>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_entry().with_context(|| format!("cannot read {}", self.path.display())).transpose()
    }
}

struct Lines {
    input: BufReader<DecodeReaderBytes<File, Vec<u8>>>,
    number: u64,
}

impl Lines {
    /// The next that is not blank. A power cut can leave NUL bytes in the place of what was not yet on disk.
    fn next(&mut self) -> anyhow::Result<Option<Vec<u8>>> {
        loop {
            let mut line = Vec::new();
            self.number += 1;
            let length = self.input.by_ref().take(MAX_LINE).read_until(b'\n', &mut line)?;
            ensure!((length as u64) < MAX_LINE, "line {} is too long for a journal", self.number);
            while line.pop_if(|byte| byte.is_ascii_whitespace() || *byte == 0).is_some() {}
            if length == 0 || !line.is_empty() {
                return Ok((length > 0).then_some(line));
            }
        }
    }
}
