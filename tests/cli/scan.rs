//! `scan`, on directories and against live origins.

use std::{
    collections::BTreeMap,
    fs,
    os::unix::fs::symlink,
    path::Path,
    process::Command,
    sync::{Arc, Barrier},
};

use serde_json::json;
use tempfile::TempDir;

use super::*;
use crate::support::{HTML, Origin, Proxy, project, refusal, sample};

/// `<svg xmlns="http://www.w3.org/2000/svg"/>`, in gzip.
const GZIPPED_SVG: &[u8] =
    b"\x1f\x8b\x08\x00\x00\x00\x00\x00\x02\x03\xb3\x29\x2e\x4b\x57\xa8\xc8\xcd\xc9\x2b\xb6\x55\xca\x28\
    \x29\x29\xb0\xd2\xd7\x2f\x2f\x2f\xd7\x2b\x37\xd6\xcb\x2f\x4a\xd7\x37\x32\x30\x30\xd0\x07\xaa\x50\
    \xd2\xb7\x03\x00\xc4\xf7\x91\x93\x29\x00\x00\x00";

/// The exit status, and each line of `--json`.
pub fn scan(args: &[impl AsRef<OsStr>]) -> (i32, Vec<Value>) {
    let output = sniffgate().args(["scan", "--json"]).args(args).output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(!has_controls(&text) && output.stderr.starts_with(b"Scanned "));
    (output.status.code().unwrap(), text.lines().map(|line| serde_json::from_str(line).unwrap()).collect())
}

/// One field of each line, by the last part of its source.
pub fn by_name(lines: &[Value], field: &str) -> Value {
    let name = |line: &Value| line["source"].as_str().unwrap().rsplit('/').next().unwrap().to_owned();
    json!(lines.iter().map(|line| (name(line), &line[field])).collect::<BTreeMap<_, _>>())
}

pub fn site(files: &[(&str, &[u8])]) -> TempDir {
    let directory = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = directory.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    directory
}

#[test]
fn each_kind_of_finding_is_reported() {
    let site = site(&[
        ("deep/er/page.HTML", HTML),
        ("logo.svgz", GZIPPED_SVG),
        ("upload", b"<blockquote><script>"),
        ("page.png", HTML),
        ("pointer.png", b"version 1\n"),
        ("photo.gif", &sample("red.jpg")),
        ("photo.bin", &sample("red.jpg")),
        ("binary.txt", b"a\0"),
        ("good.png", &sample("red.png")),
    ]);
    let (status, lines) = scan(&[site.path()]);
    let expected = json!({
        "page.HTML": ["script"], "logo.svgz": ["script"], "upload": ["script", "disagreement"],
        "page.png": ["mislabelled"], "pointer.png": ["mislabelled"], "photo.gif": ["disagreement", "mislabelled"],
        "photo.bin": ["mislabelled"], "binary.txt": ["disagreement", "mislabelled"],
    });
    assert_eq!((status, by_name(&lines, "findings")), (1, expected));
    assert_eq!(by_name(&lines, "content")["page.png"], "text/html");
    assert_eq!(
        by_name(&lines, "guard")["photo.gif"],
        json!({"content_type": "image/jpeg", "inline": true, "action": "relabel"})
    );
}

#[test]
fn ordinary_files_are_no_findings() {
    let site = site(&[
        ("app.js", b"<!-- hide\nalert(1)"),
        ("README.md", b"<p align=center>"),
        ("style.css", b"a {}"),
        ("data.csv", b"a,b\n"),
        ("data.json", b"{}"),
        ("LICENSE", b"Permission"),
        ("empty.png", b""),
        ("report.docx", &sample("hello.zip")),
        ("package.whl", &sample("hello.zip")),
    ]);
    let samples = project("crates/sniffgate-engine/tests/samples");
    let (status, lines) = scan(&[site.path(), &samples]);
    assert_eq!((status, by_name(&lines, "findings")), (1, json!({"red.svg": ["script"]})));
    assert_eq!(scan(&[site.path()]), (0, Vec::new()));
    assert_eq!(scan(&[site.path(), Path::new("--all")]).1.len(), 9);
}

