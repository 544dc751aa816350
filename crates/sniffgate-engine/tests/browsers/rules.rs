//! Each rule, stated by the smallest response that shows it.
//!
//! A row is the head, the body in the recordings' notation, and the answers of Chromium, Firefox and WebKit.
//! An answer is the type that is shown, with `!` if script runs, or `saved` and a type, or `error`.

use sniffgate_engine::{Coding, Head, Label, Outcome, Page, Prefix, Profile, Rule, Sniffer, Window};

use crate::{BROWSERS, case::Case};

const HTML: &str = "text/html!";
const DEAD_HTML: &str = "text/html";
const TEXT: &str = "text/plain";
const BYTES: &str = "saved application/octet-stream";
const SAVED_HTML: &str = "saved text/html";
const ERROR: &str = "error";
const STREAM: &str = "multipart/x-mixed-replace";

#[test]
fn each_browser_finds_markup_by_its_own_rules() {
    check(&[
        ("", "<html>", [HTML; 3]),
        ("", "<blockquote>", [HTML, TEXT, TEXT]),
        ("", "<!--x-->", [HTML, HTML, TEXT]),
        ("", "<!DOCTYPEhtml>", [TEXT, TEXT, HTML]),
        ("", "%0C<p>", [HTML, TEXT, HTML]),
        ("", "%0B<p>", [HTML, TEXT, BYTES]),
        ("", "{509*20}<p>", [HTML; 3]),
        ("", "{510*20}<p>", [HTML, TEXT, TEXT]),
        ("", "{511*20}<p>", [TEXT; 3]),
        ("", "<?xml", ["text/xml!", "text/xml!", TEXT]),
        ("Content-Type: unknown/unknown", "<p>", [HTML, "saved unknown/unknown", HTML]),
    ]);
}

#[test]
fn binary_bytes_overrule_plain_text() {
    check(&[
        ("Content-Type: text/plain", "{511*61}%00", [BYTES; 3]),
        ("Content-Type: text/plain", "{1023*61}%00", [BYTES, TEXT, TEXT]),
        ("Content-Type: text/plain", "{1024*61}%00", [TEXT; 3]),
        ("Content-Type: text/plain; charset=utf-8", "%00", [BYTES, TEXT, BYTES]),
        ("Content-Type: text/plain", "GIF89a", [TEXT; 3]),
        ("Content-Type: text/plain", "GIF89a%00", ["image/gif", BYTES, "image/gif"]),
        ("Content-Type: text/plain", "%25PDF-%00", [TEXT, BYTES, "application/pdf"]),
        ("Content-Type: text/plain", "<p>%00", [BYTES, BYTES, HTML]),
        ("Content-Type: text/plain\x0C", "%00", ["text/plain\x0C"; 3]),
    ]);
}

#[test]
fn a_labels_parameters_start_at_its_first_semicolon() {
    let cases = [("xcharset=a/b", None), ("xcharset=a/b;charset=gbk", Some(&b"gbk"[..]))];
    for (value, charset) in cases {
        let mut head = Head::new();
        head.push("Content-Type", value.as_bytes());
        for profile in BROWSERS {
            let label = Label::read(profile, &head);
            let mime_type = label.mime_type().expect("browsers take any label with a slash");
            assert_eq!(mime_type.essence(), "xcharset=a/b", "{profile}");
            assert_eq!(mime_type.parameter("charset").as_deref(), charset, "{profile}: {value}");
        }
    }
}

