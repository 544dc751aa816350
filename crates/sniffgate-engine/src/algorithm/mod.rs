//! The sniffing algorithm that every profile shares: a label selects a clause, whose tables give the verdict.

mod clause;
mod context;
mod essence;
mod facts;
mod rule;
mod search;
mod step;
mod verdict;

pub(crate) use clause::{Clause, select, when};
pub use context::Context;
pub(crate) use essence::ShortEssence;
pub(crate) use facts::{Condition, Fact, Facts};
pub use rule::Rule;
pub use step::Step;
pub use verdict::{Computed, Verdict};
