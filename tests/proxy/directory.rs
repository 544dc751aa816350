//! `root` and `--root`.

mod against_nginx;
#[cfg(target_os = "linux")]
mod loans;

use std::{
    fs::{self, File},
    os::unix::fs::symlink,
    process::Command,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    thread,
    time::{Duration, Instant, SystemTime, UNIX_EPOCH},
};

use http::Request;
use http_body_util::{BodyExt, Full};
use tempfile::TempDir;
use tokio::net::TcpStream;

use super::http2::handshake;
use crate::support::*;

/// Serves the folder `root` of a new directory, under `/files`.
fn serve(files: &[(&str, &[u8])]) -> (TempDir, Proxy) {
    let home = tempfile::tempdir().unwrap();
    let root = home.path().join("root");
    fs::create_dir(&root).unwrap();
    for (name, bytes) in files {
        fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
        fs::write(root.join(name), bytes).unwrap();
    }
    let config = format!("[[route]]\npath = '/files'\nroot = '{}'", root.display());
    (home, Proxy::with_config(&config, &mut sniffgate()))
}

#[test]
fn the_flag_alone_guards_a_directory() {
    let (root, picture) = (tempfile::tempdir().unwrap(), sample("red.png"));
    for (name, bytes) in [("a b+é#1", &picture[..]), ("page.html", HTML), ("wrong.txt", &picture)] {
        fs::write(root.path().join(name), bytes).unwrap();
    }
    let proxy = Proxy::with_config("", sniffgate().current_dir(&root).env("SNIFFGATE_ROOT", "."));
    for path in ["/a%20b+%C3%A9%231?v=2", "/wrong.txt"] {
        let response = proxy.get(path);
        assert_eq!((&*response.get("content-type"), &response.body), ("image/png", &picture));
        let head = proxy.connect().begin(&format!("HEAD {path}"), &[]).head().unwrap();
        assert_eq!(head.get("content-length"), picture.len().to_string());
    }
    assert!(proxy.get("/page.html").is_sandboxed());
    let write = proxy.connect().begin("PUT /page.html", &[]).response();
    assert_eq!((write.status(), &*write.get("allow")), (405, "GET, HEAD"));
}

#[test]
fn only_the_directorys_own_visible_files_are_served() {
    let (home, proxy) = serve(&[
        ("sub/a.txt", b"public"),
        ("sub/index.html", HTML),
        (".env", b"secret"),
        (".git/config", b"secret"),
        ("../outside/a.txt", b"secret"),
        ("../root-beside/a.txt", b"secret"),
    ]);
    let root = home.path().join("root");
    for (link, target) in [
        ("near", "sub/a.txt".into()),
        ("absolute", root.join("sub")),
        (".hidden-link", "sub/a.txt".into()),
        ("out", "../outside".into()),
        ("out.txt", home.path().join("outside/a.txt")),
        ("beside", "../root-beside/a.txt".into()),
        ("to-hidden", ".env".into()),
        ("loop", "loop".into()),
        ("dangling", "none".into()),
    ] {
        symlink::<std::path::PathBuf, _>(target, root.join(link)).unwrap();
    }
    assert!(Command::new("mkfifo").arg(root.join("pipe")).status().unwrap().success());

    for path in ["sub/a.txt", "near", "absolute/a.txt"] {
        assert_eq!(proxy.get(&format!("/files/{path}")).text(), "public", "{path}");
    }
    let refused = "/ /sub /sub/ /sub/a.txt/ /sub/a.txt/b /.env /%2Eenv /.git/config /sub%2F..%2F.env /.hidden-link \
                   /out/a.txt /out.txt /beside /to-hidden /loop /dangling /pipe /a%00 /%FF /../outside/a.txt";
    let outside = format!("/%2F{}/outside/a.txt", home.path().display());
    for path in refused.split(' ').chain(["", &outside, &format!("/{}", "a".repeat(5000))]) {
        for method in ["GET", "HEAD"] {
            let status =
                proxy.connect().begin(&format!("{method} /files{path}"), &[]).head().unwrap().status();
            assert_eq!(status, if path.contains("..") { 400 } else { 404 }, "{method} {path}");
        }
    }
}

