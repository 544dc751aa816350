//! Turns the pieces of a body, a request's or a response's, into a growing prefix of the file.

use std::{iter, mem};

use http::{HeaderMap, Method, StatusCode};
use sniffgate_engine::{Answer, Prefix, Window};

use super::SkipReason;
use crate::{
    decode::{Decoder, Reservation},
    header::{
        Decoding, ResponseFields,
        content_encoding::{self, Signature},
        content_range::Extent,
    },
    settings::Settings,
};

/// Undoes a body's content coding, cuts it to the window, and shows each longer prefix to a question.
///
/// The question is the `examine` argument of [`feed`](Self::feed) and [`end`](Self::end). Once it is
/// answered the reader is done. If the first piece answers it, as is usual, nothing is copied.
#[derive(Debug)]
pub(crate) struct PrefixReader {
    state: State,
    extent: Extent,
    window: Window,
    /// Whether the first bytes showed that the coding had been undone.
    found_decoded: bool,
}

#[derive(Debug)]
enum State {
    /// Holds the bytes so far, which were too few.
    Plain(Vec<u8>),
    Coded(Box<Decoder>, Reservation),
    /// The coding may have been undone already. If the body opens with this signature it has not, and is read
    /// in the other state.
    MaybeCoded(Signature, Box<State>),
    Answered,
    Stopped(SkipReason),
}

impl PrefixReader {
    /// A reader for a question that needs no bytes.
    pub(crate) const ANSWERED: Self =
        Self { state: State::Answered, extent: Extent::Whole, window: Window::CLASSIC, found_decoded: false };

    /// For a body with these `headers`, which holds that `extent` of its file.
    pub(crate) fn new(settings: &Settings, extent: Extent, headers: &HeaderMap) -> Self {
        Self::in_codings(settings, extent, content_encoding::codings(headers))
    }

