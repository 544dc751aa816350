//! `Content-Disposition` through the guard.

use sniffgate_policy::Active;

use crate::support::*;

#[test]
fn file_names_reach_the_user_intact() {
    for (given, kept) in [
        (r#"inline; filename="a b.html""#, r#"; filename="a b.html""#),
        (r#"attachment;FILENAME = "x;y,z.html" ; size=3"#, r#"; filename="x;y,z.html""#),
        (r#"inline; filename="say \"hi\" \\.html""#, r#"; filename="say \"hi\" \\.html""#),
        (r#"inline; filename="say "hi".html""#, r#"; filename="say \"hi\".html""#),
        (r#"inline; filename="unclosed.html"#, r#"; filename="unclosed.html""#),
        ("inline; filename=bare name.html ; x", r#"; filename="bare name.html""#),
        ("inline; filename=\"a\tb\"", "; filename=\"a\tb\""),
        ("filename=typeless.html", r#"; filename="typeless.html""#),
        (r#"inline; filename="отчёт 報告.html""#, r#"; filename="отчёт 報告.html""#),
        (
            "inline; filename*=UTF-8''caf%C3%A9.html; filename=cafe",
            r#"; filename="cafe"; filename*=UTF-8''caf%C3%A9.html"#,
        ),
        (
            r#"inline; filename*="utf-8'fr'l'é (1)*%5.html""#,
            "; filename*=utf-8'fr'l%27%C3%A9%20%281%29%2A%255.html",
        ),
        (r#"inline; note="; filename=no"; filename=yes; filename=late"#, r#"; filename="yes""#),
        ("inline; filename*=a''1; filename*=a''2", "; filename*=a''1"),
        ("inline; filename*=no-charset.html; filename=\"\"", ""),
        ("inline; filename*=''x; filename*=a'b c'x; filename*=a''", ""),
        ("", ""),
    ] {
        let sent = labelled("text/html").with("content-disposition", given).sends(&guard(), HTML);
        assert_eq!(sent.get("content-disposition"), format!("attachment{kept}"), "{given}");
    }
}

#[test]
fn a_passive_file_is_inline_unless_the_origin_said_otherwise() {
    for (lines, sent) in [
        (&["inline"][..], ""),
        (&["INLINE; filename=a.png"], r#"inline; filename="a.png""#),
        (&["filename=attachment"], r#"inline; filename="attachment""#),
        (&["Attachment"], "attachment"),
        (&["form-data; name=a"], "attachment"),
        (&["attachment; filename=a", "inline; filename=b"], r#"attachment; filename="a""#),
        (&["inline", "attachment"], "attachment"),
    ] {
        let origin =
            lines.iter().fold(labelled("image/png"), |origin, line| origin.with("content-disposition", line));
        let answer = origin.sends(&guard(), PNG);
        assert_eq!((&*answer.get("content-disposition"), answer.is_sandboxed()), (sent, false), "{lines:?}");
    }
}

#[test]
fn a_sandboxed_page_stays_an_attachment_if_the_origin_made_it_one() {
    let origin = labelled("text/html").with("content-disposition", "attachment");
    assert_eq!(
        origin.sends(&guard().active(Active::Sandbox), HTML).summary(),
        "text/html attachment sandbox"
    );
}
