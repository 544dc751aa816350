//! Finds the magic numbers that stand in the table's rows. Only those with the file's first byte are tried.

use crate::{
    bytes::{Answer, Prefix, Window, binary::first_binary},
    format::{
        Format,
        catalog::{ALL, SIGNS},
        entry::Sign,
        reader::{Miss, Reader},
        text::text,
    },
};

static PROOFS: ByFirstByte<{ count(Strength::Proof) }> = ByFirstByte::new(Strength::Proof);
static SUGGESTIONS: ByFirstByte<{ count(Strength::Suggestion) }> = ByFirstByte::new(Strength::Suggestion);

/// The format that has a [`Sign::Proof`] at the start of `prefix`.
#[inline]
pub(super) fn proved(prefix: Prefix<'_>) -> Answer<Option<Format>> {
    Ok(PROOFS.find(prefix)?.map(|(format, _)| format))
}

/// The format that has a [`Sign::Magic`] at the start of `prefix`.
pub(in crate::format) fn suggested(prefix: Prefix<'_>) -> Answer<Option<Format>> {
    let Some((format, magic)) = SUGGESTIONS.find(prefix)? else { return Ok(None) };
    // A log can start with the same letters, and have a stray control byte too. The start is judged by itself as
    // well, since a larger window would thin out a header's control bytes among white pixels or long strings.
    let is_text = first_binary(magic).is_none()
        && text(prefix.within(Window::CLASSIC))?.is_some()
        && text(prefix)?.is_some();
    Ok((!is_text).then_some(format))
}

#[derive(Clone, Copy)]
enum Strength {
    Proof,
    Suggestion,
}

/// Magic numbers, sorted by their first byte and then by row.
struct ByFirstByte<const COUNT: usize> {
    magics: [&'static [u8]; COUNT],
    formats: [Format; COUNT],
    /// Where those with each first byte start, and where the last end.
    starts: [u16; 257],
}

impl<const COUNT: usize> ByFirstByte<COUNT> {
    const fn new(strength: Strength) -> Self {
        let mut table = Self { magics: [b""; COUNT], formats: [ALL[0]; COUNT], starts: [0; 257] };
        let mut row = 0;
        while row < SIGNS.len() {
            let mut signs = SIGNS[row];
            while let [sign, others @ ..] = signs {
                if let Some(magic) = magic_of(*sign, strength) {
                    table.insert(magic, ALL[row]);
                }
                signs = others;
            }
            row += 1;
        }
        table
    }

    const fn insert(&mut self, magic: &'static [u8], format: Format) {
        assert!(magic[0] != b'?', "a magic number that counts without the name needs a first byte");
        let mut later_byte = magic[0] as usize + 1;
        let mut place = self.starts[256] as usize;
        while place > self.starts[later_byte] as usize {
            (self.magics[place], self.formats[place]) = (self.magics[place - 1], self.formats[place - 1]);
            place -= 1;
        }
        (self.magics[place], self.formats[place]) = (magic, format);
        while later_byte < self.starts.len() {
            self.starts[later_byte] += 1;
            later_byte += 1;
        }
    }

    #[inline]
    fn find(&self, prefix: Prefix<'_>) -> Answer<Option<(Format, &'static [u8])>> {
        let Some(&first) = prefix.bytes().first() else { return prefix.at_end(None) };
        let first = usize::from(first);
        for place in usize::from(self.starts[first])..usize::from(self.starts[first + 1]) {
            match Reader(prefix).expect_magic(0, self.magics[place]) {
                Ok(()) => return Ok(Some((self.formats[place], self.magics[place]))),
                Err(Miss::Short) => prefix.at_end(())?,
                Err(Miss::Mismatch) => {}
            }
        }
        Ok(None)
    }
}

const fn magic_of(sign: Sign, strength: Strength) -> Option<&'static [u8]> {
    match (sign, strength) {
        (Sign::Proof(magic), Strength::Proof) | (Sign::Magic(magic), Strength::Suggestion) => Some(magic),
        _ => None,
    }
}

const fn count(strength: Strength) -> usize {
    let (mut count, mut row) = (0, 0);
    while row < SIGNS.len() {
        let mut signs = SIGNS[row];
        while let [sign, others @ ..] = signs {
            count += magic_of(*sign, strength).is_some() as usize;
            signs = others;
        }
        row += 1;
    }
    count
}
