//! A compressed body, for an origin that is only presumed to be a store. A store keeps it as it is, but another
//! server may decompress it first, so it must be within `max_size` both ways.

use std::{
    fmt,
    io::{self, Write},
};

use super::Reader;
use crate::upload::{
    judge::FoundFile,
    refusal::{Refusal, RefusalReason},
    rules::Rules,
};

const ADVICE: &str = r#"If the origin is an object store, set protocol = "s3"."#;

/// Passes a body to its reader, and decompresses a copy to count it.
pub(in crate::upload) struct Inflated {
    reader: Box<dyn Reader>,
    /// Gone once it has failed.
    decoder: Option<Box<dyn Write + Send + Sync>>,
    limit: u64,
}

impl Inflated {
    /// Refuses a body whose `codings` cannot be counted cheaply. `deflate` and `gzip` need 32 KiB of history and
    /// grow about a thousandfold at most, while a few bytes of `br` or `zstd` can ask for megabytes of both.
    pub(in crate::upload) fn new(
        reader: Box<dyn Reader>,
        codings: &[&[u8]],
        limit: u64,
    ) -> Result<Self, Refusal> {
        let decoder = if let [coding] = codings { decoder(coding, Allowance(limit)) } else { None };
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
        let message = format!("The upload does not decompress to at most {} bytes. {ADVICE}", self.limit);
        Err(Refusal::new(RefusalReason::Size, message))
    }
}

impl Reader for Inflated {
    fn feed(&mut self, rules: &Rules, data: &[u8], found: &mut Vec<FoundFile>) -> Result<(), Refusal> {
        self.reader.feed(rules, data, found)?;
        self.decoder.take_if(|decoder| decoder.write_all(data).and_then(|()| decoder.flush()).is_err());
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

#[allow(unused_variables, reason = "which decoders are built depends on the features")]
fn decoder(coding: &[u8], output: Allowance) -> Option<Box<dyn Write + Send + Sync>> {
    match &coding.to_ascii_lowercase()[..] {
        #[cfg(feature = "gzip")]
        b"gzip" | b"x-gzip" => Some(Box::new(flate2::write::MultiGzDecoder::new(output))),
        #[cfg(feature = "deflate")]
        b"deflate" => Some(Box::new(flate2::write::ZlibDecoder::new(output))),
        _ => None,
    }
}

/// Discards this many bytes, and fails on one more.
struct Allowance(u64);

impl Write for Allowance {
    fn write(&mut self, data: &[u8]) -> io::Result<usize> {
        self.0 = self.0.checked_sub(data.len() as u64).ok_or(io::ErrorKind::FileTooLarge)?;
        Ok(data.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
