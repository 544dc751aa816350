//! The parsed value of a small file, such as one of keys, which is read again when it changes.
//!
//! A thread reads the whole file twice a second and compares the text. Sizes, times and the system's change
//! notices each miss some way of replacing a file: a copy that keeps the time, a link that is swapped higher
//! up the path as Kubernetes does, a write from another machine. Only that thread ever waits for the disk.

use std::{
    any::Any,
    fs,
    path::{Path, PathBuf},
    sync::{
        Arc, Mutex, PoisonError, Weak,
        mpsc::{self, Receiver, SyncSender},
    },
    thread,
    time::{Duration, Instant},
};

use anyhow::Context;
use tokio::{sync::watch, time::timeout};
use tracing::{info, warn};

use crate::text::{self, Printable};

/// The time between two looks that nobody asked for, and the least between any two.
const INTERVAL: Duration = Duration::from_millis(500);
const REST: Duration = Duration::from_millis(20);

/// How long a new text must stay as it is, since half a key is as valid as a whole one. The longer time is for
/// a text that stops within a line, where the one before it did not.
const SETTLE: Duration = Duration::from_millis(50);
const SETTLE_IF_CUT: Duration = Duration::from_secs(2);

/// The longest that a request waits for a look.
pub const MAX_WAIT: Duration = Duration::from_millis(500);

/// The files that are being watched, so that all the routes and reloads that name one share its thread.
static WATCHED: Mutex<Vec<Weak<dyn Any + Send + Sync>>> = Mutex::new(Vec::new());

/// The last good value of a file. Watching ends with the last clone.
pub struct Watched<T>(Arc<File<T>>);

struct File<T> {
    path: PathBuf,
    parse: fn(&str) -> anyhow::Result<T>,
    value: watch::Sender<Arc<T>>,
    /// What was last read, whether it was good or not.
    seen: Mutex<Reading>,
    /// When the last look began, of those that have ended.
    looked: watch::Sender<Instant>,
    wake: SyncSender<()>,
}

/// The text, or why there is none.
type Reading = Result<String, String>;

impl<T: Send + Sync + 'static> Watched<T> {
    /// Fails unless the file is good now. `parse` must refuse an empty text, and quote no secret in an error.
    pub fn open(path: &Path, parse: fn(&str) -> anyhow::Result<T>) -> anyhow::Result<Self> {
        let text = text::read(path)?;
        let value = Arc::new(parse(&text).with_context(|| path.display().to_string())?);
        // A pipe, such as a shell's `<(command)`, can be read only once.
        let can_change = path.is_file();

        let mut watched = WATCHED.lock().unwrap_or_else(PoisonError::into_inner);
        watched.retain(|file| file.strong_count() > 0);
        let mut of_this_type = watched.iter().filter_map(|file| file.upgrade()?.downcast::<File<T>>().ok());
        if let Some(file) = of_this_type.find(|file| file.path == path) {
            let mut seen = file.seen.lock().unwrap_or_else(PoisonError::into_inner);
            *seen = Ok(text);
            file.value.send_replace(value);
            return Ok(Self(Arc::clone(&file)));
        }

        let (wake, woken) = mpsc::sync_channel(1);
        let file = Arc::new(File {
            path: path.to_owned(),
            parse,
            value: watch::Sender::new(value),
            seen: Mutex::new(Ok(text)),
            looked: watch::Sender::new(Instant::now()),
            wake,
        });
        if can_change {
            let weak = Arc::downgrade(&file);
            watched.push(weak.clone());
            thread::Builder::new()
                .name("watch".to_owned())
                .spawn(move || keep_looking(&weak, &woken))
                .with_context(|| format!("cannot watch {}", path.display()))?;
        }
        Ok(Self(file))
    }

    pub fn get(&self) -> Arc<T> {
        Arc::clone(&self.0.value.borrow())
    }

    /// Has the file looked at now, for a caller who suspects that the value is out of date.
    pub async fn look_again(&self) {
        let asked = Instant::now();
        let mut looked = self.0.looked.subscribe();
        let is_stuck = looked.borrow().elapsed() > INTERVAL + MAX_WAIT;
        if !is_stuck {
            let _ = self.0.wake.try_send(());
            let _ = timeout(MAX_WAIT, looked.wait_for(|&began| began >= asked)).await;
        }
    }
}

fn keep_looking<T>(file: &Weak<File<T>>, woken: &Receiver<()>) {
    loop {
        let _ = woken.recv_timeout(INTERVAL);
        let Some(file) = file.upgrade() else { return };
        let began = Instant::now();
        file.look();
        file.looked.send_replace(began);
        thread::sleep(REST);
    }
}

impl<T> File<T> {
    fn look(&self) {
        let before = self.seen.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let Some(reading) = self.settled_change(&before) else { return };
        let mut seen = self.seen.lock().unwrap_or_else(PoisonError::into_inner);
        if *seen != before {
            // A reload has read the file meanwhile, perhaps later than we did.
            return;
        }
        *seen = reading.clone();
        let file = Printable(self.path.to_string_lossy());
        match reading.and_then(|text| (self.parse)(&text).map_err(|error| format!("{error:#}"))) {
            Ok(value) => {
                self.value.send_replace(Arc::new(value));
                info!(%file, "read a changed file");
            }
            Err(cause) => {
                warn!(%file, cause = %Printable(cause), "a changed file is of no use; its old contents stay");
            }
        }
    }

