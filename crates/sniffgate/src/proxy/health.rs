//! What is known of each node's health. All workers share this, and it outlives a reload.
//!
//! ```text
//!             a request fails, or waits in vain            any answer, if only to a probe
//!   trusted ------------------------------------> silent --------------------------------> responding
//!      ^                                             ^                                        |   |
//!      |                                             +----------- a request fails ------------+   |
//!      +--------------------- each kind of request that failed has been answered -----------------+
//! ```
//!
//! A probe is not enough, since a server whose disk hangs still answers one. A node that failed a read must answer
//! a copy of somebody's read, which costs no client anything. A write cannot be copied, so a node that failed one
//! gets a real write on trial, with a longer pause after each that it fails.

use std::{
    collections::HashMap,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

use tokio::time::Instant;

use crate::config::Config;

/// Between two probes, or two copies of reads.
pub const CHECK_PAUSE: Duration = Duration::from_secs(1);
/// From a failure to the trial of a write. It doubles with each trial that fails.
const FIRST_TRIAL_PAUSE: Duration = Duration::from_secs(2);
const MAX_TRIAL_PAUSE: Duration = Duration::from_secs(30);

/// The health of all nodes, by name. No request takes the lock.
#[derive(Clone, Default)]
pub struct HealthBoard(Arc<Mutex<HashMap<String, Health>>>);

impl HealthBoard {
    /// A worker that is a reload behind may ask for a node that is gone. That must not list it again.
    pub(super) fn of(&self, name: &str) -> Health {
        lock(&self.0).get(name).cloned().unwrap_or_default()
    }

    /// Lists the configuration's nodes, and forgets all others, which would otherwise alert for ever.
    pub fn configure(&self, config: &Config) {
        let names = config.upstreams.iter().map(|upstream| upstream.endpoint.to_string());
        let kept = names.map(|name| (name.clone(), self.of(&name))).collect();
        *lock(&self.0) = kept;
    }

    /// Each node's name, and whether it is up.
    pub fn snapshot(&self) -> Vec<(String, bool)> {
        lock(&self.0).iter().map(|(name, health)| (name.clone(), health.is_up())).collect()
    }
}

/// A node can fail one kind of request and serve the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// It has a safe method and no body, so it does no harm to send it twice.
    Read,
    Write,
}

/// What speaks against a node.
#[derive(Clone, Copy)]
pub(super) enum Evidence {
    /// It cannot be connected to, or does not answer a probe.
    Unreachable,
    /// It took a request, and gave no answer.
    Failed(Kind),
    /// A request went badly, but that may have been the request's fault.
    Suspect(Kind),
    /// It has answered nothing for a while. It may have been asked only slow things.
    Quiet,
}

/// How good a choice a node is for a request, the best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    DueForTrial,
    Trusted,
    Doubted,
    /// It has had a write on trial and answered none. A node that is only slow for a moment is the better choice.
    TriedInVain,
    Down,
}

/// One node's. It is trusted until something speaks against it.
#[derive(Clone, Default)]
pub(super) struct Health(Arc<State>);

#[derive(Default)]
struct State {
    /// Whether there is a `doubt`. A request to a trusted node reads only this.
    is_doubted: AtomicBool,
    doubt: Mutex<Option<Doubt>>,
}

struct Doubt {
    is_down: bool,
    is_silent: bool,
    /// For each [`Kind`], whether one has gone badly and none has been answered since.
    has_failed: [bool; 2],
    next_copy: Instant,
    next_trial: Instant,
    trial_pause: Duration,
    is_on_trial: bool,
}

impl Doubt {
    fn has_had_trial(&self) -> bool {
        self.is_on_trial || self.trial_pause > FIRST_TRIAL_PAUSE
    }
}

impl Health {
    pub fn is_up(&self) -> bool {
        self.with_doubt(|doubt| !doubt.is_down).unwrap_or(true)
    }

    /// Whether it has answered nothing since the last evidence against it.
    pub fn is_silent(&self) -> bool {
        self.with_doubt(|doubt| doubt.is_silent).unwrap_or(false)
    }

    pub fn rank(&self, kind: Kind) -> Rank {
        let rank = self.with_doubt(|doubt| match (doubt.is_silent, doubt.has_failed[kind as usize]) {
            (false, false) => Rank::Trusted,
            (false, true) if kind == Kind::Write && Instant::now() >= doubt.next_trial => Rank::DueForTrial,
            _ if doubt.is_down => Rank::Down,
            (_, true) if kind == Kind::Write && doubt.has_had_trial() => Rank::TriedInVain,
            _ => Rank::Doubted,
        });
        rank.unwrap_or(Rank::Trusted)
    }

