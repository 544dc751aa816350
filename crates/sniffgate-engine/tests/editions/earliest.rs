//! A verdict comes at the first byte after which nothing could change it.

use sniffgate_engine::{NeedMore, Window};

use crate::*;

/// How many bytes of `body` the sniffer waits for.
fn bytes_needed(sniffer: Sniffer, body: &[u8]) -> Option<usize> {
    (0..=body.len()).find(|&length| sniffer.sniff(Prefix::partial(&body[..length])).is_ok())
}

#[test]
fn today_waits_for_no_byte_too_many() {
    let cases: [(&[&str], &[u8], Option<usize>); 23] = [
        (&[HTML], b"<rss>", Some(0)),
        (&["application/json"], PNG, Some(0)),
        (&["image/gif", "X-Content-Type-Options: nosniff"], PNG, Some(0)),
        (&["image/png"], b"hello", Some(1)),
        (&["Image/PNG"], PNG, Some(1)),
        (&["image/gif"], PNG, Some(8)),
        (&["image/gif"], b"GIF89a", Some(1)),
        (&["image/x-icon"], b"\0\0\x02\0", Some(1)),
        (&["video/mp4"], b"\0\0\0\x18ftyp", Some(1)),
        (&["audio/mpeg"], b"\xFF\xFB\x90\0", Some(1)),
        (&["audio/wave"], b"RIFF....WAVE", Some(9)),
        (&[TEXT], b"\0bc", Some(1)),
        (&[TEXT], b"ab\0c", Some(3)),
        (&[TEXT], b"\xFF\xFEa\0", Some(2)),
        (&[TEXT], b"only text", None),
        (&[], b"  <p>text", Some(5)),
        (&[], b"\0\0\0\x11ftyp", Some(4)),
        (&[], b"\0\0\x06\0ftyp", Some(3)),
        (&[], b"\0\0\0\x10ftypavif....", Some(9)),
        // A fourth byte completes the mark, and without one these three are text.
        (&[], b"\xEF\xBB\xBF\0", Some(3)),
        (&[], b"\xFF\xFEa\0", Some(3)),
        (&[], b"\xFE\xFF\0a", Some(4)),
        (&[], b"\x1A\x45\xDF\xA3..................................x", Some(38)),
    ];
    for (lines, body, needed) in cases {
        assert_eq!(
            bytes_needed(sniffer(Profile::Whatwg, lines), body),
            needed,
            "{lines:?} {}",
            body.escape_ascii()
        );
    }
}

#[test]
fn a_font_waits_to_rule_out_eot_unless_the_label_is_eot() {
    let font = |lines| sniffer(Profile::Whatwg, lines).with_context(Context::Font);
    assert_eq!(bytes_needed(font(&[]), &spaced(b"wOFF", 40, b"")), Some(35));
    assert_eq!(bytes_needed(font(&["application/vnd.ms-fontobject"]), b"xyz"), Some(1));
}

#[test]
fn ie7_waits_for_a_marker_that_would_give_another_type() {
    let needed =
        |body: &str| bytes_needed(sniffer(Profile::FeedsIe7, &[HTML]), format!("{body:512}").as_bytes());
    assert_eq!(needed("<rss"), Some(4));
    assert_eq!(needed("<feed"), Some(509));
    assert_eq!(needed(&with_uris("<rdf:RDF{rdf}{rss}")), Some(508));
}

/// Checks that after `start` the sniffer waits exactly if the window has room for `rest`, which is the
/// shortest continuation that changes the verdict.
#[track_caller]
fn assert_waits_only_for(sniffer: Sniffer, start: &[u8], rest: &[u8]) {
    let whole = [start, rest].concat();
    let about = format!("\"{}\"", start.escape_ascii());
    let roomy = sniffer.with_window(Window::new(whole.len()).unwrap());
    let cramped = sniffer.with_window(Window::new(whole.len() - 1).unwrap());
    let unchanged = roomy.sniff(Prefix::complete(start));
    assert_ne!(roomy.sniff(Prefix::complete(&whole)), unchanged, "{about}");
    assert_eq!(roomy.sniff(Prefix::partial(start)), Err(NeedMore), "{about}");
    assert_eq!(cramped.sniff(Prefix::partial(start)), unchanged, "{about}");
}

