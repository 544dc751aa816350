//! Keeps the credentials of AWS's standard provider chain fresh, on one thread for the whole process.
//!
//! ```text
//! not started --start--> look up --found--> wait for half of their life --+
//!                         ^   |                                           |   a request that is refused, or
//!                         |   +--failed---> keep the old ones, back off --+   finds no keys, ends either wait
//!                         +-----------------------------------------------+
//! ```
//!
//! A request only reads what that thread has left. The thread ends when no route or scan needs it any more.

mod profile;
mod sources;
mod system;

use std::{
    sync::{self, Arc, Mutex, PoisonError, Weak},
    thread,
    time::{Duration, Instant, SystemTime},
};

use anyhow::{Context, anyhow};
use tokio::{
    runtime,
    sync::{mpsc, watch},
    task::LocalSet,
    time::{timeout, timeout_at},
};
use tracing::{info, warn};

use self::sources::{Found, Sources};
use super::credentials::Credentials;
use crate::{text::Printable, watched::MAX_WAIT};

/// The bounds of the pause between two look-ups.
const MIN_PAUSE: Duration = Duration::from_millis(250);
const MAX_PAUSE: Duration = Duration::from_secs(15 * 60);
const MAX_BACKOFF: Duration = Duration::from_secs(10);
/// For a profile, whose keys do not say when they will change.
const PROFILE_PAUSE: Duration = Duration::from_millis(500);

/// How often requests may have a server asked. Any client can cause a refusal, since Amazon refuses a missing object.
const REQUEST_GAP: Duration = Duration::from_secs(10);

/// Each request of a look-up has a time limit, so only a hung disk can use this up.
const START_WAIT: Duration = Duration::from_secs(20);

/// The variables are the same for all routes and reloads, and so are the credentials.
static IN_USE: Mutex<Weak<Shared>> = Mutex::new(Weak::new());

#[derive(Clone)]
pub struct Chain(Arc<Shared>);

struct Shared {
    state: watch::Sender<State>,
    wake: mpsc::Sender<()>,
    /// The thread's end of `wake`, until it is started.
    woken: Mutex<Option<mpsc::Receiver<()>>>,
    /// When a request last woke it.
    last_asked: Mutex<Option<Instant>>,
}

#[derive(Default)]
struct State {
    found: Option<Found>,
    /// Why the last look-up failed, if it did.
    failure: Option<String>,
    /// When that look-up began.
    looked: Option<Instant>,
}

impl Chain {
    /// Looks nothing up before [`start`](Self::start). Only a build without the chain fails here.
    pub fn new() -> anyhow::Result<Self> {
        let mut in_use = IN_USE.lock().unwrap_or_else(PoisonError::into_inner);
        let shared = in_use.upgrade().unwrap_or_else(|| {
            let (wake, woken) = mpsc::channel(1);
            let state = watch::Sender::default();
            Arc::new(Shared { state, wake, woken: Mutex::new(Some(woken)), last_asked: Mutex::default() })
        });
        *in_use = Arc::downgrade(&shared);
        Ok(Self(shared))
    }

    /// The first call blocks for the first look-up, and gives its outcome. More follow, whatever that is.
    pub fn start(&self) -> anyhow::Result<()> {
        let Some(woken) = self.0.woken.lock().unwrap_or_else(PoisonError::into_inner).take() else {
            return Ok(());
        };
        let (first_look, first_look_ended) = sync::mpsc::channel();
        let refresh = refresh(Arc::downgrade(&self.0), woken, first_look);
        let runtime = runtime::Builder::new_current_thread().enable_all().build()?;
        thread::Builder::new()
            .name("credentials".to_owned())
            .spawn(move || LocalSet::new().block_on(&runtime, refresh))
            .context("cannot start a thread")?;
        let _ = first_look_ended.recv_timeout(START_WAIT);
        self.check()
    }

    /// The last that were found, though they may have expired.
    pub fn latest(&self) -> Option<Arc<Credentials>> {
        Some(Arc::clone(&self.0.state.borrow().found.as_ref()?.credentials))
    }