#[test]
fn swapping_links_and_folders_during_requests_gets_no_byte_from_outside() {
    let (home, proxy) = serve(&[
        ("sub/a.txt", b"public"),
        ("b.txt", b"public"),
        (".hidden/a.txt", b"secret"),
        ("../outside/a.txt", b"secret"),
    ]);
    let root = home.path().join("root");
    // A path through this link is always the pool's to open. The others are the worker's while they have none.
    symlink("sub", root.join("linked")).unwrap();
    let swaps = [
        ("sub", "../outside"),
        ("b.txt", "../outside/a.txt"),
        ("sub", ".hidden"),
        ("b.txt", ".hidden/a.txt"),
    ];
    let (is_done, began) = (AtomicBool::new(false), Instant::now());
    let swap = || {
        for (name, target) in
            swaps.iter().cycle().take_while(|_| !is_done.load(Relaxed) && began.elapsed() < PATIENCE)
        {
            let (name, aside) = (root.join(name), root.join("aside"));
            fs::rename(&name, &aside).unwrap();
            symlink(target, &name).unwrap();
            fs::remove_file(&name).unwrap();
            fs::rename(&aside, &name).unwrap();
        }
    };
    thread::scope(|scope| {
        scope.spawn(swap);
        let (mut wire, mut served, mut refused) = (proxy.connect(), 0, 0);
        while served < 500 || refused < 500 {
            assert!(began.elapsed() < PATIENCE, "{served} were served and {refused} refused");
            for path in ["/files/sub/a.txt", "/files/b.txt", "/files/linked/a.txt"] {
                let response = wire.get(path);
                match (response.status(), &*response.text()) {
                    (200, "public") => served += 1,
                    (404, _) => refused += 1,
                    other => panic!("{path} gave {other:?}"),
                }
            }
        }
        is_done.store(true, Relaxed);
    });
}

#[test]
fn ranges_and_validators_work_as_http_says() {
    let (_home, proxy) = serve(&[("a.txt", b"0123456789"), ("empty.txt", b"")]);
    let whole = proxy.get("/files/a.txt");
    let (tag, date) = (whole.get("etag"), whole.get("last-modified"));
    for (fields, status, text) in [
        ("Range: bytes=2-4".to_owned(), 206, "234"),
        ("Range: bytes=00-09".to_owned(), 206, "0123456789"),
        ("Range: bytes=0-9,".to_owned(), 206, "0123456789"),
        ("Range: Bytes=, 2-4 ,".to_owned(), 206, "234"),
        ("Range: bytes=8-99999999999999999999999".to_owned(), 206, "89"),
        ("Range: bytes=-00".to_owned(), 416, ""),
        ("Range: bytes=8-99".to_owned(), 206, "89"),
        ("Range: bytes=-3".to_owned(), 206, "789"),
        ("Range: bytes=-99".to_owned(), 200, "0123456789"),
        ("Range: bytes=10-".to_owned(), 416, ""),
        ("Range: bytes=0-1,4-5".to_owned(), 200, "0123456789"),
        ("Range: lines=1-2".to_owned(), 200, "0123456789"),
        (format!("Range: bytes=2-4\r\nIf-Range: {tag}"), 206, "234"),
        (format!("Range: bytes=2-4\r\nIf-Range: {date}"), 206, "234"),
        ("Range: bytes=2-4\r\nIf-Range: \"old\"".to_owned(), 200, "0123456789"),
        ("Range: bytes=20-\r\nIf-Range: \"old\"".to_owned(), 200, "0123456789"),
        (format!("Range: bytes=20-\r\nIf-Range: {tag}"), 416, ""),
        (format!("Range: bytes=2-4\r\nIf-Range: W/{tag}"), 200, "0123456789"),
        ("Range: bytes=2-4\r\nIf-Range: Thu, 01 Jan 2015 00:00:00 GMT".to_owned(), 200, "0123456789"),
        (format!("If-None-Match: {tag}"), 304, ""),
        (format!("If-Modified-Since: {date}"), 304, ""),
        ("If-Match: \"old\"".to_owned(), 412, ""),
        (format!("If-Match: W/{tag}"), 412, ""),
        (format!("If-None-Match: \"old\"\r\nIf-None-Match: \"a,b\", W/{tag}"), 304, ""),
        (format!("If-None-Match: \"old\"\r\nIf-Modified-Since: {date}"), 200, "0123456789"),
        ("If-Unmodified-Since: Thu, 01 Jan 2015 00:00:00 GMT".to_owned(), 412, ""),
        ("If-Unmodified-Since: soon".to_owned(), 200, "0123456789"),
    ] {
        let mut wire = proxy.connect();
        let response = wire.begin("GET /files/a.txt", &[&fields]).response();
        assert_eq!((response.status(), &*response.text()), (status, text), "{fields}");
        assert_eq!(wire.get("/files/empty.txt").status(), 200, "after {fields}");
    }
    assert_ne!(proxy.connect().begin("GET /files/empty.txt", &["Range: bytes=0-9"]).response().status(), 206);
}

