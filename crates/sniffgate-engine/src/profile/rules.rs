//! The parts in which one profile differs from another.

use alloc::borrow::Cow;

use super::{
    clauses::{CACHE_MANIFEST, PLUGIN, STYLE_OR_SCRIPT, TEXT_TRACK},
    read::ParsedLabel,
};
use crate::{
    algorithm::{Clause, Context, Facts},
    bytes::Window,
    http::Head,
    mime_type::MimeType,
};

/// All that sets one profile apart from another.
pub(crate) struct ProfileRules {
    pub(crate) window: Window,
    pub(crate) read: for<'a> fn(&'a Head<'a>) -> ParsedLabel<'a>,
    pub(crate) charset: CharsetRule,
    /// A browser's own way to find the facts that its clauses ask about. An edition goes by the type's group.
    pub(crate) browser_facts: Option<fn(&Head<'_>, &ParsedLabel<'_>) -> Facts>,
    /// Whether Fetch's blocking of scripts and style sheets applies.
    pub(crate) blocks_by_label: bool,
    /// The first clause whose condition the label meets applies.
    pub(crate) browsing: &'static [Clause],
    /// The other contexts, if the edition has them.
    pub(crate) contexts: Option<&'static Contexts>,
}

type CharsetRule = for<'a> fn(&MimeType<'a>, &Head<'a>) -> Option<Cow<'a, [u8]>>;

/// The contexts in which editions differ.
pub(crate) struct Contexts {
    pub(super) image: [Clause; 2],
    pub(super) audio_video: [Clause; 2],
    pub(super) font: [Clause; 2],
}

impl ProfileRules {
    #[inline]
    pub(crate) fn clauses(&self, context: Context) -> &'static [Clause] {
        let Some(contexts) = self.contexts else { return self.browsing };
        match context {
            Context::Browsing => self.browsing,
            Context::Image => &contexts.image,
            Context::AudioVideo => &contexts.audio_video,
            Context::Font => &contexts.font,
            Context::Plugin => &PLUGIN,
            Context::Style | Context::Script => &STYLE_OR_SCRIPT,
            Context::TextTrack => &TEXT_TRACK,
            Context::CacheManifest => &CACHE_MANIFEST,
        }
    }
}
