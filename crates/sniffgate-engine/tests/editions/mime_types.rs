//! The two parsers and serializers, the groups, and minimizing.

use std::borrow::Cow;

use sniffgate_engine::MimeType;

use crate::NONE;

#[test]
fn today_parses_and_serializes() {
    let cases = [
        ("\r\n\t A/B \n; C=D \r", "a/b;c=D"),
        ("a/b;;c;=d;e=;f= ;g =h;i=j", "a/b;i=j"),
        ("a/b;c=1;C=2;d=3", "a/b;c=1;d=3"),
        ("a/b;c=\x7F;c=\"\0\";c=2", "a/b;c=2"),
        ("a/b;c=\"d;e\"f=g;h=\"\"", "a/b;c=\"d;e\";h=\"\""),
        (r#"a/b;c="\d\\\"";e="f\"#, r#"a/b;c="d\\\"";e="f\\""#),
        ("a/b;c= d\te\"", "a/b;c=\" d\te\\\"\""),
        ("", NONE),
        ("a", NONE),
        ("/b", NONE),
        ("a/", NONE),
        ("a/;b", NONE),
        ("a /b", NONE),
        ("a/ b", NONE),
        ("a/b c", NONE),
        ("a/b/c", NONE),
        ("\x0Ca/b", NONE),
    ];
    for (input, expected) in cases {
        let parsed = MimeType::parse(input.as_bytes());
        assert_eq!(parsed.map_or(NONE.into(), |parsed| parsed.to_string()), expected, "{input:?}");
    }
}

#[test]
fn a_token_is_letters_digits_and_fifteen_marks() {
    for byte in 0..=u8::MAX {
        let is_token = byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte);
        assert_eq!(MimeType::parse(&[b'a', byte, b'a', b'/', b'b']).is_ok(), is_token, "{byte:#04x}");
    }
}

#[test]
fn the_edition_of_2014_parses_and_serializes() {
    let cases = [
        ("\x0C A ;/B", "a ;/b"),
        ("a/", "a/"),
        ("a/b junk \"c;d=e\" more;f=g", r#"a/b;f="g""#),
        ("a/b junk\"c;d=e", r#"a/b;d="e""#),
        ("a/b;Z=1;y=2;z=3;A", r#"a/b;y="2";z="3";a"#),
        ("a/b;c=1;c", r#"a/b;c="1""#),
        ("a/b;=c;d=", r#"a/b;="c";d="""#),
        (r#"a/b;c= "d\"e"f;g="h\"#, r#"a/b;c="d\"e";g="h\\""#),
        ("a/b; ", "a/b"),
        ("", NONE),
        ("a", NONE),
    ];
    for (input, expected) in cases {
        let parsed = MimeType::parse_2014(input.as_bytes());
        assert_eq!(parsed.map_or(NONE.into(), |parsed| parsed.to_string()), expected, "{input:?}");
    }
}

#[test]
fn bytes_over_7f_are_latin_1() {
    let mime_type = MimeType::parse_2014(b"a/\xC3\xA9;\xE9=\xFF").unwrap();
    assert_eq!(mime_type.essence(), "a/Ã©");
    assert_eq!(mime_type.parameter("é").as_deref(), Some(&b"\xFF"[..]));
    assert_eq!(mime_type.to_string(), "a/Ã©;é=\"ÿ\"");
    assert_eq!(format!("{:?}", MimeType::parse(b"a/b;c=\xFF").unwrap()), r#"MimeType("a/b;c=\"\xff\"")"#);
}

#[test]
fn what_needs_no_change_is_borrowed() {
    let mime_type = MimeType::parse(b"a/b;C=\"d\"").unwrap();
    assert!(matches!(mime_type.essence(), Cow::Borrowed("a/b")));
    assert!(matches!(mime_type.parameter("c"), Some(Cow::Borrowed(b"d"))));
    assert_eq!(mime_type.parameter("C"), mime_type.parameter("c"));
}

#[test]
fn types_are_equal_when_they_serialize_alike() {
    assert_eq!(MimeType::parse(b"A/B; c=\"d\""), MimeType::parse(b"a/b;c=d"));
    assert_ne!(MimeType::parse(b"a/b;c=D"), MimeType::parse(b"a/b;c=d"));
}

#[test]
fn an_error_says_why() {
    assert_eq!(MimeType::parse(b"/b").unwrap_err().to_string(), "not a MIME type: the type is empty");
}

/// The standard's names for the groups that a type is in.
pub fn groups(mime_type: &MimeType<'_>) -> Vec<&'static str> {
    let all = [
        ("image", mime_type.is_image()),
        ("audio or video", mime_type.is_audio_or_video()),
        ("font", mime_type.is_font()),
        ("ZIP-based", mime_type.is_zip_based()),
        ("archive", mime_type.is_archive()),
        ("XML", mime_type.is_xml()),
        ("HTML", mime_type.is_html()),
        ("scriptable", mime_type.is_scriptable()),
        ("JavaScript", mime_type.is_javascript()),
        ("JSON", mime_type.is_json()),
    ];
    all.into_iter().filter_map(|(name, is_in)| is_in.then_some(name)).collect()
}

#[test]
fn groups_and_minimized_forms() {
    let cases: [(&str, &[&str], &str); 16] = [
        ("IMAGE/png", &["image"], "image/png"),
        ("image/svg+XML", &["image", "XML", "scriptable"], "image/svg+xml"),
        ("text/xml", &["XML", "scriptable"], "application/xml"),
        ("text/html", &["HTML", "scriptable"], ""),
        ("application/pdf", &["scriptable"], ""),
        ("application/ogg", &["audio or video"], ""),
        ("font/collection", &["font"], ""),
        ("application/zip", &["ZIP-based", "archive"], ""),
        ("application/epub+zip", &["ZIP-based"], ""),
        ("application/x-gzip", &["archive"], ""),
        ("text/livescript", &["JavaScript"], "text/javascript"),
        ("application/json", &["JSON"], "application/json"),
        ("text/json", &["JSON"], "application/json"),
        ("application/geo+json", &["JSON"], "application/json"),
        ("images/xml;a=+xml", &[], ""),
        ("a/b", &[], ""),
    ];
    for (input, expected, minimized) in cases {
        let mime_type = MimeType::parse(input.as_bytes()).unwrap();
        assert_eq!(groups(&mime_type), expected, "{input}");
        assert_eq!(mime_type.minimize(|essence| essence == "image/png"), minimized, "{input}");
    }
}