#[test]
fn each_browser_overrules_other_labels() {
    let no_sniff = "Content-Type: text/html|X-Content-Type-Options: nosniff";
    check(&[
        ("Content-Type: text/html", "ID3", [HTML, "audio/mpeg", HTML]),
        (no_sniff, "ID3", [HTML; 3]),
        ("Content-Type: text/html", "%1AE%DF%A3%87B%82%84webm", [HTML, "video/webm", HTML]),
        ("Content-Type: text/html", "%1AE%DF%A3%40%07B%82%84webm", [HTML, "video/webm", HTML]),
        ("Content-Type: text/html", "%1AE%DF%A3%87<p>B%82%84webm", [HTML; 3]),
        (
            "Content-Type: application/pdf|X-Content-Type-Options: nosniff",
            "ID3",
            ["application/pdf", "audio/mpeg", "application/pdf"],
        ),
        ("Content-Type: application/octet-stream", "ID3", [BYTES; 3]),
        ("Content-Type: image/png", "GIF89a", ["image/png", "image/png", "image/gif"]),
        ("Content-Type: text/html", "{rss}", [HTML, HTML, "application/rss+xml!"]),
        ("Content-Type: text/xml", "{rss}", ["application/rss+xml!", "text/xml!", "text/xml!"]),
        (
            "Content-Type: application/rss+xml",
            "{rss}",
            [TEXT, "saved application/rss+xml", "application/rss+xml!"],
        ),
        (
            "Content-Type: application/msword",
            "12345678",
            [BYTES, "saved application/msword", "saved application/msword"],
        ),
        ("Content-Type: application/msword", "{hello.zip}", ["saved application/msword"; 3]),
    ]);
}

#[test]
fn some_types_run_script_in_only_some_browsers() {
    check(&[
        ("Content-Type: text/xsl", "{xhtml}", ["text/xsl!", "saved text/xsl", "text/xsl!"]),
        (
            "Content-Type: application/rdf+xml",
            "{xhtml}",
            ["saved application/rdf+xml", "application/rdf+xml!", "saved application/rdf+xml"],
        ),
        (
            "Content-Type: application/a@+json",
            "{xhtml}",
            ["application/a@+json!", "application/a@+json", "application/a@+json"],
        ),
        ("Content-Type: text/foo+xml", "{xhtml}", ["text/foo+xml"; 3]),
        ("Content-Type: application/foo+xml", "{xhtml}", ["saved application/foo+xml"; 3]),
    ]);
}

#[test]
fn each_browser_reads_malformed_fields_its_own_way() {
    check(&[
        ("Content-Type: text/html, text/plain", "<p>", [TEXT, TEXT, HTML]),
        ("Content-Type: text/plain;a=b,text/html", "<p>", [HTML, HTML, TEXT]),
        ("Content-Type: text/plain|Content-Type: text/html foo", "<p>", [HTML, TEXT, HTML]),
        ("Content-Type: text/html(c)", "<p>", [HTML, "text/html(c)", "text/html(c)"]),
        ("Content-Type: text/html\x0C;", "<p>", ["text/html\x0C", "text/html\x0C", HTML]),
        ("Content-Type : text/plain", "<p>", [TEXT, HTML, HTML]),
        ("Content-Type : text/html|Content-Type: text/plain", "<p>", [TEXT; 3]),
        ("X-Content-Type-Options: NoSniff", "<p>", [TEXT, TEXT, HTML]),
        ("X-Content-Type-Options: no|X-Content-Type-Options: nosniff", "<p>", [HTML, HTML, TEXT]),
    ]);
}

#[test]
fn only_a_well_formed_attachment_is_saved_by_all() {
    check(&[
        ("Content-Disposition: Attachment; filename=a", "<p>", [SAVED_HTML; 3]),
        ("Content-Disposition: download", "<p>", [SAVED_HTML, SAVED_HTML, HTML]),
        ("Content-Disposition: attachment filename=a", "<p>", [HTML, SAVED_HTML, HTML]),
        ("Content-Disposition: filename", "<p>", [SAVED_HTML, HTML, HTML]),
        (
            "Content-Disposition: attachment|Content-Disposition: attachment",
            "<p>",
            [SAVED_HTML, SAVED_HTML, HTML],
        ),
        ("Content-Disposition: attachment|Content-Disposition: inline", "<p>", [ERROR, ERROR, HTML]),
    ]);
}

