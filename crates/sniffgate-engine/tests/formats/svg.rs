//! SVG, however its prolog is written.

use sniffgate_engine::format::{Content, Format, describe};

use crate::{bytes_needed, content, essence, unicode_forms, utf16};

const SVG: Content = Content::Suggested(Format::SVG);

const PROLOGS: &[&str] = &[
    "",
    " \t\r\n",
    r#"<?xml version="1.0" encoding="UTF-8" standalone="no"?>"#,
    "<!-- <html> is not the root, nor is -> or -- the end. Привет ℾ -->\n<!---->",
    r#"<?xml version="1.0"?><?xml-stylesheet href="a>b.css"?>"#,
    r#"<!DOCTYPE svg PUBLIC "-//W3C//DTD SVG 1.1//EN" "http://www.w3.org/Graphics/SVG/1.1/DTD/svg11.dtd">"#,
    r#"<!DOCTYPE svg [<!ENTITY a "]><b>"> <!ENTITY c ']>"'><!-- it's ]> --><?pi ]> " ?> ] >"#,
    r#"<!DOCTYPE svg SYSTEM "a>[b">"#,
    "<!DOCTYPE drawing[<!ELEMENT svg ANY>]>",
    r#"<?xml version="1.0"?><!DOCTYPE html>"#,
];

const ROOTS: &[&str] = &[
    r#"<svg xmlns="http://www.w3.org/2000/svg">"#,
    "<svg\r\n  xmlns:xlink = 'a'>",
    "<svg>\n<g/>",
    "<svg />",
    r#"<svg:svg xmlns:svg="http://www.w3.org/2000/svg">"#,
    r#"<ns_0.é-a:svg width="1">"#,
];

#[test]
fn any_prolog_may_come_before_the_root() {
    for prolog in PROLOGS {
        for root in ROOTS {
            let with_bom = format!("\u{FEFF}{prolog}{root}");
            assert_eq!(content(&with_bom.as_bytes()[3..]), SVG, "{with_bom}");
            assert_eq!(content(with_bom.as_bytes()), SVG, "{with_bom}");
            assert_eq!(content(&utf16(&with_bom, u16::to_le_bytes)), SVG, "{with_bom}");
            assert_eq!(content(&utf16(&with_bom, u16::to_be_bytes)), SVG, "{with_bom}");
        }
    }
}

#[test]
fn utf_16_needs_no_bom() {
    let drawing = r#"<?xml version="1.0" encoding="UTF-16"?><svg width="1"/>"#;
    assert_eq!(content(&utf16(drawing, u16::to_le_bytes)), SVG);
    assert_eq!(content(&utf16(drawing, u16::to_be_bytes)), SVG);
}

#[test]
fn a_doctype_or_a_tag_settles_it_when_the_window_ends_first() {
    let long = " ".repeat(600);
    for drawing in [
        format!("<!DOCTYPE svg [{long}]><svg/>"),
        format!("<!DOCTYPE svg:svg><!--{long}--><svg:svg/>"),
        format!("<svg{long}/>"),
    ] {
        assert_eq!(content(drawing.as_bytes()), SVG, "{drawing}");
    }
    assert_eq!(content(format!("<?xml ?><!--{long}--><svg/>").as_bytes()), Content::Markup("text/xml"));
    assert_eq!(content(format!("<?xml ?><!DOCTYPE a [{long}]><a/>").as_bytes()), Content::Markup("text/xml"));
}

#[test]
fn svg_anywhere_but_at_the_root_is_not_svg() {
    for document in [
        "<html><svg width='1'/>",
        "<!DOCTYPE html><svg width='1'/>",
        "<!DOCTYPE HTML><svg width='1'/>",
        "<!doctype html><svg width='1'/>",
        "<!DOCTYPE svg><html lang='en'>",
        "<!DOCTYPE svg>",
        "<!-- <svg width='1'/> --><p>",
        "<?xml version='1.0'?><doc><svg width='1'/></doc>",
        "<svgx width='1'/>",
        "<svg-icon name='a'/>",
        "<svg:g id='a'/>",
        "<SVG width='1'/>",
        "svg width='1'/>",
        "Use <svg width='1'/> for that",
        "<svg> is the root element",
        "<svg is how it starts",
        "<svg/path",
        "<svg ",
        "<!-- \0 --><svg/>",
        // The low bytes of these code units spell a tag.
        "\u{13C}\u{173}\u{176}\u{167}\u{12F}\u{13E}",
    ] {
        for bytes in unicode_forms(document) {
            assert_eq!(essence(content(&bytes)), None, "{document}");
        }
    }
}

#[test]
fn markup_waits_only_while_an_svg_root_may_follow() {
    for (decisive, essence) in [
        ("<html>", "text/html"),
        ("<script>", "text/html"),
        ("<!DOCTYPE html>", "text/html"),
        ("<!doctype html>", "text/html"),
        ("<!-- a --><p>", "text/html"),
        ("<?xml version='1.0'?>\n<feed ", "text/xml"),
    ] {
        let document = format!("{decisive}and so on");
        assert_eq!(content(document.as_bytes()), Content::Markup(essence));
        assert_eq!(
            bytes_needed(document.as_bytes(), |prefix| describe(prefix).is_ok()),
            Some(decisive.len())
        );
    }
}
