//! Large bodies go from socket to socket through a pipe, and still behave like any other.

use std::fs;

use rustix::process::Signal;

use crate::support::*;

const START: usize = 20_000;
const SIZE: usize = 3 << 20;

/// Bytes in which a piece that is lost or repeated shows.
fn content() -> Vec<u8> {
    (0..SIZE).map(|at| (at % 251) as u8).collect()
}

fn pipes(proxy: &Proxy) -> usize {
    let descriptors = fs::read_dir(format!("/proc/{}/fd", proxy.program.pid())).unwrap().flatten();
    let targets = descriptors.filter_map(|descriptor| fs::read_link(descriptor.path()).ok());
    targets.filter(|target| target.to_string_lossy().starts_with("pipe:")).count() / 2
}

/// A download of which [`START`] bytes have arrived, and whose rest is being spliced.
struct Download {
    client: Wire,
    server: Wire,
}

impl Download {
    fn start(origin: &Origin, proxy: &Proxy, fields: &[&str], length: usize) -> Self {
        let before = pipes(proxy);
        let download = Self::start_any(origin, proxy, fields, length);
        eventually("a pipe", || (pipes(proxy) > before).then_some(()));
        download
    }

    /// As [`start`](Self::start), whether it is spliced or not.
    fn start_any(origin: &Origin, proxy: &Proxy, fields: &[&str], length: usize) -> Self {
        let mut client = proxy.connect();
        client.begin("GET /large", fields);
        let (mut server, _) = origin.accept();
        server.send(format!("HTTP/1.1 200 OK\r\nContent-Length: {length}\r\n\r\n"));
        server.send(&content()[..START]);
        assert!(client.head().unwrap().is_sandboxed());
        assert_eq!(client.exactly(START).unwrap(), &content()[..START]);
        Self { client, server }
    }

    fn finish(&mut self) {
        let rest = &content()[START..];
        std::thread::scope(|scope| {
            scope.spawn(|| self.server.send(rest));
            assert!(self.client.exactly(rest.len()).unwrap() == rest);
        });
    }
}

#[test]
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
fn a_client_that_asked_for_a_close_gets_it() {
    let origin = Origin::manual();
    let proxy = Proxy::before(&origin, "");
    let mut download = Download::start(&origin, &proxy, &["Connection: close"], SIZE);
    download.finish();
    assert!(download.client.is_closed());
}

#[test]
fn an_origin_that_cuts_it_short_or_stalls_cuts_the_client_off() {
    let origin = Origin::manual();
    let proxy = Proxy::before(&origin, "[log]\naccess = true\n[timeouts]\nbody = '3s'");
    let Download { mut client, mut server } = Download::start(&origin, &proxy, &[], SIZE);
    server.send("more");
    drop(server);
    assert!(client.exactly(4).unwrap() == b"more" && client.is_closed());
    proxy.expect_metric(r#"origin_errors_total{kind="body"} 1"#);
    let line = proxy.event("request", 1);
    assert_eq!((&line["bytes"], &line["complete"]), (&(START + 4).into(), &false.into()));

    eventually("the pipe to close", || (pipes(&proxy) == 0).then_some(()));
    let mut silent = Download::start(&origin, &proxy, &[], SIZE);
    assert!(silent.client.is_closed() && silent.server.is_closed());
    proxy.expect_metric(r#"origin_errors_total{kind="body-timeout"} 1"#);
}

#[test]
fn a_client_that_leaves_or_stalls_frees_the_origin_and_the_pipe() {
    let origin = Origin::manual();
    let proxy = Proxy::before(&origin, "");
    let Download { client, mut server } = Download::start(&origin, &proxy, &[], SIZE);
    drop(client);
    assert!(server.is_closed());
    eventually("the pipe to close", || (pipes(&proxy) == 0).then_some(()));

    let proxy = Proxy::before(&origin, "[timeouts]\nbody = '3s'");
    let mut stalled = Download::start(&origin, &proxy, &[], 1 << 40);
    assert!(!(0..1000).all(|_| stalled.server.send(vec![0; 1 << 20])));
    eventually("the pipe to close", || (pipes(&proxy) == 0).then_some(()));
}

#[test]
fn sigterm_lets_it_finish() {
    let origin = Origin::manual();
    let mut proxy = Proxy::before(&origin, "[timeouts]\ndrain = '1h'");
    let mut download = Download::start(&origin, &proxy, &[], SIZE);
    proxy.program.signal(Signal::TERM);
    proxy.event("draining", 1);
    download.finish();
    assert!(download.client.is_closed() && proxy.program.wait().success());
}

#[test]
fn downloads_beyond_the_limit_on_pipes_are_copied() {
    let origin = Origin::manual();
    let proxy = Proxy::with_config(
        &format!("workers = 1\n[[route]]\nupstream = '{}'", origin.address),
        &mut sniffgate(),
    );
    let _spliced: Vec<_> = (0..16).map(|_| Download::start(&origin, &proxy, &[], SIZE)).collect();
    let mut copied = Download::start_any(&origin, &proxy, &[], SIZE);
    assert_eq!(pipes(&proxy), 16);
    copied.finish();
}
