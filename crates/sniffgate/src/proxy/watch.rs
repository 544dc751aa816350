//! Watches a node that is in a list: for signs of a freeze before any timeout, and for its return.
//!
//! A node that is passed over gets no client's request that could show that it is back. So it gets probes, and
//! copies of reads. [`health`](super::health) says what their answers count for.

use std::{
    convert::Infallible,
    future::pending,
    rc::{Rc, Weak},
    time::Duration,
};

use bytes::Bytes;
use futures_util::future::select;
use http::{Method, Request, header, request::Parts};
use http_body::Body;
use http_body_util::{BodyExt, Empty};
use sniffgate_policy::is_event_stream;
use sniffgate_transport::upstream::{self, Reuse, UpstreamBody, UpstreamError};
use tokio::{
    task::spawn_local,
    time::{Instant, sleep, timeout},
};

use super::{
    health::{CHECK_PAUSE, Evidence, Kind},
    node::{Node, evidence, is_unavailable},
    replay::ReplayBody,
};

/// A node that has been asked something and has answered nothing for this long is passed over until it does.
const QUIET: Duration = Duration::from_secs(1);
/// A client that leaves sooner than this did not leave because of the node.
const MIN_PATIENCE: Duration = Duration::from_millis(250);
/// How much of a copy's response is read, to see that bodies flow too.
const SAMPLE: usize = 64 << 10;

/// A request's wait for a node's head. Dropping it before its end means that the client has given up.
///
/// Most clients give up long before `timeouts.origin_head`, so a timeout alone would never show a frozen node.
pub struct Wait<'a, B> {
    node: &'a Node,
    kind: Kind,
    body: &'a ReplayBody<B>,
    began: Instant,
    answers_before: u64,
    has_ended: bool,
}

impl<'a, B> Wait<'a, B> {
    pub fn begin(node: &'a Node, kind: Kind, body: &'a ReplayBody<B>, now: Instant) -> Self {
        let wait =
            Self { node, kind, body, began: now, answers_before: node.answers(kind), has_ended: false };
        if kind == Kind::Read {
            node.watch.unanswered_reads.update(|reads| reads + 1);
        }
        // A node owes no answer to an upload that is still on its way.
        if body.is_absent() {
            wait.expect_answer();
        }
        wait
    }

    /// Takes note if the node holds the request's body up, or has it all and does not answer.
    ///
    /// That cannot wait until the client gives up: its close would be stuck behind the bytes that nobody reads.
    pub async fn watch_upload(&self) -> Infallible {
        if !self.body.is_absent() {
            while self.held_up_for() < QUIET {
                Box::pin(sleep(QUIET.saturating_sub(self.held_up_for()))).await;
            }
            self.suspect();
        }
        pending().await
    }

    pub fn end(mut self, is_answered: bool) {
        self.has_ended = true;
        if is_answered {
            self.node.watch.quiet_since.set(None);
            self.node.watch.answers[self.kind as usize].update(|answers| answers + 1);
            if self.kind == Kind::Read {
                self.node.watch.unanswered_reads.set(0);
            }
        }
    }

    /// For how long the next move has been the node's, and not the client's.
    fn held_up_for(&self) -> Duration {
        if self.body.awaits_client() {
            return Duration::ZERO;
        }
        self.body.waited().unwrap_or(Duration::MAX).min(self.began.elapsed())
    }

    fn expect_answer(&self) {
        self.node.watch.quiet_since.update(|since| since.or(Some(self.began)));
    }

    /// It is the request that is slow, if the node has answered others meanwhile.
    fn suspect(&self) {
        if self.node.answers(self.kind) == self.answers_before {
            self.node.health.note(Evidence::Suspect(self.kind));
        }
    }
}

impl<B> Drop for Wait<'_, B> {
    fn drop(&mut self) {
        if self.has_ended || self.body.awaits_client() {
            return;
        }
        if self.held_up_for() >= MIN_PATIENCE {
            self.suspect();
        } else {
            self.expect_answer();
        }
    }
}

