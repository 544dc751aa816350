//! A response whose head Envoy holds back while the policy gathers evidence.

use std::time::Duration;

use proxy_wasm::{
    hostcalls,
    types::{BufferType, MapType},
};
use sniffgate_policy::{Peeker, Policy};

use crate::{
    head::{self, Head},
    probe::Probe,
};

/// How much of a body is copied into the filter's memory at once.
const PIECE: usize = 4096;

/// How much of a body may pile up behind a probe. A filter cannot slow the origin down, and Envoy answers
/// 500 when its buffer overflows, by default at 1 MiB.
const MOST_HELD: usize = 512 << 10;

/// Whether the policy can decide yet.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Progress {
    Waiting,
    Ready,
}

enum Stage {
    /// Reading the response's own body, of which `seen` bytes have been shown to the peeker.
    Body {
        seen: usize,
        probe: Option<Box<Probe>>,
    },
    Probing,
}

pub(crate) struct HeldResponse {
    peeker: Peeker,
    stage: Stage,
    /// What is left of the policy's wait. It starts to run at the first tick of the plugin's clock.
    time_left: Option<Duration>,
}

impl HeldResponse {
    pub(crate) fn new(peeker: Peeker, probe: Option<Box<Probe>>) -> Self {
        Self { peeker, stage: Stage::Body { seen: 0, probe }, time_left: None }
    }

    /// Envoy now has the first `length` bytes of the body.
    pub(crate) fn on_body(&mut self, policy: &Policy, length: usize, has_ended: bool) -> Progress {
        match &mut self.stage {
            Stage::Body { seen, .. } => {
                feed(&mut self.peeker, BufferType::HttpResponseBody, *seen, length);
                *seen = length;
                if has_ended {
                    self.peeker.end();
                }
                if length > MOST_HELD { self.time_out() } else { self.probe_if_wanted(policy) }
            }
            Stage::Probing if length > MOST_HELD => self.time_out(),
            Stage::Probing => Progress::Waiting,
        }
    }

    /// Trailers end the body, and bring no more of it.
    pub(crate) fn on_trailers(&mut self, policy: &Policy) -> Progress {
        match self.stage {
            Stage::Body { seen, .. } => self.on_body(policy, seen, true),
            Stage::Probing => Progress::Waiting,
        }
    }

    /// The probe is over. If it failed, its head has no status.
    pub(crate) fn on_probe_answer(&mut self, policy: &Policy, answer: &Head, length: usize) -> Progress {
        match answer.status() {
            Some(status) => {
                policy.peek_probe(&mut self.peeker, status, &answer.fields());
                feed(&mut self.peeker, BufferType::HttpCallResponseBody, 0, length);
                self.peeker.end();
            }
            None => self.peeker.probe_failed(),
        }
        Progress::Ready
    }

    pub(crate) fn on_tick(&mut self, policy: &Policy, period: Duration) -> Progress {
        let time_left = self.time_left.map_or(policy.wait(), |left| left.saturating_sub(period));
        self.time_left = Some(time_left);
        if time_left.is_zero() { self.time_out() } else { Progress::Waiting }
    }

    /// Decides, and edits the head of the current stream.
    pub(crate) fn finish(self, policy: &Policy) {
        head::apply(policy.decide(&self.peeker).edits(), MapType::HttpResponseHeaders);
    }

    fn time_out(&mut self) -> Progress {
        self.peeker.time_out();
        Progress::Ready
    }

    fn probe_if_wanted(&mut self, policy: &Policy) -> Progress {
        if self.peeker.wants_bytes() {
            return Progress::Waiting;
        }
        let Stage::Body { probe: Some(probe), .. } = &self.stage else { return Progress::Ready };
        if !self.peeker.wants_probe() {
            return Progress::Ready;
        }
        if probe.send(policy.wait()).is_none() {
            self.peeker.probe_failed();
            return Progress::Ready;
        }
        self.stage = Stage::Probing;
        Progress::Waiting
    }
}

/// Shows the peeker as much as it wants of one of Envoy's buffers, from `start` up to `end`.
fn feed(peeker: &mut Peeker, buffer: BufferType, start: usize, end: usize) {
    for offset in (start..end).step_by(PIECE) {
        if !peeker.wants_bytes() {
            break;
        }
        match hostcalls::get_buffer(buffer, offset, PIECE.min(end - offset)) {
            Ok(Some(piece)) => peeker.feed(&piece),
            _ => peeker.fail(),
        }
    }
}
