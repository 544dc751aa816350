//! `Sniffed-Type` and `Sniff-Status`, and which bytes count as evidence.

use sniffgate_policy::{Action, Mode, Policy, Profile, Rule, Skipped, Window};

use crate::support::*;

#[test]
fn observe_adds_two_fields_and_changes_nothing_else() {
    let origin = labelled("image/gif").with("refresh", "0").with("content-disposition", "x");
    let mut sent = origin.sends(&observe(), PNG);
    assert_eq!(sent.decision.served_type(), Some("image/gif"));
    assert_eq!(sent.headers.remove("sniffed-type").unwrap(), "image/png");
    assert_eq!(
        sent.headers.remove("sniff-status").unwrap(),
        r#"profile=whatwg, rule=image, supplied="image/gif", action=none"#
    );
    assert_eq!(sent.headers, origin.headers);
}

#[test]
fn the_sniffed_type_is_the_same_in_every_mode() {
    for (label, body, sniffed) in [
        ("", HTML, "text/html"),
        ("", b"", "text/plain"),
        ("*/*", PNG, "image/png"),
        ("nonsense", WAV, "audio/wave"),
        ("image/png", HTML, "image/png"),
        ("TEXT/HTML; charset=x", PNG, "text/html"),
        ("image/png, text/html", TEXT, "text/html"),
        ("text/plain", BINARY, OCTETS),
        ("text/plain;charset=utf-8", BINARY, "text/plain"),
        ("3d/x", PNG, "3d/x"),
    ] {
        for &mode in Mode::ALL {
            let sent = labelled(label).sends(&Policy::builder(mode), body);
            assert_eq!(
                (&*sent.get("sniffed-type"), sent.decision.sniffed_type()),
                (sniffed, Some(sniffed)),
                "{label} {mode}"
            );
        }
    }
}

#[test]
fn the_status_names_what_was_supplied_skipped_proved_and_done() {
    for (origin, body, status) in [
        (labelled(""), HTML, "rule=unknown, action=download, witness=bytes"),
        (
            labelled(OCTETS),
            PNG,
            r#"rule=supplied, supplied="application/octet-stream", format="image/png", action=relabel, witness=bytes"#,
        ),
        (
            labelled("text/css").with("x-content-type-options", "nosniff"),
            TEXT,
            r#"rule=nosniff, supplied="text/css", action=none, witness=label"#,
        ),
        (
            labelled("image/png").head(),
            b"",
            r#"rule=image, supplied="image/png", skipped=no-body, action=none, witness=label"#,
        ),
        (
            labelled("").status(404).with("content-encoding", "x"),
            TEXT,
            "rule=unknown, skipped=encoding, action=sandbox, witness=label",
        ),
        (
            labelled("").range("bytes 1-9/10"),
            PNG,
            "rule=unknown, skipped=partial, action=download, witness=label",
        ),
    ] {
        assert_eq!(origin.sends(&guard(), body).get("sniff-status"), format!("profile=whatwg, {status}"));
    }
}

#[test]
fn the_decision_says_the_same_to_code() {
    let decision = labelled("image/gif").sends(&guard().profile(Profile::Whatwg2014), PNG).decision;
    assert_eq!(
        (decision.profile(), decision.rule(), decision.action()),
        (Profile::Whatwg2014, Rule::Image, Action::Relabel)
    );
    assert_eq!((decision.supplied_type(), decision.served_type()), (Some("image/gif"), Some("image/png")));
    assert_eq!(
        (decision.format(), decision.skipped(), decision.is_attachment()),
        (Some("image/png"), None, false)
    );
    assert_eq!(Mode::ALL.iter().map(Mode::to_string).collect::<Vec<_>>(), ["observe", "rewrite", "guard"]);
    assert_eq!(
        format!("{} {} {}", Action::Text, Skipped::NoBody, sniffgate_policy::Active::Text),
        "text no-body text"
    );
}

