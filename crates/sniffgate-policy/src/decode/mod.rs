//! Decoding the start of a body. The rest is decoded only to be counted, for a [`SizeLimit`].
//!
//! Each codec is fed so that what it yields before an error does not depend on how the input was cut.

#[cfg(feature = "br")]
mod brotli;
mod budget;
#[cfg(any(feature = "gzip", feature = "deflate"))]
mod inflate;
#[cfg(feature = "zstd")]
mod zstd;

use std::fmt;

use sniffgate_engine::{Prefix, Window};

pub use self::budget::DecoderBudget;
pub(crate) use self::budget::Reservation;

type Constructor = fn() -> Box<dyn Codec>;

/// Content codings by name.
const CODINGS: &[(&str, Constructor)] = &[
    #[cfg(feature = "gzip")]
    ("gzip", || Box::new(inflate::Inflate::gzip())),
    #[cfg(feature = "gzip")]
    ("x-gzip", || Box::new(inflate::Inflate::gzip())),
    #[cfg(feature = "deflate")]
    ("deflate", || Box::new(inflate::Inflate::deflate())),
    #[cfg(feature = "br")]
    ("br", || Box::new(brotli::Brotli::new())),
    #[cfg(feature = "zstd")]
    ("zstd", || Box::new(zstd::Zstd::new())),
];

/// Undoes one content coding as far as a window reaches, in bounded time and memory.
///
/// An [`Exchange`](crate::Exchange) decodes by itself. This is for tools that want to see the bytes too.
///
/// ```
/// use sniffgate_policy::{Decoder, Window};
///
/// # #[cfg(feature = "deflate")] {
/// let mut decoder = Decoder::new(b"deflate", Window::CLASSIC).expect("a known coding");
/// decoder.feed(b"\x78\x9c\xcb\xc8\x04\x00\x01\x3b\x00\xd2");
/// assert_eq!(decoder.prefix().bytes(), b"hi");
/// assert!(!decoder.wants_bytes() && !decoder.is_broken());
/// # }
/// ```
pub struct Decoder {
    state: State,
    output: Output,
    window: Window,
    fed: usize,
}

enum State {
    Running(Box<dyn Codec>),
    /// The window is full, or the decoded stream has ended.
    Done,
    Broken,
}

impl Decoder {
    /// The most encoded bytes that are read. zstd yields nothing before a whole block, which can be 128 KiB.
    pub const MAX_INPUT: usize = 132 * 1024;

    /// The names of the codings that this build can undo.
    pub fn codings() -> impl Iterator<Item = &'static str> {
        CODINGS.iter().map(|(name, _)| *name)
    }

    /// A decoder for the coding of this name, in any letter case, if it is known and its feature is on.
    pub fn new(coding: &[u8], window: Window) -> Option<Self> {
        let (_, codec) = CODINGS.iter().find(|(name, _)| name.as_bytes().eq_ignore_ascii_case(coding))?;
        let output = Output { bytes: vec![0; window.get()].into(), filled: 0 };
        Some(Self { state: State::Running(codec()), output, window, fed: 0 })
    }

    /// Decodes the next encoded bytes. Those that are not needed are ignored.
    pub fn feed(&mut self, encoded: &[u8]) {
        let State::Running(codec) = &mut self.state else { return };
        let encoded = &encoded[..encoded.len().min(Self::MAX_INPUT - self.fed)];
        self.fed += encoded.len();
        match codec.decode(encoded, &mut self.output) {
            _ if self.output.is_full() => self.state = State::Done,
            Progress::Ended => self.state = State::Done,
            Progress::NeedsInput if self.fed < Self::MAX_INPUT => {}
            Progress::NeedsInput | Progress::Broken => self.state = State::Broken,
        }
    }

    /// Says that the encoded body has ended.
    pub fn end(&mut self) {
        if let State::Running(codec) = &self.state {
            self.state = if codec.may_end() { State::Done } else { State::Broken };
        }
    }

    /// Whether more encoded bytes could add to the prefix.
    pub fn wants_bytes(&self) -> bool {
        matches!(self.state, State::Running(_))
    }

    /// Whether the input was not in this coding, was cut short, or spent 132 KiB or thousands of blocks without
    /// filling the window. What was decoded before that still stands.
    pub fn is_broken(&self) -> bool {
        matches!(self.state, State::Broken)
    }

    /// The bytes decoded so far.
    pub fn prefix(&self) -> Prefix<'_> {
        let bytes = &self.output.bytes[..self.output.filled];
        match self.state {
            State::Done => Prefix::complete(bytes).within(self.window),
            State::Running(_) | State::Broken => Prefix::partial(bytes),
        }
    }

    /// The memory that is held while waiting for more input, including the input kept for replay.
    pub(crate) fn memory_in_use(&self) -> usize {
        let codec = if let State::Running(codec) = &self.state { codec.memory_in_use() } else { 0 };
        codec + self.window.get() + self.fed
    }
}

impl fmt::Debug for Decoder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Decoder").field("prefix", &self.prefix()).finish_non_exhaustive()
    }
}

/// Follows a whole encoded body, to hold what it decodes to within a size.
pub(crate) trait SizeLimit: Send + Sync {
    /// Takes the next encoded bytes. Gives false if the body is too large, or if it cannot be followed.
    fn admits(&mut self, input: &[u8]) -> bool;
}

/// A limit for a coding that can be counted cheaply. `deflate` and `gzip` need 32 KiB of history and grow about a
/// thousandfold at most, while a few bytes of `br` or `zstd` can ask for megabytes of both.
#[allow(unused_variables, reason = "which codings are built depends on the features")]
pub(crate) fn size_limit(coding: &[u8], limit: u64) -> Option<Box<dyn SizeLimit>> {
    match &coding.to_ascii_lowercase()[..] {
        #[cfg(feature = "gzip")]
        b"gzip" | b"x-gzip" => Some(Box::new(inflate::Counter::new(inflate::Inflate::gzip(), limit))),
        #[cfg(feature = "deflate")]
        b"deflate" => Some(Box::new(inflate::Counter::new(inflate::Inflate::deflate(), limit))),
        _ => None,
    }
}

/// One content coding's algorithm.
trait Codec: Send + Sync {
    /// Decodes until `input` is used up or `output` is full.
    fn decode(&mut self, input: &[u8], output: &mut Output) -> Progress;

    /// Whether the stream is whole if it stops here, although it could go on.
    fn may_end(&self) -> bool {
        false
    }

    /// Bytes of heap in use.
    fn memory_in_use(&self) -> usize;
}

#[allow(dead_code, reason = "which variants are built depends on the features")]
enum Progress {
    NeedsInput,
    Ended,
    Broken,
}

/// The window, and how much of it has been decoded.
struct Output {
    bytes: Box<[u8]>,
    filled: usize,
}

impl Output {
    fn is_full(&self) -> bool {
        self.filled == self.bytes.len()
    }
}
