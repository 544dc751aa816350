//! Headers that no encoder at hand writes, and the limits of each field that a signature checks.

use sniffgate_engine::format::{Content, Format, prove};
use sniffgate_engine::{Prefix, Window};

use crate::samples::sample;
use crate::{content, content_within, essence};

fn proved(bytes: &[u8]) -> Option<&'static str> {
    if let Content::Proved(format) = content(bytes) { Some(format.essence()) } else { None }
}

fn patched(name: &str, at: usize, patch: &[u8]) -> Vec<u8> {
    let mut bytes = sample(name);
    bytes[at..at + patch.len()].copy_from_slice(patch);
    bytes
}

fn iso_box(name: &str, data: &[u8]) -> Vec<u8> {
    [&(8 + data.len() as u32).to_be_bytes(), name.as_bytes(), data].concat()
}

#[test]
fn a_field_may_hold_what_its_format_allows_and_no_more() {
    /// A sample, an offset in it, bytes that may stand there, and bytes that may not.
    type Field = (&'static str, usize, &'static [u8], &'static [u8]);
    const FIELDS: &[Field] = &[
        ("red.jpg", 3, b"\xc0", b"\xbf"),
        ("red.gif", 6, b"wide..\0", b"wide..."),
        ("red.bmp", 10, b"\xff\xff\xff\0", b"\0\0\0\x01"),
        ("red.bmp", 14, b"\x6c", b"\x29"),
        ("red.bmp", 26, b"\x01", b"\x02"),
        ("os2.bmp", 22, b"\x01", b"\x02"),
        ("red.ico", 4, b"\x01\0", b"\0\0"),
        ("red.ico", 14, b"\x01\0\0\0", b"\0\0\0\0"),
        ("red.ico", 14, b"\xff\xff\xff\0", b"\0\0\0\x01"),
        ("red.ico", 18, b"\x11\0\x01\0", b"\x10\0\x01\0"),
        ("two-sizes.ico", 18, b"\x26", b"\x25"),
        ("red.tiff", 4, b"\x08\0\0\0", b"\x07\0\0\0"),
        ("big-endian.tiff", 4, b"\0\0\0\x08", b"\0\0\0\x07"),
        ("red.webp", 16, b"\xff\xff\xff\x08", b"\0\0\0\x09"),
        ("silence.wav", 12, b"JUNK", b"JUN\0"),
        ("silence.wav", 0, b"RIFX....WAVEfmt \0\0\0\x10", b"RIFX"),
        ("silence.aiff", 12, b"FVER", b"\x7fVER"),
        ("silence.aiff", 16, b"\x08\xff\xff\xff", b"\x09\0\0\0"),
        ("red.mp4", 0, b"\0\0\0\x0c", b"\0\0\0\x0b"),
        ("red.mp4", 0, b"\0\0\x04\0", b"\0\0\x04\x01"),
        ("red.mp4", 4, b"styp", b"xtyp"),
        ("opus.ogg", 5, b"\x02", b"\x08"),
        ("silence.flac", 4, b"\x80", b"\x01"),
        ("silence.mp3", 3, b"\x02", b"\x01"),
        ("silence.mp3", 3, b"\x03", b"\x05"),
        ("long-tag.mp3", 6, b"\x7f", b"\x80"),
        ("32k.mp3", 2, b"\xe0", b"\xf0"),
        ("32k.mp3", 2, b"\x10", b"\0"),
        ("32k.mp3", 2, b"\x18", b"\x1c"),
        ("32k.mp3", 3, b"\x03", b"\x02"),
        ("mpeg-2.5.mp3", 1, b"\xe2", b"\xe5"),
        ("silence.aac", 1, b"\xf9", b"\xf7"),
        ("silence.aac", 2, b"\x70", b"\x74"),
        ("silence.aac", 3, b"\x40\x01\0", b"\x40\0\xff"),
        ("wedge.ttf", 0, b"true", b"trux"),
        ("wedge.ttf", 4, b"\0\x01", b"\0\0"),
        ("wedge.ttf", 12, b"cvt ", b"cvt\n"),
        ("wedge.ttf", 20, b"\0\0\0\xac", b"\0\0\0\xab"),
        ("wedge.ttf", 20, b"\x0f\xff\xff\xff", b"\x10\0\0\0"),
        ("wedge.woff", 12, b"\0\xff\0\0", b"\0\xff\0\x01"),
        ("wedge.woff2", 12, b"\0\x01", b"\x01\x01"),
        ("wedge.ttc", 5, b"\x02", b"\x03"),
        ("wedge.eot", 8, b"\x02\0\x02\0", b"\x03\0\x02\0"),
        ("wedge.eot", 34, b"LP", b"PL"),
        ("red.ts", 1, b"\x5f", b"\xc0"),
        ("red.ts", 3, b"\x30", b"\x90"),
        ("red.ts", 1, b"et \x07", b"et a"),
        ("red.ts", 188, b"G", b"H"),
        ("red.ts", 376, b"G", b"H"),
        ("red.mpg", 4, b"\x44", b"\x20"),
        ("hello.gz", 3, b"\x1f", b"\x20"),
        ("hello.bz2", 3, b"1", b"0"),
        ("hello.bz2", 14, b"\x06", b"\x07"),
        ("hello.zst", 4, b"\xf7", b"\x08"),
        ("parallel.zst", 12, b"\x28", b"\x04\x22\x4d\x18"),
        ("posix.tar", 0, b"b", b"\0"),
        ("posix.tar", 0, b"a b", b"a\nb"),
        ("posix.tar", 0, &[b'a'; 100], &[b'a'; 101]),
        ("posix.tar", 99, b"\0", b"a"),
        ("posix.tar", 100, b"   777 \0", b"   778 \0"),
        ("v7.tar", 0, b".atxt", b"b.txt"),
    ];
    for &(name, at, allowed, refused) in FIELDS {
        let found = |patch| essence(content(&patched(name, at, patch)));
        assert_eq!(found(allowed), found(b""), "{} at {at} in {name}", allowed.escape_ascii());
        assert_eq!(found(refused), None, "{} at {at} in {name}", refused.escape_ascii());
    }
}

#[test]
fn a_tar_is_one_whatever_its_first_name_starts_like() {
    for name in ["AC101/", "AC1015", "CWS/\0", "FWS1/", "ZWS.md", "BMW/\0", "MZ/\0\0", "root\0"] {
        assert_eq!(proved(&patched("posix.tar", 0, name.as_bytes())), Some("application/x-tar"), "{name}");
    }
}

#[test]
fn the_major_brand_decides_unless_the_others_tell_more() {
    for (brands, expected) in [
        ("mp42", Some("video/mp4")),
        ("iso5 iso6", Some("video/mp4")),
        ("M4VP M4A_ mp42", Some("video/mp4")),
        ("XAVC XAVC mp42", Some("video/mp4")),
        ("mp42 M4A_ 3gp4 qt__", Some("video/mp4")),
        ("cam1 cam2 isom", Some("video/mp4")),
        ("isml piff", Some("video/mp4")),
        ("M4B_ isom", Some("audio/mp4")),
        ("3gp6 isom", Some("video/3gpp")),
        ("kddi 3g2a", Some("video/3gpp2")),
        ("mqt_ mqt_ qt__", Some("video/quicktime")),
        ("heix mif1", Some("image/heic")),
        ("mif1 mif1 heic", Some("image/heic")),
        ("mif1 avif miaf", Some("image/avif")),
        ("msf1 iso8 hevc", Some("image/heic")),
        ("mif1 mif1 jpeg", Some("image/heif")),
        ("crx_ crx_ isom", Some("image/x-canon-cr3")),
        ("cam1 isom crx_", Some("image/x-canon-cr3")),
        ("mjp2 isom", None),
        ("cam1 cam2", None),
    ] {
        let mut brands = brands.split(' ').map(|brand| brand.replace('_', " "));
        // Neither the minor version nor the next box is a brand.
        let data = format!("{}avif{}", brands.next().unwrap(), brands.collect::<String>());
        let file = [iso_box("ftyp", data.as_bytes()), b"avif".to_vec()].concat();
        assert_eq!(proved(&file), expected, "{data}");
    }
}

#[test]
fn a_movie_or_a_fragment_needs_no_file_type_box() {
    for (boxes, expected) in [
        (vec![iso_box("moov", &iso_box("mvhd", &[0; 100]))], Some("video/quicktime")),
        (vec![iso_box("wide", b""), iso_box("mdat", b"data")], Some("video/quicktime")),
        (vec![b"\x12\x34\x56\x78mdat".to_vec()], Some("video/quicktime")),
        (
            vec![iso_box("pnot", &[0; 12]), iso_box("skip", &[0; 300]), iso_box("moov", b"")],
            Some("video/quicktime"),
        ),
        (vec![iso_box("moof", &iso_box("mfhd", &[0; 8]))], Some("video/mp4")),
        (vec![iso_box("free", b""), iso_box("else", b"")], None),
        (vec![b"\0\0\0\0free".to_vec()], None),
        (vec![b"\0\x01\0\x08free".to_vec(), iso_box("mdat", b"")], None),
    ] {
        assert_eq!(proved(&boxes.concat()), expected, "{boxes:?}");
    }
    let large = content(b"\x41\x42\x43\x44mdat\0\0\0\x15");
    assert_eq!(large, Content::Suggested(Format::named("video/quicktime").unwrap()));
}

#[test]
fn an_ebml_header_is_read_in_any_order_and_width() {
    let padded = [&b"\x41\x20\xec\x41\x01"[..], &[0; 257], b"\x42\x82\x84webm"].concat();
    for (header, expected) in [
        (&b"\x87\x42\x82\x84webm"[..], Some("video/webm")),
        (b"\x01\0\0\0\0\0\0\x10\x42\x86\x81\x01\x42\x82\x40\x08matroska", Some("video/x-matroska")),
        (&padded, Some("video/webm")),
        (b"\x20\xff\xff\x42\x82\x84webm", Some("video/webm")),
        (b"\x21\0\0\x42\x82\x84webm", None),
        (b"\0\0\0\0\0\0\0\0\x07\x42\x82\x84webm", None),
        (b"\x87\x42\x82\x84else", None),
        (b"\x87\x42\x83\x84webm", None),
        (b"\x84\x42\x86\x81\x01\x42\x82\x84webm", None),
    ] {
        assert_eq!(proved(&[b"\x1a\x45\xdf\xa3", header].concat()), expected, "{}", header.escape_ascii());
    }
}

#[test]
fn ogg_without_a_codec_in_sight_is_plain_ogg() {
    assert_eq!(proved(&patched("opus.ogg", 28, b"Unknown")), Some("application/ogg"));
    assert_eq!(proved(&patched("opus.ogg", 5, b"\0")), Some("application/ogg"));
    assert_eq!(proved(&sample("skeleton.ogg")[..100]), Some("application/ogg"));
    assert_eq!(proved(&sample("opus.ogg")[..40]), Some("audio/ogg"));
}

#[test]
fn audio_is_found_after_any_tags_and_padding() {
    let tag = |flags: u8, size: u8| {
        [b"ID3\x04\0", &[flags, 0, 0, 1, size][..], &vec![1; 128 + usize::from(size)]].concat()
    };
    let aac = sample("silence.aac");
    for start in [
        tag(0xE0, 3),
        [tag(0, 0), tag(0, 9)].concat(),
        [tag(0, 1), vec![0; 20]].concat(),
        [tag(0x10, 2), b"3DI\x04\0\x10\0\0\x01\x02".to_vec()].concat(),
    ] {
        assert_eq!(proved(&[&start[..], &aac].concat()), Some("audio/aac"), "{}", start.escape_ascii());
    }
    assert_eq!(proved(&[tag(0, 0), b"junk".to_vec()].concat()), Some("audio/mpeg"));
    assert_eq!(proved(&tag(0, 0)[..50]), Some("audio/mpeg"));
}

#[test]
fn a_second_frame_proves_the_first_only_at_its_end_and_in_the_same_stream() {
    let pair = |first: &[u8], length, second: &[u8]| {
        let mut bytes = first.to_vec();
        bytes.resize(length, 0);
        content_within(&[&bytes, second].concat(), Window::MAX)
    };
    for (header, length, essence) in [
        (&b"\xff\xfb\x90\0"[..], 417, "audio/mpeg"),
        (b"\xff\xfa\x92\0", 418, "audio/mpeg"),
        (b"\xff\xfb\x14\0", 96, "audio/mpeg"),
        (b"\xff\xfc\x28\0", 216, "audio/mpeg"),
        (b"\xff\xf2\x80\0", 208, "audio/mpeg"),
        (b"\xff\xf4\x14\0", 48, "audio/mpeg"),
        (b"\xff\xe3\x10\0", 52, "audio/mpeg"),
        (b"\xff\xf0\x50\x80\x20\x3f", 257, "audio/aac"),
        (b"\xff\xf8\x4c\x81\0\x1f", 2048, "audio/aac"),
    ] {
        let format = Format::named(essence).unwrap();
        let changed = |at: usize, bits: u8| [&header[..at], &[header[at] ^ bits], &header[at + 1..]].concat();
        assert_eq!(pair(header, length, header), Content::Proved(format), "{header:x?}");
        assert_eq!(pair(header, length, &changed(1, 1)), Content::Proved(format), "{header:x?} checksummed");
        assert_eq!(pair(header, length + 1, header), Content::Suggested(format), "{header:x?} late");
        assert_eq!(
            pair(header, length, &changed(1, 8)),
            Content::Suggested(format),
            "{header:x?} other version"
        );
        assert_eq!(
            pair(header, length, &changed(2, 4)),
            Content::Suggested(format),
            "{header:x?} other rate"
        );
    }
}

#[test]
fn the_bit_rate_may_change_from_frame_to_frame() {
    assert_eq!(proved(&patched("32k.mp3", 104 + 2, b"\xe2")), Some("audio/mpeg"));
}

#[test]
fn audio_is_awaited_only_if_it_starts_inside_the_window() {
    let tag_of_100_bytes = Prefix::partial(b"ID3\x04\0\0\0\0\0\x5a");
    let is_decided = |window| prove(tag_of_100_bytes.within(Window::new(window).unwrap())).is_ok();
    assert!(is_decided(100) && !is_decided(101));
}

#[test]
fn a_pdf_header_may_be_written_carelessly() {
    for start in [
        &b"%PDF-2.0\r%\xe2\xe3\xcf\xd3\r"[..],
        b"%PDF-1.3 \n\xe2\xe3\xcf\xd3\n1 0 obj",
        b"%PDF-1.\n1 0 obj",
        b"%PDF-1.7%\xe2\xe3",
        b"%PDF-1.4 1 0 obj",
        b"%PDF-1.4\n\0\0\0\0",
        b"%PDF-1.4 Scanned image\r\n%more",
        b"%PDF-1.4 Scanned image\n\n12 0 obj",
        b"\xef\xbb\xbf\r\n%PDF-1.5\n%",
    ] {
        assert_eq!(essence(content(start)), Some("application/pdf"), "{}", start.escape_ascii());
    }
    assert_eq!(essence(content(b"%!PS-Adobe-3.0 EPSF-3.0\n")), Some("application/postscript"));
}
