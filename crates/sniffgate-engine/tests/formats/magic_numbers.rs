//! Formats that have no sample file, by the start of their header.

use sniffgate_engine::format::{Family, Format, identify, may_begin_signature};

use crate::containers::packages;
use crate::{detection, samples};

/// A header, and the usual extension of the format that it proves.
const PROVED: &[(&[u8], &str)] = &[
    (b"IIRO\x08\0\0\0", "orf"),
    (b"IIU\0\x18\0\0\0", "rw2"),
    (b"FUJIFILMCCD-RAW 0201FF383501X-T1\0", "raf"),
    (b"II*\0\x10\0\0\0CR\x02\0", "cr2"),
    (b"\0\0\0\x18ftypcrx \0\0\0\x01crx isom", "cr3"),
    (b"\0\0\0\x10ftypmif1\0\0\0\0", "heif"),
    (b"\0\0\0\x0cftypF4P ", "mp4"),
    (b"OggS\0\0", "ogx"),
    (b"OggS\0\x02\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\x01\x39\x01video", "ogv"),
    (b"8BPS\0\x01\0\0\0\0\0\0", "psd"),
    (b"gimp xcf v011\0", "xcf"),
    (b"II\xbc\x01\x20\0\0\0", "jxr"),
    (b"v/1\x01\x02\0\0\0", "exr"),
    (b"DDS \x7c\0\0\0", "dds"),
    (b"\xabKTX 20\xbb\r\n\x1a\n", "ktx2"),
    (b"icns\0\x01\x20\0", "icns"),
    (b"\xd7\xcd\xc6\x9a\0\0", "wmf"),
    (b"\0\0\x01\xb3\x16\x01\x20", "mpg"),
    (b"#!AMR\n\x3c\x91\x17", "amr"),
    (b"#!AMR-WB\n\x04\x10", "awb"),
    (b"AT&TFORM\0\0\x85\x1fDJVM", "djvu"),
    (b"\xc5\xd0\xd3\xc6\x20\0\0\0", "ps"),
    (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "ole"),
    (b"\x04\x22\x4d\x18\x64\x40", "lz4"),
    (b"LZIP\x01\x0c", "lz"),
    (b"MSCF\0\0\0\0", "cab"),
    (b"!<arch>\ndebian-binary   0 0 0 100644 4 `\n2.0\ncontrol.tar.xz `\n\xfd7zXZ\0", "deb"),
    (b"\xed\xab\xee\xdb\x03\0", "rpm"),
    (b"\x7fELF\x02\x01\x01\0", "elf"),
    (b"\x7fELF\x01\x02\x01\0", "elf"),
    (b"\xcf\xfa\xed\xfe\x0c\0\0\x01", "dylib"),
    (b"\xfe\xed\xfa\xce\0\0\0\x12", "dylib"),
    (b"\xca\xfe\xba\xbe\0\0\0\x02", "dylib"),
    (b"\xca\xfe\xba\xbe\0\0\0\x41", "class"),
    (b"\0asm\x01\0\0\0", "wasm"),
    (b"dex\n035\0", "dex"),
    (b"CWS\x0a\x10\x27\0\0", "swf"),
    (b"L\0\0\0\x01\x14\x02\0", "lnk"),
    (b"glTF\x02\0\0\0", "glb"),
    (b"AC1021\0\0\0\0\0", "dwg"),
    (b"SQLite format 3\0", "sqlite"),
    (b"PAR1\x15\x04", "parquet"),
];

const SUGGESTED: &[(&[u8], &str)] = &[
    (b"#EXTM3U\n#EXT-X-VERSION:3\n", "m3u8"),
    (b"\xef\xbb\xbf#EXTM3U\r\n", "m3u8"),
    (b"WEBVTT", "vtt"),
    (b"\xef\xbb\xbfWEBVTT - Talk\n", "vtt"),
    (b"{\\rtf1\\ansi", "rtf"),
    (b"WARC/1.1\r\n", "warc"),
    (b"SIMPLE  =                    T", "fits"),
    (b"\r\n%PDF-1.4\n%", "pdf"),
    (b"\xff\xfe\xff\x0eS\0k\0e\0t\0c\0h\0U\0p\0 \0M\0", "skp"),
    (b"root\0\0\xf3\xc6\0\0\0\x64", "root"),
    (b"BBCD\0\0\0\0\x19", "drc"),
    (b"BLENDER-v402REND\x48\0\0\0", "blend"),
    (b"\0\x01\0\0Standard ACE DB\0", "mdb"),
];

/// Bytes that suggest a format only under its extension.
fn backed_by_name() -> Vec<(Vec<u8>, &'static str)> {
    let after = |length, bytes: &[u8]| [&vec![0; length], bytes].concat();
    let timed_packets =
        samples::sample("red.ts").chunks(188).flat_map(|packet| [b"time", packet].concat()).collect();
    vec![
        (b"--form\r\nContent-Type: application/pdf\r\n\r\n%PDF-1.4\n".to_vec(), "pdf"),
        (b"<br />\n<b>Warning</b>: too late\n%PDF-1.7\n".to_vec(), "pdf"),
        (format!("<?xml version='1.0'?><!--{:600}--><svg/>", "").into(), "svg"),
        (after(100, b"\xff\xff\xfb\x90\x64\0\0"), "mp3"),
        (timed_packets, "ts"),
        (b"\r\n#EXTM3U\n".to_vec(), "m3u8"),
        (b"%!PS\n/Courier findfont".to_vec(), "ps"),
        (b"P1 1 1 0".to_vec(), "pnm"),
        (b"\x0b\x77\0\0".to_vec(), "ac3"),
        ([&[1; 128][..], b"DICM"].concat(), "dcm"),
        (after(60, b"BOOKMOBI"), "mobi"),
        (b"070707777777".to_vec(), "cpio"),
    ]
}

