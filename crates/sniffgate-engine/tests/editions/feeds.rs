//! The three feed sniffers of 2009, and the prolog that the editions skip.

use crate::*;

/// Checks what `html5-2008`, Firefox, IE7 and the proposal for Barth's draft make of a page labelled HTML.
#[track_caller]
fn assert_feeds(body: &str, expected: [&str; 4]) {
    let profiles =
        [Profile::Html5_2008, Profile::FeedsFirefox2009, Profile::FeedsIe7, Profile::FeedsAbarth2009];
    assert_eq!(profiles.map(|profile| computed(profile, &[HTML], with_uris(body))), expected, "{body}");
}

#[test]
fn all_find_the_three_roots() {
    assert_feeds("<?xml version='1.0'?>\n<rss version='2.0'>", [RSS; 4]);
    assert_feeds("\u{FEFF}<!DOCTYPE feed>\n<!-- news -->\n<feed>", [ATOM; 4]);
    assert_feeds("<rdf:RDF xmlns:rdf='{rdf}' xmlns='{rss}'>", [RSS; 4]);
}

#[test]
fn rdf_alone_is_no_feed() {
    for body in ["<rdf:RDF>", "<rdf:RDF xmlns:rdf='{rdf}'>", "<rdf:RDF xmlns='{rss}'>", "<p>{rdf} {rss}"] {
        assert_feeds(body, [HTML; 4]);
    }
}

#[test]
fn the_namespaces_need_not_be_attributes() {
    assert_feeds("<rdf:RDF><!-- {rdf} {rss} -->", [HTML, RSS, RSS, RSS]);
    assert_feeds("<rdf:RDF>{rss}{rdf}", [HTML, RSS, RSS, RSS]);
    assert_feeds("<!-- {rdf} {rss} --><rdf:RDF>", [HTML, RSS, RSS, HTML]);
}

#[test]
fn ie7_takes_three_comments_for_a_feed() {
    assert_feeds("<!-- <rdf:RDF -->\n<!-- {rdf} -->\n<!-- {rss} -->", [HTML, HTML, RSS, HTML]);
}

#[test]
fn ie7_looks_anywhere_and_prefers_rss() {
    assert_feeds("<html><feed>", [HTML, HTML, ATOM, HTML]);
    assert_feeds("<feed><rss>", [ATOM, ATOM, RSS, ATOM]);
    assert_feeds("<rdf:RDF>{rdf}{rss}<feed>", [HTML, RSS, ATOM, RSS]);
}

#[test]
fn firefox_passes_over_text_but_tries_only_the_first_marker() {
    assert_feeds("Warning: x > 1\n<rss>", [HTML, RSS, RSS, HTML]);
    assert_feeds("<!-- <rss --><rss>", [RSS, HTML, RSS, RSS]);
    assert_feeds("<!-- <rss --><feed>", [ATOM, ATOM, RSS, ATOM]);
    assert_feeds("<!-- <a> <b> --><rss>", [RSS, HTML, RSS, RSS]);
    assert_feeds("<?a><rss>", [HTML, RSS, RSS, HTML]);
    assert_feeds("<<rss>", [HTML, HTML, RSS, HTML]);
}

#[test]
fn a_comment_needs_its_own_end() {
    assert_feeds("<!----><rss>", [RSS; 4]);
    assert_feeds("<!---><rss>", [HTML, RSS, RSS, HTML]);
    assert_feeds("<?><rss>", [HTML, RSS, RSS, HTML]);
    assert_feeds("<!><??><rss>", [RSS; 4]);
}

#[test]
fn letter_case_matters() {
    assert_feeds("<RSS><Feed><rdf:rdf {rdf} {rss}", [HTML; 4]);
}

#[test]
fn leading_whitespace_of_512_bytes_foils_them_all() {
    assert_feeds(&format!("{:508}<rss>", ""), [RSS; 4]);
    assert_feeds(&format!("{:512}<rss>", ""), [HTML; 4]);
}

#[test]
fn only_the_essence_text_html_is_sniffed_for_feeds() {
    for profile in [Profile::FeedsFirefox2009, Profile::FeedsIe7, Profile::FeedsAbarth2009] {
        assert_eq!(computed(profile, &["text/html; charset=utf-8"], "<rss>"), RSS);
        assert_eq!(computed(profile, &["text/xml"], "<rss>"), "text/xml");
        assert_eq!(computed(profile, &[RSS], "<rss><broken"), RSS);
        assert_eq!(computed(profile, &[], "<rss>"), TEXT);
        assert_eq!(computed(profile, &[], " <header>"), HTML, "in all else it is the 2008 edition");
    }
}
