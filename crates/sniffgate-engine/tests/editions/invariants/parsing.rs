//! What must hold for any label.

use sniffgate_engine::{Head, Label, MimeType, Profile};

/// Checks that both parsers read their own serialization of `input` as the same type.
pub fn assert_round_trips(input: &[u8]) {
    for is_2014 in [false, true] {
        let parse = |input| if is_2014 { MimeType::parse_2014(input) } else { MimeType::parse(input) };
        let Ok(first) = parse(input) else { continue };
        let serialized = first.to_bytes();
        let second = parse(&serialized).expect("a serialization parses");
        assert_eq!(second.to_bytes(), serialized);
        assert_eq!(second.essence(), first.essence());
        assert!(second.parameters().eq(first.parameters()));
        for (name, value) in first.parameters() {
            assert_eq!(first.parameter(&name), value, "{name}");
        }
    }
}

/// Checks every profile's reading of these `Content-Type` lines, and that today's is that of one joined line.
pub fn assert_reads(lines: &[&[u8]]) {
    let joined = lines.iter().map(|line| trim(line)).collect::<Vec<_>>().join(&b", "[..]);
    let (mut apart, mut together) = (Head::new(), Head::new());
    lines.iter().for_each(|line| apart.push("Content-Type", line));
    // An empty value counts for nothing, but keeps this head off the fast path.
    together.push("Content-Type", b"");
    together.push("Content-Type", &joined);

    for &profile in Profile::ALL {
        let label = Label::read(profile, &apart);
        let Some(mime_type) = label.mime_type() else {
            assert_eq!(label.charset(), None);
            continue;
        };
        assert!(mime_type.to_string().starts_with(&*mime_type.essence()));
        assert!(!mime_type.essence().bytes().any(|byte| byte.is_ascii_uppercase()));
        assert!(label.charset().is_none_or(|charset| charset.len() < joined.len()));
    }

    let today = Label::read(Profile::Whatwg, &apart);
    assert_eq!(today.mime_type(), Label::read(Profile::Whatwg, &together).mime_type());
    if let Some(mime_type) = today.mime_type() {
        // What the Layer sends on must read as what it read.
        let serialized = mime_type.to_bytes();
        let mut resent = Head::new();
        resent.push("Content-Type", &serialized);
        assert_eq!(Label::read(Profile::Whatwg, &resent).mime_type(), Some(mime_type));
    }
}

fn trim(mut line: &[u8]) -> &[u8] {
    while let [b'\t' | b'\n' | b'\r' | b' ', rest @ ..] | [rest @ .., b'\t' | b'\n' | b'\r' | b' '] = line {
        line = rest;
    }
    line
}