fn windows_program(pe_offset: u16) -> Vec<u8> {
    let mut bytes = b"MZ\x90\0".to_vec();
    bytes.resize(0x3C, 0);
    bytes.extend(u32::from(pe_offset).to_le_bytes());
    bytes.resize(pe_offset.into(), 0);
    [&bytes, &b"PE\0\0"[..]].concat()
}

fn found(bytes: &[u8], name: &str) -> Option<(&'static str, bool)> {
    detection(bytes, name).map(|found| (found.format().extension(), found.is_proved()))
}

#[test]
fn a_header_proves_or_suggests_its_format() {
    for (table, is_proved) in [(PROVED, true), (SUGGESTED, false)] {
        for &(header, extension) in table {
            assert_eq!(found(header, ""), Some((extension, is_proved)), "{}", header.escape_ascii());
        }
    }
}

#[test]
fn a_relative_that_no_decoder_of_the_format_reads_is_not_taken_for_it() {
    let boxed = |brand: &[u8]| [b"\0\0\0\x0cjP  \r\n\x87\n\0\0\0\x14ftyp", brand].concat();
    assert_eq!(found(&boxed(b"jpx "), ""), Some(("jp2", true)));
    for (header, extension) in
        [(boxed(b"mjp2"), "mj2"), (boxed(b"jpm "), "jpm"), (b"\xff\xd8\xff\xf7\0\x11\x08".to_vec(), "jls")]
    {
        assert_eq!(found(&header, ""), Some((extension, false)), "{}", header.escape_ascii());
    }
}

#[test]
fn a_header_counts_under_any_window_though_the_data_behind_it_could_be_text() {
    for (header, extension) in [
        (&b"\x59\xa6\x6a\x95\0\0\0\x80\0\0\0\x80\0\0\0\x08\0\0\x40\0"[..], "ras"),
        (b"bplist00\xd2\x01\x02\x03\x0e_\x10\x0f", "plist"),
        (b"\x93NUMPY\x01\0v\0{'descr': '|u1'}", "npy"),
    ] {
        let file = [header, &[0xFF; 9000]].concat();
        assert_eq!(found(&file, ""), Some((extension, false)));
        assert_eq!(identify(&file, None).map(Format::extension), Some(extension));
    }
}

#[test]
fn a_scan_without_a_name_is_dicom_if_its_preamble_is_unused() {
    assert_eq!(found(&[&[0; 128][..], b"DICM"].concat(), "IM0001"), Some(("dcm", false)));
}

#[test]
fn a_windows_program_is_proved_if_its_second_header_is_in_sight() {
    assert_eq!(found(&windows_program(128), "avatar.png"), Some(("exe", true)));
    assert_eq!(found(&windows_program(1024), "avatar.png"), Some(("exe", false)));
    assert_eq!(identify(&windows_program(1024), None).map(Format::family), Some(Family::Program));
}

/// An upload in pieces could otherwise split the header, and pass as unknown data.
#[test]
fn every_program_is_proved_and_any_start_of_its_header_is_known_as_one() {
    let is_program = |format: &Format| format.family() == Family::Program;
    assert!(Format::ALL.iter().copied().filter(is_program).all(Format::can_be_ruled_out));
    for (header, _) in
        PROVED.iter().filter(|(header, _)| identify(header, None).as_ref().is_some_and(is_program))
    {
        for start in (1..header.len()).map(|length| &header[..length]) {
            assert!(
                identify(start, None).is_some() || may_begin_signature(start),
                "{}",
                start.escape_ascii()
            );
        }
    }
}

#[test]
fn weak_evidence_needs_the_name_and_the_name_needs_evidence() {
    for (bytes, extension) in backed_by_name() {
        let name = format!("file.{extension}");
        assert_eq!(found(&bytes, &name), Some((extension, false)), "{name}");
        assert!(detection(&bytes, &name).is_some_and(|found| found.used_name() && found.name_agrees()));
        assert_eq!(found(&bytes, "file.png"), None, "{name}");
    }
    for format in Format::ALL {
        let name = format!("file.{}", format.extension());
        for bytes in [&b""[..], b"<html><script>", b"Plain words.", b"\x01\x02\x03\x04", b"<!-- a -->"] {
            assert_eq!(found(bytes, &name), None, "{name}");
        }
    }
}

#[test]
fn every_format_that_bytes_must_show_can_be_found() {
    let headers = PROVED.iter().chain(SUGGESTED).map(|(header, _)| header.to_vec());
    let files: Vec<_> = (samples::all().into_iter().map(|(_, bytes)| bytes))
        .chain(backed_by_name().into_iter().map(|(bytes, _)| bytes))
        .chain(headers)
        .chain(packages())
        .chain([windows_program(128)])
        .collect();
    // The engine's own tests make a file for each of the other rows.
    for &format in Format::ALL.iter().filter(|format| format.can_be_ruled_out()) {
        let name = format!("file.{}", format.extension());
        assert!(files.iter().any(|bytes| identify(bytes, Some(&name)) == Some(format)), "{format}");
    }
}
