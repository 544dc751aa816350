//! Whole exchanges, event by event, as every host reports them.

use http::{Method, Request};
use sniffgate_policy::{Decoding, Edit, Exchange, PolicyBuilder, Skipped, Step, Step::*};

use self::Event::*;
use crate::support::*;

#[derive(Debug)]
enum Event<'a> {
    Head(Origin),
    Bytes(&'a [u8]),
    End,
    Fail,
    Answer(Origin),
    NoAnswer,
    TimeOut,
}

/// What a host can do, beyond moving heads and bytes.
#[derive(Clone, Copy)]
enum Host {
    Plain,
    Probes,
    /// It probes, and its client may undo a content coding.
    Fetch,
}

struct Row<'a> {
    name: &'a str,
    host: Host,
    settings: PolicyBuilder,
    request: Request<()>,
    /// Each with the step that must follow it.
    events: Vec<(Event<'a>, Step)>,
    /// The summary of the head that is sent, and then `no-store` if it may not be cached.
    sent: &'a str,
    skipped: Option<Skipped>,
}

const GUESSED: &str = "application/octet-stream attachment sandbox no-store";

fn get() -> Request<()> {
    Request::get("/key").body(()).unwrap()
}

fn get_with(name: &str, value: &str) -> Request<()> {
    Request::get("/key").header(name, value).body(()).unwrap()
}

fn stored(label: &str) -> Origin {
    labelled(label).with("etag", "\"v1\"")
}

/// A GET by default settings, on a host that probes.
fn row<'a>(
    name: &'a str,
    events: Vec<(Event<'a>, Step)>,
    sent: &'a str,
    skipped: Option<Skipped>,
) -> Row<'a> {
    Row { name, host: Host::Probes, settings: guard(), request: get(), events, sent, skipped }
}

/// A later range of a vaguely labelled file, whose head wants a probe.
fn range<'a>(
    name: &'a str,
    rest: Vec<(Event<'a>, Step)>,
    sent: &'a str,
    skipped: Option<Skipped>,
) -> Row<'a> {
    let mut events = vec![(Head(stored(OCTETS).range("bytes 600-699/9000")), Probe)];
    events.extend(rest);
    Row { request: get_with("range", "bytes=600-699"), ..row(name, events, sent, skipped) }
}

fn start() -> Event<'static> {
    Answer(stored(OCTETS).range("bytes 0-511/9000"))
}

#[track_caller]
fn run<'a>(rows: impl IntoIterator<Item = Row<'a>>) {
    for Row { name, host, settings, mut request, events, sent, skipped } in rows {
        let (mut exchange, _) = Exchange::begin(&settings.build(), &mut request);
        if !matches!(host, Host::Plain) {
            exchange.prepare_probe(&request);
        }
        if matches!(host, Host::Fetch) {
            exchange.expect(Decoding::WorkerdFetch);
        }
        assert_eq!(exchange.step(), Forward, "{name}");

        let mut headers = <_>::default();
        for (index, (event, step)) in events.into_iter().enumerate() {
            match event {
                Head(origin) => {
                    exchange.response(origin.status, &origin.headers);
                    headers = origin.headers;
                }
                Bytes(data) => exchange.feed(data),
                End => exchange.end(),
                Fail => exchange.fail(),
                Answer(origin) => exchange.probe_answered(origin.status, &origin.headers),
                NoAnswer => exchange.probe_failed(),
                TimeOut => exchange.time_out(),
            }
            assert_eq!(exchange.step(), step, "{name}, after event {index}");
        }

        let decision = exchange.decide();
        decision.apply(&mut headers);
        let head = Sent { headers, decision };
        let summary = format!("{} {}", head.summary(), head.get("cache-control"));
        assert_eq!((summary.trim(), head.decision.skipped()), (sent, skipped), "{name}");
    }
}

