//! The check on one request: what its head allows, and then its body, piece by piece.

use std::sync::Arc;

use http::Method;
use sniffgate_engine::field;

use super::{
    aws_chunked::{self, AwsChunked},
    completion::{self, Completion},
    file::FileCheck,
    form::{self, FormCheck},
    found::FoundFile,
    head::Head,
    piece::{self, Piece},
    refusal::{Refusal, RefusalReason},
    rules::{Quota, Rules},
};
use crate::header::content_encoding;

/// Reads one request's body, and says how much of it may be passed on. It keeps no more than it must parse.
///
/// [`UploadPolicy::check`](crate::UploadPolicy::check) makes one. [`feed`](Self::feed) it each piece of the
/// body, and pass on only the [`cleared`](Self::cleared) bytes: then a refused upload never arrives whole, and
/// no byte of a file arrives before the verdict on its type. Under 400 KiB are ever waiting to be cleared.
#[derive(Debug)]
pub struct UploadCheck {
    rules: Arc<Rules>,
    reader: Reader,
    state: State,
    length: Option<u64>,
    fed: u64,
    /// Whether the request is no upload at all if its body turns out to be empty.
    may_be_empty: bool,
    found: Vec<FoundFile>,
}

#[derive(Debug)]
enum Reader {
    File { file: FileCheck, quota: Quota, framing: Option<AwsChunked> },
    Form(Box<FormCheck>),
    Completion(Completion, Quota),
}

#[derive(Debug)]
enum State {
    Reading,
    Accepted,
    Refused(Refusal),
}

impl UploadCheck {
    /// Refuses what the head shows to be wrong. Gives `None` if there is no body to check.
    pub(super) fn start(
        rules: &Arc<Rules>,
        head: Head<'_>,
        length: Option<u64>,
    ) -> Result<Option<Self>, Refusal> {
        let is_completion = rules.in_parts && piece::is_completion(head);
        let may_be_empty = head.method != Method::PUT && !is_completion;
        let is_bodiless = may_be_empty && length == Some(0);
        if is_bodiless && head.method.is_safe() {
            return Ok(None);
        }
        if !rules.in_parts {
            rules.quota().admit(head.number("upload-length")?)?;
        }
        if rules.fails_closed() {
            refuse_unseen(head, is_completion)?;
            // A completion is labelled as XML, but the object keeps the label that its upload started with.
            if !is_completion && (!is_bodiless || piece::is_start(head)) {
                head.labels()?.iter().try_for_each(|label| rules.check_label(label))?;
            }
        }
        if is_bodiless {
            return Ok(None);
        }

        let reader =
            if is_completion { Reader::completion(rules, length) } else { Reader::new(rules, head, length) }?;
        let rules = Arc::clone(rules);
        let mut check =
            Self { rules, reader, state: State::Reading, length, fed: 0, may_be_empty, found: Vec::new() };
        if length == Some(0) {
            check.end()?;
        }
        Ok(Some(check))
    }

    /// Whether the request should wait for more of its body before its head is passed on.
    ///
    /// If this is false from the start, leave it to the origin to ask for the body.
    pub fn wants_bytes(&self) -> bool {
        let is_pending = match &self.reader {
            Reader::File { file, .. } => file.is_pending(),
            Reader::Form(form) => form.cleared() == 0,
            Reader::Completion(completion, _) => completion.is_pending(),
        };
        is_pending && self.rules.fails_closed() && matches!(self.state, State::Reading)
    }

    /// Takes the next bytes of the body, as they came. With the last byte of a known length, the body has ended.
    ///
    /// # Errors
    ///
    /// If the upload is refused, now or earlier. The verdict does not depend on how the body is cut.
    pub fn feed(&mut self, data: &[u8]) -> Result<(), Refusal> {
        self.fed += data.len() as u64;
        let outcome = match &self.state {
            State::Refused(refusal) => Err(refusal.clone()),
            _ if data.is_empty() => Ok(()),
            State::Reading => self.reader.feed(&self.rules, data, &mut self.found),
            State::Accepted => Err(Refusal::malformed("upload", "it is longer than it said")),
        };
        self.remember(outcome)?;
        if self.length == Some(self.fed) { self.end() } else { Ok(()) }
    }

    /// Says that the body has ended, whole. If the upload is not refused, all of it is cleared.
    ///
    /// # Errors
    ///
    /// If the upload is refused, now or earlier.
    pub fn end(&mut self) -> Result<(), Refusal> {
        let outcome = match &self.state {
            State::Refused(refusal) => Err(refusal.clone()),
            State::Reading if self.fed > 0 || !self.may_be_empty => {
                self.reader.end(&self.rules, &mut self.found)
            }
            State::Reading | State::Accepted => Ok(()),
        };
        self.state = State::Accepted;
        self.remember(outcome)
    }