#[test]
fn a_pictures_304_splits_no_cache() {
    let (_home, proxy) = serve(&[("a.png", &sample("red.png"))]);
    let condition = format!("If-None-Match: {}", proxy.get("/files/a.png").get("etag"));
    let response = proxy.connect().begin("GET /files/a.png", &[&condition]).response();
    assert_eq!((response.status(), &*response.get("vary"), &*response.get("content-type")), (304, "", ""));
}

#[test]
fn a_file_with_a_time_before_1970_is_served() {
    let (home, proxy) = serve(&[("a.txt", b"old")]);
    let file = File::open(home.path().join("root/a.txt")).unwrap();
    file.set_modified(UNIX_EPOCH - Duration::from_secs(99)).unwrap();
    assert_eq!(proxy.get("/files/a.txt").text(), "old");
}

#[test]
fn a_file_from_tomorrow_was_modified_no_later_than_now() {
    let (home, proxy) = serve(&[("a.txt", b"new")]);
    let file = File::open(home.path().join("root/a.txt")).unwrap();
    file.set_modified(SystemTime::now() + Duration::from_secs(86_400)).unwrap();
    let whole = proxy.get("/files/a.txt");
    let condition = format!("If-None-Match: {}", whole.get("etag"));
    let unchanged = proxy.connect().begin("GET /files/a.txt", &[&condition]).response();
    assert_eq!(unchanged.status(), 304);
    for response in [whole, unchanged] {
        assert_eq!(response.get("last-modified"), response.get("date"));
    }
}

#[test]
fn a_file_that_changes_under_a_slow_reader_never_breaks_the_framing() {
    // More than the sockets between the two can hold.
    const LENGTH: u64 = 48 << 20;
    let (home, proxy) = serve(&[("next.txt", b"next")]);
    let file = File::create(home.path().join("root/large")).unwrap();
    for (new_length, is_whole) in [(LENGTH + 9, true), (LENGTH / 2, false)] {
        file.set_len(LENGTH - 1).unwrap();
        let mut wire = proxy.connect();
        let head = wire.begin("GET /files/large", &[]).head().unwrap();
        file.set_len(new_length).unwrap();
        assert_eq!(wire.complete(head).is_ok(), is_whole);
        assert!(!is_whole || wire.get("/files/next.txt").text() == "next");
    }
}

#[test]
fn a_root_that_is_a_link_can_be_moved_while_it_is_served() {
    let (home, proxy) = serve(&[("a.txt", b"old"), ("../new/a.txt", b"new")]);
    assert_eq!(proxy.get("/files/a.txt").text(), "old");
    fs::remove_dir_all(home.path().join("root")).unwrap();
    assert_eq!(proxy.get("/files/a.txt").status(), 404);
    symlink("new", home.path().join("root")).unwrap();
    assert_eq!(proxy.get("/files/a.txt").text(), "new");
}

#[tokio::test]
async fn http2_gets_the_same_and_a_head_no_body() {
    let large = vec![b'a'; 300_000];
    let (_home, proxy) = serve(&[("a.txt", &large)]);
    let mut sender = handshake(TcpStream::connect(proxy.address).await.unwrap()).await;
    for (method, path, status, length) in [
        ("GET", "/files/a.txt", 200, large.len()),
        ("HEAD", "/files/a.txt", 200, 0),
        ("HEAD", "/files/none", 404, 0),
        ("HEAD", "/elsewhere", 404, 0),
    ] {
        let request = Request::builder().method(method).uri(format!("http://files.test{path}"));
        let response = sender.send_request(request.body(Full::default()).unwrap()).await.unwrap();
        assert_eq!(response.status(), status);
        assert_eq!(response.collect().await.expect(path).to_bytes().len(), length, "{method} {path}");
    }
}
