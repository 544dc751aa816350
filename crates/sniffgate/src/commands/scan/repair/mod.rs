//! `scan --fix` and `--undo`: gives objects other labels, and changes nothing else about them.
//!
//! S3 has no call for that. An object must be copied onto itself, in one of [three ways](mod@write), and the copy has
//! only what the request names.
//!
//! ```text
//! audit -> read its properties -> obstacle? -> journal -> conditional copy -> read again, compare -> journal
//!                                     |                          |                     |
//!                                 left alone          replaced: left alone    differs: the run stops
//! ```

mod acl;
mod copy;
mod document;
mod fix;
mod journal;
mod outcome;
mod plan;
mod report;
mod run;
mod state;
mod undo;
mod versions;
mod write;

pub use self::{fix::fix, undo::undo};
