//! HTTP/2 with prior knowledge, on the port that HTTP/1.1 uses.

use bytes::Bytes;
use http::Request;
use http_body_util::{BodyExt, Full};
use hyper::client::conn::http2::{Builder, SendRequest};
use hyper_util::rt::{TokioExecutor, TokioIo};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::TcpStream,
    task::spawn_blocking,
};

use crate::support::*;

pub async fn handshake(io: impl AsyncRead + AsyncWrite + Send + Unpin + 'static) -> SendRequest<Full<Bytes>> {
    let (sender, connection) = Builder::new(TokioExecutor::new()).handshake(TokioIo::new(io)).await.unwrap();
    tokio::spawn(connection);
    sender
}

async fn connect(proxy: &Proxy) -> SendRequest<Full<Bytes>> {
    handshake(TcpStream::connect(proxy.address).await.unwrap()).await
}

pub fn get() -> Request<Full<Bytes>> {
    Request::get("http://files.test/").body(Full::default()).unwrap()
}

#[tokio::test]
async fn a_request_is_translated_and_its_response_guarded() {
    let origin = Origin::sending(HTML);
    let proxy = Proxy::before(&origin, "");
    let request =
        Request::put("http://files.test:81/a%2Fb?c").header("cookie", "a=1").header("cookie", "b=2");
    let response = connect(&proxy).await.send_request(request.body("hi".into()).unwrap()).await.unwrap();
    assert_eq!(response.headers()["content-disposition"], "attachment");
    assert_eq!(response.collect().await.unwrap().to_bytes(), HTML);
    let seen = origin.last_request();
    assert_eq!(
        [&seen.line, &seen.get("host"), &seen.get("cookie"), &seen.text()],
        ["PUT /a%2Fb?c HTTP/1.1", "files.test:81", "a=1; b=2", "hi"]
    );
}

#[tokio::test]
async fn a_body_that_breaks_off_resets_its_stream() {
    let origin = Origin::serving(|_, wire| {
        wire.send("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nhi\r\nbroken\r\n");
    });
    let proxy = Proxy::before(&origin, "");
    let whole = async { connect(&proxy).await.send_request(get()).await?.collect().await };
    assert!(whole.await.is_err());
}

#[test]
fn the_limits_on_streams_and_heads_are_announced() {
    let proxy = Proxy::before(&Origin::manual(), "[limits]\nstreams = 7\nhead_size = '4KiB'");
    let mut client = proxy.connect();
    // In two writes, since the start of a connection has to be told apart however it is cut.
    client.send("PR");
    client.send("I * HTTP/2.0\r\n\r\nSM\r\n\r\n");
    let length = client.exactly(9).unwrap()[2];
    let settings = client.exactly(length.into()).unwrap();
    for expected in [[0, 3, 0, 0, 0, 7], [0, 6, 0, 0, 16, 0]] {
        assert!(settings.chunks(6).any(|setting| setting == expected), "{settings:?}");
    }
}

#[tokio::test]
async fn a_stream_that_is_granted_no_window_frees_its_origin_connection() {
    let origin = Origin::manual();
    let proxy = Proxy::before(&origin, "[timeouts]\nbody = '1s'");
    let server = spawn_blocking(move || {
        let (mut server, _) = origin.accept();
        server.send("HTTP/1.1 200 OK\r\nContent-Length: 9000000000\r\n\r\n");
        (0..1000).all(|_| server.send(vec![0; 1 << 20]))
    });
    let mut client = connect(&proxy).await;
    let _unread = client.send_request(get()).await.unwrap();
    assert!(!tokio::time::timeout(PATIENCE, server).await.unwrap().unwrap());
}

#[tokio::test]
async fn an_idle_connection_is_sent_away_but_a_slow_response_is_not() {
    let origin = Origin::serving(|_, wire| {
        std::thread::sleep(std::time::Duration::from_millis(700));
        wire.reply(200, &[], "late");
    });
    let proxy = Proxy::before(&origin, "[timeouts]\nidle = '200ms'");
    let mut client = connect(&proxy).await;
    assert_eq!(client.send_request(get()).await.unwrap().collect().await.unwrap().to_bytes(), "late");
    spawn_blocking(move || proxy.expect_metric("open_connections 0")).await.unwrap();
    drop(client);
}

#[tokio::test]
async fn an_empty_put_states_its_length() {
    let origin = Origin::sending("");
    let proxy = Proxy::before(&origin, "");
    let request = Request::put("http://files.test/").body(Full::default()).unwrap();
    connect(&proxy).await.send_request(request).await.unwrap();
    assert_eq!(origin.last_request().get("content-length"), "0");
}

#[test]
#[ignore = "needs curl"]
fn curl_sees_an_early_refusal() {
    let origin = Origin::manual();
    let proxy = Proxy::before(&origin, "");
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(64 << 20).unwrap();
    let mut curl = Program::spawn(
        std::process::Command::new("curl")
            .args([
                "--silent",
                "--noproxy",
                "*",
                "--http2-prior-knowledge",
                "--write-out",
                " %{http_code}",
                "-T",
            ])
            .arg(file.path())
            .arg(format!("http://{}/", proxy.address)),
    );
    origin.accept().0.reply(413, &[], "too large");
    assert_eq!((curl.wait().code(), &*curl.stdout()), (Some(0), "too large 413"));
}
