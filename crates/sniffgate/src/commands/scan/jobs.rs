//! Fits the number of parallel audits to the file descriptors that the process may open.

use std::{io, iter};

/// An audit holds one file or socket. The rest is for the system's resolver, which opens one for each name
/// server, and keeps them for a while after the audit has timed out.
const PER_JOB: usize = 4;

/// For the directory that is being listed, and for reading the system's root certificates.
const RESERVED: usize = 4;

/// `wanted`, or fewer if that many could run out of descriptors. A scan that is slower beats one that calls
/// healthy files unreadable.
pub fn within_descriptor_limit(wanted: usize) -> usize {
    // The soft limit is often far below the hard one. If it cannot be raised, the count below shows that.
    let _ = rlimit::increase_nofile_limit(u64::MAX);
    let free = free_descriptors(wanted * PER_JOB + RESERVED);
    (free.saturating_sub(RESERVED) / PER_JOB).max(1)
}

/// Counts up to `enough` by opening them, since the limit does not tell how many were inherited.
fn free_descriptors(enough: usize) -> usize {
    let Ok((pipe, _)) = io::pipe() else { return 0 };
    let copies: Vec<_> = iter::from_fn(|| pipe.try_clone().ok()).take(enough).collect();
    copies.len()
}
