//! Large bodies go from socket to socket through a pipe, and still behave like any other.

use std::{fs, thread};

use rustix::{
    fs::{Mode, OFlags, open},
    io::ioctl_fionread,
    process::Signal,
};

use crate::support::*;

/// More than the sockets hold for a client that does not read.
const START: usize = 2 << 20;
const SIZE: usize = 6 << 20;

/// Bytes in which a piece that is lost or repeated shows.
fn content() -> Vec<u8> {
    (0..SIZE).map(|at| (at % 251) as u8).collect()
}

/// How many of the proxy's pipes have bytes in them.
fn filled_pipes(proxy: &Proxy) -> usize {
    let is_filled_pipe = |descriptor: &fs::DirEntry| {
        fs::read_link(descriptor.path()).is_ok_and(|target| target.to_string_lossy().starts_with("pipe:"))
            && open(descriptor.path(), OFlags::RDONLY | OFlags::NONBLOCK, Mode::empty())
                .is_ok_and(|pipe| ioctl_fionread(pipe).unwrap() > 0)
    };
    proxy.program.descriptors().filter(is_filled_pipe).count() / 2
}

pub fn expect_filled_pipes(proxy: &Proxy, count: usize) {
    eventually(&format!("{count} filled pipes"), || (filled_pipes(proxy) == count).then_some(()));
}

/// How many of the proxy's sockets no epoll instance lists.
fn unwatched_sockets(proxy: &Proxy) -> usize {
    let details = fs::read_dir(format!("/proc/{}/fdinfo", proxy.program.pid())).unwrap().flatten();
    let lists: String = details.flat_map(|entry| fs::read_to_string(entry.path())).collect();
    let socket_inode = |descriptor: fs::DirEntry| {
        let target = fs::read_link(descriptor.path()).ok()?;
        target.to_str()?.strip_prefix("socket:[")?.strip_suffix(']')?.parse::<u64>().ok()
    };
    let inodes = proxy.program.descriptors().filter_map(socket_inode);
    inodes.filter(|inode| !lists.contains(&format!(" ino:{inode:x} "))).count()
}

/// A download of which [`START`] bytes have arrived, through a pipe.
struct Download {
    client: Wire,
    server: Wire,
}

impl Download {
    fn start(origin: &Origin, proxy: &Proxy, fields: &[&str], length: usize) -> Self {
        let mut download = Self::answered(origin, proxy, fields, length);
        let Self { client, server } = &mut download;
        thread::scope(|scope| {
            scope.spawn(|| server.send(&content()[..START]));
            expect_filled_pipes(proxy, 1);
            assert!(client.head().unwrap().is_sandboxed());
            assert!(client.exactly(START).unwrap() == content()[..START]);
        });
        download
    }

    /// The origin has sent the head, and no more.
    fn answered(origin: &Origin, proxy: &Proxy, fields: &[&str], length: usize) -> Self {
        let mut client = proxy.connect();
        client.begin("GET /large", fields);
        let (mut server, _) = origin.accept();
        server.send(format!("HTTP/1.1 200 OK\r\nContent-Length: {length}\r\n\r\n"));
        Self { client, server }
    }

    fn finish(&mut self) {
        let rest = &content()[START..];
        thread::scope(|scope| {
            scope.spawn(|| self.server.send(rest));
            assert!(self.client.exactly(rest.len()).unwrap() == rest);
        });
    }
}

#[test]
#[ignore = "needs a kernel with splice(2), pipes of 1 MiB and /proc"]
fn a_spliced_body_is_logged_and_both_connections_carry_a_pipelined_request() {
    let origin = Origin::manual();
    let proxy = Proxy::before(&origin, "[log]\naccess = true");
    let mut download = Download::start(&origin, &proxy, &[], SIZE);
    download.client.begin("GET /next", &[]);
    download.finish();
    assert_eq!(download.server.head().unwrap().target(), "/next");
    download.server.reply(200, &[], "next");
    assert_eq!(download.client.response().text(), "next");

    let line = proxy.event("request", 1);
    assert_eq!((&line["bytes"], &line["complete"]), (&SIZE.into(), &true.into()));
}

#[test]
#[ignore = "needs a kernel with splice(2), pipes of 1 MiB and /proc"]
fn a_client_that_asked_for_a_close_gets_it() {
    let origin = Origin::manual();
    let proxy = Proxy::before(&origin, "");
    let mut download = Download::start(&origin, &proxy, &["Connection: close"], SIZE);
    download.finish();
    assert!(download.client.is_closed());
}

