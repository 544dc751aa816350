//! `scan` does not reassure falsely: what it calls a file, what it advises, and what it admits to not having seen.

use std::path::Path;

use serde_json::json;

use super::{
    scan::{by_name, scan, site},
    *,
};
use crate::support::{HTML, Origin, Proxy, refusal, sample};

const ELF: &[u8] = b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0\x02\0\x3e\0";

fn printed(args: &[impl AsRef<OsStr>]) -> String {
    String::from_utf8(sniffgate().arg("scan").args(args).output().unwrap().stdout).unwrap()
}

#[test]
fn disguised_wrong_and_untyped_files_each_have_their_word() {
    let jpeg = sample("red.jpg");
    let site = site(&[
        ("page.png", HTML),
        ("drawing.jpg", &sample("red.svg")),
        ("program.jpg", ELF),
        ("photo.png", &jpeg),
        ("photo.bin", &jpeg),
        ("program.bin", ELF),
        ("data.jpg", b"\0\x01 of no known format"),
        ("script.gif", b"#!/bin/sh\n# caf\xE9\n"),
    ]);
    let (_, lines) = scan(&[site.path()]);
    let expected = json!({
        "page.png": "disguised", "drawing.jpg": "disguised", "program.jpg": "disguised",
        "photo.png": "wrong", "data.jpg": "wrong", "script.gif": "wrong", "photo.bin": "untyped",
    });
    assert_eq!(by_name(&lines, "mismatch"), expected);
    assert!(lines.iter().all(|line| line["findings"].as_array().unwrap().contains(&json!("mislabelled"))));

    let text = printed(&[site.path()]);
    assert!(
        text.contains("3 disguised, 3 mislabelled, 1 untyped") && text.contains("(ELF program)"),
        "{text}"
    );
}

#[test]
fn a_program_under_a_stores_default_label_is_disguised_by_a_pictures_name() {
    let origin = Origin::serving(|request, wire| {
        let disposition = match request.target() {
            "/4711" => "Content-Disposition: inline; filename=avatar.jpg",
            "/renamed.jpg" => "Content-Disposition: attachment; filename=setup.exe",
            _ => "Content-Disposition: inline",
        };
        wire.reply(200, &["Content-Type: binary/octet-stream", disposition], ELF);
    });
    let names = ["avatar.JPG", "avatar%2Ejp%67", "avatar.jpg;v=1", "4711", "renamed.jpg", "tool"];
    let (_, lines) = scan(&names.map(|name| format!("http://{}/{name}", origin.address)));
    let expected = json!({
        "avatar.JPG": "disguised", "avatar%2Ejp%67": "disguised", "avatar.jpg;v=1": "disguised", "4711": "disguised",
    });
    assert_eq!(by_name(&lines, "mismatch"), expected);
}

#[test]
fn no_safe_label_lets_script_run_and_harmless_files_get_their_own() {
    let files: [(&str, &[u8], &str); 7] = [
        ("page.png", HTML, "application/octet-stream"),
        ("page.html", HTML, "application/octet-stream"),
        ("drawing.jpg", &sample("red.svg"), "application/octet-stream"),
        ("feed.xml", b"<a xmlns='http://www.w3.org/1999/xhtml'><script/></a>", "application/octet-stream"),
        ("comment", b"<blockquote><script>", "text/plain"),
        ("unknown.txt", b"<html><script>\0", "application/octet-stream"),
        ("photo.bin", &sample("red.jpg"), "image/jpeg"),
    ];
    let site = site(&files.map(|(name, body, _)| (name, body)));
    let labels = by_name(&scan(&[site.path()]).1, "safe_label");
    for (name, body, expected) in files {
        let label = labels[name].as_str().expect(name);
        assert!(label.starts_with(expected), "{name}: {label}");
        let stored = json(body, &["--compare", "-H", &format!("Content-Type: {label}")]);
        assert!(
            stored["compare"].as_array().unwrap().iter().all(|row| row["runs_script"] == false),
            "{name}"
        );
    }
}

#[test]
fn a_list_without_its_flag_is_not_one_clean_file() {
    let list = "# uploads\r\nhttp://a.test/1\r\n\r\n\"https://a.test/2\"\r\n";
    let utf16: Vec<u8> = format!("\u{FEFF}{list}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let site = site(&[
        ("list.txt", list.as_bytes()),
        ("utf16", &utf16),
        ("notes.txt", b"Dear all,\nsee\nhttp://a.test/\n"),
        ("radio.m3u", b"#EXTM3U\nhttp://a.test/1\n"),
    ]);
    let at = |name| site.path().join(name);
    for name in ["list.txt", "utf16"] {
        assert!(refusal(sniffgate().arg("scan").arg(at(name))).contains("give --urls"), "{name}");
    }
    assert!(refusal(sniffgate().args(["scan", "-"])).contains("--urls -"));
    assert!(printed(&[at("list.txt"), at("notes.txt")]).contains("list.txt is a list of URLs"));
    assert_eq!(printed(&[at("notes.txt"), at("radio.m3u")]), "Scanned 2: 2 clean\n");
}

#[test]
fn a_scan_through_a_proxy_says_that_the_store_was_not_looked_at() {
    let origin = Origin::sending(sample("red.png"));
    for (settings, hides_store) in
        [("", true), ("annotate = false", true), ("mode = 'rewrite'", true), ("mode = 'observe'", false)]
    {
        let proxy = Proxy::before(&origin, settings);
        let text = printed(&[format!("http://{}/", proxy.address)]);
        assert_eq!(text.contains("the store's own labels were not looked at"), hides_store, "{text}");
        assert_eq!(text.starts_with("Scanned 1: 1 clean"), hides_store, "{text}");
    }
}

#[test]
fn bytes_that_could_not_be_read_are_admitted() {
    let fields = ["Content-Type: image/jpeg", "Content-Encoding: compress"];
    let origin = Origin::serving(move |_, wire| wire.reply(200, &fields, ELF));
    assert!(printed(&[format!("http://{}/", origin.address)]).contains("only the label was judged"));
}

#[test]
fn every_vague_label_hides_markup_alike() {
    let origin = Origin::serving(|request, wire| {
        wire.reply(200, &[&format!("Content-Type: {}", &request.target()[2..])], HTML);
    });
    for label in ["application/octet-stream", "application/x-www-form-urlencoded", "multipart/form-data"] {
        let (_, lines) = scan(&[format!("http://{}/?{label}", origin.address)]);
        assert_eq!(
            [&lines[0]["findings"], &lines[0]["content"]],
            [&json!(["mislabelled"]), &json!("text/html")]
        );
    }
}

#[test]
fn the_guard_gets_a_files_name_as_it_would_from_its_url() {
    let zip = sample("hello.zip");
    let site = site(&[
        ("what? 50% #1.NEF", &sample("red.tiff")),
        ("not.nef?", &sample("red.tiff")),
        ("not%2Enef", &sample("red.tiff")),
        ("folder.docx/archive", &zip),
    ]);
    let guards = by_name(&scan(&[site.path(), Path::new("--all")]).1, "guard");
    let served = |name: &str| &guards[name]["content_type"];
    assert_eq!(served("what? 50% #1.NEF"), "image/x-nikon-nef");
    assert_eq!([served("not.nef?"), served("not%2Enef")], ["image/tiff"; 2]);
    assert_eq!(served("archive"), "application/zip");
}
