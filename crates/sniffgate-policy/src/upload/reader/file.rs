//! Follows one file: its first bytes until there is a verdict, and then only its size.

use http::{HeaderMap, header};
use sniffgate_engine::{Answer, Prefix, format};

use crate::{
    evidence::{PrefixReader, SkipReason},
    header::{content_range::Extent, syntax::field_value},
    upload::{
        judge::{Claims, Content, FormPart, FoundFile},
        refusal::{Refusal, RefusalReason},
        rules::{FileRule, Rules},
    },
};

/// What is known of a file before its bytes.
#[derive(Debug, Default)]
pub(in crate::upload) struct File {
    pub(in crate::upload) claims: Claims,
    /// The content codings that it is stored with.
    pub(in crate::upload) codings: Vec<Vec<u8>>,
    /// Whether another request may add to it.
    pub(in crate::upload) may_go_on: bool,
    pub(in crate::upload) no_file_if: NoFileIf,
    pub(in crate::upload) part: Option<FormPart>,
}

/// The bytes which show that it is no file after all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::upload) enum NoFileIf {
    #[default]
    Never,
    /// None: it is a folder's marker, or a file input that was left empty.
    Empty,
    /// Text: it is a form's field.
    Text,
}

#[derive(Debug)]
pub(in crate::upload) struct FileCheck {
    rule: FileRule,
    size: u64,
    state: State,
}

#[derive(Debug)]
enum State {
    Pending(Box<(File, PrefixReader)>),
    /// Only its size is left to check.
    Passed,
    NoFile,
}

enum Seen {
    Content(Content),
    NoFile,
}

impl FileCheck {
    pub(in crate::upload) fn new(rules: &Rules, rule: FileRule, mut file: File) -> Result<Self, Refusal> {
        rule.check_claims(&file.claims)?;
        file.claims.presume(rule.allow.iter().flat_map(|allow| allow.formats()));
        let codings = file.codings.iter().map(|value| (header::CONTENT_ENCODING, field_value(&value[..])));
        let reader = PrefixReader::new(&rules.reading, Extent::Whole, &HeaderMap::from_iter(codings));
        let mut check = Self { rule, size: 0, state: State::Pending(Box::new((file, reader))) };
        check.conclude(None)?;
        Ok(check)
    }

    /// For a later piece, of a file that has `offset` bytes so far.
    pub(in crate::upload) fn of_later_piece(rule: FileRule, offset: u64) -> Self {
        Self { rule, size: offset, state: State::Passed }
    }

    /// Refuses a file that would be too large with `more` bytes.
    pub(super) fn check_room(&self, more: u64) -> Result<(), Refusal> {
        self.rule.check_size(Some(self.size.saturating_add(more)))
    }

    /// Whether the file's bytes must wait for a verdict.
    pub(super) fn is_pending(&self) -> bool {
        matches!(self.state, State::Pending(_)) && self.rule.allow.is_some()
    }

    pub(super) fn is_file(&self) -> bool {
        !matches!(self.state, State::NoFile)
    }

    /// Takes the file's next bytes. Gives the file if they show it to be allowed.
    pub(super) fn feed(&mut self, data: &[u8]) -> Result<Option<FoundFile>, Refusal> {
        self.size = self.size.saturating_add(data.len() as u64);
        let mut seen = None;
        if let State::Pending(pending) = &mut self.state {
            let (file, reader) = &mut **pending;
            reader.feed(data, |prefix| file.examine(prefix).map(|answer| seen = Some(answer)));
        }
        self.conclude(seen)
    }

    /// Says that the file has ended. There is a verdict after this.
    pub(super) fn end(&mut self) -> Result<Option<FoundFile>, Refusal> {
        let (mut seen, mut is_open) = (None, false);
        if let State::Pending(pending) = &mut self.state {
            let (file, reader) = &mut **pending;
            if self.size == 0 && file.no_file_if != NoFileIf::Never {
                self.state = State::NoFile;
                return Ok(None);
            }
            reader.end(|prefix| {
                is_open = file.may_go_on && Content::is_open(prefix.bytes());
                file.examine(prefix).map(|answer| seen = Some(answer))
            });
        }
        if is_open && self.rule.allow.is_some() {
            return Err(Refusal::new(
                RefusalReason::Piece,
                "The first piece is too short to show what the file is.",
            ));
        }
        self.conclude(seen)
    }

    /// Gives the verdict once the reader is done, and checks the size from then on. So the cause of a refusal does
    /// not depend on how the bytes are cut.
    fn conclude(&mut self, seen: Option<Seen>) -> Result<Option<FoundFile>, Refusal> {
        let mut found = None;
        if let State::Pending(pending) = &self.state {
            let (File { claims, part, .. }, reader) = &**pending;
            match (seen, &self.rule.allow) {
                _ if reader.wants_bytes() => return Ok(None),
                (Some(Seen::NoFile), _) => self.state = State::NoFile,
                (Some(Seen::Content(content)), allow) => {
                    let file = FoundFile::new(content, claims, part.clone());
                    found = Some(match allow {
                        Some(allow) => allow.admit(file, claims)?,
                        None => file,
                    });
                    self.state = State::Passed;
                }
                (None, Some(_)) => return Err(unseen(reader.skip_reason())),
                (None, None) => self.state = State::Passed,
            }
        }
        if self.is_file() { self.check_room(0).map(|()| found) } else { Ok(None) }
    }
}

impl File {
    fn examine(&self, prefix: Prefix<'_>) -> Answer<Seen> {
        if self.no_file_if == NoFileIf::Text && format::text(prefix)?.is_some() {
            return Ok(Seen::NoFile);
        }
        Content::of(prefix, &self.claims).map(Seen::Content)
    }
}

/// The refusal of a file whose first bytes could not be decoded.
fn unseen(reason: Option<SkipReason>) -> Refusal {
    if reason == Some(SkipReason::OverBudget) {
        return Refusal::new(
            RefusalReason::Busy,
            "Too many compressed uploads are being checked. Try again.",
        );
    }
    let message =
        "The file cannot be checked: its Content-Encoding is unknown, stacked, or does not fit its bytes.";
    Refusal::new(RefusalReason::Encoding, message)
}