    /// `None` if the file is as it was, or is still being written.
    fn settled_change(&self, before: &Reading) -> Option<Reading> {
        let reading = Some(self.read()).filter(|reading| reading != before)?;
        let is_cut =
            matches!((before, &reading), (Ok(old), Ok(new)) if old.ends_with('\n') && !new.ends_with('\n'));
        let settled = Instant::now() + if is_cut { SETTLE_IF_CUT } else { SETTLE };
        while Instant::now() < settled {
            thread::sleep(SETTLE);
            if self.read() != reading {
                let _ = self.wake.try_send(());
                return None;
            }
        }
        Some(reading)
    }

    fn read(&self) -> Reading {
        // Opening a pipe would wait for a writer, even after a file has taken its place.
        if fs::metadata(&self.path).is_ok_and(|found| !found.is_file()) {
            return Err("it is not a regular file".to_owned());
        }
        text::read(&self.path).map_err(|error| error.root_cause().to_string())
    }
}

impl<T> Clone for Watched<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

/// Whether both follow one file. Two files that are alike today need not be tomorrow.
impl<T> PartialEq for Watched<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0.path == other.0.path
    }
}

impl<T> Eq for Watched<T> {}

#[cfg(test)]
mod tests {
    use tempfile::TempDir;

    use super::*;

    fn open(path: &Path) -> Watched<u32> {
        Watched::open(path, |text| Ok(text.trim().parse()?)).unwrap()
    }

    fn watch_a_one() -> (TempDir, PathBuf, Watched<u32>) {
        let directory = TempDir::new().unwrap();
        let path = directory.path().join("number");
        fs::write(&path, "1\n").unwrap();
        let watched = open(&path);
        (directory, path, watched)
    }

    /// Waits for a whole look, however busy the machine is.
    async fn after_a_look(watched: &Watched<u32>) -> u32 {
        let asked = Instant::now();
        watched.0.wake.try_send(()).ok();
        watched.0.looked.subscribe().wait_for(|&began| began >= asked).await.unwrap();
        *watched.get()
    }

    #[tokio::test]
    async fn a_change_is_noticed_unasked_though_size_and_time_stay() {
        let (_directory, path, watched) = watch_a_one();
        let mut value = watched.0.value.subscribe();
        let modified = fs::metadata(&path).unwrap().modified().unwrap();
        fs::write(&path, "2\n").unwrap();
        fs::File::options().write(true).open(&path).unwrap().set_modified(modified).unwrap();
        timeout(Duration::from_secs(30), value.changed()).await.unwrap().unwrap();
        assert_eq!(*watched.get(), 2);
    }

    #[cfg(unix)]
    #[tokio::test]
    async fn a_link_that_is_swapped_higher_up_is_followed() {
        let directory = TempDir::new().unwrap();
        let at = |name: &str| directory.path().join(name);
        let publish = |version: &str| {
            fs::create_dir(at(version)).unwrap();
            fs::write(at(version).join("number"), version).unwrap();
            std::os::unix::fs::symlink(version, at("..new")).unwrap();
            fs::rename(at("..new"), at("..data")).unwrap();
        };
        publish("1");
        std::os::unix::fs::symlink("..data/number", at("number")).unwrap();
        let watched = open(&at("number"));
        publish("2");
        assert_eq!(after_a_look(&watched).await, 2);
    }

    #[tokio::test]
    async fn the_last_good_value_outlasts_a_bad_file() {
        let (_directory, path, watched) = watch_a_one();
        for bad in [&b"x\n"[..], b"\xE9\n", b""] {
            fs::write(&path, bad).unwrap();
            assert_eq!(after_a_look(&watched).await, 1);
        }
        fs::remove_file(&path).unwrap();
        assert_eq!(after_a_look(&watched).await, 1);
        fs::write(&path, "2\n").unwrap();
        assert_eq!(after_a_look(&watched).await, 2);
    }

    #[tokio::test]
    async fn half_a_line_is_not_taken_for_the_whole() {
        let (_directory, path, watched) = watch_a_one();
        let mut value = watched.0.value.subscribe();
        fs::write(&path, "23").unwrap();
        watched.look_again().await;
        fs::write(&path, "2345\n").unwrap();
        assert_eq!(**value.wait_for(|value| **value != 1).await.unwrap(), 2345);
    }

    #[test]
    fn nobody_waits_for_a_look_that_is_stuck() {
        let (_directory, _, watched) = watch_a_one();
        let _stops_the_thread = watched.0.seen.lock();
        watched.0.looked.send_replace(Instant::now() - 2 * (INTERVAL + MAX_WAIT));
        assert!(futures_util::FutureExt::now_or_never(watched.look_again()).is_some());
    }

    #[tokio::test]
    async fn a_file_has_one_thread_which_ends_with_its_last_user() {
        let (_directory, path, first) = watch_a_one();
        fs::write(&path, "2\n").unwrap();
        let second = open(&path);
        assert!(Arc::ptr_eq(&first.0, &second.0));
        assert_eq!(*first.get(), 2);

        let mut looked = first.0.looked.subscribe();
        drop((first, second));
        timeout(Duration::from_secs(30), looked.wait_for(|_| false)).await.unwrap().unwrap_err();
    }
}
