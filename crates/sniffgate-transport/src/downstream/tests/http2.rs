//! HTTP/2 clients that share a slow link, stall, cancel, or go quiet.

use std::time::Duration;

use bytes::Bytes;
use h2::{
    Reason, RecvStream, SendStream,
    client::{Builder, ResponseFuture, SendRequest},
};
use http::Request;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt, DuplexStream, duplex, split},
    task::{JoinHandle, spawn_local},
    time::{Instant, sleep},
};

use super::{BODY_TIMEOUT, GRACE, Rig, run, seconds};
use crate::{net::buffer, tests::watched};

const PREFACE_AND_SETTINGS: &[u8] = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\x04\0\0\0\0\0";
const DATA: u8 = 0;
const HEADERS: u8 = 1;
const GOAWAY: u8 = 7;
const WINDOW_UPDATE: u8 = 8;

/// A client with this window for each stream, and a large one for the connection.
async fn handshake(io: DuplexStream, window: u32) -> SendRequest<Bytes> {
    let mut builder = Builder::new();
    builder.initial_window_size(window).initial_connection_window_size(1 << 30);
    let (client, connection) = builder.handshake(io).await.unwrap();
    spawn_local(connection);
    // The server's settings arrive meanwhile.
    sleep(Duration::from_millis(1)).await;
    client
}

async fn connect(rig: &Rig, window: u32) -> (SendRequest<Bytes>, JoinHandle<()>) {
    let (io, served) = rig.connect();
    (handshake(io, window).await, served)
}

/// Passes on what the server sends at `rate` bytes a second.
fn throttled(io: DuplexStream, rate: usize) -> DuplexStream {
    let (client, link) = duplex(rate);
    let (mut from_server, mut to_server) = split(io);
    let (mut from_client, mut to_client) = split(link);
    spawn_local(async move { tokio::io::copy(&mut from_client, &mut to_server).await });
    spawn_local(async move {
        let mut bytes = vec![0; rate];
        while let Ok(length @ 1..) = from_server.read(&mut bytes).await {
            to_client.write_all(&bytes[..length]).await?;
            sleep(seconds(1).mul_f64(length as f64 / rate as f64)).await;
        }
        to_client.shutdown().await
    });
    client
}

fn get(client: &mut SendRequest<Bytes>, path: &str) -> ResponseFuture {
    client.send_request(Request::get(format!("http://a{path}")).body(()).unwrap(), true).unwrap().0
}

fn put(client: &mut SendRequest<Bytes>, path: &str) -> (ResponseFuture, SendStream<Bytes>) {
    client.send_request(Request::put(format!("http://a{path}")).body(()).unwrap(), false).unwrap()
}

/// Reads a body to its end, with a pause before each grant of window. Gives its length.
async fn read(mut body: RecvStream, pause: Duration) -> Result<usize, h2::Error> {
    let mut length = 0;
    while let Some(data) = body.data().await.transpose()? {
        length += data.len();
        sleep(pause).await;
        body.flow_control().release_capacity(data.len())?;
    }
    Ok(length)
}

async fn download(response: ResponseFuture, pause: Duration) -> Result<usize, h2::Error> {
    read(response.await?.into_body(), pause).await
}

#[test]
fn downloads_that_wait_their_turn_on_a_slow_link_are_not_cut() {
    run(async |rig| {
        // One round of frames takes four minutes, which is four timeouts.
        let mut client = handshake(throttled(rig.connect().0, 4096), 6 << 20).await;
        let downloads: Vec<_> = (0..60)
            .map(|_| spawn_local(download(get(&mut client, "/size/200000"), Duration::ZERO)))
            .collect();
        for download in downloads {
            assert_eq!(download.await.unwrap().unwrap(), 200_000);
        }
    });
}

