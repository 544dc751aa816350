//! Each way in which the editions differ. Expectations are for 2007, 2008, 2014 and today, in that order.

use sniffgate_engine::{Computed, Rule};

use crate::*;

const NOSNIFF: &str = "X-Content-Type-Options: nosniff";

#[test]
fn which_content_type_counts() {
    assert_editions(&["a/first", "a/last"], "", ["a/first", "a/first", "a/last", "a/last"]);
    assert_editions(&["invalid", "a/last"], "", [TEXT, TEXT, "a/last", "a/last"]);
    assert_editions(&["a/first", "invalid"], "", ["a/first", "a/first", TEXT, "a/first"]);
}

#[test]
fn commas_split_values_only_today() {
    assert_editions(&["a/b,c/d"], "", [TEXT, TEXT, "a/b,c/d", "c/d"]);
    assert_editions(&["a/b;x=1, c/d"], "", ["a/b", "a/b", "a/b", "c/d"]);
    assert_editions(&["a/b;x=\"1, c/d\""], "", ["a/b"; 4]);
}

#[test]
fn what_counts_as_unknown() {
    assert_editions(&[], "<html>", [HTML; 4]);
    assert_editions(&["invalid"], "<html>", [HTML; 4]);
    assert_editions(&["unknown/unknown"], "<html>", ["unknown/unknown", HTML, HTML, HTML]);
    assert_editions(&["Application/Unknown;a=b"], "<html>", ["application/unknown", HTML, HTML, HTML]);
    assert_editions(&["*/*"], "<html>", ["*/*", "*/*", HTML, HTML]);
}

#[test]
fn apache_values() {
    for label in ["text/plain", "text/plain; charset=ISO-8859-1", "text/plain; charset=iso-8859-1"] {
        assert_editions(&[label], "\0", [BINARY; 4]);
        assert_editions(&[label], "<html>", [TEXT; 4]);
    }
    assert_editions(&["text/plain; charset=UTF-8"], "\0", [TEXT, BINARY, BINARY, BINARY]);
    for label in ["Text/plain", "text/plain;", "text/plain; charset=utf-8", "text/plain;charset=UTF-8"] {
        assert_editions(&[label], "\0", [TEXT; 4]);
    }
}

#[test]
fn content_encoding_turns_the_apache_check_off_in_2007() {
    assert_editions(&["text/plain", "Content-Encoding: gzip"], "\0", [TEXT, BINARY, BINARY, BINARY]);
}

#[test]
fn nosniff() {
    const GIF: &str = "image/gif";
    const SNIFFED: &str = "image/png";
    assert_editions(&[GIF, NOSNIFF], PNG, [SNIFFED, SNIFFED, GIF, GIF]);
    assert_editions(&[GIF, "X-Content-Type-Options: NoSniff"], PNG, [SNIFFED, SNIFFED, SNIFFED, GIF]);
    assert_editions(&[GIF, "X-Content-Type-Options: nosniff , x"], PNG, [SNIFFED, SNIFFED, SNIFFED, GIF]);
    assert_editions(&[GIF, "X-Content-Type-Options: x", NOSNIFF], PNG, [SNIFFED, SNIFFED, GIF, SNIFFED]);
    assert_editions(&["text/plain", NOSNIFF], "\0", [BINARY, BINARY, TEXT, TEXT]);
}

#[test]
fn a_client_may_obey_labels_from_2008_on() {
    use Rule::{Image, NoSniff, Supplied, Unknown};
    let rules = |lines| EDITIONS.map(|profile| sniffer(profile, lines).with_no_sniff().rule());
    assert_eq!(rules(&["image/gif"]), [Image, NoSniff, NoSniff, NoSniff]);
    assert_eq!(rules(&["unknown/unknown"]), [Supplied, NoSniff, Unknown, Unknown]);

    let unlabelled = |profile| sniffer(profile, &[]).with_no_sniff().sniff(Prefix::complete(b"<html>"));
    let found = EDITIONS.map(|profile| unlabelled(profile).unwrap().computed());
    assert_eq!(found, [HTML, HTML, TEXT, TEXT].map(Computed::Sniffed));
}

#[test]
fn nosniff_takes_the_scriptable_types_from_an_unknown_type() {
    const PDF: &str = "application/pdf";
    assert_editions(&[NOSNIFF], "<html>", [HTML, HTML, TEXT, TEXT]);
    assert_editions(&[NOSNIFF], "<?xml", [TEXT; 4]);
    assert_editions(&[NOSNIFF], "%PDF-", [PDF, PDF, TEXT, TEXT]);
    assert_editions(&[NOSNIFF], "%!PS-Adobe-", ["application/postscript"; 4]);
    assert_editions(&[NOSNIFF], PNG, ["image/png"; 4]);
}

