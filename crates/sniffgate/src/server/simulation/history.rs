//! What happened in a run, and the promises that it is held to.

use std::{
    cell::{Cell, RefCell},
    ops::Range,
    rc::Rc,
    time::Duration,
};

use bytes::Bytes;
use tokio::time::Instant;

use super::store::{Fault, Store, content};

/// From the end of a failed request until the proxy must know of the failure. It may first have to time out itself.
const TIME_TO_NOTICE: Duration = Duration::from_secs(6);
/// The least time between two uploads that are risked on a node which answers probes.
const TRIAL_PAUSE: Duration = Duration::from_secs(2);

/// A request as a client plans it.
#[derive(Clone, Copy, Debug)]
pub struct Ask {
    pub id: usize,
    pub method: Method,
    pub size: usize,
    /// Only HTTP/2 leaves it out.
    pub states_length: bool,
    pub is_impatient: bool,
    /// In HTTP/1 it follows an upload that was answered early. If that one is cut, so is the connection.
    pub is_behind_upload: bool,
    /// When the client leaves, for no fault of anyone's.
    pub leaves_after: Option<Duration>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Get,
    Put,
    /// The node answers first, and reads later.
    EarlyPut {
        delay_ms: u64,
    },
}

impl Ask {
    fn is_upload(&self) -> bool {
        self.method != Method::Get
    }

    pub fn verb(&self) -> &'static str {
        if self.is_upload() { "PUT" } else { "GET" }
    }

    pub fn path(&self) -> String {
        match self.method {
            Method::EarlyPut { delay_ms } => format!("/{}/{}/{delay_ms}", self.id, self.size),
            _ => format!("/{}/{}", self.id, self.size),
        }
    }

    pub fn body(&self) -> Bytes {
        content(self.id, 0, if self.is_upload() { self.size } else { 0 })
    }
}

#[derive(Debug)]
pub enum Outcome {
    /// The client has sent all of its request, and has had all of a 200.
    Complete {
        is_right: bool,
        node: usize,
    },
    Failed(#[expect(dead_code, reason = "a finding shows it")] String),
    Left,
}

/// Times count from the start of the run.
#[derive(Debug)]
struct Request {
    ask: Ask,
    process: usize,
    time: Range<Duration>,
    outcome: Outcome,
}

#[derive(Debug)]
struct Outage {
    node: usize,
    fault: Fault,
    time: Range<Duration>,
}

fn overlap(one: &Range<Duration>, other: &Range<Duration>) -> bool {
    one.start <= other.end && other.start <= one.end
}

pub struct History {
    start: Instant,
    ids: Cell<usize>,
    requests: RefCell<Vec<Request>>,
    outages: RefCell<Vec<Outage>>,
    rewrites: RefCell<Vec<Duration>>,
}

impl History {
    pub fn new() -> Self {
        let (ids, requests, outages, rewrites) = Default::default();
        Self { start: Instant::now(), ids, requests, outages, rewrites }
    }

    pub fn next_id(&self) -> usize {
        self.ids.replace(self.ids.get() + 1)
    }

    pub fn add_request(&self, ask: Ask, process: usize, began: Instant, outcome: Outcome) {
        self.requests.borrow_mut().push(Request { ask, process, time: self.since(began), outcome });
    }

    pub fn add_outage(&self, node: usize, fault: Fault, began: Instant) {
        self.outages.borrow_mut().push(Outage { node, fault, time: self.since(began) });
    }

    pub fn add_rewrite(&self) {
        self.rewrites.borrow_mut().push(self.start.elapsed());
    }

    fn since(&self, began: Instant) -> Range<Duration> {
        began - self.start..self.start.elapsed()
    }

    /// A line for each request.
    pub fn transcript(&self) -> Vec<String> {
        self.requests.borrow().iter().map(|request| format!("{request:?}")).collect()
    }

    /// Whether this node has served a client since then.
    pub fn has_served(&self, node: usize, since: Instant) -> bool {
        self.requests.borrow().iter().any(|request| {
            matches!(request.outcome, Outcome::Complete { node: served, .. } if served == node)
                && request.time.start >= since - self.start
        })
    }

    /// The requests that break a promise. At most one of `stores` was out at a time.
    pub fn findings(&self, stores: &[Rc<Store>]) -> Vec<String> {
        let requests = self.requests.borrow();
        let finding = |request: &Request| {
            let broken = match request.outcome {
                Outcome::Complete { is_right: false, .. } => "a complete response is wrong",
                Outcome::Complete { node, .. } if request.ask.is_upload() => {
                    self.judge_upload(request, node, &stores[node])?
                }
                Outcome::Failed(_) => self.judge_failure(request, stores.len() > 1)?,
                _ => return None,
            };
            Some(format!("{broken}: {request:?}; outages: {:?}", self.outages.borrow()))
        };
        requests.iter().filter_map(finding).collect()
    }

    fn judge_upload(&self, request: &Request, node: usize, store: &Store) -> Option<&'static str> {
        let uploads = store.uploads.borrow();
        let stored = uploads.get(&request.ask.id);
        let time = request.time.start..stored.map_or(Duration::MAX, |stored| stored.at - self.start);
        let is_excused =
            self.outages.borrow().iter().any(|outage| outage.node == node && overlap(&outage.time, &time));
        (!is_excused && !stored.is_some_and(|stored| stored.is_whole))
            .then_some("an acknowledged upload did not arrive whole")
    }

    fn judge_failure(&self, request: &Request, has_other_nodes: bool) -> Option<&'static str> {
        let outages = self.outages.borrow();
        let Some(outage) = outages.iter().find(|outage| overlap(&outage.time, &request.time)) else {
            return Some("a request failed while every node was well");
        };
        if !has_other_nodes || request.ask.is_behind_upload {
            return None;
        }
        let is_rewritten = self.rewrites.borrow().iter().any(|&at| overlap(&(at..at), &request.time));
        if !request.ask.is_upload() && !request.ask.is_impatient && !is_rewritten {
            return Some("a download was not carried to a node that was well");
        }

        let requests = self.requests.borrow();
        let mut earlier = requests.iter().filter(|other| {
            matches!(other.outcome, Outcome::Failed(_))
                && (other.process, other.ask.is_upload()) == (request.process, request.ask.is_upload())
                && (outage.time.start..request.time.start).contains(&other.time.start)
        });
        let is_known = earlier.clone().any(|other| other.time.end + TIME_TO_NOTICE <= request.time.start);
        let may_be_trial = request.ask.is_upload()
            && matches!(outage.fault, Fault::HungDisk | Fault::NotReading)
            && earlier.all(|other| other.time.start + TRIAL_PAUSE <= request.time.start);
        (is_known && !may_be_trial).then_some("a node that had failed was not passed over")
    }
}