#[test]
fn a_failure_is_shown_but_seldom_saved() {
    check(&[
        ("404", "<p>", [HTML; 3]),
        ("404", "", [ERROR, ERROR, TEXT]),
        ("404", "%00", [ERROR, ERROR, BYTES]),
        ("204", "<p>", [ERROR; 3]),
        ("304|Content-Type: text/html", "<p>", [ERROR, DEAD_HTML, DEAD_HTML]),
        ("302", "<p>", [HTML; 3]),
        ("302|Location: https://example.org/", "<p>", [ERROR; 3]),
        ("302|Location:", "<p>", [HTML, ERROR, ERROR]),
    ]);
}

#[test]
fn an_extension_names_a_download_but_never_makes_a_page_of_it() {
    let word = "saved application/vnd.openxmlformats-officedocument.wordprocessingml.document";
    check(&[
        (".html|Content-Type: text/plain", "%00", [BYTES, SAVED_HTML, BYTES]),
        (".html", "%00", [BYTES; 3]),
        (".docx", "{hello.zip}", [word, BYTES, BYTES]),
        (".CRX", "Cr24%03{3*00}", [BYTES; 3]),
        (".docx|Content-Type: application/zip", "{hello.zip}", ["saved application/zip"; 3]),
        (".pdf|Content-Type: application/octet-stream", "", [BYTES, "application/octet-stream", BYTES]),
    ]);
}

#[test]
fn script_counts_in_any_part_of_a_stream() {
    let head = "Content-Type: multipart/x-mixed-replace; boundary=b";
    let part = |fields: &str| format!("--b\r\n{fields}\r\n\r\n<p>\r\n");
    let (html, text) = (part("Content-Type: text/html"), part("Content-Type: text/plain"));
    let ends = |parts: &[&str]| parts.concat() + "--b--\r\n";
    let loosening = part("Content-Type: text/html\r\nContent-Security-Policy: script-src 'unsafe-inline'");
    let no_sources = format!("{head}|Content-Security-Policy: default-src 'none'");
    let sandboxed = format!("{head}|Content-Security-Policy: sandbox");
    check(&[
        (head, &ends(&[&html]), [STREAM, HTML, HTML]),
        (head, &ends(&[&text]), [STREAM, TEXT, TEXT]),
        (head, &ends(&[&html, &text]), [STREAM, "text/plain!", "text/plain!"]),
        (head, &ends(&["--b\r\n\r\n<p>\r\n"]), [STREAM, HTML, "saved"]),
        (&no_sources, &ends(&[&html]), [STREAM, DEAD_HTML, DEAD_HTML]),
        (&no_sources, &ends(&[&loosening]), [STREAM, HTML, DEAD_HTML]),
        (&sandboxed, &ends(&[&loosening]), [STREAM, DEAD_HTML, DEAD_HTML]),
    ]);
}

#[test]
fn a_stream_that_is_an_attachment_is_saved_however_unclear_its_parts() {
    let saved = "saved multipart/x-mixed-replace";
    check(&[(
        "Content-Type: multipart/x-mixed-replace; boundary=b|Content-Disposition: attachment",
        "--b\r\nContent-Type: text/plain\r\nNo colon\r\n\r\n<p>\r\n--b--\r\n",
        [saved, "saved text/plain", saved],
    )]);
}

#[test]
fn what_is_unseen_or_unclear_in_a_stream_is_taken_for_script() {
    let head = "Content-Type: multipart/x-mixed-replace; boundary=b";
    let doubtful = [STREAM, "text/plain!", "text/plain!"];
    let with = |fields: &str| format!("--b\r\nContent-Type: text/plain\r\n{fields}\r\n--b--\r\n");
    check(&[
        (head, &with("\r\n{8192*61}"), doubtful),
        (head, &with(" ,text/html\r\n\r\n"), doubtful),
        (head, &with("X: \rContent-Type: text/html\r\n\r\n"), doubtful),
        (head, &with("No colon\r\n\r\n"), doubtful),
        (head, &with("X: no end"), doubtful),
        (head, &with("X:\ty\r\n\r\n"), [STREAM, TEXT, TEXT]),
        (head, &with("Content-Disposition: inline\r\nContent-Disposition: inline\r\n\r\n"), doubtful),
        (head, &with("Content-Security-Policy: a\r\nContent-Security-Policy: b\r\n\r\n"), doubtful),
        (&format!("{head}; boundary=b"), &with("\r\n"), doubtful),
        (&format!("{head}; a=\"\\;\""), &with("\r\n"), doubtful),
        (&format!("{head}; a*=c"), &with("\r\n"), doubtful),
        (&format!("{head}; a=\" c\""), &with("\r\n"), doubtful),
        (&format!("{head}; a=c,d"), &with("\r\n"), doubtful),
        (&format!("{head}; a=\"c d\""), &with("\r\n"), [STREAM, TEXT, TEXT]),
    ]);
}

