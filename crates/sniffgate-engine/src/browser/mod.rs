//! What real browsers do with a response that is opened as a page.
//!
//! A browser sniffs by the same algorithm as an edition, with clauses and tables of its own. What follows
//! the sniffing is the business of [`Page`]. Every rule here answers to the recordings in `tools/browsers`.

mod chromium;
mod coding;
mod dead_script;
mod document;
mod extension;
mod firefox;
mod habits;
mod markup;
mod multipart;
mod page;
mod policy;
mod syntax;
mod viewer;
mod webkit;

use self::habits::Habits;
pub(crate) use self::{chromium::CHROMIUM, firefox::FIREFOX, webkit::WEBKIT};
pub use self::{
    coding::Coding,
    page::{Outcome, Page},
};
use crate::{
    Label,
    edition::Edition,
    facts::{Condition, Fact, Facts},
};

/// All that sets one browser apart.
pub(crate) struct Browser {
    pub(crate) edition: Edition,
    /// Adds what its clauses ask about a label to the label's flags.
    pub(crate) facts: fn(&Label<'_>, Facts) -> Facts,
    habits: Habits,
}

const NO_TYPE_NO_SNIFF: Condition = Condition::any_of(
    &[Fact::NoType],
    "there is no usable label, and the no-sniff flag is set",
    "there is a usable label, or the no-sniff flag is not set",
)
.and(&[Fact::NoSniff]);
