//! What must hold for any input. The property tests and the fuzz targets both call these.

use std::fmt::Debug;

use sniffgate_engine::{Answer, Context, Head, Label, MimeType, Prefix, Profile, Sniffer, Window};

/// Checks that `ask` has one answer for `body` however it is cut, which bytes past the window do not change.
pub fn assert_streams<T: Debug + PartialEq>(
    body: &[u8],
    window: Window,
    ask: impl Fn(Prefix<'_>) -> Answer<T>,
) {
    let last = ask(Prefix::complete(body));
    assert!(last.is_ok(), "a whole resource has no answer");
    if let Some(header) = body.get(..window.get()) {
        assert_eq!(ask(Prefix::partial(header)), last, "a full window is not final");
        assert_eq!(ask(Prefix::complete(header)), last, "the end of the resource counts past the window");
    }
    let mut decided = false;
    for length in 0..=body.len().min(window.get()) {
        let early = ask(Prefix::partial(&body[..length]));
        if early.is_ok() && !decided {
            assert_eq!(
                ask(Prefix::complete(&body[..length])),
                last,
                "the end after {length} bytes changes it"
            );
            decided = true;
        }
        assert!(!decided || early == last, "{early:?} after {length} bytes, but {last:?} in the end");
    }
}

/// Checks that a sniffer streams, and that its trace agrees with it.
pub fn assert_sniffs(profile: Profile, context: Context, window: Window, head: &Head<'_>, body: &[u8]) {
    let sniffer = Sniffer::new(&Label::read(profile, head)).with_context(context).with_window(window);
    assert_streams(body, window, |prefix| sniffer.sniff(prefix));

    let mut steps = Vec::new();
    let verdict = sniffer.trace(Prefix::complete(body), |step| steps.push(step));
    assert_eq!(verdict, sniffer.sniff(Prefix::complete(body)));
    assert_eq!(verdict.map(|verdict| verdict.rule()), Ok(sniffer.rule()));
    assert!(steps.last().is_some_and(|step| step.applied() && step.rule() == sniffer.rule()), "{steps:?}");
    for step in steps {
        assert!(step.bytes().is_none_or(|range| range.end <= window.get() && body.get(range).is_some()));
        let reason = step.to_string();
        assert!(!reason.is_empty() && reason.bytes().all(|byte| matches!(byte, b' '..=b'~')), "{reason:?}");
    }
}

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

    let essence = |head| Label::read(Profile::Whatwg, head).mime_type().map(MimeType::essence);
    assert_eq!(essence(&apart), essence(&together));
    if let Some(mime_type) = Label::read(Profile::Whatwg, &apart).mime_type() {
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