#[test]
fn a_head_waits_for_its_body_only_while_that_can_tell_more() {
    let vague = || (Head(stored(OCTETS)), Read);
    let (timeout, error) = (Some(Skipped::Timeout), Some(Skipped::Error));
    run([
        row(
            "a label that settles it",
            vec![(Head(stored("text/event-stream")), Send)],
            "text/event-stream",
            None,
        ),
        row("one piece", vec![vague(), (Bytes(PNG), Send)], "image/png", None),
        row("pieces", vec![vague(), (Bytes(&PNG[..3]), Read), (Bytes(&PNG[3..]), Send)], "image/png", None),
        row("a short file", vec![vague(), (Bytes(TEXT), Read), (End, Send)], UTF8, None),
        row("no bytes in time", vec![vague(), (TimeOut, Send)], GUESSED, timeout),
        row(
            "late bytes",
            vec![vague(), (Bytes(&PNG[..3]), Read), (TimeOut, Send), (Bytes(&PNG[3..]), Send), (End, Send)],
            GUESSED,
            timeout,
        ),
        row("a host that stops early", vec![vague(), (Bytes(&PNG[..3]), Read)], GUESSED, timeout),
        row(
            "an error in the body",
            vec![vague(), (Bytes(TEXT), Read), (Fail, Send), (End, Send)],
            GUESSED,
            error,
        ),
        row(
            "trouble after the answer",
            vec![vague(), (Bytes(PNG), Send), (Fail, Send), (TimeOut, Send)],
            "image/png",
            None,
        ),
        row(
            "interim heads",
            vec![(Head(labelled("").status(103)), Pass), (TimeOut, Pass), vague(), (Bytes(PNG), Send)],
            "image/png",
            None,
        ),
        row("no head", vec![(Bytes(PNG), Forward), (End, Forward), (TimeOut, Forward)], GUESSED, error),
        Row {
            settings: observe(),
            ..row("observing", vec![(Head(stored("text/html")), Send)], "text/html", None)
        },
    ]);
}

#[test]
fn a_probe_is_sent_once_and_only_its_own_answer_counts() {
    let partial = Some(Skipped::Partial);
    let timeout = Some(Skipped::Timeout);
    let other_version = Answer(labelled("").with("etag", "\"v2\""));
    let middle = || vec![(Head(stored(OCTETS).range("bytes 600-699/9000")), Send)];
    let empty_gzip = encode("gzip", b"");
    let unprobed = |name| Row { events: middle(), ..range(name, vec![], GUESSED, partial) };
    run([
        range("answered", vec![(start(), ReadProbe), (Bytes(PNG), Send)], "image/png", None),
        range(
            "the range's own bytes meanwhile",
            vec![(Bytes(HTML), Probe), (End, Probe), (Fail, Probe), (start(), ReadProbe), (Bytes(PNG), Send)],
            "image/png",
            None,
        ),
        range("failed", vec![(NoAnswer, Send), (start(), Send), (Bytes(PNG), Send)], GUESSED, partial),
        range("refused", vec![(Answer(stored("").status(403)), Send)], GUESSED, partial),
        range("about another version", vec![(other_version, Send)], GUESSED, partial),
        range("empty", vec![(Answer(stored(OCTETS)), ReadProbe), (End, Send)], GUESSED, partial),
        range(
            "empty once decoded, whatever may follow",
            vec![
                (Answer(stored(OCTETS).with("content-encoding", "gzip")), ReadProbe),
                (Bytes(&empty_gzip), Send),
            ],
            GUESSED,
            partial,
        ),
        range("broken off", vec![(start(), ReadProbe), (Fail, Send)], GUESSED, partial),
        range("a late head", vec![(TimeOut, Send), (start(), Send)], GUESSED, timeout),
        range(
            "late bytes",
            vec![(start(), ReadProbe), (TimeOut, Send), (Bytes(PNG), Send)],
            GUESSED,
            timeout,
        ),
        Row { host: Host::Plain, ..unprobed("a host that cannot") },
        Row { settings: guard().probe(false), ..unprobed("switched off") },
        Row {
            events: vec![
                (Head(stored(OCTETS).range("bytes 0-2/9000")), Read),
                (Bytes(&PNG[..3]), Read),
                (End, Probe),
                (start(), ReadProbe),
                (Bytes(PNG), Send),
            ],
            ..range("a first range that is too short", vec![], "image/png", None)
        },
        Row {
            request: Request::head("/key").body(()).unwrap(),
            ..row(
                "a HEAD",
                vec![(Head(stored(OCTETS)), Probe), (start(), ReadProbe), (Bytes(PNG), Send)],
                "image/png",
                None,
            )
        },
    ]);
}

#[test]
fn a_304_is_probed_only_for_the_fields_of_an_active_file() {
    let not_modified = |name, label, events: Vec<_>, first, sent| Row {
        request: get_with("if-none-match", "\"v1\""),
        ..row(
            name,
            [(Head(stored(label).status(304)), first)].into_iter().chain(events).collect(),
            sent,
            None,
        )
    };
    run([
        not_modified("passive", "text/css", vec![], Send, ""),
        not_modified(
            "active",
            "text/html",
            vec![(Answer(stored("text/html")), Send)],
            Probe,
            "attachment sandbox",
        ),
        not_modified(
            "active, with no answer",
            "text/html",
            vec![(NoAnswer, Send)],
            Probe,
            "attachment sandbox",
        ),
    ]);
}