#[test]
fn windows() {
    assert_eq!(EDITIONS.map(|profile| profile.window().get()), [512, 512, 512, 1445]);
    let nul_at = |offset| "a".repeat(offset) + "\0";
    assert_editions(&[], nul_at(511), [BINARY; 4]);
    assert_editions(&[], nul_at(512), [TEXT, TEXT, TEXT, BINARY]);
    assert_editions(&[], nul_at(1444), [TEXT, TEXT, TEXT, BINARY]);
    assert_editions(&[], nul_at(1445), [TEXT; 4]);
}

#[test]
fn a_vertical_tab_is_binary_from_2008_on() {
    assert_editions(&[], "a\x0B", [TEXT, BINARY, BINARY, BINARY]);
    assert_editions(&["text/plain"], "a\x0B", [TEXT, BINARY, BINARY, BINARY]);
    assert_editions(&[], "a\t\n\x0C\r\x1B\x7F", [TEXT; 4]);
}

#[test]
fn byte_order_marks_in_the_apache_check() {
    for body in [b"\xFE\xFF\0\0", b"\xFF\xFE\0\0", b"\xEF\xBB\xBF\0"] {
        assert_editions(&["text/plain"], body, [TEXT; 4]);
    }
    assert_editions(&["text/plain"], b"\0\0\xFE\xFF", [TEXT, BINARY, BINARY, BINARY]);
    assert_editions(&["text/plain"], b"\xFE\xFF\0", [BINARY, BINARY, TEXT, TEXT]);
    assert_editions(&["text/plain"], b"\xFF\xFE\0", [BINARY, BINARY, TEXT, TEXT]);
}

#[test]
fn byte_order_marks_under_an_unknown_type() {
    for body in [b"\xFE\xFF\0\0", b"\xFF\xFE\0\0", b"\xEF\xBB\xBF\0"] {
        assert_editions(&[], body, [TEXT; 4]);
    }
    assert_editions(&[], b"\0\0\xFE\xFF", [TEXT, BINARY, BINARY, BINARY]);
    assert_editions(&[], b"\xFE\xFF\0", [BINARY; 4]);
}

#[test]
fn html_signatures() {
    for opener in ["<!doctype html", "<hTmL", "<script"] {
        assert_editions(&[], format!("{opener}>"), [HTML; 4]);
        assert_editions(&[], format!("{opener}\n"), [HTML, HTML, TEXT, TEXT]);
    }
    assert_editions(&[], "<head>", [TEXT, HTML, HTML, HTML]);
    assert_editions(&[], "<header>", [TEXT, HTML, TEXT, TEXT]);
    assert_editions(&[], "<body>", [TEXT, TEXT, HTML, HTML]);
}

#[test]
fn whitespace_before_html() {
    for opener in ["<html>", "<head>", "<script>"] {
        assert_editions(&[], format!("\t\n\x0C\r {opener}"), [TEXT, HTML, HTML, HTML]);
    }
    assert_editions(&[], " <!DOCTYPE html>", [TEXT, TEXT, HTML, HTML]);
    assert_editions(&[], "\x0B<html>", [TEXT, BINARY, BINARY, BINARY]);
}

#[test]
fn xml_declaration() {
    assert_editions(&[], " <?xml", [TEXT, TEXT, "text/xml", "text/xml"]);
    assert_editions(&[], "<?XML", [TEXT; 4]);
}

#[test]
fn images() {
    const ICON: &str = "image/x-icon";
    for (lines, other) in [(&[][..], BINARY), (&["image/x"], "image/x")] {
        assert_editions(lines, b"\0\0\x01\0", [other, "image/vnd.microsoft.icon", ICON, ICON]);
        assert_editions(lines, b"\0\0\x02\0", [other, other, ICON, ICON]);
        assert_editions(lines, b"RIFF\0\0\0\0WEBPVP", [other, other, "image/webp", "image/webp"]);
    }
}

#[test]
fn audio_and_video() {
    const WEBM: &str = "video/webm";
    for (lines, other) in [(&[][..], BINARY), (&["video/x"], "video/x")] {
        assert_editions(lines, b"\x1A\x45\xDF\xA3\x42\x82\x84webm", [other, other, WEBM, WEBM]);
        assert_editions(lines, b"\x1A\x45\xDF\xA3\x42\x82\x88matroska", [other, other, WEBM, other]);
        assert_editions(lines, b".snd\0", [other, other, "audio/basic", other]);
        assert_editions(lines, mp3(b"\xFF\xFB\x90\0", 417), [other, other, other, "audio/mpeg"]);
    }
}

