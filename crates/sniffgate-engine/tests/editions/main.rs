//! The editions of the standard, through the public API.

mod allocation;
mod contexts;
mod differences;
mod earliest;
mod errata;
mod feeds;
mod invariants;
mod labels;
mod mime_types;
mod properties;
mod signatures;
mod trace;
mod wpt;

use sniffgate_engine::{Context, Head, Label, Prefix, Profile, Sniffer};

/// The four texts, oldest first.
const EDITIONS: [Profile; 4] =
    [Profile::Html5_2007, Profile::Html5_2008, Profile::Whatwg2014, Profile::Whatwg];

const BINARY: &str = "application/octet-stream";
const TEXT: &str = "text/plain";
const HTML: &str = "text/html";
const RSS: &str = "application/rss+xml";
const ATOM: &str = "application/atom+xml";
/// Stands for no type, or no charset.
const NONE: &str = "-";

const PNG: &[u8] = b"\x89PNG\r\n\x1A\n";
const RDF_URI: &str = "http://www.w3.org/1999/02/22-rdf-syntax-ns#";
const RSS_URI: &str = "http://purl.org/rss/1.0/";

/// A head from lines such as `text/html`, which is a `Content-Type`, or `X-Content-Type-Options: nosniff`.
fn head<'a>(lines: &[&'a str]) -> Head<'a> {
    let mut head = Head::new();
    for line in lines {
        let (name, value) = line.split_once(": ").unwrap_or(("Content-Type", line));
        head.push(name, value.as_bytes());
    }
    head
}

fn sniffer(profile: Profile, lines: &[&str]) -> Sniffer {
    Sniffer::new(&Label::read(profile, &head(lines)))
}

/// The essence that a whole response computes to.
fn computed_in(context: Context, profile: Profile, head: &Head<'_>, body: &[u8]) -> String {
    let label = Label::read(profile, head);
    let verdict = Sniffer::new(&label).with_context(context).sniff(Prefix::complete(body)).unwrap();
    verdict.essence(&label).unwrap_or(NONE.into()).into_owned()
}

fn computed(profile: Profile, lines: &[&str], body: impl AsRef<[u8]>) -> String {
    computed_in(Context::Browsing, profile, &head(lines), body.as_ref())
}

/// Checks what each of the [`EDITIONS`] computes.
#[track_caller]
fn assert_editions(lines: &[&str], body: impl AsRef<[u8]>, expected: [&str; 4]) {
    let body = body.as_ref();
    let found = EDITIONS.map(|profile| computed(profile, lines, body));
    assert_eq!(found, expected, "{lines:?} on \"{}\"", body.escape_ascii());
}

/// The serialized label.
fn supplied(profile: Profile, lines: &[&str]) -> String {
    Label::read(profile, &head(lines)).mime_type().map_or(NONE.into(), ToString::to_string)
}

/// Checks the charset that each of the [`EDITIONS`] finds.
#[track_caller]
fn assert_charsets(line: &str, expected: [&str; 4]) {
    let head = head(&[line]);
    let charset =
        |profile| Label::read(profile, &head).charset().map(|bytes| String::from_utf8(bytes.into()));
    assert_eq!(
        EDITIONS.map(|profile| charset(profile).map_or(NONE.into(), Result::unwrap)),
        expected,
        "{line:?}"
    );
}

/// `start`, zeros up to `offset`, and `end`.
fn spaced(start: &[u8], offset: usize, end: &[u8]) -> Vec<u8> {
    [start, &vec![0; offset - start.len()], end].concat()
}

/// Two MP3 frame headers, `size` bytes apart.
fn mp3(header: &[u8; 4], size: usize) -> Vec<u8> {
    spaced(header, size, header)
}

/// Puts the two namespaces in place of `{rdf}` and `{rss}`.
fn with_uris(template: &str) -> String {
    template.replace("{rdf}", RDF_URI).replace("{rss}", RSS_URI)
}
