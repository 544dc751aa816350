//! Every row of the tables, with every byte of it put to the test.

use crate::*;

/// A shortest resource, in which `?` can be any byte, with its type and the first of [`EDITIONS`] to know it.
const ROWS: [(&[u8], &str, usize); 19] = [
    (b"%PDF-", "application/pdf", 0),
    (b"%!PS-Adobe-", "application/postscript", 0),
    (b"GIF87a", "image/gif", 0),
    (b"GIF89a", "image/gif", 0),
    (PNG, "image/png", 0),
    (b"\xFF\xD8\xFF", "image/jpeg", 0),
    (b"BM", "image/bmp", 0),
    (b"\0\0\x01\0", "image/x-icon", 2),
    (b"RIFF????WEBPVP", "image/webp", 2),
    (b"FORM????AIFF", "audio/aiff", 2),
    (b"ID3", "audio/mpeg", 2),
    (b"OggS\0", "application/ogg", 2),
    (b"MThd\0\0\0\x06", "audio/midi", 2),
    (b"RIFF????AVI ", "video/avi", 2),
    (b"RIFF????WAVE", "audio/wave", 2),
    (b"\0\0\0\x0Cftypmp4?", "video/mp4", 2),
    (b"\x1F\x8B\x08", "application/x-gzip", 2),
    (b"PK\x03\x04", "application/zip", 2),
    (b"Rar!\x1A\x07\0", "application/x-rar-compressed", 2),
];

#[test]
fn every_byte_of_a_row_counts_unless_it_is_masked() {
    for (body, essence, since) in ROWS {
        for (edition, profile) in EDITIONS.into_iter().enumerate() {
            let matches = |body: &[u8]| computed(profile, &[], body) == essence;
            assert_eq!(matches(body), edition >= since, "{profile}: {essence}");
            assert!(
                !matches(&body[..body.len() - 1]) && !matches(&[b" ", body].concat()),
                "{profile}: {essence}"
            );
            for index in 0..body.len() {
                let mut changed = body.to_vec();
                changed[index] ^= 0x20;
                assert_eq!(
                    matches(&changed),
                    edition >= since && body[index] == b'?',
                    "{essence} at {index}"
                );
            }
        }
    }
}

#[test]
fn seventeen_openers_are_html_before_a_space_or_a_bracket() {
    let names = "!DocType HTML,html,HEAD,script,iframe,h1,div,font,table,a,style,title,b,body,br,p,!--";
    for name in names.split(',') {
        for (after, essence) in
            [(" ", HTML), (">", HTML), ("", TEXT), ("\t", TEXT), ("/>", TEXT), ("x>", TEXT)]
        {
            assert_eq!(computed(Profile::Whatwg, &[], format!("\n<{name}{after}")), essence, "{name}{after}");
        }
    }
}

#[test]
fn mp4_needs_a_whole_box_with_an_mp4_brand() {
    let is_mp4 = |body: &[u8]| computed(Profile::Whatwg, &[], body) == "video/mp4";
    assert!(is_mp4(b"\0\0\0\0ftypmp42"));
    assert!(is_mp4(b"\0\0\0\x14ftypisom....mp41"));
    assert!(is_mp4(b"\0\0\0\x18ftypisom....avc1mp41"));
    assert!(is_mp4(&spaced(b"\0\0\x05\xA4ftypisom", 1440, b"mp41")));
    assert!(!is_mp4(&spaced(b"\0\0\x05\xA8ftypmp42", 1444, b"mp41")), "longer than the window");
    assert!(!is_mp4(b"\0\0\0\x14ftypmp42....mp4"), "longer than the resource");
    assert!(!is_mp4(b"\0\0\0\x0Eftypmp42.."), "not a multiple of four");
    assert!(!is_mp4(b"\0\0\0\x14ftypisommp41avc1"), "in the version");
    assert!(!is_mp4(b"\0\0\0\x14ftypisom.....mp4"), "between brands");
    assert!(!is_mp4(b"\0\0\0\x14ftypisom....avc1mp41"), "past the box");
    assert_eq!(computed(Profile::Whatwg, &[], spaced(b"\0\0\x01\0ftypmp42", 256, b"")), "image/x-icon");
}
