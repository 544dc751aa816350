//! A compressed body, for an origin that is only presumed to be a store. A store keeps it as it is, but another
//! server may decompress it first, so it must be within `max_size` both ways.

use std::fmt;

use super::Reader;
use crate::{
    decode::{SizeLimit, size_limit},
    upload::{
        judge::FoundFile,
        refusal::{Refusal, RefusalReason},
        rules::Rules,
    },
};

const ADVICE: &str = r#"If the origin is an object store, set protocol = "s3"."#;

/// Passes a body to its reader, and decompresses a copy to count it.
pub(in crate::upload) struct Inflated {
    reader: Box<dyn Reader>,
    /// Gone once it has failed.
    decoder: Option<Box<dyn SizeLimit>>,
    limit: u64,
}

impl Inflated {
    /// Refuses a body whose `codings` cannot be counted cheaply.
    pub(in crate::upload) fn new(
        reader: Box<dyn Reader>,
        codings: &[Vec<u8>],
        limit: u64,
    ) -> Result<Self, Refusal> {
        let decoder = if let [coding] = codings { size_limit(coding, limit) } else { None };
        if decoder.is_none() {
            let message =
                format!("The size of a file under this Content-Encoding cannot be checked. {ADVICE}");
            return Err(Refusal::new(RefusalReason::Encoding, message));
        }
        Ok(Self { reader, decoder, limit })
    }

    fn check(&self) -> Result<(), Refusal> {
        if self.decoder.is_some() {
            return Ok(());
        }
        // Damage is no proof of a small file: another decoder may read on where this one stops.
        let message =
            format!("The upload cannot be shown to decompress to at most {} bytes. {ADVICE}", self.limit);
        Err(Refusal::new(RefusalReason::Size, message))
    }
}

impl Reader for Inflated {
    fn feed(&mut self, rules: &Rules, data: &[u8], found: &mut Vec<FoundFile>) -> Result<(), Refusal> {
        self.reader.feed(rules, data, found)?;
        self.decoder.take_if(|decoder| !decoder.admits(data));
        // The verdict on the type comes first, so that the cause does not depend on how the body is cut.
        if self.held_from() == Some(0) { Ok(()) } else { self.check() }
    }

    fn end(&mut self, rules: &Rules, found: &mut Vec<FoundFile>) -> Result<(), Refusal> {
        self.reader.end(rules, found).and_then(|()| self.check())
    }

    fn held_from(&self) -> Option<u64> {
        self.reader.held_from()
    }
}

impl fmt::Debug for Inflated {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Inflated").field("reader", &self.reader).finish_non_exhaustive()
    }
}
