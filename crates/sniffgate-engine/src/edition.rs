//! Each edition as a value: how it reads a label, and its clauses in the order of its text.

use alloc::borrow::Cow;

use crate::{
    Context, Head, MimeType, Rule, Window,
    clause::{Clause, when},
    facts::{Condition, Fact},
    label::{Reading, charset, read},
    table::Table,
    tables::*,
};

/// All that sets one profile apart from another.
pub(crate) struct Edition {
    pub(crate) window: Window,
    pub(crate) read: for<'a> fn(&'a Head<'a>) -> Reading<'a>,
    pub(crate) charset: CharsetRule,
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
    image: [Clause; 2],
    audio_video: [Clause; 2],
    font: [Clause; 2],
}

impl Edition {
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

pub(crate) static WHATWG: Edition = Edition {
    window: Window(1445),
    read: read::fetch,
    charset: charset::parameter,
    blocks_by_label: true,
    browsing: &[
        when(XML_OR_HTML, Rule::Supplied),
        unknown(&[&POSTSCRIPT, &PADDED_BOMS, &IMAGES, &AUDIO_VIDEO, &ARCHIVES, &BINARY]),
        when(NO_SNIFF, Rule::NoSniff),
        text_or_binary(&[&BOMS, &BINARY]),
        when(IMAGE, Rule::Image).trying(&[&IMAGES]),
        when(MEDIA, Rule::AudioVideo).trying(&[&AUDIO_VIDEO]),
        LABEL_STANDS,
    ],
    contexts: Some(&contexts(&[&AUDIO_VIDEO], &[&FONTS])),
};

pub(crate) static WHATWG_2014: Edition = Edition {
    window: Window::CLASSIC,
    read: read::whatwg_2014,
    charset: charset::parameter,
    blocks_by_label: false,
    browsing: &[
        unknown(&[&POSTSCRIPT, &PADDED_BOMS, &IMAGES, &AUDIO_VIDEO_2014, &ARCHIVES, &BINARY]),
        when(NO_SNIFF, Rule::NoSniff),
        text_or_binary(&[&BOMS, &BINARY]),
        when(XML, Rule::Supplied),
        when(TEXT_HTML, Rule::Feed).trying(&[&FEEDS_2014]),
        when(IMAGE, Rule::Image).trying(&[&IMAGES]),
        when(MEDIA, Rule::AudioVideo).trying(&[&AUDIO_VIDEO_2014]),
        LABEL_STANDS,
    ],
    contexts: Some(&contexts(&[&AUDIO_VIDEO_2014], &[&FONTS_2014])),
};

pub(crate) static HTML5_2008: Edition = html5_2008(&clauses_2008(&[&FEEDS_2008]));
pub(crate) static FIREFOX_2009: Edition = html5_2008(&clauses_2008(&[&FEEDS_FIREFOX]));
pub(crate) static IE7: Edition = html5_2008(&clauses_2008(&[&FEEDS_IE7]));
pub(crate) static ABARTH_2009: Edition = html5_2008(&clauses_2008(&[&FEEDS_ABARTH]));

const fn html5_2008(browsing: &'static [Clause]) -> Edition {
    Edition {
        window: Window::CLASSIC,
        read: read::html5_2008,
        charset: charset::html5_2008,
        blocks_by_label: false,
        browsing,
        contexts: None,
    }
}

const fn clauses_2008(feeds: Tables) -> [Clause; 8] {
    const UNKNOWN_TABLES: Tables = &[&MARKUP_2008, &PDF, &POSTSCRIPT, &IMAGES_2008, &PADDED_BOMS, &BINARY];
    [
        when(NO_TYPE, Rule::Unknown).trying(UNKNOWN_TABLES).otherwise(TEXT),
        when(NO_SNIFF, Rule::NoSniff),
        text_or_binary(const { &[&PADDED_BOMS, &BINARY] }),
        when(CALLED_UNKNOWN, Rule::Unknown).trying(UNKNOWN_TABLES).otherwise(TEXT),
        when(XML, Rule::Supplied),
        when(IMAGE, Rule::Image).trying(const { &[&IMAGES_2008] }),
        when(TEXT_HTML, Rule::Feed).trying(feeds),
        LABEL_STANDS,
    ]
}

pub(crate) static HTML5_2007: Edition = Edition {
    window: Window::CLASSIC,
    read: read::html5_2007,
    charset: charset::html5_2007,
    blocks_by_label: false,
    browsing: &[
        text_or_binary(&[&PADDED_BOMS_2007, &BINARY_2007]),
        when(NO_TYPE, Rule::Unknown)
            .trying(&[&MARKUP_2007, &PDF, &POSTSCRIPT, &IMAGES_2007, &PADDED_BOMS_2007, &BINARY_2007])
            .otherwise(TEXT),
        when(XML, Rule::Supplied),
        when(IMAGE, Rule::Image).trying(&[&IMAGES_2007]),
        when(TEXT_HTML, Rule::Feed).trying(&[&FEEDS_2007]),
        LABEL_STANDS,
    ],
    contexts: None,
};

// The clauses that editions share.

type Tables = &'static [&'static Table];

