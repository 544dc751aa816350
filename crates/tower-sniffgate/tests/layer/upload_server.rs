//! The avatar example over a socket, with a client that writes all of its request before it reads.

#[allow(dead_code, reason = "its `main`")]
#[path = "../../examples/axum_avatars.rs"]
mod axum_avatars;

use std::net::SocketAddr;

use tempfile::TempDir;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream},
};

use crate::{support::*, upload::bodies::*};

async fn start() -> (SocketAddr, TempDir) {
    let directory = tempfile::tempdir().unwrap();
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(axum::serve(listener, axum_avatars::app(directory.path()).unwrap()).into_future());
    (address, directory)
}

async fn send_head(address: SocketAddr, method: &str, field: &str, length: usize) -> TcpStream {
    let mut socket = TcpStream::connect(address).await.unwrap();
    let fields = format!("host: a\r\nconnection: close\r\n{field}\r\ncontent-length: {length}");
    socket.write_all(format!("{method} /avatar HTTP/1.1\r\n{fields}\r\n\r\n").as_bytes()).await.unwrap();
    socket
}

/// The first status, and the text after the last head.
async fn read_answer(mut socket: TcpStream) -> String {
    let mut answer = String::new();
    socket.read_to_string(&mut answer).await.unwrap();
    format!("{} {}", &answer[9..12], answer.rsplit("\r\n\r\n").next().unwrap())
}

async fn send(address: SocketAddr, method: &str, label: &str, body: &[u8]) -> String {
    let mut socket = send_head(address, method, &format!("content-type: {label}"), body.len()).await;
    socket.write_all(body).await.unwrap();
    read_answer(socket).await
}

#[tokio::test]
async fn pictures_are_saved_from_a_put_and_from_a_form() {
    let (address, directory) = start().await;
    let large = [PNG, &vec![7; 3 << 20]].concat();
    assert_eq!(send(address, "PUT", OCTETS, &large).await, "200 Saved avatar.png.\n");
    let posted = form(&[field("note", "hi"), file("avatar", "me.gif", "image/gif", JPEG)]);
    assert_eq!(send(address, "POST", FORM_LABEL, &posted).await, "200 Saved avatar.jpg.\n");
    assert!(std::fs::read(directory.path().join("avatar.png")).unwrap() == large);
    assert_eq!(std::fs::read(directory.path().join("avatar.jpg")).unwrap(), JPEG);
}

#[tokio::test]
async fn a_client_that_is_still_sending_reads_its_refusal_and_nothing_is_saved() {
    let (address, directory) = start().await;
    let padded = |start: &[u8], length| [start, &vec![b' '; length]].concat();
    let good = || file("avatar", "a", OCTETS, &padded(PNG, 200_000));
    for (method, label, body, expected) in [
        ("PUT", "image/png", padded(HTML, 5_000_000), "415 The file is not allowed: HTML"),
        ("PUT", "image/png", padded(PNG, 20 << 20), "413 The upload is larger"),
        (
            "POST",
            FORM_LABEL,
            form(&[good(), file("b", "b", OCTETS, &padded(HTML, 4 << 20))]),
            "415 The file in",
        ),
        (
            "POST",
            FORM_LABEL,
            form(&[file("b", "b", OCTETS, PNG), field("avatar", HTML)]),
            "400 Choose a picture",
        ),
    ] {
        let answer = send(address, method, label, &body).await;
        assert!(answer.starts_with(expected) && answer.ends_with(".\n"), "{answer}");
    }
    assert_eq!(directory.path().read_dir().unwrap().count(), 0);
}

#[tokio::test]
async fn a_compressed_picture_is_not_saved_as_if_it_were_plain() {
    let (address, directory) = start().await;
    let coded = encode("gzip", PNG);
    let mut socket = send_head(address, "PUT", "content-encoding: gzip", coded.len()).await;
    socket.write_all(&coded).await.unwrap();
    assert!(read_answer(socket).await.starts_with("415 "));
    assert_eq!(directory.path().read_dir().unwrap().count(), 0);
}

#[tokio::test]
async fn a_post_without_a_body_is_the_clients_mistake() {
    let (address, _directory) = start().await;
    assert!(send(address, "POST", FORM_LABEL, b"").await.starts_with("400 "));
}

#[tokio::test]
async fn the_100_is_sent_only_when_bytes_are_needed() {
    let (address, _directory) = start().await;
    let too_large = send_head(address, "PUT", "expect: 100-continue", 6 << 20).await;
    assert!(read_answer(too_large).await.starts_with("413 "));

    let mut socket = send_head(address, "PUT", "expect: 100-continue", PNG.len()).await;
    let mut interim = [0; 25];
    socket.read_exact(&mut interim).await.unwrap();
    assert_eq!(&interim, b"HTTP/1.1 100 Continue\r\n\r\n");
    socket.write_all(PNG).await.unwrap();
    assert_eq!(read_answer(socket).await, "200 Saved avatar.png.\n");
}
