//! Where a file's name comes from, and when it does not count.

use http::Method;

use crate::support::*;

fn is_css(origin: Origin) -> bool {
    origin.sends(&guard(), TEXT).decision.served_type() == Some("text/css")
}

#[test]
fn the_name_is_the_last_segment_of_the_path_decoded_and_in_any_case() {
    for path in [
        "/a.css",
        "/x.json/A.CSS",
        "/a%2Ecss",
        "/a.txt%2Ecss",
        "/a.min.%63ss?v=1.json",
        "/a.css;jsessionid=1",
    ] {
        assert!(is_css(labelled("").at(path)), "{path}");
    }
    for path in ["/a.css/", "/a.css/b", "/css", "/a?name=b.css", "/a.css.thing", "/a%252Ecss", "/%", ""] {
        assert!(!is_css(labelled("").at(path)), "{path}");
    }
}

#[test]
fn the_origins_filename_comes_before_the_path() {
    let named = |path, disposition| labelled("").at(path).with("content-disposition", disposition);
    assert!(is_css(named("/key", "inline; filename=\"my theme.css\"")));
    assert!(is_css(named("/a.json", "inline; filename=a.txt; filename*=UTF-8''th%C3%A8me.css")));
    assert!(is_css(named("/a.css", "inline")));
    assert!(!is_css(named("/a.css", "inline; filename=notes")));
}

#[test]
fn an_error_and_the_reply_to_a_write_are_not_the_file_that_the_path_names() {
    assert!(!is_css(labelled("").at("/a.css").status(404)));
    assert!(!is_css(labelled("").at("/a.css").answering(Method::PUT)));
}

#[test]
fn only_the_guard_hears_the_name() {
    for settings in [observe(), rewrite()] {
        let [named, unnamed] =
            ["/a.css", "/a"].map(|path| labelled("").at(path).sends(&settings, TEXT).headers);
        assert_eq!(named, unnamed);
    }
}

#[test]
fn names_can_be_left_out_altogether() {
    let settings = guard().names(false);
    assert_served(
        &settings,
        &[
            ("/a.css", OCTETS, TEXT, UTF8),
            ("/a.md", OCTETS, HTML, SAVED),
            ("/a.docx", OCTETS, ZIP, &saved("application/zip")),
            ("/a.m3u8", "text/plain", PLAYLIST, UTF8),
        ],
    );
    assert_eq!(labelled(OCTETS).at("/a.png").head().sends(&settings, b"").summary(), SAVED);
}

#[test]
fn a_name_never_yields_a_type_that_was_taken_off_the_list() {
    let settings = guard().remove_passive("text/css").unwrap().remove_passive("application/pdf").unwrap();
    assert_served(&settings, &[("/a.css", OCTETS, TEXT, UTF8)]);
    assert_eq!(labelled(OCTETS).at("/a.pdf").head().sends(&settings, b"").summary(), SAVED);
}

#[test]
fn without_evidence_a_name_stands_in_for_a_vague_label_towards_a_passive_type_only() {
    for (path, label, expected) in [
        ("/a.png", OCTETS, "image/png"),
        ("/a.mp4", "", "video/mp4"),
        ("/a.css", OCTETS, "text/css"),
        ("/a.js", OCTETS, "text/plain"),
        ("/a.svg", OCTETS, SAVED),
        ("/a.html", OCTETS, SAVED),
        ("/a.wasm", OCTETS, SAVED),
        ("/a.docx", OCTETS, SAVED),
        ("/a.png", "text/csv", "text/csv"),
    ] {
        let origin = labelled(label).at(path);
        for origin in [
            origin.clone().head(),
            origin.clone().range("bytes 9-99/100"),
            origin.with("content-encoding", "x"),
        ] {
            assert_eq!(origin.sends(&guard(), HTML).summary(), expected, "{origin:?}");
        }
    }
}
