//! The `rewrite` mode.

use sniffgate_engine::Profile;
use sniffgate_policy::Action;

use crate::support::*;

#[test]
fn the_computed_type_is_pinned_and_keeps_its_parameters_if_it_stands() {
    for (origin, body, pinned, action) in [
        (labelled(""), HTML, "text/html", Action::Relabel),
        (labelled("image/gif; a=b"), PNG, "image/png", Action::Relabel),
        (labelled("image/png; a=b"), PNG, "image/png;a=b", Action::None),
        (labelled("text/plain; charset=UTF-8"), TEXT, "text/plain;charset=UTF-8", Action::None),
        (labelled("text/plain; charset=UTF-8"), BINARY, OCTETS, Action::Relabel),
        (
            labelled("image/png").with("content-type", "Text/HTML; charset=gbk"),
            PNG,
            "text/html;charset=gbk",
            Action::None,
        ),
        (
            labelled("multipart/byteranges; boundary=Sep").status(206),
            TEXT,
            "multipart/byteranges;boundary=Sep",
            Action::None,
        ),
    ] {
        let sent = origin.with("x-content-type-options", "off").sends(&rewrite(), body);
        assert_eq!((&*sent.get("content-type"), sent.decision.action()), (pinned, action));
        assert_eq!(sent.decision.served_type(), pinned.split(';').next());
        assert_eq!(sent.get("x-content-type-options"), "nosniff");
    }
}

#[test]
fn without_a_verdict_nothing_changes() {
    for origin in
        [labelled("image/gif").head(), labelled("").status(204), labelled("text/plain").range("bytes 5-9/99")]
    {
        assert_eq!(origin.sends(&rewrite().annotate(false), PNG).headers, origin.headers);
    }
}

#[test]
fn a_304_loses_only_a_label_that_bytes_could_have_overruled() {
    for (label, kept) in [("image/gif", None), ("text/plain", None), ("text/css", Some("text/css"))] {
        let sent = labelled(label).status(304).sends(&rewrite(), b"");
        assert_eq!((&*sent.get("content-type"), sent.decision.served_type()), (kept.unwrap_or(""), kept));
    }
}

#[test]
fn a_profile_that_reads_the_disposition_is_shown_it() {
    let firefox = rewrite().profile(Profile::Firefox);
    let unknown = "application/x-unknown-content-type";
    assert_eq!(labelled(unknown).sends(&firefox, HTML).get("content-type"), "text/html");
    let attachment = labelled(unknown).with("content-disposition", "attachment");
    assert_eq!(attachment.sends(&firefox, HTML).get("content-type"), unknown);
}