#[test]
fn a_label_cannot_forge_a_member_of_the_status() {
    let settings = observe().profile(Profile::Whatwg2014);
    let sent = labelled("").with("content-type", b"a/b\",action=\\\xE9").sends(&settings, TEXT);
    assert_eq!(
        sent.get("sniff-status"),
        r#"profile=whatwg-2014, rule=supplied, supplied="a/b\",action=\\%e9", action=none"#
    );
}

#[test]
fn the_origins_own_annotations_never_survive() {
    for &mode in Mode::ALL {
        for (origin, is_annotated) in
            [(labelled(""), true), (labelled("").head(), true), (labelled("a/b").status(304), false)]
        {
            let origin = origin
                .with("sniffed-type", "x/forged")
                .with("sniff-status", "forged")
                .with("sniff-status", "forged");
            for annotate in [true, false] {
                let sent = origin.sends(&Policy::builder(mode).annotate(annotate), PNG);
                let both = sent.get("sniffed-type") + &sent.get("sniff-status");
                assert!(
                    !both.contains("forged") && both.is_empty() != (is_annotated && annotate),
                    "{mode} {sent:?}"
                );
            }
        }
    }
}

#[test]
fn an_absent_body_is_not_an_empty_file() {
    for origin in
        [labelled("").head(), labelled("").status(204), labelled("").status(205), labelled("").status(304)]
    {
        let decision = origin.sends(&observe(), b"").decision;
        assert_eq!(
            (decision.sniffed_type(), decision.skipped()),
            (None, Some(Skipped::NoBody)),
            "{origin:?}"
        );
    }
}

#[test]
fn a_range_is_evidence_only_from_byte_zero_and_if_it_reaches_an_answer() {
    for (range, body, sniffed) in [
        ("bytes 0-7/99", &PNG[..8], Some("image/png")),
        ("Bytes  00-7/*", &PNG[..8], Some("image/png")),
        ("bytes 0-1/2", b"hi", Some("text/plain")),
        ("bytes 0-1/3", b"hi", None),
        ("bytes 0-1/*", b"hi", None),
        ("bytes 1-8/9", &PNG[..8], None),
        ("bytes +0-7/99", &PNG[..8], None),
        ("bytes 0-7/7", &PNG[..8], None),
        ("bytes 0-18446744073709551615/9", &PNG[..8], None),
        ("items 0-7/99", &PNG[..8], None),
        ("bytes */99", &PNG[..8], None),
    ] {
        let decision = labelled("").range(range).sends(&observe(), body).decision;
        assert_eq!(
            (decision.sniffed_type(), decision.skipped()),
            (sniffed, sniffed.is_none().then_some(Skipped::Partial)),
            "{range}"
        );
    }
    for origin in [labelled("").status(206), labelled("").range("bytes 0-7/99").range("bytes 0-7/99")] {
        assert_eq!(origin.sends(&observe(), PNG).decision.skipped(), Some(Skipped::Partial));
    }
}

#[test]
fn bytes_past_the_window_never_count() {
    let body = [noise(600), vec![0]].concat();
    for (settings, sniffed) in [
        (observe(), "text/plain"),
        (observe().window(Window::new(600).unwrap()), "text/plain"),
        (observe().window(Window::new(601).unwrap()), OCTETS),
    ] {
        assert_eq!(labelled("").sends(&settings, &body).get("sniffed-type"), sniffed);
        assert_eq!(labelled("").sends_pieces(&settings, body.chunks(400)).get("sniffed-type"), sniffed);
    }
}

#[test]
fn the_profile_reads_the_label_in_its_own_way() {
    let origin = labelled("text/css").with("content-type", "text/csv");
    assert_eq!(origin.sends(&observe(), TEXT).get("sniffed-type"), "text/csv");
    let settings = observe().profile(Profile::Html5_2007);
    assert_eq!(origin.sends(&settings, TEXT).get("sniffed-type"), "text/css");
    let encoded = labelled("text/plain").with("content-encoding", "identity");
    assert_eq!(encoded.sends(&settings, BINARY).get("sniffed-type"), "text/plain");
}
