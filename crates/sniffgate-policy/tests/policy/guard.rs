//! The guard's rules, one at a time.

use sniffgate_policy::{Action, Active, PolicyBuilder, Profile};

use crate::support::*;

const SHOWN_AS_SOURCE: &str = "text/plain; charset=utf-8 sandbox";

/// Each row is a label, a body and the [summary](Sent::summary) of what is sent. Neither the profile nor
/// the origin's `nosniff` may matter.
#[track_caller]
fn check(settings: &PolicyBuilder, status: u16, rows: &[(&str, &[u8], &str)]) {
    for &(label, body, expected) in rows {
        for &profile in Profile::ALL {
            for origin in [labelled(label), labelled(label).with("x-content-type-options", "nosniff")] {
                let sent = origin.status(status).sends(&settings.clone().profile(profile), body);
                assert_eq!(
                    sent.summary(),
                    expected,
                    "{label:?} on {:?} under {profile}",
                    body.escape_ascii().to_string()
                );
                assert_eq!(sent.decision.is_attachment(), expected.contains("attachment"));
            }
        }
    }
}

#[test]
fn a_vague_label_gives_way_to_what_the_bytes_are() {
    let lone_mp3_frame = [b"\xFF\xFB\xE0\xC4".as_slice(), &[0; 600]].concat();
    let commented_svg = [b"<!-- a drawing -->\n", SVG].concat();
    for vague in [
        "",
        "nonsense",
        "*/*",
        "image/*",
        "unknown/unknown",
        OCTETS,
        "binary/octet-stream",
        "application/x-www-form-urlencoded",
    ] {
        check(
            &guard(),
            200,
            &[
                (vague, PNG, "image/png"),
                (vague, JPEG, "image/jpeg"),
                (vague, AVIF, "image/avif"),
                (vague, MOV, "video/quicktime"),
                (vague, WAV, "audio/wav"),
                (vague, PDF, "application/pdf"),
                (vague, &lone_mp3_frame, "audio/mpeg"),
                (vague, ZIP, "application/zip attachment sandbox"),
                (vague, SVG, "image/svg+xml attachment sandbox"),
                (vague, &commented_svg, "image/svg+xml attachment sandbox"),
                (vague, HTML, SAVED),
                (vague, XML, SAVED),
                (vague, BINARY, SAVED),
                (vague, TEXT, UTF8),
                (vague, b"ID3 tags need a clean-up", UTF8),
            ],
        );
    }
}

#[test]
fn proof_replaces_a_contradicted_label_but_not_one_that_fits_or_that_we_do_not_know() {
    let docx = "application/vnd.openxmlformats-officedocument.wordprocessingml.document";
    check(
        &guard(),
        200,
        &[
            ("image/png", JPEG, "image/jpeg"),
            ("application/json; charset=utf-8", PNG, "image/png"),
            ("text/plain", MP4, "video/mp4"),
            ("text/html", PNG, "image/png"),
            ("image/svg+xml", PNG, "image/png"),
            ("application/zip", PNG, "image/png"),
            ("text/javascript", PNG, "image/png"),
            ("image/png", ZIP, "application/zip attachment sandbox"),
            ("audio/mp4", MP4, "audio/mp4"),
            (docx, ZIP, &format!("{docx} attachment sandbox")),
            ("image/x-canon-cr2", TIFF, "image/x-canon-cr2 attachment sandbox"),
        ],
    );
}

#[test]
fn weak_evidence_and_markup_leave_a_definite_label_alone() {
    check(
        &guard(),
        200,
        &[
            ("image/png", HTML, "image/png"),
            ("application/json", PLAYLIST, "application/json"),
            ("text/plain", HTML, UTF8),
            ("text/plain", b"ID3 tags need a clean-up", UTF8),
            ("application/json", BINARY, "application/json"),
        ],
    );
}

#[test]
fn only_apaches_default_labels_give_way_to_binary_data() {
    for label in ["text/plain", "text/plain; charset=ISO-8859-1", "text/plain; charset=UTF-8"] {
        assert_eq!(labelled(label).sends(&guard(), BINARY).summary(), SAVED);
        let pinned = labelled(label).with("x-content-type-options", "nosniff");
        assert_eq!(pinned.sends(&guard(), BINARY).decision.served_type(), Some("text/plain"));
    }
    check(
        &guard(),
        200,
        &[("text/plain; charset=ISO-8859-1", TEXT, "text/plain; charset=ISO-8859-1"), (UTF8, BINARY, UTF8)],
    );
}

