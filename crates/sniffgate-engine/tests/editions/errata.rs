//! Where a text is wrong or silent, and the reading that we take. `docs/contributing/profiles.md` gives the reasons.

use sniffgate_engine::MimeType;

use crate::*;

#[test]
fn an_old_row_is_skipped_when_the_input_is_shorter_not_longer() {
    assert_editions(&[], "GIF89a and more", ["image/gif"; 4]);
    assert_editions(&[], "GIF89", [TEXT; 4]);
    assert_editions(&[], "        <html and more", [TEXT, HTML, HTML, HTML]);
}

#[test]
fn the_utf_32_marks_go_by_their_bytes() {
    assert_editions(&[TEXT], b"\xFF\xFE\0\0a\0\0\0", [TEXT; 4]);
    assert_editions(&[TEXT], b"\0\0\xFE\xFF\0\0\0a", [TEXT, BINARY, BINARY, BINARY]);
}

#[test]
fn a_feed_may_follow_an_xml_declaration() {
    assert_editions(&[HTML], "<?xml version='1.0'?><rss>", [RSS, RSS, RSS, HTML]);
}

#[test]
fn rss_1_needs_both_namespaces_as_attributes_of_the_root_before_2014() {
    for root in
        ["<rdf:RDF xmlns:r=\"{rdf}\" xmlns='{rss}'>", "<rdf:RDF a='b'\nxmlns\t= '{rss}'\rxmlnsx ='{rdf}'"]
    {
        assert_editions(&[HTML], with_uris(root), [RSS, RSS, RSS, HTML]);
    }
    for other in
        ["a='{rss}'", "xxmlns='{rss}'", "xmlns={rss}", "xmlns='{rss}\"", "xmlns='{rss}x'", "xmlns a='{rss}'"]
    {
        let root = format!("<rdf:RDF xmlns:r='{{rdf}}' {other}>");
        assert_editions(&[HTML], with_uris(&root), [HTML, HTML, RSS, HTML]);
    }
    assert_editions(&[HTML], with_uris("<rdf:RDF xmlns:r='{rdf}'xmlns='{rss}'>"), [HTML, HTML, RSS, HTML]);
    assert_editions(
        &[HTML],
        with_uris("<rdf:RDF xmlns:r='{rdf}'><a xmlns='{rss}'>"),
        [HTML, HTML, RSS, HTML],
    );
    assert_editions(&[HTML], with_uris("<rdf:RDF xmlns='{rss}'>"), [HTML; 4]);
    assert_editions(&[HTML], with_uris("<rdf:RDF xmlns='{rdf}'>"), [HTML; 4]);
}

#[test]
fn the_charset_steps_of_2007_take_seven_letters_and_the_equals_sign() {
    assert_charsets("a/b;charset=x;y", ["x;y", "x", "x", "x"]);
    assert_charsets("a/b;charse=x", [NONE; 4]);
    assert_charsets("a/b;charset=", [NONE, NONE, "", NONE]);
}

#[test]
fn todays_parser_stands_in_for_http_before_2014() {
    assert_editions(&[" A/B ; c "], "", ["a/b"; 4]);
    assert_editions(&["a/b c"], "", [TEXT, TEXT, "a/b", TEXT]);
    assert_eq!(EDITIONS.map(|profile| supplied(profile, &["*/*"])), ["*/*", "*/*", "*/*", NONE]);
}

#[test]
fn a_namespace_may_end_with_the_window() {
    let feed = |length: usize| {
        let start = with_uris("<rdf:RDF>{rdf}");
        format!("{start:width$}{RSS_URI}", width = length - RSS_URI.len())
    };
    for profile in
        [Profile::FeedsAbarth2009, Profile::FeedsFirefox2009, Profile::FeedsIe7, Profile::Whatwg2014]
    {
        assert_eq!(computed(profile, &[HTML], feed(512)), RSS, "{profile}");
        assert_eq!(computed(profile, &[HTML], feed(513)), HTML, "{profile}");
    }
}

#[test]
fn firefoxs_atom_root_is_feed() {
    assert_eq!(computed(Profile::FeedsFirefox2009, &[HTML], "<feed>"), ATOM);
    assert_eq!(computed(Profile::FeedsFirefox2009, &[HTML], "<atom>"), HTML);
}

#[test]
fn a_pattern_that_runs_out_of_input_does_not_match() {
    assert_editions(&[], "      <htm", [TEXT; 4]);
    assert_editions(&[], "      <html", [TEXT, HTML, TEXT, TEXT]);
    assert_editions(&[], "      <html ", [TEXT, HTML, HTML, HTML]);
}

