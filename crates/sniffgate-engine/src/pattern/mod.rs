//! The standards' signature tables, and the matcher that reads them. They say what a browser would guess.

pub(crate) mod feed;
pub(crate) mod media;
pub(crate) mod mpeg_audio;
mod signature;
pub(crate) mod standard;
mod table;
mod table_list;

pub(crate) use signature::{Finder, Signature, row};
pub(crate) use table::Table;
pub(crate) use table_list::TableList;