#[test]
fn a_label_is_sniffed_again_only_within_its_kind() {
    const OGG: &str = "application/ogg";
    assert_editions(&["image/gif"], PNG, ["image/png"; 4]);
    assert_editions(&["image/gif"], "ID3", ["image/gif"; 4]);
    assert_editions(&["audio/x"], "ID3", ["audio/x", "audio/x", "audio/mpeg", "audio/mpeg"]);
    assert_editions(&[OGG], "ID3", [OGG, OGG, "audio/mpeg", "audio/mpeg"]);
    assert_editions(&["audio/x"], PNG, ["audio/x"; 4]);
    assert_editions(&["font/x"], "wOFF", ["font/x"; 4]);
}

#[test]
fn an_xml_label_is_kept() {
    for label in ["image/svg+xml", "audio/x+xml", "text/xml", "application/xml"] {
        for body in [PNG, b"ID3", b"<rss>"] {
            assert_editions(&[label], body, [label; 4]);
        }
    }
}

#[test]
fn feeds_under_html() {
    assert_editions(&[HTML], "<rss>", [RSS, RSS, RSS, HTML]);
    assert_editions(&[HTML], "\t\n\r <feed>", [ATOM, ATOM, ATOM, HTML]);
    assert_editions(&[HTML], b"\xEF\xBB\xBF<rss>", [HTML, RSS, RSS, HTML]);
    assert_editions(&[HTML], "\x0C<rss>", [HTML, HTML, RSS, HTML]);
    assert_editions(&[HTML, NOSNIFF], "<rss>", [RSS, RSS, HTML, HTML]);
    assert_editions(&[HTML], with_uris("<rdf:RDF xmlns='{rss}' xmlns:rdf='{rdf}'>"), [RSS, RSS, RSS, HTML]);
    assert_editions(&[HTML], with_uris("<rdf:RDF>{rss} {rdf}"), [HTML, HTML, RSS, HTML]);
}

#[test]
fn where_the_charset_is() {
    assert_charsets("a/b; charset=x", ["x"; 4]);
    assert_charsets("a/b; CHARSET=x", [NONE, "x", "x", "x"]);
    assert_charsets("a/b; c=d; charset=x", [NONE, "x", "x", "x"]);
    assert_charsets("a/b; not-charset=x", [NONE, "x", NONE, NONE]);
    assert_charsets("a/charset; charset=x", ["x", NONE, "x", "x"]);
    assert_charsets("a/b; charset=\"x\"; charset=y", ["x", "x", "y", "x"]);
    assert_charsets("a/b", [NONE; 4]);
    assert_charsets("invalid; charset=x", [NONE; 4]);
}

#[test]
fn blanks_around_the_charsets_equals_sign() {
    assert_charsets("a/b; charset \t= x", ["x", "x", "x", NONE]);
    assert_charsets("a/b; charset= x", ["x", "x", "x", " x"]);
    assert_charsets("a/b; charset\x0B=\x0Bx", ["x", NONE, NONE, NONE]);
}

#[test]
fn quotes_around_the_charset() {
    assert_charsets("a/b; charset='x y'", ["x y", "x y", "'x", "'x y'"]);
    assert_charsets("a/b; charset=\"x", [NONE, NONE, "x", "x"]);
    assert_charsets(r#"a/b; charset="x\"y""#, ["x\\", "x\\", "x\"y", "x\"y"]);
}

#[test]
fn where_a_bare_charset_ends() {
    assert_charsets("a/b; charset=x;c=d", ["x;c=d", "x", "x", "x"]);
    assert_charsets("a/b; charset=x y ;c=d", ["x", "x", "x", "x y"]);
}

#[test]
fn parsers_and_serializers() {
    let labels = |line| [Profile::Whatwg2014, Profile::Whatwg].map(|profile| supplied(profile, &[line]));
    assert_eq!(labels("a(/b)"), ["a(/b)", NONE]);
    assert_eq!(labels("a/b;c(=d;flag"), [r#"a/b;c(="d";flag"#, "a/b"]);
    assert_eq!(labels("a/b;z=\"1\";y=\"2 3\""), [r#"a/b;y="2 3";z="1""#, r#"a/b;z=1;y="2 3""#]);
    let long = format!("a/{}", "b".repeat(200));
    assert_eq!(labels(&long), [NONE, &long]);
}
