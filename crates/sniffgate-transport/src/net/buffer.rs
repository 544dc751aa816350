//! The buffers that responses are read into.
//!
//! A connection owns none. Each read borrows the buffer that its thread used last, which is still in the
//! CPU's cache. Buffers are mapped apart from the heap, so those of a burst really go back to the system.

use std::{
    cell::RefCell,
    io,
    ops::{Deref, DerefMut, Range},
};

use bytes::Bytes;
use memmap2::MmapMut;

/// Room for a head and 64 KiB of body.
pub const SIZE: usize = 72 << 10;
/// Fewer bytes than this are copied out of a buffer, so that they do not keep all of it in use.
pub const SMALL: usize = 16 << 10;
/// The unused buffers that a thread keeps.
const MAX_SPARE: usize = 64;

thread_local! {
    static SPARE: RefCell<Vec<MmapMut>> = const { RefCell::new(Vec::new()) };
}

/// Room for a little over 64 KiB, which may still hold an earlier read. Dropping it makes it spare again.
#[derive(Debug)]
pub struct Buffer(Option<MmapMut>);

impl Buffer {
    /// The one that this thread used last, or a new one.
    pub fn take() -> io::Result<Self> {
        let memory = SPARE.with_borrow_mut(Vec::pop).map_or_else(|| MmapMut::map_anon(SIZE), Ok)?;
        Ok(Self(Some(memory)))
    }

    /// Keeps one part of it.
    pub fn freeze(self, part: Range<usize>) -> Bytes {
        if part.len() < SMALL {
            Bytes::copy_from_slice(&self[part])
        } else {
            Bytes::from_owner(self).slice(part)
        }
    }
}

impl Deref for Buffer {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        self.0.as_deref().unwrap_or_default()
    }
}

impl DerefMut for Buffer {
    fn deref_mut(&mut self) -> &mut [u8] {
        self.0.as_deref_mut().unwrap_or_default()
    }
}

impl AsRef<[u8]> for Buffer {
    fn as_ref(&self) -> &[u8] {
        self
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        // This fails only on a thread that is ending.
        let _ = SPARE.try_with(|spare| {
            let mut spare = spare.borrow_mut();
            if spare.len() < MAX_SPARE {
                spare.extend(self.0.take());
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spare() -> usize {
        SPARE.with_borrow(Vec::len)
    }

    #[test]
    fn only_large_reads_keep_their_buffer() {
        let small = Buffer::take().unwrap().freeze(1..SMALL);
        assert_eq!((small.len(), spare()), (SMALL - 1, 1));
        let large = Buffer::take().unwrap().freeze(0..SMALL);
        assert_eq!((large.len(), spare()), (SMALL, 0));
        drop(large);
        assert_eq!(spare(), 1);
    }

    #[test]
    fn the_buffers_of_a_burst_are_given_back() {
        drop((0..3 * MAX_SPARE).map(|_| Buffer::take().unwrap()).collect::<Vec<_>>());
        assert_eq!(spare(), MAX_SPARE);
    }
}
