//! The nine contexts.

use sniffgate_engine::Rule;

use crate::*;

const WITH_CONTEXTS: [Profile; 2] = [Profile::Whatwg2014, Profile::Whatwg];
const OWN_TABLES: [(Context, &[u8], &str); 3] = [
    (Context::Image, PNG, "image/png"),
    (Context::AudioVideo, b"ID3", "audio/mpeg"),
    (Context::Font, b"OTTO", "font/otf"),
];

#[test]
fn a_context_tries_only_its_own_table_and_keeps_xml() {
    for profile in WITH_CONTEXTS {
        for (context, ..) in OWN_TABLES {
            for (owner, body, essence) in OWN_TABLES {
                let computed = |lines| computed_in(context, profile, &head(lines), body);
                let or = |label| if owner == context { essence } else { label };
                assert_eq!(computed(&[]), or(NONE));
                assert_eq!(computed(&[HTML, "X-Content-Type-Options: nosniff"]), or(HTML));
                assert_eq!(computed(&[TEXT]), or(TEXT));
                assert_eq!(computed(&["image/svg+xml"]), "image/svg+xml");
            }
        }
    }
}

#[test]
fn each_edition_has_its_own_fonts_and_media() {
    let computed =
        |context, body| WITH_CONTEXTS.map(|profile| computed_in(context, profile, &Head::new(), body));
    let eot = spaced(b"OTTO", 34, b"LP");
    assert_eq!(computed(Context::Font, &eot), ["application/vnd.ms-fontobject"; 2]);
    assert_eq!(computed(Context::Font, b"\0\x01\0\0"), ["font/ttf"; 2]);
    assert_eq!(computed(Context::Font, b"ttcf"), ["font/collection"; 2]);
    assert_eq!(computed(Context::Font, b"wOFF"), ["application/font-woff", "font/woff"]);
    assert_eq!(computed(Context::Font, b"wOF2"), [NONE, "font/woff2"]);
    assert_eq!(computed(Context::AudioVideo, b".snd"), ["audio/basic", NONE]);
}

#[test]
fn the_other_contexts_read_no_bytes() {
    let cases = [
        (Context::Plugin, "image/gif", Rule::Supplied),
        (Context::Style, "image/gif", Rule::Supplied),
        (Context::Script, "image/gif", Rule::Supplied),
        (Context::TextTrack, "text/vtt", Rule::Context),
        (Context::CacheManifest, "text/cache-manifest", Rule::Context),
    ];
    for profile in WITH_CONTEXTS {
        for (context, essence, rule) in cases {
            assert_eq!(computed_in(context, profile, &head(&["image/gif"]), PNG), essence);
            let verdict = sniffer(profile, &["image/gif"]).with_context(context).sniff(Prefix::partial(b""));
            assert_eq!(verdict.map(|verdict| verdict.rule()), Ok(rule));
        }
    }
}

#[test]
fn older_editions_browse_in_every_context() {
    for &context in Context::ALL {
        for profile in [Profile::Html5_2007, Profile::Html5_2008, Profile::FeedsIe7] {
            assert_eq!(computed_in(context, profile, &Head::new(), b"<html>"), HTML);
        }
    }
}

#[test]
fn fetch_blocks_scripts_and_styles_by_their_labels() {
    const NOSNIFF: &str = "X-Content-Type-Options: nosniff";
    let cases: [(&[&str], _, _); 11] = [
        (&[], false, false),
        (&[TEXT], false, false),
        (&["application/ogg"], false, false),
        (&["image/svg+xml"], true, false),
        (&["audio/x"], true, false),
        (&["video/x"], true, false),
        (&["text/csv"], true, false),
        (&[NOSNIFF], true, true),
        (&[TEXT, NOSNIFF], true, true),
        (&["text/jscript", NOSNIFF], false, true),
        (&["Text/CSS; a=b", NOSNIFF], true, false),
    ];
    for (lines, script, style) in cases {
        let head = head(lines);
        let blocked = |profile| {
            [Context::Script, Context::Style, Context::Image]
                .map(|context| Label::read(profile, &head).is_blocked(context))
        };
        assert_eq!(blocked(Profile::Whatwg), [script, style, false], "{lines:?}");
        assert_eq!(blocked(Profile::Whatwg2014), [false; 3], "{lines:?}");
    }
}