#[test]
#[ignore = "needs a kernel with splice(2), pipes of 1 MiB and /proc"]
fn an_origin_that_breaks_off_or_stalls_cuts_the_client_off() {
    let origin = Origin::manual();
    let proxy = Proxy::before(&origin, "[log]\naccess = true\n[timeouts]\nbody = '3s'");
    let Download { mut client, mut server } = Download::start(&origin, &proxy, &[], SIZE);
    server.send("more");
    drop(server);
    assert!(client.exactly(4).unwrap() == b"more" && client.is_closed());
    proxy.expect_metric(r#"origin_errors_total{kind="body"} 1"#);
    let line = proxy.event("request", 1);
    assert_eq!((&line["bytes"], &line["complete"]), (&(START + 4).into(), &false.into()));

    let mut silent = Download::start(&origin, &proxy, &[], SIZE);
    assert!(silent.client.is_closed() && silent.server.is_closed());
    proxy.expect_metric(r#"origin_errors_total{kind="body-timeout"} 1"#);
}

#[test]
#[ignore = "needs a kernel with splice(2), pipes of 1 MiB and /proc"]
fn a_client_that_leaves_or_stalls_frees_the_origin_and_the_pipe() {
    let origin = Origin::manual();
    let proxy = Proxy::before(&origin, "");
    let Download { client, mut server } = Download::start(&origin, &proxy, &[], SIZE);
    drop(client);
    assert!(server.is_closed());

    let proxy = Proxy::before(&origin, "[timeouts]\nbody = '3s'");
    let mut stalled = Download::start(&origin, &proxy, &[], 1 << 40);
    assert!(!(0..1000).all(|_| stalled.server.send(vec![0; 1 << 20])));
    expect_filled_pipes(&proxy, 0);
}

#[test]
#[ignore = "needs a kernel with splice(2), pipes of 1 MiB and /proc"]
fn an_origin_that_is_ahead_goes_unwatched_and_what_it_sends_after_the_body_is_still_noticed() {
    const PIECES: usize = 24;
    let origin = Origin::manual();
    let proxy = Proxy::before(&origin, "");
    let Download { mut client, mut server } = Download::answered(&origin, &proxy, &[], PIECES * SIZE);
    let (content, at_first) = (content(), unwatched_sockets(&proxy));
    let mut was_unwatched = false;
    thread::scope(|scope| {
        scope.spawn(|| {
            assert!((1..PIECES).all(|_| server.send(&content)));
            server.send([&content, &b"HTTP/1.1 200 OK\r\nContent-Length: 7\r\n\r\nsurplus"[..]].concat());
        });
        client.head().unwrap();
        for piece in (0..PIECES).flat_map(|_| content.chunks(1 << 20)) {
            assert!(client.exactly(piece.len()).unwrap() == piece);
            was_unwatched |= unwatched_sockets(&proxy) > at_first;
        }
    });
    assert!(was_unwatched);

    client.begin("GET /next", &[]);
    origin.accept().0.reply(200, &[], "next");
    assert_eq!(client.response().text(), "next");
}

#[test]
#[ignore = "needs a kernel with splice(2), pipes of 1 MiB and /proc"]
fn an_upload_moves_on_while_its_spliced_response_waits_for_the_client() {
    // Half of these are more than the sockets hold, however far their buffers have grown.
    const PIECES: usize = 16;
    let origin = Origin::manual();
    let proxy = Proxy::before(&origin, "");
    let (mut uploader, mut client) = Wire::pair(Wire::socket(proxy.address));
    let length = format!("Content-Length: {}", PIECES * SIZE);
    uploader.begin("PUT /large", &[&length]);
    let content = &content();
    thread::scope(|scope| {
        scope.spawn(move || assert!((0..PIECES).all(|_| uploader.send(content))));
        let (mut answerer, mut server) = Wire::pair(origin.accept_socket());
        server.head().unwrap();
        answerer.send(format!("HTTP/1.1 200 OK\r\n{length}\r\n\r\n"));
        scope.spawn(move || assert!((0..PIECES).all(|_| answerer.send(content))));

        let read = |wire: &mut Wire, pieces| (0..pieces).all(|_| wire.exactly(SIZE).unwrap() == *content);
        client.head().unwrap();
        assert!(read(&mut client, PIECES / 2));
        expect_filled_pipes(&proxy, 1);
        assert!(read(&mut server, PIECES));
        assert!(read(&mut client, PIECES / 2));
    });
}

#[test]
#[ignore = "needs a kernel with splice(2), pipes of 1 MiB and /proc"]
fn sigterm_lets_a_spliced_download_finish() {
    let origin = Origin::manual();
    let mut proxy = Proxy::before(&origin, "[timeouts]\ndrain = '1h'");
    let mut download = Download::start(&origin, &proxy, &[], SIZE);
    proxy.program.signal(Signal::TERM);
    proxy.event("draining", 1);
    download.finish();
    assert!(download.client.is_closed() && proxy.program.wait().success());
}

#[test]
#[ignore = "needs a kernel with splice(2), pipes of 1 MiB and /proc"]
fn downloads_beyond_the_limit_on_pipes_are_copied() {
    let origin = Origin::manual();
    let proxy = Proxy::with_config(
        &format!("workers = 1\n[[route]]\nupstream = '{}'", origin.address),
        &mut sniffgate(),
    );
    let (servers, clients): (Vec<_>, Vec<_>) = (0..20)
        .map(|_| Download::answered(&origin, &proxy, &[], SIZE))
        .map(|download| (download.server, download.client))
        .unzip();
    let content = &content();
    thread::scope(|scope| {
        for mut server in servers {
            scope.spawn(move || server.send(content));
        }
        expect_filled_pipes(&proxy, 16);
        for mut client in clients {
            assert!(filled_pipes(&proxy) <= 16);
            assert!(client.head().is_ok() && client.exactly(SIZE).unwrap() == *content);
        }
    });
}

#[test]
fn bodies_around_each_size_where_buffering_or_splicing_changes_arrive_whole_on_one_connection() {
    let origin = Origin::manual();
    let proxy = Proxy::before(&origin, "");
    let Download { mut client, mut server } = Download::answered(&origin, &proxy, &[], 0);
    client.response();
    let content = content();
    let sizes = [2 << 10, 4 << 10, 16 << 10, 34 << 10, 36 << 10, 72 << 10, 1 << 20];
    for length in sizes.into_iter().flat_map(|size| [size - 600, size - 40, size]) {
        client.begin("GET /next", &[]);
        server.head().unwrap();
        let head = format!("HTTP/1.1 200 OK\r\nContent-Length: {length}\r\n\r\n");
        thread::scope(|scope| {
            scope.spawn(|| server.send([head.as_bytes(), &content[..length]].concat()));
            assert!(
                client.head().is_ok() && client.exactly(length).unwrap() == content[..length],
                "{length}"
            );
        });
    }
}
