//! Text is never taken for a format, and is ruled out early.

use sniffgate_engine::Window;
use sniffgate_engine::format::{Charset, Content, Text, describe, prove, text};

use crate::{bytes_needed, content, essence, streamed, unicode_forms};

/// Text that starts with as much of a signature as can be typed, in Latin-1 or another 8-bit encoding.
pub const DECEPTIVE: &[&[u8]] = &[
    b"BM",
    b"BMW sold more cars this year than ever before",
    b"ID3 tags in our archive need cleaning",
    b"ID3\tartist\ttitle\n",
    b"GIF87a",
    b"GIF89a=1;alert(document.domain)",
    b"GIF89a\r\n\t\x0c\x1b\r\n",
    b"RIFF....WAVEfmt ....",
    b"RIFF....WAVEfmt \t\t\t\t",
    b"RIFF....WEBPVP8 is a picture",
    b"RIFF....AVI LIST....hdrl",
    b"FORM....AIFFCOMM\t\t\t\t",
    b"OTTO von Bismarck was chancellor",
    b"true",
    b"true\n\tfalse\nnull\ntrue\nfalse\n",
    b"ttcf is the tag of a collection",
    b"wOFF and then some more words",
    b"wOF2 and then some more words",
    b"fLaC is how a FLAC file starts",
    b"OggS is how an Ogg page starts",
    b"MThd is how a MIDI file starts",
    b"BZh91AY&SY\t\t\t\t\t\t\t\t",
    b"....ftypmp42....mp42isom",
    b"\t\t\t\nftypisom\n",
    b"The free software movement",
    b"\r\n\r\nmoov",
    b"    mdat",
    b"PK is short for primary key",
    b"PK00PK",
    b"Rar!",
    b"RE~^ ",
    b"7z\xbc\xaf' is how it starts",
    b"II* Grade listed building",
    b"MM * 2",
    b"%PDF-",
    b"%PDF- is how a PDF starts\n",
    b"%PDF-x.y is the header\n",
    b"%PDF-17\n%",
    b"%PDF-1.7\nis the first line of every file that we write.\n",
    b"%PDF-1.7\n100% of our files start so.\n",
    b"%PDF-1.7 is the header that we write.\nobjects follow it.\n",
    b"%PDF-1.7 objects\n2 of them\n",
    b"%!PS-Adobe- is the start\n",
    b"%!PS-Adobe-3.0 is the start\n",
    b"Good morning, and welcome",
    b"MZ is the code of Mozambique",
    b"\x7fELF is how a program starts",
    b"\xca\xfe\xba\xbe is how a class starts",
    b"\xcf\xfa\xed\xfe is how Mach-O starts",
    b"CWS\tis the Canadian Wildlife Service",
    b"#!AMR\nis the first line",
    b"!<arch>\ndebian-binary comes first",
    b"AC1015 is the version",
    b"gimp xcf files are large",
    b"SQLite format 3 is stable",
    b"BLENDER is free software",
    b"MAC address table",
    b"GRIB files hold forecasts",
    b"#?RADIANCE\nopens an HDR picture",
    b"!<arch>\nopens a library",
    b"ply\nformat binary_little_endian 1.0\n",
    b"MATLAB 5.0 MAT-file, Platform: GLNXA64",
    b"root:x:0:0:root:/root:/bin/sh\n",
    b"root\0daemon\0bin\0",
    b"solid evidence is lacking",
    b"From: the editor\nSubject: this month\n",
    b"  0\nSECTION\n",
    b"WEBVTTs are captions",
    b"#EXTM3U8 is no tag",
    b"\x89PNG\r\n",
    b"(\xb5/\xfd is how zstd starts in Latin-1",
    b"\xff\xd8\xff\xe0 JFIF is how a photo looks in an editor",
    b"\xff\nis a letter in Dutch",
    b"\xff\xfb\x90d is how a song looks in an editor",
    // Windows-1251: "clear", "berry", "box".
    b"\xff\xf1\xed\xee \xe8 \xf2\xe5\xef\xeb\xee",
    b"\xff\xe3\xee\xe4\xe0 \xec\xe0\xeb\xe8\xed\xe0",
    b"\xff\xf9\xe8\xea \xf1\xf2\xee\xeb\xe0",
    b"\xff\xf2\x20 \xe1\xf3\xea\xe2\xe0",
    // Shift JIS, GBK, ISO-2022-JP, and ISO-2022-KR with its shift controls.
    b"\x89P\x82\xc6\x8bn",
    b"BM\xc4\xe3\xba\xc3\xa3\xac\xca\xc0\xbd\xe7",
    b"\x1b$B$3$s$K$A$O\x1b(B",
    b"\x1b$)C\x0e>H3gGO<<?d\x0f",
];

