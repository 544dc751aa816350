//! The subcommands. Each has a `run`, which takes its flags.

pub mod check;
pub mod demo;
pub mod explain;
pub mod link;
pub mod scan;
pub mod serve;

use std::io;

/// Whether our own output has lost its reader. An error in reading an input has a context, and does not count.
pub fn is_broken_pipe(error: &anyhow::Error) -> bool {
    let outermost = error.chain().next().and_then(|cause| cause.downcast_ref::<io::Error>());
    outermost.is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