#[test]
fn a_reader_that_grants_a_little_within_each_timeout_gets_everything() {
    run(async |rig| {
        // The last chunk alone takes many times `timeouts.idle`.
        let (mut client, _) = connect(&rig, 1000).await;
        assert_eq!(
            download(get(&mut client, "/size/100000"), BODY_TIMEOUT - seconds(1)).await.unwrap(),
            100_000
        );
    });
}

#[test]
fn a_stream_that_stalls_is_reset_and_the_one_beside_it_goes_on() {
    run(async |rig| {
        let (mut client, _) = connect(&rig, 16_384).await;
        let stalled = get(&mut client, "/size/1000000000").await.unwrap();
        let moving = spawn_local(download(get(&mut client, "/size/5000000"), seconds(1)));
        sleep(BODY_TIMEOUT - seconds(1)).await;
        assert_eq!(rig.counts.open_bodies.get(), 2);
        sleep(BODY_TIMEOUT / 2).await;
        assert_eq!(rig.counts.open_bodies.get(), 1);
        assert_eq!(
            read(stalled.into_body(), Duration::ZERO).await.unwrap_err().reason(),
            Some(Reason::CANCEL)
        );
        assert_eq!(moving.await.unwrap().unwrap(), 5_000_000);
    });
}

#[test]
fn a_stream_that_waits_for_its_origin_is_not_taken_for_stalled() {
    run(async |rig| {
        let (mut client, served) = connect(&rig, 16_384).await;
        let _events = get(&mut client, "/events").await.unwrap();
        sleep(20 * BODY_TIMEOUT).await;
        assert_eq!((rig.counts.open_bodies.get(), served.is_finished()), (1, false));
    });
}

#[test]
fn a_last_chunk_that_is_never_taken_ends_the_connection() {
    run(async |rig| {
        let (mut client, served) = connect(&rig, 1000).await;
        let began = Instant::now();
        let _unread = get(&mut client, "/size/5000").await.unwrap();
        served.await.unwrap();
        assert!((BODY_TIMEOUT..2 * BODY_TIMEOUT).contains(&began.elapsed()), "{:?}", began.elapsed());
    });
}

#[test]
fn a_stalled_stream_holds_one_large_frame_or_a_few_tiny_ones() {
    run(async |rig| {
        let (mut client, _) = connect(&rig, 0).await;
        let _large = get(&mut client, "/size/1000000000").await.unwrap();
        sleep(seconds(1)).await;
        assert_eq!(rig.counts.bytes.get(), buffer::SIZE as u64);
    });
    run(async |rig| {
        // The window is wide open, and it is the socket that takes nothing.
        let mut client = handshake(throttled(rig.connect().0, 200), 6 << 20).await;
        let _tiny = get(&mut client, "/tiny");
        sleep(seconds(5)).await;
        // The rest are in the socket, or joined in h2's one write buffer, at ten bytes each.
        assert!((100..3000).contains(&rig.counts.frames.get()), "{}", rig.counts.frames.get());
    });
}

#[test]
fn a_stalled_upload_leaves_room_for_one_in_small_frames() {
    run(async |rig| {
        let (mut client, _) = connect(&rig, 1 << 20).await;
        let (_unanswered, mut stalled) = put(&mut client, "/hang");
        stalled.send_data(vec![0; 4 << 20].into(), false).unwrap();
        sleep(seconds(1)).await;
        let (response, mut upload) = put(&mut client, "/count");
        (1..=5000).for_each(|frame| upload.send_data(vec![0; 100].into(), frame == 5000).unwrap());
        assert_eq!(download(response, Duration::ZERO).await.unwrap(), 500_000);
    });
}

#[test]
fn the_reset_of_a_refused_upload_comes_well_after_the_refusal() {
    run(async |rig| {
        let (mut client, _) = connect(&rig, 1 << 20).await;
        let (response, mut upload) = put(&mut client, "/refuse");
        upload.send_data(vec![0; 1000].into(), false).unwrap();
        assert_eq!(response.await.unwrap().status(), 413);
        let refused_at = Instant::now();
        let reason = std::future::poll_fn(|cx| upload.poll_reset(cx)).await.unwrap();
        assert_eq!(reason, Reason::NO_ERROR);
        assert!((seconds(1)..seconds(3)).contains(&refused_at.elapsed()));
    });
}