#[test]
fn the_parser_of_2014_is_lax_but_takes_nothing_that_cannot_be_serialized() {
    let parse =
        |input: &str| MimeType::parse_2014(input.as_bytes()).map_or(NONE.into(), |parsed| parsed.to_string());
    assert_eq!(parse("a/b,c/d e"), "a/b,c/d");
    assert_eq!(parse("a/b;c;d=e"), r#"a/b;c;d="e""#);
    assert_eq!(parse("a/b;c d  e \t=f"), r#"a/b;c d  e="f""#);
    assert_eq!(parse("/b"), NONE);
    for template in ["#/b", "a/#", "a/b;#=\"c\"", "a/b;#"] {
        let longest = template.replace('#', &"x".repeat(127));
        assert_eq!(parse(&longest), longest);
        assert_eq!(parse(&template.replace('#', &"x".repeat(128))), NONE);
    }
}

#[test]
fn the_namespaces_may_come_in_either_order_in_2014() {
    assert_editions(&[HTML], with_uris("<rdf:RDF {rdf}{rss}"), [HTML, HTML, RSS, HTML]);
    assert_editions(&[HTML], with_uris("<rdf:RDF {rss}{rdf}"), [HTML, HTML, RSS, HTML]);
}

#[test]
fn unfinished_contexts_give_no_type_but_for_plugins() {
    for profile in [Profile::Whatwg2014, Profile::Whatwg] {
        assert_eq!(computed_in(Context::Plugin, profile, &Head::new(), b"x"), BINARY);
        for context in [Context::Style, Context::Script, Context::Image, Context::AudioVideo, Context::Font] {
            assert_eq!(computed_in(context, profile, &Head::new(), b"x"), NONE, "{profile} {context}");
        }
    }
}

#[test]
fn rar_starts_with_an_exclamation_mark() {
    const RAR: &str = "application/x-rar-compressed";
    assert_editions(&[], b"Rar!\x1A\x07\0", [BINARY, BINARY, RAR, RAR]);
    assert_editions(&[], b"Rar \x1A\x07\0", [BINARY; 4]);
    assert_editions(&[], b"Rar!\x1A\x07\x01\0", [BINARY; 4]);
}

#[test]
fn todays_apache_check_needs_the_last_line_and_fetchs_type() {
    assert_editions(&["a/b", " text/plain\t"], "\0", ["a/b", "a/b", BINARY, BINARY]);
    assert_editions(&["text/plain", "invalid"], "\0", [BINARY, BINARY, BINARY, TEXT]);
    assert_editions(&["a/b;c=d, text/plain"], "\0", ["a/b", "a/b", "a/b", TEXT]);
    // The open quote swallows the last line.
    assert_editions(&["a/b;c=\"", "text/plain"], "\0", ["a/b", "a/b", BINARY, "a/b"]);
}

#[test]
fn untagged_mp3_needs_a_second_header_one_frame_on() {
    let frames = [
        (b"\xFF\xFB\x90\0", 417),  // MPEG-1, 128 kbit/s, 44.1 kHz
        (b"\xFF\xFA\x92\0", 418),  // with a checksum, and padded
        (b"\xFF\xFB\xEA\0", 1441), // the longest
        (b"\xFF\xEB\x94\0", 384),  // the reserved version, as MPEG-1
        (b"\xFF\xF3\x14\0", 24),   // MPEG-2, the shortest
        (b"\xFF\xE3\x18\0", 72),   // MPEG-2.5
    ];
    for (header, size) in frames {
        assert_editions(&[], mp3(header, size), [BINARY, BINARY, BINARY, "audio/mpeg"]);
        assert_editions(&[], mp3(header, size + 1), [BINARY; 4]);
        assert_editions(&[], &mp3(header, size)[..size + 3], [BINARY; 4]);
    }
    // No sync, layer II, a bad bit rate, a bad sample rate.
    for bad in [b"\xFE\xFB\x90\0", b"\xFF\xDB\x90\0", b"\xFF\xFD\x80\0", b"\xFF\xFB\xF0\0", b"\xFF\xFB\x9C\0"]
    {
        assert_editions(&[], spaced(bad, 417, b"\xFF\xFB\x90\0"), [BINARY; 4]);
        assert_editions(&[], spaced(b"\xFF\xFB\x90\0", 417, bad), [BINARY; 4]);
    }
    // The free format has no length, so it may come second but not first.
    assert_editions(&[], b"\xFF\xFB\0\0\xFF\xFB\0\0", [BINARY; 4]);
    assert_eq!(computed(Profile::Whatwg, &[], spaced(b"\xFF\xFB\x90\0", 417, b"\xFF\xFB\0\0")), "audio/mpeg");
}

#[test]
fn webms_doctype_is_read_where_it_stands() {
    let is_webm = |offset, element: &[u8]| {
        computed(Profile::Whatwg, &[], spaced(b"\x1A\x45\xDF\xA3", offset, element)) == "video/webm"
    };
    assert!(is_webm(4, b"\x42\x82\x84webm"));
    assert!(is_webm(5, b"\x42\x82\x40\x04webm"));
    assert!(is_webm(4, b"\x42\x82\x01......\x04webm"));
    assert!(is_webm(4, b"\x42\x82\x00......\x04webm"));
    assert!(is_webm(4, b"\x42\x82\x87\0\0\0webm"));
    assert!(is_webm(4, b"\x42\x82\x81x\x42\x82\x84webm"));
    assert!(is_webm(37, b"\x42\x82\x84webm"));
    assert!(!is_webm(38, b"\x42\x82\x84webm"));
    assert!(!is_webm(4, b"\x42\x82\x84web"));
    assert!(!is_webm(4, b"\x42\x82\x84xwebm"));
    assert!(!is_webm(4, b"\x42\x82\x84\x42\x82\x84webm"));
}

#[test]
fn font_off_became_font_otf() {
    let is_font = |essence: &str| {
        [MimeType::parse_2014, MimeType::parse].map(|parse| parse(essence.as_bytes()).unwrap().is_font())
    };
    assert_eq!(is_font("application/font-off"), [true, false]);
    assert_eq!(is_font("application/font-otf"), [false, true]);
    assert_eq!(is_font("font/woff"), [false, true]);
    assert_eq!(is_font("application/font-woff"), [true, true]);
}

#[test]
fn surprises_that_are_no_errors() {
    assert_editions(&[], "", [TEXT; 4]);
    assert_editions(&[], b"\xEF\xBB\xBF<html>", [TEXT; 4]);
    assert_editions(&[], "<!-- logo --><svg/>", [TEXT, TEXT, HTML, HTML]);
}
