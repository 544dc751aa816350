//! Shares requests among a list of equal origins, and takes one to the next origin where that is safe.

use std::{cell::Cell, rc::Rc};

use bytes::Bytes;
use http::{Method, Response, StatusCode, header, request::Parts};
use http_body::Body;
use sniffgate_transport::upstream::{UpstreamBody, UpstreamError};
use tower::BoxError;

use super::{node::Node, replay::ReplayBody};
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
        failover.watch_those_down();
        failover
    }

    pub fn count(&self) -> usize {
        self.origins.len()
    }

    /// Tries each origin at most once, and `suspect` last. It gives the last one's index with its response.
    pub async fn send<B>(
        &self,
        head: &Parts,
        body: B,
        suspect: Option<usize>,
    ) -> Result<(usize, Response<UpstreamBody>), UpstreamError>
    where
        B: Body<Data = Bytes, Error: Into<BoxError>> + Unpin + 'static,
    {
        let mut body = ReplayBody::new(body, head.method.is_idempotent());
        let mut order = self.order();
        order.sort_by_key(|&index| Some(index) == suspect);
        let mut place = 0;
        loop {
            let index = order[place];
            let origin = &self.origins[index];
            let mut addressed = self.address(head, origin)?;
            let outcome = origin.send(&mut addressed, body.clone()).await;
            self.watch_those_down();
            place += 1;
            let goes_on = place < order.len() && may_go_on(&head.method, &outcome);
            match goes_on.then(|| body.rewind()).flatten() {
                Some(rewound) => body = rewound,
                None => return outcome.map(|response| (index, response)),
            }
        }
    }

    /// Those that are up take turns at being first. The others are a last resort.
    fn order(&self) -> Vec<usize> {
        let (mut order, down): (Vec<_>, Vec<_>) =
            (0..self.origins.len()).partition(|&index| self.origins[index].is_up());
        let turn = self.turn.replace(self.turn.get().wrapping_add(1));
        let first = turn.checked_rem(order.len()).unwrap_or(0);
        order.rotate_left(first);
        order.extend(down);
        order
    }

    /// An origin that is passed over gets no request that could show that it is back. A lone one still does.
    fn watch_those_down(&self) {
        if self.origins.len() > 1 {
            self.origins.iter().for_each(Node::watch_if_down);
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
        // A store says so while it starts or stops.
        Ok(response) => response.status() == StatusCode::SERVICE_UNAVAILABLE && method.is_safe(),
    }
}