    fn in_codings<'a>(
        settings: &Settings,
        extent: Extent,
        mut codings: impl Iterator<Item = &'a [u8]>,
    ) -> Self {
        let state = match (codings.next(), codings.next()) {
            _ if extent == Extent::Elsewhere => State::Stopped(SkipReason::Partial),
            (None, _) => State::Plain(Vec::new()),
            (Some(coding), None) => match Decoder::new(coding, settings.window) {
                Some(decoder) => {
                    let reservation = settings.decoder_budget.reservation(settings.decoder_memory);
                    State::Coded(Box::new(decoder), reservation)
                }
                None => State::Stopped(SkipReason::Encoding),
            },
            (Some(_), Some(_)) => State::Stopped(SkipReason::Encoding),
        };
        Self { state, extent, window: settings.window, found_decoded: false }
    }

    /// For the body of a response to a `method` request.
    pub(crate) fn for_response(settings: &Settings, method: &Method, fields: &ResponseFields<'_>) -> Self {
        let has_no_body = method == Method::HEAD || matches!(fields.status.as_u16(), 204 | 205 | 304);
        if has_no_body || fields.delegated.is_some() {
            return Self { state: State::Stopped(SkipReason::NoBody), ..Self::ANSWERED };
        }
        let is_partial = fields.status == StatusCode::PARTIAL_CONTENT;
        let extent = if is_partial { Extent::of_partial(fields.all) } else { Extent::Whole };
        Self::of_extent(settings, extent, fields)
    }

    /// Whether a GET for the whole file would give a body that can be read.
    pub(crate) fn could_read(settings: &Settings, fields: &ResponseFields<'_>, decoding: Decoding) -> bool {
        let whole = || Self::of_extent(settings, Extent::Whole, fields).after(decoding, fields.all);
        fields.delegated.is_none() && whole().wants_bytes()
    }

    fn of_extent(settings: &Settings, extent: Extent, fields: &ResponseFields<'_>) -> Self {
        if fields.has_encoding {
            Self::new(settings, extent, fields.all)
        } else {
            Self::in_codings(settings, extent, iter::empty())
        }
    }

    /// For a body that may come with the coding in `headers` undone.
    pub(crate) fn after(self, decoding: Decoding, headers: &HeaderMap) -> Self {
        if decoding == Decoding::Never {
            return self;
        }
        let state = match (self.state, content_encoding::signature(headers)) {
            (State::Coded(..) | State::Stopped(SkipReason::Encoding), _) if decoding.has_undone(headers) => {
                State::Plain(Vec::new())
            }
            (coded @ (State::Coded(..) | State::Stopped(SkipReason::Encoding)), Some(signature)) => {
                State::MaybeCoded(signature, Box::new(coded))
            }
            (state, _) => state,
        };
        Self { state, ..self }
    }

    #[inline]
    pub(crate) fn wants_bytes(&self) -> bool {
        !matches!(self.state, State::Answered | State::Stopped(_))
    }

    pub(crate) fn found_decoded(&self) -> bool {
        self.found_decoded
    }

    /// Takes the next bytes of the body, still in their content coding.
    pub(crate) fn feed(&mut self, data: &[u8], examine: impl FnOnce(Prefix<'_>) -> Answer<()>) {
        let window = self.window;
        match &mut self.state {
            State::Plain(seen) => {
                let data = &data[..data.len().min(window.get() - seen.len())];
                let is_first = seen.is_empty();
                if !is_first {
                    seen.extend_from_slice(data);
                }
                if examine(Prefix::partial(if is_first { data } else { seen }).within(window)).is_ok() {
                    self.state = State::Answered;
                } else if is_first {
                    seen.extend_from_slice(data);
                }
            }
            State::Coded(decoder, reservation) => {
                let length_before = decoder.prefix().bytes().len();
                decoder.feed(data);
                let has_news = decoder.prefix().bytes().len() > length_before || !decoder.wants_bytes();
                if has_news && examine(decoder.prefix()).is_ok() {
                    self.state = State::Answered;
                } else if !decoder.wants_bytes() {
                    // It is broken, or its stream has ended. What follows could be of any length, and a host holds it.
                    self.state = State::Stopped(SkipReason::Encoding);
                } else if !reservation.grow_to(decoder.memory_in_use()) {
                    self.state = State::Stopped(SkipReason::OverBudget);
                }
            }
            State::MaybeCoded(signature, coded) if !data.is_empty() => {
                let is_coded = signature(data);
                self.found_decoded = !is_coded;
                self.state =
                    if is_coded { mem::replace(coded, State::Answered) } else { State::Plain(Vec::new()) };
                self.feed(data, examine);
            }
            State::MaybeCoded(..) | State::Answered | State::Stopped(_) => {}
        }
    }

    /// Says that the body has ended, whole.
    pub(crate) fn end(&mut self, examine: impl FnOnce(Prefix<'_>) -> Answer<()>) {
        let outcome = match &mut self.state {
            State::Answered | State::Stopped(_) => return,
            State::MaybeCoded(_, coded) => {
                self.state = mem::replace(coded, State::Answered);
                return self.end(examine);
            }
            // The end of a range is not the end of the file.
            _ if self.extent != Extent::Whole => Err(SkipReason::Partial),
            State::Plain(seen) => examine(Prefix::complete(seen)).or(Err(SkipReason::Partial)),
            State::Coded(decoder, _) => {
                decoder.end();
                examine(decoder.prefix()).or(Err(SkipReason::Encoding))
            }
        };
        self.state = outcome.map_or_else(State::Stopped, |()| State::Answered);
    }

    /// Says that no more bytes will come, if any were still wanted.
    pub(crate) fn stop(&mut self, reason: SkipReason) {
        if self.wants_bytes() {
            self.state = State::Stopped(reason);
        }
    }

    /// Why the question has no answer. While bytes are still wanted, that is because they are late.
    pub(crate) fn skip_reason(&self) -> Option<SkipReason> {
        match self.state {
            State::Answered => None,
            State::Stopped(reason) => Some(reason),
            State::Plain(_) | State::Coded(..) | State::MaybeCoded(..) => Some(SkipReason::Timeout),
        }
    }
}