#[test]
fn a_policy_counts_when_it_forbids_all_script() {
    let guard = "default-src 'none'; img-src 'self' data:; style-src 'unsafe-inline'; form-action 'none'";
    for (policy, runs_script) in [
        (guard, false),
        ("sandbox", false),
        ("SANDBOX allow-forms", false),
        ("script-src", false),
        ("img-src *, script-src 'NONE'", false),
        ("sandbox; sandbox allow-scripts", false),
        ("sandbox allow-scripts", true),
        ("sandbox \u{e9}", true),
        ("sandbox\x0B", true),
        ("default-src 'self'", true),
        ("default-src 'none'; script-src 'self'", true),
        ("default-src 'none'; script-src-attr 'unsafe-inline'", true),
        ("default-src 'none'; script-src-elem 'unsafe-inline'", true),
        ("img-src 'none'", true),
    ] {
        let case = Case::brief(&format!("Content-Type: text/html|Content-Security-Policy: {policy}"), "<p>");
        for &profile in Profile::ALL {
            assert_eq!(case.open(profile).0.runs_script(), runs_script, "{profile}: {policy}");
        }
    }
}

#[test]
fn script_is_called_dead_only_when_that_is_certain() {
    let (xml, own_origin) = ("Content-Type: text/xml", "Content-Security-Policy: default-src 'self'");
    let (dead, live) = (["text/xml"; 3], ["text/xml!"; 3]);
    check(&[
        (xml, "\n{xml}", dead),
        (xml, "<?XML version='1.0'?>{xhtml}", dead),
        (xml, "\n<?xml-stylesheet href='a'?><a/>", live),
        (xml, "<!-- -->{html}", dead),
        (xml, "{xhtml}", live),
        (xml, "<!DOCTYPE a>{html}", live),
        (xml, "<?xml-stylesheet href='a'?>{html}", live),
        (xml, "<a>{script}%1B</a>", live),
        (xml, "<a>{script}{8192*20}</a>", live),
        (xml, "<a/>", live),
        (own_origin, "{html}", [DEAD_HTML; 3]),
        (own_origin, "<script SRC=a></script>", [HTML; 3]),
        (own_origin, "<p><svg><script href=a></script>", [HTML; 3]),
        ("Content-Security-Policy: default-src 'nonce-a'", "{html}", [HTML; 3]),
    ]);
}

#[test]
fn each_profile_undoes_its_own_codings() {
    use Coding::{Brotli, Deflate, Gzip, Zstd};
    let profiles = [Profile::Chromium, Profile::Firefox, Profile::Webkit, Profile::Whatwg];
    let rows: [(&str, [&[Coding]; 4]); 7] = [
        ("x-gzip, deflate, br", [&[Brotli, Deflate, Gzip]; 4]),
        ("GZIP", [&[Gzip], &[Gzip], &[], &[Gzip]]),
        ("zstd", [&[Zstd], &[Zstd], &[], &[Zstd]]),
        ("gzip, identity", [&[], &[Gzip], &[], &[Gzip]]),
        ("gzip, other", [&[], &[Gzip], &[], &[]]),
        ("gzip,", [&[], &[Gzip], &[Gzip], &[Gzip]]),
        ("gzip|Content-Type: application/gzip", [&[Gzip], &[Gzip], &[], &[Gzip]]),
    ];
    for (field, expected) in rows {
        let case = Case::brief(&format!("Content-Encoding: {field}"), "");
        assert_eq!(profiles.map(|profile| Page::codings(profile, &case.head())), expected, "{field}");
    }
}