    /// Fails with the cause unless there are credentials that hold now.
    pub fn check(&self) -> anyhow::Result<()> {
        let state = self.0.state.borrow();
        let cause = state.failure.as_deref().unwrap_or("a look-up has yet to end");
        match &state.found {
            Some(found) if found.may_hold() => Ok(()),
            Some(_) => Err(anyhow!("the credentials have expired: {cause}")),
            None => Err(anyhow!("found no credentials: {cause}")),
        }
    }

    /// Has them looked up now, unless that was done a moment ago, and waits briefly for the outcome.
    pub async fn look_again(&self) {
        let mut state = self.0.state.subscribe();
        let is_from_a_server = state.borrow().found.as_ref().is_none_or(|found| found.expires.is_some());
        let asked = {
            let mut last = self.0.last_asked.lock().unwrap_or_else(PoisonError::into_inner);
            last.take_if(|last| !is_from_a_server || last.elapsed() > REQUEST_GAP);
            *last.get_or_insert_with(|| {
                let _ = self.0.wake.try_send(());
                Instant::now()
            })
        };
        let _ =
            timeout_at((asked + MAX_WAIT).into(), state.wait_for(|state| state.looked >= Some(asked))).await;
    }
}

/// There is only one at a time.
impl PartialEq for Chain {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Chain {}

async fn refresh(shared: Weak<Shared>, mut woken: mpsc::Receiver<()>, first_look: sync::mpsc::Sender<()>) {
    let mut first_look = Some(first_look);
    let mut sources = Sources::new();
    let mut failures = 0;
    loop {
        let began = Instant::now();
        let outcome = sources.look_up().await;
        let is_fresh = outcome.as_ref().is_ok_and(|found| found.time_left() != Some(Duration::ZERO));
        failures = if is_fresh { 0 } else { failures + 1 };
        let time_left = {
            let Some(shared) = shared.upgrade() else { return };
            shared.state.send_modify(|state| state.record(began, outcome));
            shared.state.borrow().found.as_ref().and_then(Found::time_left)
        };
        drop(first_look.take());
        if let Ok(None) = timeout(pause(time_left, failures), woken.recv()).await {
            return;
        }
    }
}

/// Half of the time that is left, so that a source which renews late, or fails, is asked ever more often.
fn pause(time_left: Option<Duration>, failures: u32) -> Duration {
    let backoff = MIN_PAUSE.saturating_mul(2_u32.saturating_pow(failures)).min(MAX_BACKOFF);
    match time_left {
        None if failures == 0 => PROFILE_PAUSE,
        Some(left) if failures == 0 => (left / 2).clamp(MIN_PAUSE, MAX_PAUSE),
        None | Some(Duration::ZERO) => backoff,
        Some(left) => (left / 2).clamp(MIN_PAUSE, backoff),
    }
}

impl State {
    /// Logs only what is news.
    fn record(&mut self, began: Instant, outcome: anyhow::Result<Found>) {
        self.looked = Some(began);
        match outcome {
            Ok(found) => {
                if self.failure.take().is_some() || self.found.as_ref() != Some(&found) {
                    let expires = found.expires.map(shown);
                    info!(source = found.source.name(), expires, "found credentials");
                }
                self.found = Some(found);
            }
            Err(error) => {
                let cause = format!("{error:#}");
                if self.failure.as_ref() != Some(&cause) {
                    let old_expire = self.found.as_ref().and_then(|found| found.expires).map(shown);
                    warn!(cause = %Printable(&cause), old_expire, "cannot get credentials; trying again");
                }
                self.failure = Some(cause);
            }
        }
    }
}

fn shown(time: SystemTime) -> String {
    jiff::Timestamp::try_from(time).map(|time| format!("{time:.0}")).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_next_look_up_comes_before_the_expiry_and_never_in_a_rush() {
        for (seconds_left, failures, milliseconds) in [
            (Some(6 * 3600), 0, 900_000),
            (Some(900), 0, 450_000),
            (Some(0), 0, 250),
            (Some(900), 1, 500),
            (Some(900), 3, 2000),
            (Some(900), u32::MAX, 10_000),
            (Some(4), 9, 2000),
            (Some(0), 9, 10_000),
            (None, 0, 500),
            (None, 2, 1000),
        ] {
            let pause = pause(seconds_left.map(Duration::from_secs), failures);
            assert_eq!(pause.as_millis(), milliseconds, "{seconds_left:?} {failures}");
        }
    }
}