fn assert_no_format(bytes: &[u8]) {
    assert_eq!(essence(content(bytes)), None, "{}", bytes.escape_ascii());
}

#[test]
fn text_that_starts_like_a_format_is_none() {
    for &text in DECEPTIVE {
        assert_no_format(text);
        assert_no_format(&[text, &b" and so on.\n".repeat(50)].concat());
        let as_latin_1: String = text.iter().copied().map(char::from).collect();
        unicode_forms(&as_latin_1).iter().for_each(|bytes| assert_no_format(bytes));
    }
}

#[test]
fn wide_characters_that_spell_a_signature_are_none() {
    for text in [
        "＊注意：本日は休業です。\nよろしくお願いします。\n",
        "￣ー￣ 一二三四五六七八九十\n",
        "￢P ならば Q である。一方、\n",
        "\u{FFFD}\u{FFFD} was lost in conversion",
        "Āotearoa is a long white cloud, they say",
        "Ȁ has a double grave accent on top of it",
        "𐀀𐀁𐀂𐀃𐀄𐀅𐀆𐀇 is Linear B",
        "𠀀 is the first of the second plane",
        "䵂 and 䉍 are rare characters, to be sure",
        "謟 is rare too",
    ] {
        unicode_forms(text).iter().for_each(|bytes| assert_no_format(bytes));
    }
}

#[test]
fn two_frame_headers_in_text_prove_nothing() {
    let mut frame = b"\xff\xf3\x24\xe0".to_vec();
    frame.resize(48, b' ');
    assert_eq!(content(&frame.repeat(3)), Content::Text(None));
    frame[47] = 0;
    frame[46] = 0;
    assert!(matches!(content(&frame.repeat(3)), Content::Proved(_)));
}

