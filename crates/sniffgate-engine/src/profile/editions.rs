//! Each edition as a value: how it reads a label, and its clauses in the order of its text.

use super::{
    charset,
    clauses::*,
    read,
    rules::{Contexts, ProfileRules},
};
use crate::{
    algorithm::{Clause, Condition, Rule, when},
    bytes::Window,
    mime_type::TEXT,
    pattern::{Table, feed::*, standard::*},
};

pub(crate) static WHATWG: ProfileRules = ProfileRules {
    window: Window(1445),
    read: read::fetch,
    charset: charset::parameter,
    browser_facts: None,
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

pub(crate) static WHATWG_2014: ProfileRules = ProfileRules {
    window: Window::CLASSIC,
    read: read::whatwg_2014,
    charset: charset::parameter,
    browser_facts: None,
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

pub(crate) static HTML5_2008: ProfileRules = html5_2008(&clauses_2008(&[&FEEDS_2008]));
pub(crate) static FIREFOX_2009: ProfileRules = html5_2008(&clauses_2008(&[&FEEDS_FIREFOX]));
pub(crate) static IE7: ProfileRules = html5_2008(&clauses_2008(&[&FEEDS_IE7]));
pub(crate) static ABARTH_2009: ProfileRules = html5_2008(&clauses_2008(&[&FEEDS_ABARTH]));

const fn html5_2008(browsing: &'static [Clause]) -> ProfileRules {
    ProfileRules {
        window: Window::CLASSIC,
        read: read::html5_2008,
        charset: charset::html5_2008,
        browser_facts: None,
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

pub(crate) static HTML5_2007: ProfileRules = ProfileRules {
    window: Window::CLASSIC,
    read: read::html5_2007,
    charset: charset::html5_2007,
    browser_facts: None,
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

// The clauses that several editions share.

type Tables = &'static [&'static Table];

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