/// A client has given up on a download. Takes note if the node had stopped sending it.
pub fn note_departure(node: &Node, body: &UpstreamBody) {
    // A stream of unknown length may just have nothing to say.
    if body.size_hint().exact().is_some() && body.silent_for() >= MIN_PATIENCE {
        node.health.note(Evidence::Suspect(Kind::Read));
    }
}

/// Takes note if the node has gone quiet, and starts to probe one that is silent.
pub fn look_at(node: &Rc<Node>, now: Instant) {
    if node.watch.quiet_since.get().is_some_and(|since| now >= since + QUIET) {
        node.watch.quiet_since.set(None);
        // One read may just be a slow one. If they pile up, an answer to a probe proves too little.
        let is_piling_up = node.watch.unanswered_reads.get() > 1;
        node.health.note(if is_piling_up { Evidence::Suspect(Kind::Read) } else { Evidence::Quiet });
    }
    if node.health.is_silent() && !node.watch.is_probing.replace(true) {
        spawn_local(probe(Rc::downgrade(node)));
    }
}

/// Asks for `/` until the node answers something, or a reload has replaced it.
///
/// A bare connection would not tell, since a frozen process and a forwarded port both accept one.
async fn probe(node: Weak<Node>) {
    // One that is only in doubt is probably well, and should not miss its turns.
    if node.upgrade().is_some_and(|node| !node.health.is_up()) {
        sleep(CHECK_PAUSE).await;
    }
    while let Some(node) = node.upgrade() {
        if node.health.is_silent() {
            match ask_for_root(&node).await {
                Some(true) => node.note_answer(None),
                Some(false) if node.health.is_silent() => node.health.note(Evidence::Unreachable),
                _ => {}
            }
        }
        if !node.health.is_silent() {
            return node.watch.is_probing.set(false);
        }
        drop(node);
        sleep(CHECK_PAUSE).await;
    }
}

/// As [`ask`]. Some servers take one of the two methods amiss, so an answer to either will do.
async fn ask_for_root(node: &Node) -> Option<bool> {
    let [options, head] = [Method::OPTIONS, Method::HEAD].map(|method| {
        let (mut head, ()) = Request::new(()).into_parts();
        head.method = method;
        head.headers.insert(header::HOST, node.endpoint.host_field());
        Box::pin(ask(node, head, node.timeouts.connect))
    });
    match select(options, head).await.factor_first() {
        (Some(true), _) => Some(true),
        (_, other) => other.await,
    }
}

/// Sends the node a copy of a read that another has answered, after it `took` so long.
pub fn send_copy(node: &Rc<Node>, head: Parts, took: Duration) {
    let node = Rc::clone(node);
    spawn_local(async move {
        match ask(&node, head, node.timeouts.connect + 2 * took).await {
            Some(true) => node.note_answer(Some(Kind::Read)),
            Some(false) => node.health.note_failed_copy(),
            None => {}
        }
    });
}

/// Whether the node answers in time. `None` if the fault is ours.
async fn ask(node: &Node, mut head: Parts, patience: Duration) -> Option<bool> {
    let asking = async {
        let mut response =
            upstream::send(&node.origin, &mut head, Empty::<Bytes>::new(), Reuse::Never).await?;
        let mut wanted = if is_event_stream(response.headers()) { 0 } else { SAMPLE };
        while wanted > 0
            && let Some(frame) = response.frame().await
        {
            wanted = wanted.saturating_sub(frame?.data_ref().map_or(0, Bytes::len));
        }
        Ok::<_, UpstreamError>(!is_unavailable(&response))
    };
    match timeout(patience, asking).await {
        Ok(Ok(is_well)) => Some(is_well),
        Ok(Err(error)) => evidence(&error, Kind::Read).map(|_| false),
        Err(_) => Some(false),
    }
}