#[test]
fn a_body_that_its_client_may_have_decoded_is_read_once() {
    let coded = |coding| stored(OCTETS).with("content-encoding", coding);
    for coding in ["gzip", "deflate", "zstd"] {
        let stored = encode(coding, PNG);
        let fetched = |events| Row { host: Host::Fetch, ..row(coding, events, "image/png", None) };
        let head = || (Head(coded(coding)), Read);
        run([
            fetched(vec![head(), (Bytes(b""), Read), (Bytes(PNG), Send)]),
            fetched(vec![head(), (Bytes(&stored[..1]), Read), (Bytes(&stored[1..]), Send)]),
            Row {
                host: Host::Fetch,
                ..range(
                    coding,
                    vec![(Answer(coded(coding)), ReadProbe), (Bytes(PNG), Send)],
                    "image/png",
                    None,
                )
            },
        ]);
    }
    let brotli = vec![(Head(coded("BR")), Read), (Bytes(PNG), Send)];
    run([Row { host: Host::Fetch, ..row("a coding without a signature", brotli, "image/png", None) }]);
    let as_stored = vec![(Head(coded("gzip")), Read), (Bytes(PNG), Send)];
    run([row("on another host", as_stored, SAVED, Some(Skipped::Encoding))]);
}

#[test]
fn an_exchange_tells_whether_a_body_has_come_decoded() {
    let packed = encode("gzip", PNG);
    // `pzstd` opens with a skippable frame, and zlib names a smaller window if it is given one.
    let after_a_skip = [b"\x50\x2A\x4D\x18\0\0\0\0", &*encode("zstd", PNG)].concat();
    let small_window = [b"\x48\x89", &encode("deflate", PNG)[2..]].concat();
    for (decoding, coding, body, is_decoded, served) in [
        (Decoding::Fetch, "gzip", PNG, true, "image/png"),
        (Decoding::Fetch, "GZIP, br", PNG, true, "image/png"),
        // The stored file is a `.gz`, which the origin has compressed once more.
        (Decoding::Fetch, "gzip", &packed, true, "application/gzip"),
        (Decoding::Fetch, "gzip, aws-chunked", &packed, false, "image/png"),
        (Decoding::Fetch, "zstd", PNG, true, "image/png"),
        (Decoding::Fetch, "zstd", &encode("zstd", PNG), false, "image/png"),
        (Decoding::Unknown, "gzip", PNG, true, "image/png"),
        (Decoding::Unknown, "gzip", &packed, false, "image/png"),
        (Decoding::Unknown, "zstd", &after_a_skip, false, "image/png"),
        (Decoding::Unknown, "deflate", &small_window, false, "image/png"),
        (Decoding::Unknown, "deflate", b"x,y\n1,2\n", true, "text/plain"),
        (Decoding::Never, "gzip", PNG, false, OCTETS),
    ] {
        let (mut exchange, _) = Exchange::begin(&guard().build(), &mut get());
        let head = stored(OCTETS).with("content-encoding", coding);
        exchange.expect(decoding);
        exchange.response(head.status, &head.headers);
        exchange.feed(body);
        exchange.end();
        let found = (exchange.is_body_decoded(), exchange.decide());
        assert_eq!((found.0, found.1.served_type()), (is_decoded, Some(served)), "{decoding:?} {coding}");
    }
}

#[test]
fn the_probe_is_made_of_the_edited_request() {
    let mut request = get_with("if-none-match", "\"v1\"");
    let (mut exchange, edits) = Exchange::begin(&guard().revalidate(false).build(), &mut request);
    assert_eq!((edits, request.headers().len()), (vec![Edit::Remove(http::header::IF_NONE_MATCH)], 0));
    assert!(exchange.prepare_probe(&request).is_none());

    let probe =
        exchange.prepare_probe(&Request::head("/key").header("cookie", "a").body(()).unwrap()).unwrap();
    assert_eq!(probe.method(), Method::GET);
    let fields = labelled("").with("cookie", "a").with("range", "bytes=0-511").with("sniff-probe", "?1");
    assert_eq!(*probe.headers(), fields.headers);
}