    pub fn note(&self, evidence: Evidence) {
        let now = Instant::now();
        let mut doubt = lock(&self.0.doubt);
        self.0.is_doubted.store(true, Relaxed);
        let doubt = doubt.get_or_insert(Doubt {
            is_down: false,
            is_silent: true,
            has_failed: [false; 2],
            next_copy: now + CHECK_PAUSE,
            next_trial: now,
            trial_pause: FIRST_TRIAL_PAUSE,
            is_on_trial: false,
        });
        doubt.is_silent = true;
        doubt.is_down |= matches!(evidence, Evidence::Unreachable | Evidence::Failed(_));
        if let Evidence::Failed(kind) | Evidence::Suspect(kind) = evidence {
            doubt.has_failed[kind as usize] = true;
        }
        // Either ends a trial that was under way.
        if matches!(
            evidence,
            Evidence::Unreachable | Evidence::Failed(Kind::Write) | Evidence::Suspect(Kind::Write)
        ) {
            if std::mem::take(&mut doubt.is_on_trial) {
                doubt.trial_pause = (2 * doubt.trial_pause).min(MAX_TRIAL_PAUSE);
            }
            doubt.next_trial = now + doubt.trial_pause;
        }
    }

    /// It has answered a request of this kind or, with `None`, a probe. True if it was down until now.
    pub fn note_answer(&self, kind: Option<Kind>) -> bool {
        let was_down = self.with_doubt(|doubt| {
            doubt.is_silent = false;
            if let Some(kind) = kind {
                doubt.has_failed[kind as usize] = false;
            }
            std::mem::take(&mut doubt.is_down)
        });
        was_down.unwrap_or(false)
    }

    /// A node that answers probes and no reads is down.
    pub fn note_failed_copy(&self) {
        self.with_doubt(|doubt| doubt.is_down |= doubt.has_failed[Kind::Read as usize]);
    }

    /// Whether it should get a copy of a read now. One caller is told so at a time.
    pub fn claim_copy(&self) -> bool {
        let claim = self.with_doubt(|doubt| {
            let now = Instant::now();
            let is_due = (doubt.is_down || doubt.has_failed[Kind::Read as usize]) && now >= doubt.next_copy;
            if is_due {
                doubt.next_copy = now + CHECK_PAUSE;
            }
            is_due
        });
        claim.unwrap_or(false)
    }

    /// Lets it have the next copy without a pause.
    pub fn hasten_copy(&self) {
        self.with_doubt(|doubt| doubt.next_copy = Instant::now());
    }

    /// A write goes to it on trial. The next does not wait for this one's end, which a client could put off for ever.
    pub fn begin_trial(&self) {
        self.with_doubt(|doubt| {
            doubt.is_on_trial = true;
            doubt.next_trial = Instant::now() + doubt.trial_pause;
        });
    }

    /// Reads or changes the doubt, if there is one, and ends it if nothing is left of it.
    fn with_doubt<T>(&self, visit: impl FnOnce(&mut Doubt) -> T) -> Option<T> {
        if !self.0.is_doubted.load(Relaxed) {
            return None;
        }
        let mut doubt = lock(&self.0.doubt);
        let outcome = doubt.as_mut().map(visit);
        if doubt.take_if(|doubt| !doubt.is_silent && doubt.has_failed == [false; 2]).is_some() {
            self.0.is_doubted.store(false, Relaxed);
        }
        outcome
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use tokio::time::advance;

    use super::{Kind::*, Rank::*, *};

    fn ranks(health: &Health) -> [Rank; 2] {
        [Read, Write].map(|kind| health.rank(kind))
    }

    #[test]
    fn a_probe_is_enough_for_a_node_that_failed_no_request() {
        for (evidence, rank) in [(Evidence::Unreachable, Down), (Evidence::Quiet, Doubted)] {
            let health = Health::default();
            health.note(evidence);
            assert_eq!((ranks(&health), health.is_up()), ([rank; 2], rank != Down));
            health.note_answer(None);
            assert_eq!((ranks(&health), health.0.is_doubted.load(Relaxed)), ([Trusted; 2], false));
        }
    }

    #[tokio::test(start_paused = true)]
    async fn a_node_that_failed_a_read_must_answer_a_copy_of_one() {
        let health = Health::default();
        health.note(Evidence::Failed(Read));
        health.note_answer(None);
        advance(CHECK_PAUSE).await;
        assert_eq!([health.claim_copy(), health.claim_copy()], [true, false]);
        assert_eq!((ranks(&health), health.is_up()), ([Doubted, Trusted], true));
        health.note_failed_copy();
        assert!(!health.is_up());
        health.note_answer(Some(Read));
        assert_eq!((ranks(&health), health.is_up()), ([Trusted; 2], true));
    }

    #[tokio::test(start_paused = true)]
    async fn a_node_that_fails_writes_gets_one_on_trial_ever_less_often() {
        let health = Health::default();
        for pause in [2, 4, 8, 16, 30, 30] {
            health.note(Evidence::Failed(Write));
            health.note_answer(Some(Read));
            advance(Duration::from_secs(pause - 1)).await;
            assert_eq!(ranks(&health), [Trusted, if pause == 2 { Doubted } else { TriedInVain }]);
            advance(Duration::from_secs(1)).await;
            assert_eq!(health.rank(Write), DueForTrial);
            health.begin_trial();
            assert_eq!(health.rank(Write), TriedInVain);
        }
        health.note(Evidence::Unreachable);
        health.note_answer(None);
        advance(MAX_TRIAL_PAUSE).await;
        assert_eq!(health.rank(Write), DueForTrial);
        health.note_answer(Some(Write));
        assert_eq!(ranks(&health), [Trusted; 2]);
    }
}
