//! The examples, over a socket.

#[allow(dead_code, reason = "its `main`")]
#[path = "../../examples/axum_uploads.rs"]
mod axum_uploads;
#[allow(dead_code, reason = "its `main`")]
#[path = "../../examples/hyper_server.rs"]
mod hyper_server;

use std::{io::Read, net::SocketAddr};

use bytes::Bytes;
use http::{Request, Response, request::Builder};
use http_body_util::{BodyExt, Full};
use hyper_util::rt::TokioIo;
use tokio::net::{TcpListener, TcpStream};

use crate::support::*;

async fn listen() -> (SocketAddr, TcpListener) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    (listener.local_addr().unwrap(), listener)
}

async fn send(address: SocketAddr, request: Builder, body: &'static [u8]) -> Response<Bytes> {
    let socket = TokioIo::new(TcpStream::connect(address).await.unwrap());
    let (mut sender, connection) = hyper::client::conn::http1::handshake(socket).await.unwrap();
    tokio::spawn(connection);
    let request = request.header("host", "localhost").body(Full::new(body)).unwrap();
    let (head, body) = sender.send_request(request).await.unwrap().into_parts();
    Response::from_parts(head, body.collect().await.unwrap().to_bytes())
}

#[tokio::test]
async fn the_axum_example_guards_its_uploads_and_not_its_own_page() {
    let directory = tempfile::tempdir().unwrap();
    for (name, bytes) in [("picture", PNG), ("film", MP4), ("page.html", HTML)] {
        std::fs::write(directory.path().join(name), bytes).unwrap();
    }
    let (address, listener) = listen().await;
    tokio::spawn(axum::serve(listener, axum_uploads::app(directory.path())).into_future());

    let picture = send(address, Request::get("/uploads/picture"), b"").await;
    assert_eq!(picture.headers()["content-type"], "image/png");
    assert_eq!((&picture.headers()["content-length"], &picture.body()[..]), (&PNG.len().into(), PNG));

    let head = send(address, Request::head("/uploads/picture"), b"").await;
    assert_eq!(head.headers()["content-type"], "image/png");

    let middle = send(address, Request::get("/uploads/film").header("range", "bytes=600-609"), b"").await;
    assert_eq!(middle.headers()["content-type"], "video/mp4");
    assert_eq!(middle.body(), &MP4[600..610]);

    let page = send(address, Request::get("/uploads/page.html").header("accept-encoding", "gzip"), b"").await;
    assert_eq!(page.headers()["content-disposition"], "attachment");
    let mut decoded = Vec::new();
    flate2::read::GzDecoder::new(&page.body()[..]).read_to_end(&mut decoded).unwrap();
    assert_eq!(decoded, HTML);

    let own = send(address, Request::get("/"), b"").await;
    assert!(own.status() == 200 && !own.headers().contains_key("content-security-policy"));
}

#[tokio::test]
async fn the_hyper_example_guards_what_it_echoes() {
    let (address, listener) = listen().await;
    tokio::spawn(hyper_server::serve(listener));
    for (body, served) in [(HTML, OCTETS), (JPEG, "image/jpeg")] {
        let response = send(address, Request::post("/"), body).await;
        assert_eq!(
            (response.headers()["content-type"].to_str().unwrap(), &response.body()[..]),
            (served, body)
        );
    }
}

#[tokio::test]
async fn the_hyper_example_probes() {
    let (address, listener) = listen().await;
    tokio::spawn(hyper_server::serve(listener));
    assert_eq!(send(address, Request::head("/"), b"").await.headers()["content-type"], "image/svg+xml");
}