#[test]
fn a_misspelt_label_gets_the_name_that_browsers_know() {
    check(&guard(), 200, &[("image/jpg", JPEG, "image/jpeg"), ("audio/x-wav", TEXT, "audio/wav")]);
    let sent = labelled("image/jpg").head().sends(&guard(), b"");
    assert_eq!((&*sent.summary(), sent.decision.action()), ("image/jpeg", Action::Relabel));
}

#[test]
fn no_parameter_but_a_token_charset_survives() {
    check(
        &guard(),
        200,
        &[
            ("text/csv; header=present; charset=\"GBK\"", TEXT, "text/csv; charset=GBK"),
            ("text/csv; charset=utf-8", TEXT, "text/csv; charset=utf-8"),
            ("image/png; a=\",text/html\"", TEXT, "image/png"),
            ("text/csv; charset=\"x,text/html\"", TEXT, "text/csv; charset=utf-8"),
            ("image/png, text/html", HTML, "text/html attachment sandbox"),
        ],
    );
}

#[test]
fn active_types_are_treated_as_the_operator_chose() {
    let svg_saved = "image/svg+xml attachment sandbox";
    let late_svg = [b"<!--", &*noise(600), b"-->", SVG].concat();
    check(
        &guard(),
        200,
        &[
            ("text/html; charset=gbk", HTML, "text/html; charset=gbk attachment sandbox"),
            ("text/html", TEXT, "text/html attachment sandbox"),
            ("application/xml", XML, "application/xml attachment sandbox"),
            ("image/svg+xml", &late_svg, svg_saved),
        ],
    );
    check(
        &guard().active(Active::Sandbox),
        200,
        &[
            ("text/html", HTML, "text/html sandbox"),
            ("text/xsl", XML, "text/xsl sandbox"),
            ("application/atom+xml", XML, "application/atom+xml sandbox"),
            ("", HTML, "text/html sandbox"),
            ("", XML, "text/xml sandbox"),
            ("", SVG, "image/svg+xml sandbox"),
            ("image/svg", SVG, "image/svg+xml sandbox"),
            ("application/x-other", HTML, "application/x-other attachment sandbox"),
        ],
    );
    check(
        &guard().active(Active::Text),
        200,
        &[
            ("text/html; charset=gbk", HTML, "text/plain; charset=gbk sandbox"),
            ("application/xhtml+xml", XML, SHOWN_AS_SOURCE),
            ("", HTML, SHOWN_AS_SOURCE),
            ("", SVG, svg_saved),
            ("image/svg+xml", SVG, svg_saved),
        ],
    );
    for (active, action) in
        [(Active::Download, "download"), (Active::Sandbox, "sandbox"), (Active::Text, "text")]
    {
        assert_eq!(labelled("").sends(&guard().active(active), HTML).decision.action().name(), action);
    }
}

#[test]
fn scripts_go_as_text_and_multipart_as_bytes() {
    check(
        &guard(),
        200,
        &[
            ("text/javascript; charset=utf-8", TEXT, UTF8),
            ("application/x-ecmascript", TEXT, UTF8),
            ("multipart/x-mixed-replace; boundary=b", HTML, SAVED),
            ("multipart/byteranges; boundary=b", HTML, SAVED),
            ("multipart/form-data", PNG, "image/png"),
        ],
    );
    check(
        &guard(),
        206,
        &[
            (
                "multipart/byteranges; boundary=Sep",
                TEXT,
                "multipart/byteranges; boundary=Sep attachment sandbox",
            ),
            (
                "multipart/byteranges; boundary=\"a b=\"",
                TEXT,
                "multipart/byteranges; boundary=\"a b=\" attachment sandbox",
            ),
            ("multipart/byteranges; boundary=\"a,text/html\"", TEXT, SAVED),
            ("multipart/byteranges; boundary=\"\"", TEXT, SAVED),
            ("multipart/mixed; boundary=b", TEXT, SAVED),
        ],
    );
}

#[test]
fn live_streams_keep_their_label_whatever_they_start_with() {
    check(
        &guard(),
        200,
        &[
            ("text/event-stream", PNG, "text/event-stream"),
            ("application/x-ndjson", PNG, "application/x-ndjson attachment sandbox"),
        ],
    );
}

