//! What a trace tells a person.

use crate::*;

/// One line for each step: whether it applied, its rule, its reason and its bytes.
fn trace(sniffer: Sniffer, prefix: Prefix<'_>) -> Vec<String> {
    let mut lines = Vec::new();
    let verdict = sniffer.trace(prefix, |step| {
        let bytes = step.bytes().map_or(String::new(), |range| format!(" [{range:?}]"));
        lines.push(format!("{} {}: {step}{bytes}", if step.applied() { '+' } else { '-' }, step.rule()));
    });
    assert_eq!(verdict, sniffer.sniff(prefix));
    lines
}

#[test]
fn each_rule_is_tried_in_the_standards_order() {
    assert_eq!(
        trace(sniffer(Profile::Whatwg, &["image/gif"]), Prefix::complete(b"RIFF\0\0\0\0WEBPVP8")),
        [
            "- supplied: the label is neither HTML nor an XML type",
            "- unknown: the label names a type",
            "- nosniff: the no-sniff flag is not set",
            "- text-or-binary: the label does not count as one of Apache's text/plain defaults",
            "+ image: the label is an image type",
            "+ image: found the signature \"RIFF????WEBPVP\", which means image/webp [0..14]",
        ]
    );
}

#[test]
fn each_table_is_tried_before_text_is_concluded() {
    assert_eq!(
        trace(sniffer(Profile::Whatwg, &["X-Content-Type-Options: nosniff"]), Prefix::complete(b"<p>"))[2..],
        [
            "- unknown: the no-sniff flag is set, so HTML, XML and PDF are not looked for",
            "- unknown: the bytes do not start as PostScript",
            "- unknown: no byte order mark counts",
            "- unknown: no image signature matches",
            "- unknown: no audio or video signature matches",
            "- unknown: no archive signature matches",
            "- unknown: there is no binary data byte",
            "+ unknown: so the type is text/plain [0..3]",
        ]
    );
}

#[test]
fn the_last_step_names_the_deciding_bytes() {
    let last = |sniffer, body: &[u8]| trace(sniffer, Prefix::complete(body)).pop().unwrap();
    let today = |lines| sniffer(Profile::Whatwg, lines);
    assert_eq!(
        last(today(&[]), b"\n <p>text"),
        "+ unknown: found the signature \"<P\" in any letter case, then a space or \">\", which means text/html [2..5]"
    );
    assert!(last(today(&[]), PNG).contains(r#""\x89PNG\r\n\x1a\n""#));
    assert_eq!(last(today(&["image/gif"]), b"text"), "+ image: so the label stands");
    assert_eq!(last(today(&[]).with_context(Context::Style), b""), "+ context: so there is no type");
    assert_eq!(last(today(&[]).with_context(Context::TextTrack), b"x"), "+ context: so the type is text/vtt");

    let feeds = [
        (Profile::Html5_2008, " <rdf:RDF xmlns='{rdf}' xmlns='{rss}' >", "[1..94]"),
        (Profile::Whatwg2014, " <rdf:RDF {rss} {rdf} ", "[1..78]"),
        (Profile::FeedsFirefox2009, " {rss}{rdf}<rdf:RDF ", "[1..76]"),
        (Profile::FeedsIe7, " {rss}<rdf:RDF{rdf} ", "[1..76]"),
    ];
    for (profile, body, range) in feeds {
        let line = last(sniffer(profile, &[HTML]), with_uris(body).as_bytes());
        assert!(line.ends_with(range), "{line}");
    }
}

#[test]
fn an_undecided_trace_says_what_it_waits_for() {
    let lines = trace(sniffer(Profile::Whatwg, &["image/gif"]), Prefix::partial(b"B"));
    assert_eq!(lines.last().unwrap(), "- image: more bytes could show the signature \"BM\", for image/bmp");
}

#[test]
fn without_bytes_the_first_row_shows_that_they_are_needed() {
    let lines = trace(sniffer(Profile::Whatwg, &[]), Prefix::partial(b""));
    assert_eq!(lines.iter().filter(|line| line.contains("more bytes could show")).count(), 1, "{lines:?}");
}
