//! The browser profiles, against what the browsers were recorded doing.

mod case;
mod recordings;
