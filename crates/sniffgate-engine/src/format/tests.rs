//! What must hold for every row of the table. Files and near misses are in `tests/formats/`.

use alloc::{format, vec, vec::Vec};

use super::{
    Content, Detection, Extension, Format, TextFormat, catalog, choose_by_name, describe, detect,
    entry::Sign, is_for_reading, respell,
};
use crate::{
    MimeType,
    bytes::{Prefix, Window, binary::first_binary},
};

fn rows_and_signs() -> impl Iterator<Item = (Format, Sign)> {
    Format::ALL.iter().flat_map(|&format| format.signs().iter().map(move |&sign| (format, sign)))
}

fn extension(extension: &str) -> Extension {
    Extension::of(format!("a.{extension}").as_bytes()).unwrap()
}

/// The least that has this sign, unless that takes a header.
fn file_with(sign: Sign) -> Option<Vec<u8>> {
    Some(match sign {
        Sign::Parsed => return None,
        Sign::On(container) | Sign::Inside(container) => return file_with(container.signs()[0]),
        Sign::Proof(magic) | Sign::Magic(magic) => [magic, &[1; 600]].concat(),
        Sign::Binary(at, magic) => [&vec![1; at.into()], magic, &[1; 600]].concat(),
        Sign::Text(start) => [b"\xEF\xBB\xBF\r\n", start, b" and so on\r\n"].concat(),
        Sign::TextWith(mark) => [b"A title\r\n", mark].concat(),
        Sign::Xml(mark) => [b"<?xml version='1.0'?><root>", mark].concat(),
    })
}

#[test]
fn every_sign_finds_its_own_row_and_an_early_answer_is_final() {
    let mut faults = Vec::new();
    for (format, sign) in rows_and_signs() {
        let Some(file) = file_with(sign) else { continue };
        let name = extension(format.extension());
        let find = |prefix: Prefix<'_>| {
            let prefix = prefix.within(Window::CLASSIC);
            match sign {
                Sign::On(_) => detect(prefix, Some(name)).map(|found| found.map(Detection::format)),
                Sign::Proof(_) | Sign::Magic(_) => {
                    detect(prefix, None).map(|found| found.map(Detection::format))
                }
                _ => choose_by_name(prefix, name),
            }
        };
        let early = (0..file.len().min(80)).map(|length| find(Prefix::partial(&file[..length])));
        let mut answers = early.filter(Result::is_ok).chain([find(Prefix::complete(&file))]);
        if answers.any(|answer| answer != Ok(Some(format))) {
            faults.push(format!("{format}: {}", file[..file.len().min(40)].escape_ascii()));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn no_text_has_a_proof_and_a_magic_number_is_too_long_for_chance() {
    for (format, sign) in rows_and_signs() {
        if let Sign::Proof(magic) | Sign::Magic(magic) = sign {
            assert!(magic.iter().filter(|&&byte| byte != b'?').count() >= 4, "{format}");
            assert!(first_binary(magic).is_some() || sign == Sign::Magic(magic), "{format}");
        }
    }
}

#[test]
fn text_that_starts_with_a_magic_number_is_no_format_even_with_a_stray_control_byte() {
    for (format, sign) in rows_and_signs() {
        let Sign::Magic(magic) = sign else { continue };
        let typable: Vec<u8> =
            magic.iter().copied().filter(|&byte| first_binary(&[byte]).is_none()).collect();
        for stray in [&b""[..], b"\0", b"\x07\x08"] {
            let text =
                [&typable, &b" is what such files start with."[..], stray, &b" More.".repeat(100)].concat();
            let content = describe(Prefix::complete(&text).within(Window::CLASSIC));
            assert!(matches!(content, Ok(Content::Text(_) | Content::Binary)), "{format}: {content:?}");
        }
    }
}

#[test]
fn no_name_makes_a_format_of_a_page_a_picture_or_an_empty_file() {
    let files: [&[u8]; 7] = [
        b"",
        b"<!DOCTYPE html><p>",
        b"\xEF\xBB\xBF<!-- a --><script>",
        b"<?xml version='1.0'?><html xmlns='http://www.w3.org/1999/xhtml'>",
        b"<svg xmlns='http://www.w3.org/2000/svg'/>",
        b"\x89PNG\r\n\x1A\n\0\0\0\0",
        b"\x7FELF\x02\x01\x01\0\0\0\0\0",
    ];
    for name in Format::ALL.iter().flat_map(|format| format.extensions()) {
        for file in files {
            assert_eq!(choose_by_name(Prefix::complete(file), extension(name)), Ok(None), "{name}");
        }
    }
}

#[test]
fn a_name_makes_nothing_passive_but_json() {
    for (format, _) in rows_and_signs().filter(|(format, sign)| format.is_passive() && sign.needs_name()) {
        assert!(format.essence().ends_with("+json"), "{format}");
    }
}

#[test]
fn each_label_has_one_row_and_all_of_a_row_are_treated_alike() {
    let parse = |label: &'static str| MimeType::parse(label.as_bytes()).unwrap();
    for &format in Format::ALL {
        let aliases = catalog::ALIASES.cell(format.row()).split_ascii_whitespace();
        for label in aliases.chain([format.essence()]) {
            assert_eq!((Format::named(label), respell(label)), (Some(format), Some(label)));
            assert_eq!(parse(label).essence(), label);
            // The upload check knows a type by its first label. That must not hide one that runs.
            assert!(!parse(label).is_xml() || parse(format.essence()).is_xml(), "{label}");
            assert!(TextFormat::named(label).is_none() && !is_for_reading(label), "{label}");
        }
        for label in catalog::MISSPELT.cell(format.row()).split_ascii_whitespace() {
            assert_eq!((Format::named(label), respell(label)), (Some(format), Some(format.essence())));
        }
    }
}

#[test]
fn each_extension_leads_to_its_row_unless_the_bytes_do() {
    for &format in Format::ALL {
        for name in format.extensions() {
            let is_first = extension(name).format() == Some(format);
            let is_second =
                extension(name).formats().any(|other| other == format) && !format.can_be_ruled_out();
            assert!(is_first || is_second || matches!(format.signs(), [Sign::Magic(_)]), "{name}");
        }
    }
}
