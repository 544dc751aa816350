//! Gathering evidence from a body, without I/O.

mod budget;
mod evidence;

use std::fmt;

use http::{HeaderMap, StatusCode, header};
use sniffgate_engine::{Prefix, Window};

pub(crate) use self::evidence::{Evidence, Finding, Question};
use crate::{Decoder, Policy, field::content_range::Extent, policy::Reading};

/// Looks at the start of one response's body, and says when it has seen enough.
///
/// [`Policy::peek`] makes one and [`Policy::decide`] reads it. The outcome is the same however the body
/// is cut into pieces.
#[derive(Debug)]
pub struct Peeker {
    pub(crate) reading: Reading,
    pub(crate) evidence: Evidence,
    state: State,
    extent: Extent,
    window: Window,
    decoder_memory: usize,
}

#[derive(Debug)]
enum State {
    /// Holds the bytes so far, if they were too few.
    Plain(Vec<u8>),
    Coded(Box<Decoder>, budget::Share),
    Settled,
    Stopped(Gap),
}

/// Why wanted bytes were not seen. Finer than [`Skipped`], which cannot tell a lasting cause from a passing one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Gap {
    NoBody,
    Partial,
    Encoding,
    OverBudget,
    Timeout,
    Error,
}

impl Peeker {
    pub(crate) fn new(policy: &Policy, reading: Reading, evidence: Evidence, headers: &HeaderMap) -> Self {
        let Policy { window, decoder_memory, .. } = *policy;
        let mut peeker =
            Self { reading, evidence, state: State::Settled, extent: Extent::Whole, window, decoder_memory };
        if peeker.evidence.is_wanting() {
            peeker.open(peeker.reading.status, headers);
        }
        peeker
    }

    /// Finds out from a head how its body is to be read.
    fn open(&mut self, status: StatusCode, headers: &HeaderMap) {
        if status == StatusCode::PARTIAL_CONTENT {
            self.extent = Extent::of_partial(headers);
        }
        let mut codings = codings(headers);
        self.state = match (codings.next(), codings.next()) {
            _ if !self.reading.has_body() => State::Stopped(Gap::NoBody),
            _ if self.extent == Extent::Elsewhere => State::Stopped(Gap::Partial),
            (None, _) => State::Plain(Vec::new()),
            (Some(coding), None) => match Decoder::new(coding, self.window) {
                Some(decoder) => State::Coded(Box::new(decoder), budget::Share::default()),
                None => State::Stopped(Gap::Encoding),
            },
            (Some(_), Some(_)) => State::Stopped(Gap::Encoding),
        };
    }

    /// Whether more of the body could change the decision.
    #[inline]
    pub fn wants_bytes(&self) -> bool {
        matches!(self.state, State::Plain(_) | State::Coded(..))
    }

    /// Shows it the next bytes of the body, still in their content coding.
    pub fn feed(&mut self, data: &[u8]) {
        let window = self.window;
        let mut gap = None;
        match &mut self.state {
            State::Plain(seen) if seen.is_empty() => {
                self.evidence.examine(Prefix::partial(data).within(window), window);
                if self.evidence.is_wanting() {
                    seen.extend_from_slice(data);
                }
            }
            State::Plain(seen) => {
                seen.extend_from_slice(&data[..data.len().min(window.get() - seen.len())]);
                self.evidence.examine(Prefix::partial(seen).within(window), window);
            }
            State::Coded(decoder, share) => {
                let before = decoder.prefix().bytes().len();
                decoder.feed(data);
                if decoder.prefix().bytes().len() > before || !decoder.wants_bytes() {
                    self.evidence.examine(decoder.prefix(), window);
                }
                if decoder.is_broken() {
                    gap = Some(Gap::Encoding);
                } else if self.evidence.is_wanting()
                    && !share.grow_to(decoder.footprint(), self.decoder_memory)
                {
                    gap = Some(Gap::OverBudget);
                }
            }
            State::Settled | State::Stopped(_) => return,
        }
        self.advance(gap);
    }