#[test]
fn a_proof_is_ruled_out_within_the_first_word() {
    for (text, needed) in [
        (r#"{"a": 1}"#, 1),
        ("[1, 2]", 1),
        ("<html>", 1),
        ("\"quoted\"", 1),
        ("\nline", 1),
        ("# Title", 2),
        ("Привет", 2),
        ("\u{FEFF}text", 1),
        ("ok\n", 3),
        ("data: 1", 5),
        ("id,name", 3),
        ("The free software", 4),
        ("true\n", 5),
        ("ID3 tags", 4),
        ("Good morning", 5),
        ("MZ is a code", 4),
        ("#!/bin/sh", 3),
        ("BMW sold more cars", 14),
    ] {
        assert_eq!(bytes_needed(text.as_bytes(), |prefix| prove(prefix) == Ok(None)), Some(needed), "{text}");
    }
    assert_eq!(bytes_needed(&[b'a'; 600], |prefix| prove(prefix) == Ok(None)), Some(101));
}

#[test]
fn text_has_the_charset_that_its_bytes_show() {
    let cut_by_window = |last: &[u8]| [&[b'a'; 511], last].concat();
    for (bytes, charset) in [
        (b"".to_vec(), Some("utf-8")),
        (b"plain".to_vec(), Some("utf-8")),
        ("café".into(), Some("utf-8")),
        (cut_by_window("é".as_bytes()), Some("utf-8")),
        (cut_by_window(b"a\xff"), Some("utf-8")),
        (cut_by_window(b"\xff"), None),
        (b"caf\xe9".to_vec(), None),
        (b"caf\xe9 noir".to_vec(), None),
        (b"\xef\xbb\xbf<html>".to_vec(), Some("utf-8")),
        (b"\xff\xfea\0".to_vec(), Some("utf-16le")),
        (b"\xfe\xff\0a".to_vec(), Some("utf-16be")),
    ] {
        assert_eq!(content(&bytes), Content::Text(charset), "{}", bytes.escape_ascii());
    }
}

#[test]
fn one_binary_byte_inside_the_window_makes_it_binary() {
    let with_nul_at = |at| [&b"a b".repeat(200)[..at], b"\0"].concat();
    assert_eq!(content(&with_nul_at(511)), Content::Binary);
    assert_eq!(content(&with_nul_at(512)), Content::Text(Some("utf-8")));
    assert_eq!(bytes_needed(b"\0bin\x01\0\0\0\x01\x07\x01\x60", |prefix| describe(prefix).is_ok()), Some(10));
}

fn charset(bytes: &[u8]) -> Option<Charset> {
    streamed(bytes, Window::CLASSIC, text).map(Text::charset)
}

#[test]
fn a_charset_is_named_only_if_the_window_shows_it() {
    let cut_by_window =
        |start: &str, last: &[u8]| [start.as_bytes(), &vec![b'a'; 511 - start.len()], last].concat();
    for (bytes, expected) in [
        (b"".to_vec(), Charset::Ascii),
        (b"<p>\x1b[1mbold\x1b(B".to_vec(), Charset::Ascii),
        ("<p>café".into(), Charset::Utf8),
        (cut_by_window("", "é".as_bytes()), Charset::Ascii),
        (cut_by_window("é", "é".as_bytes()), Charset::Utf8),
        (b"caf\xe9".to_vec(), Charset::Other),
        (b"\x1b$B$3$s$K$A$O\x1b(B".to_vec(), Charset::Other),
        (b"\xef\xbb\xbfa".to_vec(), Charset::Utf8),
        (b"\xff\xfea\0".to_vec(), Charset::Utf16Le),
        (b"\xfe\xff\0a".to_vec(), Charset::Utf16Be),
        (b"\0\0\xfe\xff\0\0\0a".to_vec(), Charset::Other),
    ] {
        assert_eq!(charset(&bytes), Some(expected), "{}", bytes.escape_ascii());
    }
}

#[test]
fn text_may_have_stray_control_bytes_but_not_many() {
    let with_nuls = |start: &[u8], count| [start, &vec![0; count], &[b'a'; 600]].concat();
    for (bytes, is_text) in [
        (b"job 9\n\0passed\n".to_vec(), true),
        (b"written in DOS\r\n\x1a".to_vec(), true),
        (b"name;price\r\ncaf\xe9;2\r\n\x1a".to_vec(), true),
        (b"a,b\r\n\x1a".to_vec(), true),
        (b"a\x1a,b\r\n".to_vec(), false),
        (b"\x1b[32mok\x1b[m\x0f \x07".repeat(40), true),
        (b" 10%\x08\x08\x08\x08".repeat(70), true),
        (with_nuls(b"", 16), true),
        (with_nuls(b"", 17), false),
        (with_nuls(b"caf\xe9 ", 4), true),
        (with_nuls(b"caf\xe9 ", 5), false),
        (vec![0x08; 600], false),
        (b"ab\0".to_vec(), false),
    ] {
        let found = streamed(&bytes, Window::CLASSIC, text);
        assert_eq!(found.map(Text::has_binary_bytes), is_text.then_some(true), "{}", bytes.escape_ascii());
    }
    assert_eq!(bytes_needed(&[0; 600], |prefix| text(prefix).is_ok()), Some(17));
}
