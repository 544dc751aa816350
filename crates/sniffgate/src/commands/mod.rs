//! The subcommands. Each has its `Options`, which are its flags, and a `run`.

pub mod demo;
pub mod explain;
pub mod scan;

use std::io;

/// Whether our own output has lost its reader. An error in reading an input has a context, and does not count.
pub fn is_broken_pipe(error: &anyhow::Error) -> bool {
    let outermost = error.chain().next().and_then(|cause| cause.downcast_ref::<io::Error>());
    outermost.is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