/// A GET of `/hang` on this stream, and its cancellation.
fn cancelled_request(stream: u32) -> Vec<u8> {
    let block = b"\x82\x86\x01\x01a\x04\x05/hang";
    let stream = stream.to_be_bytes();
    [&[0, 0, block.len() as u8, 1, 5][..], &stream, block, &[0, 0, 4, 3, 0], &stream, &[0, 0, 0, 8]].concat()
}

/// The kinds of the frames that come until the connection closes.
async fn frame_kinds(mut io: impl AsyncReadExt + Unpin) -> Vec<u8> {
    let mut kinds = Vec::new();
    let mut head = [0; 9];
    while io.read_exact(&mut head).await.is_ok() {
        kinds.push(head[3]);
        let length = u32::from_be_bytes([0, head[0], head[1], head[2]]);
        io.read_exact(&mut vec![0; length as usize]).await.unwrap();
    }
    kinds
}

#[test]
fn screenfuls_of_cancelled_requests_are_borne_but_a_flood_is_not() {
    run(async |rig| {
        let (io, served) = rig.connect();
        let (reader, mut writer) = split(io);
        spawn_local(frame_kinds(reader));
        writer.write_all(PREFACE_AND_SETTINGS).await.unwrap();
        let mut streams = (1..).step_by(2);
        let screenfuls: Vec<_> = streams.by_ref().take(4 * 128).flat_map(cancelled_request).collect();
        writer.write_all(&screenfuls).await.unwrap();
        sleep(seconds(5)).await;
        assert!(!served.is_finished());

        // One at a time, so that h2's own limit on a burst never applies.
        for stream in streams.take(3000) {
            let _ = writer.write_all(&cancelled_request(stream)).await;
            sleep(Duration::from_millis(1)).await;
        }
        assert!(served.is_finished());
    });
}

#[test]
fn a_connection_that_is_never_used_gets_goaway() {
    run(async |rig| {
        let (mut io, _) = rig.connect();
        io.write_all(PREFACE_AND_SETTINGS).await.unwrap();
        assert!(frame_kinds(io).await.contains(&GOAWAY));
    });
}

#[test]
fn a_drain_does_not_wait_for_an_idle_client_to_answer() {
    run(async |rig| {
        let (mut io, served) = rig.connect();
        io.write_all(PREFACE_AND_SETTINGS).await.unwrap();
        sleep(seconds(1)).await;
        rig.downstream.drain(GRACE);
        // A connection that is yet to be used gets two seconds.
        sleep(seconds(3)).await;
        assert!(served.is_finished() && frame_kinds(io).await.contains(&GOAWAY));
    });
}

/// A frame's head and payload.
fn frame(kind: u8, flags: u8, stream: u32, payload: &[u8]) -> Vec<u8> {
    [&(payload.len() as u32).to_be_bytes()[1..], &[kind, flags], &stream.to_be_bytes(), payload].concat()
}

#[test]
fn a_client_that_is_still_reading_the_end_of_a_drained_download_can_still_grant_window() {
    run(async |rig| {
        let (mut io, served) = rig.connect();
        let request = frame(HEADERS, 5, 1, b"\x82\x86\x01\x01a\x04\x0a/size/6000");
        io.write_all(&[PREFACE_AND_SETTINGS, &request].concat()).await.unwrap();
        sleep(seconds(1)).await;
        rig.downstream.drain(GRACE);
        for _ in 0..6 {
            io.read_exact(&mut [0; 1000]).await.unwrap();
            sleep(seconds(2)).await;
            io.write_all(&frame(WINDOW_UPDATE, 0, 0, &1000_u32.to_be_bytes())).await.unwrap();
        }
        sleep(seconds(6)).await;
        assert!(served.is_finished());
    });
}

