//! When a page is decided.

use sniffgate_engine::{NeedMore, Page, Prefix, Profile, Window};

use crate::{BROWSERS, case::Case};

#[test]
fn every_early_answer_for_a_recorded_case_is_the_final_one() {
    for case in Case::all() {
        let head = case.head();
        // Every cut in the first bytes, where signatures are, and a spread of later ones.
        let lengths = (0..=case.body.len()).filter(|length| *length < 40 || length % 101 == 0);
        for profile in BROWSERS {
            let last = Page::open(profile, &head, Prefix::complete(&case.body)).unwrap();
            for length in lengths.clone() {
                if let Ok(early) = Page::open(profile, &head, Prefix::partial(&case.body[..length])) {
                    assert_eq!(early, last, "{profile} at {} after {length} bytes", case.place);
                }
            }
        }
    }
}

#[test]
fn a_page_is_decided_by_the_first_byte_that_settles_it() {
    use Profile::{Chromium, Firefox, Webkit};
    for (profile, head, body, needed) in [
        (Chromium, "Content-Type: text/html", "<p>", 0),
        (Chromium, "404|Content-Type: text/html", "<p>", 1),
        (Chromium, "", "  <pre>", 4),
        (Chromium, "Content-Type: text/plain", "From me", 4),
        (Chromium, "Content-Type: text/plain", "BM then %00 more", 9),
        (Chromium, "Content-Type: text/plain", "{2000*61}", 1024),
        (Chromium, "Content-Type: image/svg+xml", "{svg}", 10),
        (Chromium, "Content-Type: text/xml|Content-Disposition: attachment", "<?xml?><note>", 9),
        (Chromium, "Content-Type: text/xml|Content-Disposition: attachment", "{400*20}", 297),
        (Firefox, "Content-Type: text/html", "<p>", 1),
        (Firefox, "Content-Type: text/plain", "{2000*61}", 512),
        (Firefox, "", "{red.mp4}", 32),
        (Firefox, "", "{red.webm}", 28),
        (Firefox, "", "{silence.aac}", 13),
        (Firefox, "", "{untagged.mp3}", 109),
        (Webkit, "Content-Type: text/html", "<p>", 2),
        (Webkit, "", "<!doctype  html>", 16),
    ] {
        let case = Case::brief(head, body);
        let is_decided =
            |&length: &_| Page::open(profile, &case.head(), Prefix::partial(&case.body[..length])).is_ok();
        assert_eq!((0..=case.body.len()).find(is_decided), Some(needed), "{profile}: {head:?} and {body:?}");
    }
}

#[test]
fn a_page_is_not_decided_while_the_window_has_room_for_the_shortest_aac() {
    let case = Case::brief("Content-Type: text/html", "%FF%F1");
    let open = |size| {
        Page::open_within(
            Profile::Firefox,
            &case.head(),
            Prefix::partial(&case.body),
            Window::new(size).unwrap(),
        )
    };
    assert_eq!(open(9), Err(NeedMore));
    assert_eq!(open(8).unwrap().essence(), Some("text/html"));
}
