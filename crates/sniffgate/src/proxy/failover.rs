//! Shares requests among a list of equal origins, and takes one to the next origin where that is safe.

use std::{cell::Cell, rc::Rc};

use bytes::Bytes;
use http::{Method, Response, header, request::Parts};
use http_body::Body;
use sniffgate_transport::upstream::{UpstreamBody, UpstreamError};
use tokio::time::Instant;
use tower::BoxError;

use super::{
    health::{Kind, Rank},
    node::{Node, is_unavailable, kind_of},
    replay::ReplayBody,
    watch::{self, Wait},
};
use crate::s3::Signer;

/// How a request is made out to the origin whose turn it is.
pub enum Addressing {
    AsItCame,
    /// With the origin's own name as `Host`.
    ByName,
    Signed(Signer),
}

/// Marks a request whose signature covers its `Host`, as an exception to [`Addressing::ByName`].
#[derive(Clone)]
pub struct KeepsHost;

pub struct Failover {
    origins: Vec<Rc<Node>>,
    addressing: Addressing,
    turn: Cell<usize>,
}

impl Failover {
    /// There must be at least one origin.
    pub fn new(origins: Vec<Rc<Node>>, addressing: Addressing) -> Self {
        let failover = Self { origins, addressing, turn: Cell::new(0) };
        failover.watch();
        failover
    }

    pub fn count(&self) -> usize {
        self.origins.len()
    }

    pub fn node(&self, index: usize) -> &Rc<Node> {
        &self.origins[index]
    }

    /// Tries each origin at most once. It gives the last one's index with its response.
    pub async fn send<B>(
        &self,
        head: &Parts,
        body: B,
    ) -> Result<(usize, Response<UpstreamBody>), UpstreamError>
    where
        B: Body<Data = Bytes, Error: Into<BoxError>> + Unpin + 'static,
    {
        let mut body = ReplayBody::new(body, head.method.is_idempotent());
        let kind = kind_of(head, &body);
        let mut untried = self.order(kind);
        loop {
            let index = untried.remove(0);
            let began = Instant::now();
            let outcome = self.send_to(index, head, &body, began).await;
            let goes_on = !untried.is_empty() && may_go_on(&head.method, &outcome);
            if let Some(rewound) = goes_on.then(|| body.rewind()).flatten() {
                body = rewound;
                continue;
            }
            let response = outcome?;
            if kind == Kind::Read && !response.status().is_informational() {
                self.send_copies(head, &untried, began);
            }
            return Ok((index, response));
        }
    }

    /// Sends a request to the origin with this index alone.
    pub async fn send_to<B>(
        &self,
        index: usize,
        head: &Parts,
        body: &ReplayBody<B>,
        now: Instant,
    ) -> Result<Response<UpstreamBody>, UpstreamError>
    where
        B: Body<Data = Bytes, Error: Into<BoxError>> + Unpin + 'static,
    {
        let node = self.node(index);
        let mut addressed = self.address(head, node)?;
        let wait = Wait::begin(node, kind_of(head, body), body, now);
        let outcome = tokio::select! {
            biased;
            outcome = node.send(&mut addressed, body.clone()) => outcome,
            never = wait.watch_upload() => match never {},
        };
        wait.end(outcome.is_ok());
        if outcome.is_err() {
            self.watch();
        }
        outcome
    }

    /// The origins' indexes, the best choice first. Those of one rank take turns.
    pub fn order(&self, kind: Kind) -> Vec<usize> {
        if self.count() == 1 {
            return vec![0];
        }
        self.watch();
        let mut ranked: Vec<_> = self.origins.iter().map(|node| node.health.rank(kind)).zip(0..).collect();
        ranked.sort_unstable();
        let (best, _) = ranked[0];
        let equals = ranked.partition_point(|&(rank, _)| rank == best);
        ranked[..equals].rotate_left(self.turn.replace(self.turn.get().wrapping_add(1)) % equals);
        if best == Rank::DueForTrial {
            self.node(ranked[0].1).health.begin_trial();
        } else if kind == Kind::Read && best > Rank::Trusted {
            // One bad request may have put them all in doubt. The first to answer must not get all the load.
            self.origins.iter().for_each(|node| node.health.hasten_copy());
        }
        ranked.into_iter().map(|(_, index)| index).collect()
    }

    /// A lone origin gets every request whatever its health, so those show when it is back.
    fn watch(&self) {
        if self.count() > 1 {
            let now = Instant::now();
            self.origins.iter().for_each(|node| watch::look_at(node, now));
        }
    }

    /// Of a read that has been answered, to those of the other origins that have yet to show that they can.
    fn send_copies(&self, head: &Parts, others: &[usize], began: Instant) {
        for node in others.iter().map(|&index| &self.origins[index]).filter(|node| node.health.claim_copy()) {
            if let Ok(copy) = self.address(head, node) {
                watch::send_copy(node, copy, began.elapsed());
            }
        }
    }

    fn address(&self, head: &Parts, node: &Node) -> Result<Parts, UpstreamError> {
        let mut head = head.clone();
        match &self.addressing {
            Addressing::AsItCame => {}
            Addressing::ByName if head.extensions.get::<KeepsHost>().is_some() => {}
            Addressing::ByName => drop(head.headers.insert(header::HOST, node.endpoint.host_field())),
            Addressing::Signed(signer) => {
                signer.sign(&node.endpoint, &mut head).or(Err(UpstreamError::BadTarget))?
            }
        }
        Ok(head)
    }
}

/// Whether another origin could do better, and it does no harm if this one has acted on the request.
fn may_go_on(method: &Method, outcome: &Result<Response<UpstreamBody>, UpstreamError>) -> bool {
    use UpstreamError::*;
    match outcome {
        Err(Connect(_) | ConnectTimeout | TooManyConnections) => true,
        Err(Stale { .. } | Closed(_)) => method.is_idempotent(),
        // It may still be at work, and a write that it finished late could undo a newer one.
        Err(HeadTimeout) => method.is_safe(),
        Err(_) => false,
        Ok(response) => is_unavailable(response) && method.is_safe(),
    }
}