#[test]
fn a_body_that_is_not_in_its_coding_runs_script_only_in_webkit() {
    check(&[
        ("Content-Encoding: gzip", "{html}", [TEXT, ERROR, HTML]),
        ("Content-Encoding: br|Content-Type: text/html", "{html}", [DEAD_HTML, ERROR, ERROR]),
        ("Content-Encoding: gzip;q=1", "{html}", [ERROR, HTML, HTML]),
    ]);
    // Firefox has settled on a type by the time that it fails.
    let page = Case::brief("Content-Encoding: gzip", "{html}").open(Profile::Firefox).0;
    assert_eq!(page.essence(), Some("text/html"));
}

#[test]
fn a_body_behind_too_many_codings_is_taken_for_script_if_bytes_matter() {
    let page = |count, label: &str| {
        let case = Case::brief(&format!("Content-Encoding: {}|{label}", "br,".repeat(count)), "");
        let head = case.head();
        let page = Page::open(Profile::Webkit, &head, Prefix::complete(b"\0")).unwrap();
        (Page::codings(Profile::Webkit, &head).len(), page.runs_script())
    };
    assert_eq!(page(16, ""), (16, false));
    assert_eq!(page(17, ""), (0, true));
    assert_eq!(page(17, "Content-Type: application/json"), (0, false));
    assert_eq!(page(17, "Content-Type: multipart/x-mixed-replace"), (0, true));
    assert_eq!(page(17, "Content-Security-Policy: sandbox"), (0, false));
}

#[test]
fn an_edition_shows_what_any_browser_shows_and_runs_all_html_and_xml() {
    for (head, expected) in [
        ("", HTML),
        ("Content-Type: application/foo+xml", "application/foo+xml!"),
        ("Content-Type: text/xsl", "text/xsl"),
        ("Content-Type: VIDEO/QUICKTIME", "video/quicktime"),
        ("Content-Type: application/zip", "saved application/zip"),
        ("Content-Disposition: attachment", SAVED_HTML),
        ("Content-Disposition: other", HTML),
        ("404|Content-Disposition: attachment", SAVED_HTML),
        ("Content-Encoding: gzip", ERROR),
        ("204", ERROR),
    ] {
        assert_eq!(answer(Profile::Whatwg, &Case::brief(head, "{html}")), expected, "{head}");
    }
}

#[test]
fn the_window_can_be_set() {
    let open =
        |window| Page::open_within(Profile::Chromium, &Head::new(), Prefix::complete(b"abc\0"), window);
    assert_eq!(open(Window::new(3).unwrap()).unwrap().outcome(), Outcome::Shown);
    assert_eq!(open(Window::new(4).unwrap()).unwrap().outcome(), Outcome::Saved);
}

#[test]
fn a_trace_names_the_rule_and_the_deciding_bytes() {
    let case = Case::brief("Content-Type: text/plain", "\n<p>text%00 more");
    let mut last = None;
    let sniffer = Sniffer::new(&Label::read(Profile::Webkit, &case.head()));
    sniffer.trace(Prefix::complete(&case.body), |step| last = Some(step)).unwrap();

    let last = last.unwrap();
    assert_eq!(last.to_string(), "found the start of an HTML tag, which means text/html");
    assert_eq!((last.rule(), last.bytes()), (Rule::TextOrBinary, Some(1..9)));
}

#[track_caller]
fn check(rows: &[(&str, &str, [&str; 3])]) {
    for (head, body, expected) in rows {
        let case = Case::brief(head, body);
        assert_eq!(&BROWSERS.map(|profile| answer(profile, &case)), expected, "{head:?} and {body:?}");
    }
}

fn answer(profile: Profile, case: &Case) -> String {
    let page = case.open(profile).0;
    let essence = page.essence().unwrap_or_default();
    let script = if page.runs_script() { "!" } else { "" };
    match page.outcome() {
        Outcome::Shown => format!("{essence}{script}"),
        Outcome::Saved => format!("saved {essence}{script}").trim_end().to_owned(),
        other => format!("{other}{script}"),
    }
}
