//! What the jobs of one run share: whether to go on, and the care that each write takes.

use std::{
    io::{self, Write},
    process,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering},
    },
};

use anyhow::anyhow;
use tokio::sync::{Mutex, MutexGuard};

use super::{
    copy::{self, Copied},
    outcome::{Outcome, Repair},
    plan::Plan,
    state::Stamp,
};
use crate::{commands::scan::bucket::Object, server::Signals};

/// What shells report for a program that Ctrl-C has ended.
pub const EXIT_INTERRUPTED: u8 = 130;

#[derive(Default)]
pub struct Run {
    stop: OnceLock<Stop>,
    /// Whether a copy has come out intact.
    is_store_proven: AtomicBool,
    only_copy: Mutex<()>,
}

/// Why no further object is taken up.
pub enum Stop {
    Interrupted,
    Fault(anyhow::Error),
}

/// Leave to write.
pub struct Turn<'a> {
    run: &'a Run,
    _alone: Option<MutexGuard<'a, ()>>,
}

impl Run {
    /// After a signal, the copies under way are seen to their end. Ctrl-C again ends the program at once, which
    /// the journal allows for.
    pub fn start() -> io::Result<Arc<Self>> {
        let mut signals = Signals::new()?;
        let run = Arc::new(Self::default());
        let shared = Arc::clone(&run);
        tokio::spawn(async move {
            signals.next().await;
            shared.stop(Stop::Interrupted);
            let _ = writeln!(io::stderr(), "\nFinishing the objects under way. Ctrl-C stops at once.");
            signals.interrupt().await;
            process::exit(EXIT_INTERRUPTED.into());
        });
        Ok(run)
    }

    /// The first reason stands.
    pub fn stop(&self, reason: Stop) {
        let _ = self.stop.set(reason);
    }

    pub fn stopped(&self) -> Option<&Stop> {
        self.stop.get()
    }

    /// `None` once the run has stopped. Until one copy is intact they go one at a time, so that a store which
    /// mishandles them gets only one.
    pub async fn turn(&self) -> Option<Turn<'_>> {
        let is_proven = || self.is_store_proven.load(Ordering::Relaxed);
        let alone = if is_proven() { None } else { Some(self.only_copy.lock().await) };
        self.stopped().is_none().then(|| Turn { run: self, _alone: alone.filter(|_| !is_proven()) })
    }
}

impl Turn<'_> {
    /// Also gives the stamp of the copy, if one was seen.
    pub async fn copy(self, object: &Object, plan: &Plan) -> (Repair, Option<Stamp>) {
        let failed = |note| Repair::new(Outcome::Failed, &plan.labels).with_note(note);
        match copy::copy(object, plan).await {
            Copied::Intact(stamp, note) => {
                self.run.is_store_proven.store(true, Ordering::Relaxed);
                (Repair { note, ..Repair::new(Outcome::Changed, &plan.labels) }, Some(stamp))
            }
            Copied::Not(cause) => (Repair::left(&plan.labels, &cause), None),
            Copied::Unknown(cause) => (failed(format!("{cause:#}")), None),
            Copied::Covering(stamp, version) => {
                let note = format!(
                    "the copy lies on the version {version}, and not on the one that it was made from; \
                     if that is a newer upload, delete the copy's version, {}, to bring it back",
                    stamp.version_id.as_deref().unwrap_or_default()
                );
                (failed(note), Some(stamp))
            }
            Copied::Faulty(stamp, differences) => {
                let fault = anyhow!("stopped, since the store did not copy {} as asked", object.address());
                self.run.stop(Stop::Fault(fault));
                (failed(format!("its copy is not as asked in: {}", differences.join(", "))), Some(stamp))
            }
        }
    }
}