    /// How many bytes, from the start of the body, may be passed on. After a refusal it is 0.
    pub fn cleared(&self) -> u64 {
        match (&self.state, &self.reader) {
            (State::Refused(_), _) => 0,
            (State::Reading, Reader::Form(form)) => form.cleared(),
            _ if self.wants_bytes() => 0,
            _ => self.fed,
        }
    }

    /// The files that have passed so far, in their order.
    pub fn found(&self) -> &[FoundFile] {
        &self.found
    }

    fn remember(&mut self, outcome: Result<(), Refusal>) -> Result<(), Refusal> {
        outcome.inspect_err(|refusal| self.state = State::Refused(refusal.clone()))
    }
}

/// Refuses a head that has the store keep bytes which no check will see as they are served.
fn refuse_unseen(head: Head<'_>, is_completion: bool) -> Result<(), Refusal> {
    if let Some(order) = piece::copy_order(head) {
        let message = format!("The file that {order} asks for cannot be checked. Upload its bytes.");
        return Err(Refusal::new(RefusalReason::Copy, message));
    }
    // Only the start of a completion is read, and not its label. A server that took the request for something
    // else would keep both: MinIO skips the list, and stores a form that follows it.
    if is_completion && (form::is_form(head) || piece::is_start(head) || piece::is_resumable(head)) {
        let message = "A request that completes an upload cannot also be a form, or part of another upload.";
        return Err(Refusal::new(RefusalReason::Piece, message));
    }
    if head.parameters("content-encoding").any(|value| field::codings(&value).next().is_some()) {
        let message = "A Content-Encoding in the query cannot be checked: only some servers read it there.";
        return Err(Refusal::new(RefusalReason::Encoding, message));
    }
    // A store keeps the coding that an upload starts with and ignores a piece's, but only a piece's can be undone.
    let is_in_parts = piece::is_start(head) || piece::is_s3_part(head) || piece::is_resumable(head);
    if is_in_parts && content_encoding::codings(head.headers).next().is_some() {
        let message = "An upload in parts cannot be checked under a Content-Encoding.";
        return Err(Refusal::new(RefusalReason::Encoding, message));
    }
    Ok(())
}

impl Reader {
    fn new(rules: &Rules, head: Head<'_>, length: Option<u64>) -> Result<Self, Refusal> {
        let piece = Piece::of(head, length);
        let is_admitted = matches!(piece, Piece::First(_)) || (piece == Piece::Later && rules.in_parts);
        if rules.fails_closed() && !is_admitted {
            let message = "A piece that does not start its file cannot be checked. Upload the file whole.";
            return Err(Refusal::new(RefusalReason::Piece, message));
        }

        let is_framed = aws_chunked::is_framed(head);
        if form::is_form(head) {
            if !is_framed && content_encoding::codings(head.headers).next().is_none() {
                return Ok(Self::Form(Box::new(FormCheck::new(rules, head, length)?)));
            } else if rules.fails_closed() {
                let message = "A form cannot be checked under a Content-Encoding.";
                return Err(Refusal::new(RefusalReason::Encoding, message));
            }
        }

        let quota = rules.quota();
        let framing = if is_framed { Some(AwsChunked::new(head, length, quota)?) } else { None };
        quota.admit(length.filter(|_| !is_framed))?;
        let file = match piece {
            Piece::First(extent) => {
                FileCheck::new(rules, extent, head.lines("content-encoding"), head.extension(), None)?
            }
            Piece::Later | Piece::Unplaced => FileCheck::default(),
        };
        Ok(Self::File { file, quota, framing })
    }

    /// The list of parts is no piece of the file, so `max_size` is not its limit.
    fn completion(rules: &Rules, length: Option<u64>) -> Result<Self, Refusal> {
        let quota = Quota::new(completion::MAX_LENGTH);
        quota.admit(length)?;
        if rules.fails_closed() {
            Ok(Self::Completion(Completion::default(), quota))
        } else {
            Ok(Self::File { file: FileCheck::default(), quota, framing: None })
        }
    }

    fn feed(&mut self, rules: &Rules, data: &[u8], found: &mut Vec<FoundFile>) -> Result<(), Refusal> {
        match self {
            Self::File { file, quota, framing } => {
                let mut on_data = |data: &[u8]| match data {
                    [] => file.end(rules).map(|file| found.extend(file)),
                    _ => quota.take(data, |data| file.feed(rules, data).map(|file| found.extend(file))),
                };
                match framing {
                    Some(framing) => framing.feed(data, on_data),
                    None => on_data(data),
                }
            }
            Self::Form(form) => form.feed(rules, data, found),
            Self::Completion(completion, quota) => quota.take(data, |data| completion.feed(data)),
        }
    }

    fn end(&mut self, rules: &Rules, found: &mut Vec<FoundFile>) -> Result<(), Refusal> {
        match self {
            Self::File { framing: Some(framing), .. } => framing.end(),
            Self::File { file, framing: None, .. } => file.end(rules).map(|file| found.extend(file)),
            Self::Form(form) => form.end(),
            Self::Completion(completion, _) => completion.end(),
        }
    }
}
