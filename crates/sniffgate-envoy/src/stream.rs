//! Envoy's driver of an [`Exchange`]: it turns one stream's callbacks into events, and does what is then wanted.

use std::{ops::Range, time::Duration};

use proxy_wasm::{
    hostcalls,
    types::{Action, BufferType, MapType},
};
use sniffgate_policy::{Edit, Exchange, Step};

use crate::{
    config::Config,
    head::{self, Head},
    probe::Probe,
};

/// How much of a body is copied into the filter's memory at once.
const PIECE: usize = 4096;

/// How much of a body may pile up behind a probe. A filter cannot slow the origin down, and Envoy answers
/// 500 when its buffer overflows, by default at 1 MiB.
const MOST_HELD: usize = 512 << 10;

pub(crate) struct Stream {
    exchange: Exchange,
    /// Until it is sent.
    probe: Option<Box<Probe>>,
    /// How many bytes of the response's body have been reported.
    seen: usize,
    /// What is left of the policy's wait. It starts to run at the first tick of the plugin's clock.
    time_left: Option<Duration>,
}

impl Stream {
    /// Also gives the edits to the request's head.
    pub(crate) fn begin(config: &Config, client_head: Head) -> (Self, Vec<Edit>) {
        let mut request = client_head.to_request();
        let (mut exchange, edits) = Exchange::begin(&config.policy, &mut request);
        let probe = config.probe_cluster.clone().and_then(|cluster| {
            Some(Box::new(Probe { cluster, request: exchange.prepare_probe(&request)?, client_head }))
        });
        (Self { exchange, probe, seen: 0, time_left: None }, edits)
    }

    pub(crate) fn on_head(&mut self, head: &Head, has_ended: bool) {
        self.exchange.response(head.status().unwrap_or_default(), &head.fields());
        self.on_body(0, has_ended);
    }

    /// While the filter pauses, Envoy keeps the body, so `length` counts from its first byte.
    pub(crate) fn on_body(&mut self, length: usize, has_ended: bool) {
        self.feed(BufferType::HttpResponseBody, self.seen..length, has_ended);
        self.seen = length;
        if length > MOST_HELD {
            self.exchange.time_out();
        }
    }

    /// Trailers end the body, and bring no more of it.
    pub(crate) fn on_trailers(&mut self) {
        self.exchange.end();
    }

    /// Envoy has the whole answer. If the probe failed, its head has no status.
    pub(crate) fn on_probe_answer(&mut self, answer: &Head, length: usize) {
        match answer.status() {
            Some(status) => self.exchange.probe_answered(status, &answer.fields()),
            None => self.exchange.probe_failed(),
        }
        self.feed(BufferType::HttpCallResponseBody, 0..length, true);
    }

    /// Counts `period` against the wait, and says whether that has ended it.
    pub(crate) fn on_tick(&mut self, period: Duration) -> bool {
        if matches!(self.exchange.step(), Step::Forward | Step::Pass) {
            return false;
        }
        let left = self.time_left.map_or(self.exchange.policy().wait(), |left| left.saturating_sub(period));
        self.time_left = Some(left);
        if left.is_zero() {
            self.exchange.time_out();
        }
        left.is_zero()
    }

    /// Takes the exchange's next step, in the current stream, and says whether the response may go on.
    pub(crate) fn act(&mut self) -> Action {
        match self.exchange.step() {
            Step::Forward | Step::Pass => Action::Continue,
            Step::Read | Step::ReadProbe => Action::Pause,
            Step::Probe => {
                let wait = self.exchange.policy().wait();
                if self.probe.take().is_some_and(|probe| probe.send(wait).is_none()) {
                    self.exchange.probe_failed();
                    return self.act();
                }
                Action::Pause
            }
            Step::Send => {
                head::apply(self.exchange.decide().edits(), MapType::HttpResponseHeaders);
                Action::Continue
            }
            Step::Refuse => {
                head::replace_response(&self.exchange.refusal());
                Action::Pause
            }
        }
    }

    /// Whether [`act`](Self::act) has no more to do after its last call.
    pub(crate) fn is_over(&self) -> bool {
        matches!(self.exchange.step(), Step::Send | Step::Refuse)
    }

    /// Feeds the exchange as much as it wants of a part of one of Envoy's buffers.
    fn feed(&mut self, buffer: BufferType, part: Range<usize>, is_last: bool) {
        for offset in part.clone().step_by(PIECE) {
            if !self.exchange.wants_bytes() {
                break;
            }
            match hostcalls::get_buffer(buffer, offset, PIECE.min(part.end - offset)) {
                Ok(Some(piece)) => self.exchange.feed(&piece),
                _ => self.exchange.fail(),
            }
        }
        if is_last {
            self.exchange.end();
        }
    }
}
