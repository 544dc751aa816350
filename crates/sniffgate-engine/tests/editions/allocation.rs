//! Reading an ordinary label and sniffing allocate nothing.

use std::hint::black_box;

use crate::*;

#[test]
fn no_profile_allocates_in_any_context() {
    let labels: [&[&str]; 7] = [
        &[],
        &["text/plain; charset=UTF-8"],
        &["text/html; charset=\"utf-8\""],
        &["image/gif", "Content-Encoding: gzip", "Server: example"],
        &["video/mp4; codecs=\"avc1, mp4a\""],
        &["application/json", "X-Content-Type-Options: nosniff"],
        &["invalid"],
    ];
    let (text, feed) = ("text ".repeat(400), with_uris("<?xml?><rdf:RDF xmlns='{rss}' xmlns:r='{rdf}'>"));
    let bodies = [&b""[..], b" <html>", PNG, text.as_bytes(), feed.as_bytes(), &mp3(b"\xFF\xFB\x90\0", 417)];

    let counted = allocation_counter::measure(|| {
        for (&profile, lines) in Profile::ALL.iter().flat_map(|profile| labels.map(|lines| (profile, lines)))
        {
            let head = head(lines);
            let label = Label::read(profile, &head);
            black_box(label.charset());
            for (&context, body) in Context::ALL.iter().flat_map(|context| bodies.map(|body| (context, body)))
            {
                let sniffer = Sniffer::new(&label).with_context(context);
                black_box(sniffer.sniff(Prefix::complete(body)).unwrap().essence(&label));
                black_box(sniffer.trace(Prefix::partial(body), |step| _ = black_box(step)).ok());
            }
        }
    });
    assert_eq!(counted.count_total, 0);
}

#[test]
fn a_repeated_field_does_allocate() {
    assert_ne!(allocation_counter::measure(|| drop(black_box(head(&[TEXT, HTML])))).count_total, 0);
}