#[test]
fn what_cannot_be_read_is_reported_and_the_scan_goes_on() {
    let site = site(&[("a/good.txt", b"hello")]);
    let at = |name: &str| site.path().join(name);
    symlink(site.path(), at("a/loop")).unwrap();
    symlink("nowhere", at("dangling")).unwrap();
    symlink("/dev/zero", at("device")).unwrap();
    assert!(Command::new("mkfifo").arg(at("fifo")).status().unwrap().success());

    let (status, lines) = scan(&[site.path(), &at("missing"), Path::new("--all")]);
    let (absent, special) = ("No such file or directory (os error 2)", "not a regular file");
    let expected = json!({
        "good.txt": null, "loop": "a symbolic link loop", "dangling": absent, "missing": absent,
        "device": special, "fifo": special,
    });
    assert_eq!((status, by_name(&lines, "error")), (1, expected));
    assert_eq!(scan(&[at("missing"), at("fifo")]).0, 2);
}

#[test]
#[cfg(target_os = "linux")]
fn file_names_stay_text() {
    use std::os::unix::ffi::OsStrExt;

    let site = site(&[]);
    fs::write(site.path().join(OsStr::from_bytes(b"\x1b[2J\n\xff\xc2\x9b.html")), HTML).unwrap();
    assert_eq!(
        by_name(&scan(&[site.path()]).1, "label"),
        json!({"\x1b[2J\n\u{FFFD}\u{9b}.html": "text/html"})
    );
    let text = String::from_utf8(sniffgate().arg("scan").arg(site.path()).output().unwrap().stdout).unwrap();
    assert!(!has_controls(&text) && text.contains(r"\u{1b}[2J\n"), "{text:?}");
}

fn careless_origin() -> Origin {
    Origin::serving(|request, wire| match request.target() {
        "/page" => wire.reply(200, &["Content-Encoding: gzip"], GZIPPED_HTML),
        "/logo" => wire.reply(200, &["Content-Type: image/svg+xml"], sample("red.svg")),
        "/fake" => wire.reply(200, &["Content-Type: image/png"], HTML),
        "/photo" => wire.reply(200, &["Content-Type: binary/octet-stream"], sample("red.png")),
        "/synonym" => wire.reply(200, &["Content-Type: audio/x-wav"], sample("silence.wav")),
        "/moved" => wire.reply(301, &["Location: /synonym"], HTML),
        _ => wire.reply(404, &[], "Not found"),
    })
}

#[test]
fn a_careless_site_scans_clean_once_it_is_guarded() {
    let origin = careless_origin();
    let urls = |address| {
        ["page", "logo", "fake", "photo", "synonym", "moved"].map(|name| format!("http://{address}/{name}"))
    };
    let (status, lines) = scan(&urls(origin.address));
    let expected = json!({
        "page": ["script", "mislabelled"], "logo": ["script"], "fake": ["mislabelled"], "photo": ["mislabelled"],
    });
    assert_eq!((status, by_name(&lines, "findings")), (1, expected));
    for active in ["download", "sandbox", "text"] {
        let proxy = Proxy::before(&origin, &format!("active = '{active}'"));
        assert_eq!(scan(&urls(proxy.address)), (0, Vec::new()), "{active}");
    }
}

#[test]
fn a_list_is_read_however_it_was_saved_and_reported_in_its_order() {
    let origin = careless_origin();
    let at = format!("http://{}", origin.address);
    let list = format!(
        "\u{FEFF}# uploads\r\n\r\n  {at}/gone \t\r\n{at}/logo#top # ours\r\nnonsense\r\n\"{at}/synonym\""
    );
    let utf16: Vec<u8> = list.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let site = site(&[("utf8", list.as_bytes()), ("utf16", &utf16), ("empty", b"# none\n")]);
    for name in ["utf8", "utf16"] {
        let (status, lines) = scan(&[Path::new("--all"), Path::new("--urls"), &site.path().join(name)]);
        let found: Vec<_> =
            lines.iter().map(|line| json!([line["source"], line["findings"], line["error"]])).collect();
        let expected = json!([
            [format!("{at}/gone"), ["unreadable"], "the server answered 404"],
            [format!("{at}/logo#top"), ["script"], null],
            ["nonsense", ["unreadable"], "the URL must start with http:// or https://"],
            [format!("{at}/synonym"), [], null],
        ]);
        assert_eq!((status, json!(found)), (1, expected));
    }
    assert!(refusal(sniffgate().args(["scan", "--urls"]).arg(site.path().join("empty"))).contains("no URL"));
    assert!(refusal(sniffgate().arg("scan")).contains("DIR|URL"));
}

#[test]
fn urls_are_fetched_in_parallel_up_to_the_bound() {
    // It answers only when three requests wait at once.
    let barrier = Arc::new(Barrier::new(3));
    let origin = Origin::serving(move |_, wire| {
        barrier.wait();
        wire.reply(200, &[], "hello");
    });
    let url = format!("http://{}/", origin.address);
    assert_eq!(scan(&["--jobs", "3", &url, &url, &url]), (0, Vec::new()));
    assert_eq!(scan(&["--jobs", "1", "--timeout", "200ms", &url, &url]).0, 2);
}