pub(crate) const LABEL_STANDS: Clause =
    when(Condition::always("no other rule is for this label"), Rule::Supplied);

const fn unknown(tables: Tables) -> Clause {
    when(UNKNOWN, Rule::Unknown).trying_scriptable(const { &[&MARKUP, &PDF] }).trying(tables).otherwise(TEXT)
}

const fn text_or_binary(tables: Tables) -> Clause {
    when(APACHE_DEFAULT, Rule::TextOrBinary).trying(tables).otherwise(TEXT)
}

const fn contexts(audio_video: Tables, fonts: Tables) -> Contexts {
    const KEEP_XML: Clause = when(XML, Rule::Supplied);
    const ANY_OTHER: Condition =
        Condition::always("this context tries its own signatures under any other label");
    Contexts {
        image: [KEEP_XML, when(ANY_OTHER, Rule::Image).trying(const { &[&IMAGES] })],
        audio_video: [KEEP_XML, when(ANY_OTHER, Rule::AudioVideo).trying(audio_video)],
        font: [KEEP_XML, when(ANY_OTHER, Rule::Font).trying(fonts)],
    }
}

const NEVER_SNIFFS: Clause = when(Condition::always("this context never sniffs"), Rule::Supplied);
const ONE_TYPE: Clause =
    when(Condition::always("this context has one type, whatever the label"), Rule::Context);

static PLUGIN: [Clause; 2] = [when(NO_TYPE, Rule::Context).otherwise(OCTET_STREAM), NEVER_SNIFFS];
/// The standard leaves open what a missing label gives here. We give no type.
static STYLE_OR_SCRIPT: [Clause; 2] = [when(NO_TYPE, Rule::Context), NEVER_SNIFFS];
static TEXT_TRACK: [Clause; 1] = [ONE_TYPE.otherwise("text/vtt")];
static CACHE_MANIFEST: [Clause; 1] = [ONE_TYPE.otherwise("text/cache-manifest")];

// The conditions.

pub(crate) const NO_TYPE: Condition =
    Condition::any_of(&[Fact::NoType], "there is no usable label", "there is a usable label");
const CALLED_UNKNOWN: Condition = Condition::any_of(
    &[Fact::UnknownType],
    "the label says that the type is unknown",
    "the label does not say that the type is unknown",
);
pub(crate) const UNKNOWN: Condition = Condition::any_of(
    &[Fact::NoType, Fact::UnknownType, Fact::Wildcard],
    "there is no usable label, or it says that the type is unknown",
    "the label names a type",
);
pub(crate) const NO_SNIFF: Condition =
    Condition::any_of(&[Fact::NoSniff], "the no-sniff flag is set", "the no-sniff flag is not set");
pub(crate) const APACHE_DEFAULT: Condition = Condition::any_of(
    &[Fact::ApacheDefault],
    "the label is exactly one that Apache put on files that it did not know",
    "the label does not count as one of Apache's text/plain defaults",
);
pub(crate) const XML: Condition =
    Condition::any_of(&[Fact::Xml], "the label is an XML type", "the label is not an XML type");
pub(crate) const TEXT_HTML: Condition =
    Condition::any_of(&[Fact::Html], "the label is text/html", "the label is not text/html");
const XML_OR_HTML: Condition = Condition::any_of(
    &[Fact::Xml, Fact::Html],
    "the label is HTML or an XML type",
    "the label is neither HTML nor an XML type",
);
pub(crate) const IMAGE: Condition =
    Condition::any_of(&[Fact::Image], "the label is an image type", "the label is not an image type");
pub(crate) const MEDIA: Condition = Condition::any_of(
    &[Fact::AudioVideo],
    "the label is an audio or video type",
    "the label is not an audio or video type",
);