#[test]
fn media_that_cannot_fit_the_window_is_not_waited_for() {
    let cases: [(&[u8], usize); 10] = [
        (b"\0\0\0\0ftypmp42", 1),
        (&spaced(b"\0\0\x02\0ftypmp42", 512, b""), 3),
        (b"\0\0\0\x18ftypisom....avc1mp41", 19),
        (b"\x1A\x45\xDF\xA3\x42\x82\x84webm", 1),
        (b"\x1A\x45\xDF\xA3...\x42\x82\x84webm", 8),
        (b"\x1A\x45\xDF\xA3\x42\x82\x20..webm", 7),
        (b"\x1A\x45\xDF\xA3\x42\x82\x86\0\0webm", 9),
        (&mp3(b"\xFF\xF3\x14\0", 24), 1),
        (&mp3(b"\xFF\xFB\x14\0", 96), 2),
        (&mp3(b"\xFF\xFB\xEA\0", 1441), 3),
    ];
    for (body, known) in cases {
        for cut in known..body.len() {
            assert_waits_only_for(sniffer(Profile::Whatwg, &["video/x"]), &body[..cut], &body[cut..]);
        }
    }
}

#[test]
fn a_feed_that_cannot_fit_the_window_is_not_waited_for() {
    use Profile::{FeedsFirefox2009, FeedsIe7, Html5_2008, Whatwg2014};
    // From the bar on, each is the shortest way to a feed.
    let cases = [
        (Whatwg2014, "  |<rss"),
        (Whatwg2014, "<f|eed"),
        (Whatwg2014, "<!|><rss"),
        (Whatwg2014, "<!-|><rss"),
        (Whatwg2014, "<!--|--><rss"),
        (Whatwg2014, "<?|?><rss"),
        (Whatwg2014, "<rd|f:RDF{rdf}{rss}"),
        (Whatwg2014, "<rd|f:RDF{rss}{rdf}"),
        (Html5_2008, "<rd|f:RDF xmlns='{rdf}' xmlns=\"{rss}\""),
        (Html5_2008, "<rd|f:RDF xmlns='{rss}' xmlns='{rdf}'"),
        (Html5_2008, "<rdf:RDF xmlns:a |='{rss}' xmlns='{rdf}'"),
        (Html5_2008, "<rdf:RDF xmlns='{rss}' xmlns:a= |'{rdf}'"),
        (FeedsFirefox2009, "text|<rss"),
        (FeedsFirefox2009, "<!-- <r|><rss"),
        (FeedsFirefox2009, "<!-- <rss|><feed"),
        (FeedsFirefox2009, "<!-- <rss <feed |{rdf}{rss}><rdf:RDF"),
        (FeedsFirefox2009, "{rss}<rd|f:RDF{rdf}"),
        (FeedsIe7, "<p>|<rss"),
    ];
    for (profile, template) in cases {
        let template = with_uris(template);
        let body = template.replace('|', "").into_bytes();
        for cut in template.find('|').unwrap()..body.len() {
            assert_waits_only_for(sniffer(profile, &[HTML]), &body[..cut], &body[cut..]);
        }
    }
    assert_waits_only_for(sniffer(Html5_2008, &[HTML]), b"\xEF", b"\xBB\xBF<rss");
}

#[test]
fn a_closed_root_without_its_namespaces_settles_it_before_2014() {
    assert_eq!(bytes_needed(sniffer(Profile::Html5_2008, &[HTML]), b"<rdf:RDF a='b'> and on"), Some(15));
}