#[test]
fn redirects_and_errors_are_shown_in_a_sandbox() {
    for status in [300, 302, 403, 404, 500] {
        check(
            &guard(),
            status,
            &[
                ("text/html", HTML, "text/html sandbox"),
                ("application/xml", XML, "application/xml sandbox"),
                ("application/json", TEXT, "application/json sandbox"),
                ("", HTML, SHOWN_AS_SOURCE),
                ("", BINARY, "application/octet-stream sandbox"),
            ],
        );
        check(&guard().active(Active::Sandbox), status, &[("", HTML, SHOWN_AS_SOURCE)]);
        check(&guard().active(Active::Text), status, &[("text/html", HTML, SHOWN_AS_SOURCE)]);
    }
    let sent =
        labelled("text/html").status(404).with("content-disposition", "attachment").sends(&guard(), HTML);
    assert_eq!(sent.get("content-disposition"), "");
}

#[test]
fn the_origins_policy_stays_beside_ours_and_its_ways_round_the_guard_go() {
    let origin = labelled("image/png")
        .with("content-security-policy", "frame-ancestors 'none'")
        .with("x-content-type-options", "off")
        .with("x-content-type-options", "nosniff")
        .with("refresh", "0; url=/elsewhere")
        .with("service-worker-allowed", "/")
        .with("set-cookie", "a=b");
    let sent = origin.sends(&guard(), PNG);
    assert_eq!(sent.get("content-security-policy"), format!("frame-ancestors 'none' | {POLICY}"));
    let names = ["x-content-type-options", "refresh", "service-worker-allowed", "set-cookie"];
    assert_eq!(names.map(|name| sent.get(name)), ["nosniff", "", "", "a=b"]);
}

#[test]
fn an_operator_can_change_the_passive_list() {
    let settings =
        guard().trust_as_passive("Text/Markdown").unwrap().trust_as_passive("image/x-canon-cr2").unwrap();
    let settings = settings.remove_passive("application/pdf").unwrap().remove_passive("image/jpg").unwrap();
    check(
        &settings,
        200,
        &[
            ("text/markdown", TEXT, "text/markdown"),
            ("text/markdown", PNG, "image/png"),
            ("image/x-canon-cr2", TIFF, "image/x-canon-cr2"),
            ("", PDF, "application/pdf attachment sandbox"),
            ("image/pjpeg", JPEG, "image/jpeg attachment sandbox"),
        ],
    );
    let settings = settings.trust_as_passive("image/jpeg").unwrap().remove_passive("text/markdown").unwrap();
    check(
        &settings,
        200,
        &[
            ("", JPEG, "image/jpeg"),
            ("", PDF, "application/pdf attachment sandbox"),
            ("text/markdown", TEXT, UTF8),
        ],
    );
    let settings = guard().active(Active::Text).remove_passive("text/plain").unwrap();
    check(&settings, 200, &[("text/html", HTML, &saved(UTF8))]);
    check(&settings, 404, &[("text/html", HTML, SHOWN_AS_SOURCE)]);
}

#[test]
fn a_type_that_could_run_script_cannot_be_made_passive() {
    for (essence, cause) in [
        ("text/html", "runs script"),
        ("IMAGE/SVG+XML", "runs script"),
        ("image/svg", "runs script"),
        ("text/xsl", "runs script"),
        ("application/x+xml", "runs script"),
        ("text/jscript", "as a script"),
        ("multipart/mixed", "its parts"),
        (OCTETS, "any file"),
        ("image/*", "any file"),
        ("text/markdown; a=b", "type/subtype"),
        ("text/a, text/html", "type/subtype"),
    ] {
        let error = guard().trust_as_passive(essence).unwrap_err().to_string();
        assert!(error.contains(essence) && error.contains(cause), "{error}");
    }
    assert!(
        guard().remove_passive("aplication/pdf").unwrap_err().to_string().contains("not on the passive list")
    );
}

#[test]
fn a_guard_fails_closed_on_a_peeker_that_another_policy_made() {
    let lenient = guard().active(Active::Sandbox).trust_as_passive("a/b").unwrap();
    for other in [observe().build(), rewrite().build(), lenient.build()] {
        for origin in [labelled("text/html"), labelled(""), labelled("a/b")] {
            let mut peeker = origin.peek(&other);
            peeker.feed(HTML);
            peeker.end();
            let sent = origin.decided(&guard().build(), &peeker);
            assert_eq!(sent.decision.action(), Action::Download);
            assert!(sent.summary().ends_with("attachment sandbox"), "{sent:?}");
        }
    }
}
