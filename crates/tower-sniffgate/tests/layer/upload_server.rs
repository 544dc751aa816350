//! The avatar example and other axum applications over a socket, with a client that writes all of its request before it reads.

#[allow(dead_code, reason = "its `main`")]
#[path = "../../examples/axum_avatars.rs"]
mod axum_avatars;

use std::net::SocketAddr;

use axum::{Json, Router, body::Bytes, http::StatusCode, response::IntoResponse, routing::any};
use serde_json::json;
use tempfile::TempDir;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream},
};
use tower::ServiceBuilder;
use tower_http::cors::CorsLayer;
use tower_sniffgate::{FoundFiles, UploadLayer, UploadPolicy};

use crate::{support::*, upload::bodies::*};

async fn start() -> (SocketAddr, TempDir) {
    let directory = tempfile::tempdir().unwrap();
    (serve(axum_avatars::app(directory.path()).unwrap()).await, directory)
}

async fn serve(app: Router) -> SocketAddr {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(axum::serve(listener, app).into_future());
    address
}

fn pictures() -> UploadLayer {
    UploadLayer::new().allow(["image/*"]).unwrap()
}

/// Its handler tells what was found.
fn app() -> Router {
    Router::new().route(
        "/avatar",
        any(async |found: FoundFiles, _: Bytes| {
            found
                .first()
                .map(|file| format!("{:?} {:?} {}", file.field(), file.name(), file.extension()))
                .unwrap_or_default()
        }),
    )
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

#[tokio::test]
async fn a_client_that_is_still_sending_reads_what_the_hook_makes_of_its_refusal() {
    let as_json = pictures().on_refusal(|refusal| {
        (StatusCode::UNPROCESSABLE_ENTITY, Json(json!({ "error": refusal.reason().name() }))).into_response()
    });
    let without_body = pictures().on_refusal(|_| StatusCode::FORBIDDEN.into_response());
    let page = [HTML, &vec![b' '; 5_000_000]].concat();
    for (layer, expected) in [(as_json, r#"422 {"error":"type"}"#), (without_body, "403 ")] {
        let address = serve(app().layer(layer)).await;
        for _ in 0..20 {
            assert_eq!(send(address, "PUT", "image/png", &page).await, expected);
        }
    }
}

#[tokio::test]
async fn a_cors_layer_in_the_same_builder_answers_preflights_and_marks_refusals() {
    let address =
        serve(app().layer(ServiceBuilder::new().layer(CorsLayer::permissive()).layer(pictures()))).await;
    for (method, body, status) in [("OPTIONS", &b""[..], "200"), ("PUT", HTML, "415"), ("PUT", PNG, "200")] {
        let mut socket = send_head(address, method, "origin: http://a.test", body.len()).await;
        socket.write_all(body).await.unwrap();
        let mut answer = String::new();
        socket.read_to_string(&mut answer).await.unwrap();
        assert!(&answer[9..12] == status && answer.contains("access-control-allow-origin: *"), "{answer}");
    }
}

#[tokio::test]
async fn a_policy_from_a_settings_file_checks_an_application_whose_handler_extracts_what_was_found() {
    let settings =
        "protocol = 'form'\nallow = ['image/*']\nmax_size = '1 KiB'\nfields.cv.allow = ['application/pdf']";
    let policy: UploadPolicy = toml::from_str(settings).unwrap();
    assert_eq!(
        serde_json::to_value(&policy).unwrap(),
        json!({
            "protocol": "form", "allow": ["image/*"], "max_size": 1024, "in_parts": false, "dry_run": false,
            "fields": { "cv": { "allow": ["application/pdf"], "max_size": null } },
        })
    );
    let address = serve(app().layer(UploadLayer::from(policy))).await;
    let posted = |field| form(&[file(field, "me.txt", OCTETS, PDF)]);
    assert_eq!(
        send(address, "POST", FORM_LABEL, &posted("cv")).await,
        r#"200 Some("cv") Some("me.txt") pdf"#
    );
    assert!(send(address, "POST", FORM_LABEL, &posted("photo")).await.starts_with("415 "));
    assert_eq!(send(address, "POST", "application/json", b"{}").await, "200 ");
    assert_eq!(send(address, "GET", OCTETS, b"").await, "200 ");
}

#[tokio::test]
async fn the_extractor_fails_on_a_route_that_no_layer_checks() {
    assert!(
        send(serve(app()).await, "PUT", "image/png", PNG)
            .await
            .starts_with("500 The handler asks for FoundFiles")
    );
}