    /// Says that the body has ended, whole.
    pub fn end(&mut self) {
        let gap = match &mut self.state {
            State::Settled | State::Stopped(_) => return,
            _ if self.extent != Extent::Whole => Gap::Partial,
            State::Plain(seen) => {
                self.evidence.examine(Prefix::complete(seen), self.window);
                Gap::Partial
            }
            State::Coded(decoder, _) => {
                decoder.end();
                self.evidence.examine(decoder.prefix(), self.window);
                Gap::Encoding
            }
        };
        self.advance(Some(gap));
    }

    /// Says that the body broke off.
    pub fn fail(&mut self) {
        if self.wants_bytes() {
            self.advance(Some(Gap::Error));
        }
    }

    /// Says that the wait is over, whether it was for the body or for a probe.
    pub(crate) fn time_out(&mut self) {
        if self.wants_bytes() || self.wants_probe() {
            self.advance(Some(Gap::Timeout));
        }
    }

    /// Settles if nothing more is wanted, and otherwise stops at `gap`, if there is one.
    fn advance(&mut self, gap: Option<Gap>) {
        if !self.evidence.is_wanting() {
            self.state = State::Settled;
        } else if let Some(gap) = gap {
            self.state = State::Stopped(gap);
        }
    }

    /// Why wanted bytes are missing. To decide while they are still awaited is to time out.
    pub(crate) fn gap(&self) -> Option<Gap> {
        match self.state {
            State::Settled => None,
            State::Stopped(gap) => Some(gap),
            State::Plain(_) | State::Coded(..) => Some(Gap::Timeout),
        }
    }

    /// Whether the guard lacks evidence that the start of the file would give.
    pub(crate) fn wants_probe(&self) -> bool {
        self.gap() == Some(Gap::Partial)
            && self.evidence.content.is_wanted()
            && !self.reading.names_a_format()
    }

    /// A peeker that puts the guard's question to the answer to a probe.
    pub(crate) fn for_probe(&self, status: StatusCode, headers: &HeaderMap) -> Self {
        let evidence = Evidence { verdict: Finding::Unwanted, ..self.evidence };
        let reading = self.reading.clone();
        let mut peeker = Self { reading, evidence, state: State::Settled, extent: Extent::Whole, ..*self };
        peeker.open(status, headers);
        peeker
    }

    /// Takes over what a probe found. The profile's half stays open: a browser sees this response alone.
    pub(crate) fn adopt(&mut self, probe: &Self) {
        self.evidence.content = probe.evidence.content;
        self.advance(None);
    }
}

/// The content codings that changed the bytes. Stores replay the others from the upload.
fn codings(headers: &HeaderMap) -> impl Iterator<Item = &[u8]> {
    const IGNORED: [&[u8]; 3] = [b"", b"identity", b"aws-chunked"];
    let lines = headers.get_all(header::CONTENT_ENCODING).into_iter();
    let tokens = lines.flat_map(|line| line.as_bytes().split(|&byte| byte == b',')).map(<[u8]>::trim_ascii);
    tokens.filter(|token| !IGNORED.iter().any(|ignored| token.eq_ignore_ascii_case(ignored)))
}

/// Why bytes that were wanted were not seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Skipped {
    /// The response answers a HEAD, or is a 204, 205 or 304.
    NoBody,
    /// A 206 does not start at byte 0, or ends too soon.
    Partial,
    /// The content coding is unknown, stacked, broken, or over the memory budget.
    Encoding,
    /// The bytes did not come in time.
    Timeout,
    /// The body broke off.
    Error,
}

impl Skipped {
    /// The name in `Sniff-Status`.
    pub fn name(self) -> &'static str {
        match self {
            Self::NoBody => "no-body",
            Self::Partial => "partial",
            Self::Encoding => "encoding",
            Self::Timeout => "timeout",
            Self::Error => "error",
        }
    }
}

impl fmt::Display for Skipped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl From<Gap> for Skipped {
    fn from(gap: Gap) -> Self {
        match gap {
            Gap::NoBody => Self::NoBody,
            Gap::Partial => Self::Partial,
            Gap::Encoding | Gap::OverBudget => Self::Encoding,
            Gap::Timeout => Self::Timeout,
            Gap::Error => Self::Error,
        }
    }
}