/// A GET of `/size/6000`.
fn small_request(stream: u32) -> Vec<u8> {
    frame(HEADERS, 5, stream, b"\x82\x86\x01\x01a\x04\x0a/size/6000")
}

/// A client that has asked for 6,000 bytes, which all fit into its kernel.
async fn with_unread_response(rig: &Rig) -> (DuplexStream, JoinHandle<()>) {
    let (mut io, server) = duplex(1 << 16);
    let served = rig.serve(server);
    io.write_all(&[PREFACE_AND_SETTINGS, &small_request(1)].concat()).await.unwrap();
    sleep(Duration::from_millis(1)).await;
    (io, served)
}

#[test]
fn a_drain_waits_for_a_client_that_grants_window_although_its_kernel_has_everything() {
    // At the slower pace hyper is gone by the second grant, and the close must listen for them.
    for pause in [seconds(1), seconds(4)] {
        run(async |rig| {
            let (mut io, served) = with_unread_response(&rig).await;
            sleep(seconds(1)).await;
            rig.downstream.drain(GRACE);
            sleep(seconds(1)).await;
            for _ in 0..60 {
                io.write_all(&frame(WINDOW_UPDATE, 0, 0, &100_u32.to_be_bytes())).await.unwrap();
                sleep(pause).await;
            }
            sleep(seconds(9)).await;
            assert!(served.is_finished());
        });
    }
}

#[test]
fn a_drain_waits_for_the_grants_of_a_client_that_was_behind_when_it_began() {
    // It catches up while hyper still has the connection, or only during the close.
    for catches_up_after in [GRACE / 2, 20 * GRACE] {
        run(async |rig| {
            let (mut io, server, seen) = watched(1 << 16);
            let served = rig.serve(server);
            io.write_all(&[PREFACE_AND_SETTINGS, &small_request(1)].concat()).await.unwrap();
            seen.backlog.set(Some(1000));
            sleep(seconds(10)).await;
            rig.downstream.drain(GRACE);
            sleep(catches_up_after).await;
            seen.backlog.set(Some(0));
            sleep(seconds(4)).await;
            assert!(!served.is_finished());
            sleep(seconds(2)).await;
            assert!(served.is_finished());
        });
    }
}

#[test]
fn a_client_that_is_late_to_see_goaway_is_served_and_then_told_its_last_stream() {
    run(async |rig| {
        let (mut io, _) = with_unread_response(&rig).await;
        rig.downstream.drain(GRACE);
        sleep(4 * GRACE).await;
        io.write_all(&small_request(3)).await.unwrap();
        let mut all = Vec::new();
        io.read_to_end(&mut all).await.unwrap();
        assert_eq!(rig.counts.bytes.get(), 12_000);
        assert!(all.ends_with(&frame(GOAWAY, 0, 0, &[0, 0, 0, 3, 0, 0, 0, 0])));
    });
}

#[test]
fn bytes_of_a_stalled_upload_that_are_scattered_among_other_frames_end_the_connection() {
    const UNKNOWN: u8 = 0x77;
    // The same frames do no harm if the upload takes them.
    for (path, is_ended) in [(&b"\x05/hang"[..], true), (b"\x06/count", false)] {
        run(async |rig| {
            let (mut io, server) = duplex(1 << 16);
            let served = rig.serve(server);
            let request = frame(HEADERS, 4, 1, &[b"\x83\x86\x01\x01a\x04", path].concat());
            io.write_all(&[PREFACE_AND_SETTINGS, &request].concat()).await.unwrap();
            let scattered = [frame(DATA, 0, 1, b"x"), frame(UNKNOWN, 0, 0, &[0; 16_000])].concat();
            for _ in 0..8000 {
                let _ = io.write_all(&scattered).await;
            }
            assert_eq!(served.is_finished(), is_ended);
        });
    }
}
