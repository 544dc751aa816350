//! The verdict on one file, from its first bytes.

use http::{HeaderMap, header};
use sniffgate_engine::{Answer, Prefix, format::Extension};

use super::{
    found::{FileType, FormPart, FoundFile},
    refusal::{Refusal, RefusalReason},
    rules::Rules,
};
use crate::{
    evidence::{PrefixReader, SkipReason},
    header::{content_range::Extent, syntax::field_value},
};

/// Reads a file until it is known, and then costs nothing.
#[derive(Debug, Default)]
pub(super) struct FileCheck {
    /// Absent once there is a verdict, and for bytes that need none.
    pending: Option<Pending>,
}

#[derive(Debug)]
struct Pending {
    reader: PrefixReader,
    extension: Option<Extension>,
    part: Option<FormPart>,
}

impl FileCheck {
    /// For a file that is stored with these values of `Content-Encoding`.
    pub(super) fn new(
        rules: &Rules,
        extent: Extent,
        codings: impl Iterator<Item = impl Into<Vec<u8>>>,
        extension: Option<Extension>,
        part: Option<FormPart>,
    ) -> Result<Self, Refusal> {
        let headers: HeaderMap =
            codings.map(|value| (header::CONTENT_ENCODING, field_value(value))).collect();
        let reader = PrefixReader::new(&rules.reading, extent, &headers);
        let mut check = Self { pending: Some(Pending { reader, extension, part }) };
        check.conclude(rules, None)?;
        Ok(check)
    }

    pub(super) fn is_pending(&self) -> bool {
        self.pending.is_some()
    }

    /// Takes the file's next bytes. Gives the file if they show it to be allowed.
    pub(super) fn feed(&mut self, rules: &Rules, data: &[u8]) -> Result<Option<FoundFile>, Refusal> {
        let Some(Pending { reader, extension, .. }) = &mut self.pending else { return Ok(None) };
        let mut file_type = None;
        reader.feed(data, |prefix| examine(prefix, *extension, &mut file_type));
        self.conclude(rules, file_type)
    }

    /// Says that the file has ended. There is a verdict after this.
    pub(super) fn end(&mut self, rules: &Rules) -> Result<Option<FoundFile>, Refusal> {
        let Some(Pending { reader, extension, .. }) = &mut self.pending else { return Ok(None) };
        let mut file_type = None;
        reader.end(|prefix| examine(prefix, *extension, &mut file_type));
        self.conclude(rules, file_type)
    }

    /// Gives the verdict, unless the reader still wants bytes.
    fn conclude(&mut self, rules: &Rules, file_type: Option<FileType>) -> Result<Option<FoundFile>, Refusal> {
        let Some(Pending { reader, part, .. }) =
            self.pending.take_if(|pending| !pending.reader.wants_bytes())
        else {
            return Ok(None);
        };
        match (file_type, &rules.allow) {
            (Some(file_type), Some(allow)) if !allow.allows(file_type) => {
                let place = part.map(|part| format!(" in the field {:?}", part.name)).unwrap_or_default();
                let (name, essence) = (file_type.name(), file_type.essence());
                let message =
                    format!("The file{place} is not allowed: {name} ({essence}). {}", allow.advice(essence));
                Err(Refusal::new(RefusalReason::Type, message).with_essence(essence))
            }
            (Some(file_type), _) => Ok(Some(FoundFile { file_type, part })),
            (None, Some(_)) => Err(unseen(reader.skip_reason())),
            (None, None) => Ok(None),
        }
    }
}

fn examine(prefix: Prefix<'_>, extension: Option<Extension>, file_type: &mut Option<FileType>) -> Answer<()> {
    *file_type = Some(FileType::of(prefix, extension)?);
    Ok(())
}

/// The refusal of a file whose first bytes could not be seen.
fn unseen(reason: Option<SkipReason>) -> Refusal {
    let (reason, message) = match reason {
        Some(SkipReason::Partial) => {
            (RefusalReason::Piece, "The first piece is too short to show what the file is.")
        }
        Some(SkipReason::OverBudget) => {
            (RefusalReason::Busy, "Too many compressed uploads are being checked. Try again.")
        }
        _ => (
            RefusalReason::Encoding,
            "The file cannot be checked: its Content-Encoding is unknown, stacked, or does not fit its bytes.",
        ),
    };
    Refusal::new(reason, message)
}