#[test]
fn a_reader_that_leaves_ends_the_scan() {
    let origin = Origin::sending(HTML);
    let site = site(&[("list", format!("http://{}/\n", origin.address).repeat(2000).as_bytes())]);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output =
        sniffgate().args(["scan", "--urls"]).arg(site.path().join("list")).stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), &*output.stderr), (Some(1), &b""[..]));
    assert!(origin.requests().len() < 2000);
}

#[test]
fn a_directory_is_listed_once_under_its_real_path_however_many_links_lead_to_it() {
    // 2^60 paths lead to the file, and most have more links than the system follows.
    let site = site(&[("60/page.html", HTML)]);
    for level in 0..60 {
        let directory = site.path().join(level.to_string());
        fs::create_dir(&directory).unwrap();
        for name in ["a", "b"] {
            symlink(format!("../{}", level + 1), directory.join(name)).unwrap();
        }
    }
    let sources = |root: &Path| scan(&[root]).1.iter().map(|line| line["source"].clone()).collect::<Vec<_>>();
    assert_eq!(sources(site.path()), [json!(site.path().join("60/page.html"))]);

    // From here the file is only behind links, which lead out of the directory.
    let behind_links = sources(&site.path().join("30"));
    assert!(
        matches!(&behind_links[..], [Value::String(path)] if path.ends_with("/page.html")),
        "{behind_links:?}"
    );
}

#[test]
fn directories_that_link_to_each_other_are_listed_once() {
    let site = site(&[("a/one.html", HTML), ("b/two.html", HTML)]);
    symlink("../b", site.path().join("a/next")).unwrap();
    symlink("../a", site.path().join("b/next")).unwrap();
    symlink("one.html", site.path().join("a/alias.svg")).unwrap();
    let (_, lines) = scan(&[site.path().join("a"), "--all".into()]);
    let labels = json!({"one.html": "text/html", "two.html": "text/html", "alias.svg": "image/svg+xml"});
    assert_eq!((lines.len(), by_name(&lines, "label")), (3, labels));
}

/// `scan --jobs 256` from a shell that has run `setup`.
fn scan_after(setup: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", &format!("{setup}; exec \"$@\""), "sh", env!("CARGO_BIN_EXE_sniffgate")]);
    command.args(["scan", "--jobs", "256", "--timeout", "30s"]);
    command
}

#[test]
fn a_low_soft_limit_on_descriptors_is_raised() {
    // It answers only when more requests wait at once than the soft limit allows.
    let barrier = Arc::new(Barrier::new(60));
    let origin = Origin::serving(move |_, wire| {
        barrier.wait();
        wire.reply(200, &[], "hello");
    });
    let urls = vec![format!("http://{}/", origin.address); 60];
    assert_eq!(success(scan_after("ulimit -S -n 32").args(urls).output().unwrap()), "Scanned 60: 60 clean\n");
}

#[test]
fn a_low_hard_limit_on_descriptors_only_slows_the_scan() {
    let origin = Origin::sending("hello");
    let urls = vec![format!("http://{}/", origin.address); 200];
    let names: Vec<_> = (0..100).map(|depth| format!("{}notes.txt", "d/".repeat(depth))).collect();
    let site = site(&names.iter().map(|name| (name.as_str(), &b"hello"[..])).collect::<Vec<_>>());
    let mut command = scan_after("ulimit -n 32; exec 3<&0 4<&0 5<&0 6<&0 7<&0 8<&0 9<&0");
    let output = command.arg(site.path()).args(urls).output().unwrap();
    assert_eq!(success(output), "Scanned 300: 300 clean\n");
}

#[test]
fn a_slow_url_does_not_hold_up_the_next_ones() {
    // The first is answered only once the last has been asked for.
    let barrier = Arc::new(Barrier::new(2));
    let origin = Origin::serving(move |request, wire| {
        if matches!(request.target(), "/0" | "/19") {
            barrier.wait();
        }
        wire.reply(200, &[], "hello");
    });
    let urls: Vec<_> = (0..20).map(|index| format!("http://{}/{index}", origin.address)).collect();
    let (status, lines) = scan(&[&["--all", "--jobs", "2"].map(String::from)[..], &urls].concat());
    let sources: Vec<_> = lines.iter().map(|line| &line["source"]).collect();
    assert_eq!((status, json!(sources)), (0, json!(urls)));
}
