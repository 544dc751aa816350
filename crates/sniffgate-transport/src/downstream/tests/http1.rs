//! HTTP/1 clients that are slow, idle, odd or gone.

use std::time::Duration;

use tokio::{
    io::{AsyncReadExt, AsyncWriteExt, DuplexStream},
    time::{Instant, sleep},
};

use super::{BODY_TIMEOUT, GRACE, run, seconds};
use crate::{
    net::buffer,
    tests::{head, rest, watched},
};

async fn get(client: &mut DuplexStream, path: &str) {
    client.write_all(format!("GET {path} HTTP/1.1\r\nHost: a\r\n\r\n").as_bytes()).await.unwrap();
}

#[test]
fn a_reader_that_takes_a_little_within_each_timeout_gets_everything() {
    run(async |rig| {
        let (mut client, _) = rig.connect();
        get(&mut client, "/size/100000").await;
        head(&mut client).await;
        for _ in 0..200 {
            sleep(BODY_TIMEOUT - seconds(1)).await;
            client.read_exact(&mut [0; 500]).await.unwrap();
        }
    });
}

#[test]
fn a_reader_that_stops_holds_one_frame_and_is_cut_after_the_timeout() {
    run(async |rig| {
        let (mut client, served) = rig.connect();
        let began = Instant::now();
        get(&mut client, "/size/1000000000").await;
        served.await.unwrap();
        assert_eq!(began.elapsed().as_secs(), BODY_TIMEOUT.as_secs());
        assert_eq!((rig.counts.bytes.get(), rig.counts.open_bodies.get()), (buffer::SIZE as u64, 0));
    });
}

#[test]
fn bytes_that_leave_the_kernels_buffer_are_progress() {
    run(async |rig| {
        let (mut client, server, seen) = watched(4096);
        let served = rig.serve(server);
        get(&mut client, "/size/1000000000").await;
        for backlog in (90..100).rev() {
            seen.backlog.set(Some(backlog));
            sleep(BODY_TIMEOUT / 2).await;
        }
        assert!(!served.is_finished());
        sleep(BODY_TIMEOUT).await;
        assert!(served.is_finished());
    });
}

#[test]
fn a_closing_connection_waits_until_the_kernel_has_delivered() {
    run(async |rig| {
        let (mut client, server, seen) = watched(4096);
        let served = rig.serve(server);
        client.write_all(b"GET /size/1 HTTP/1.1\r\nHost: a\r\nConnection: close\r\n\r\n").await.unwrap();
        for backlog in (1..10).rev() {
            seen.backlog.set(Some(backlog));
            sleep(BODY_TIMEOUT / 2).await;
        }
        assert!(!served.is_finished());
        seen.backlog.set(Some(0));
        sleep(seconds(1)).await;
        assert!(served.is_finished());
    });
}

#[test]
fn a_client_that_reads_nothing_until_it_has_sent_everything_is_not_cut() {
    run(async |rig| {
        let (mut client, served) = rig.connect();
        client.write_all(b"PUT /duplex HTTP/1.1\r\nHost: a\r\nContent-Length: 10\r\n\r\n").await.unwrap();
        for _ in 0..10 {
            sleep(BODY_TIMEOUT / 2).await;
            client.write_all(b"a").await.unwrap();
        }
        assert!(!served.is_finished());
    });
}

#[test]
fn an_idle_connection_gives_up_hypers_buffer_and_still_serves() {
    run(async |rig| {
        let (mut client, server, seen) = watched(4096);
        rig.serve(server);
        for _ in 0..2 {
            get(&mut client, "/size/0").await;
            assert!(head(&mut client).await.starts_with("HTTP/1.1 200"));
            let hypers = seen.read_buffer.get();
            sleep(seconds(1)).await;
            // A parked connection reads into a small buffer on the stack.
            assert_eq!((hypers > 4096, seen.read_buffer.get()), (true, 4096));
        }
    });
}

#[test]
fn a_line_end_after_a_body_does_not_start_a_request() {
    for pause in [Duration::ZERO, Duration::from_millis(10), seconds(1)] {
        run(async |rig| {
            let (mut client, _) = rig.connect();
            client.write_all(b"POST /count HTTP/1.1\r\nHost: a\r\nContent-Length: 1\r\n\r\na").await.unwrap();
            if !pause.is_zero() {
                sleep(pause).await;
            }
            client.write_all(b"\r\n").await.unwrap();
            head(&mut client).await;
            let began = Instant::now();
            assert_eq!(rest(&mut client).await, "x");
            assert!(began.elapsed() > seconds(70), "{pause:?}");
        });
    }
}

#[test]
fn half_a_pipelined_head_gets_408() {
    run(async |rig| {
        let (mut client, _) = rig.connect();
        client.write_all(b"GET /size/0 HTTP/1.1\r\nHost: a\r\n\r\nGET / HT").await.unwrap();
        head(&mut client).await;
        assert!(head(&mut client).await.starts_with("HTTP/1.1 408"));
    });
}

#[test]
fn a_client_that_leaves_is_noticed_whatever_it_sent_behind_its_request() {
    for behind in ["", "\r\n", "GET /events HTTP/1.1\r\nHost: a\r\n\r\n"] {
        run(async |rig| {
            let (mut client, _) = rig.connect();
            client
                .write_all(format!("GET /events HTTP/1.1\r\nHost: a\r\n\r\n{behind}").as_bytes())
                .await
                .unwrap();
            head(&mut client).await;
            sleep(seconds(1000)).await;
            assert_eq!(rig.counts.open_bodies.get(), 1);
            drop(client);
            sleep(seconds(1)).await;
            assert_eq!(rig.counts.open_bodies.get(), 0, "{behind:?}");
        });
    }
}

#[test]
fn a_client_that_leaves_after_its_upload_is_noticed_at_once() {
    run(async |rig| {
        let (mut client, _) = rig.connect();
        client.write_all(b"PUT /store HTTP/1.1\r\nHost: a\r\nContent-Length: 4\r\n\r\nbody").await.unwrap();
        sleep(seconds(1)).await;
        assert_eq!(rig.counts.open_bodies.get(), 1);
        drop(client);
        sleep(seconds(1)).await;
        assert_eq!(rig.counts.open_bodies.get(), 0);
    });
}

#[test]
fn what_came_before_an_error_is_delivered_but_never_as_a_whole() {
    run(async |rig| {
        let (mut client, _) = rig.connect();
        get(&mut client, "/broken").await;
        head(&mut client).await;
        assert_eq!(rest(&mut client).await, format!("64\r\n{}\r\n", "x".repeat(100)));
    });
}

#[test]
fn a_client_that_is_still_sending_can_read_its_refusal_but_cannot_send_for_ever() {
    run(async |rig| {
        let (mut client, served) = rig.connect();
        client
            .write_all(b"PUT /refuse HTTP/1.1\r\nHost: a\r\nContent-Length: 99999999\r\n\r\n")
            .await
            .unwrap();
        for _ in 0..20 {
            client.write_all(&[0; 10_000]).await.unwrap();
            sleep(seconds(1)).await;
        }
        let refusal = head(&mut client).await;
        assert!(refusal.starts_with("HTTP/1.1 413") && refusal.contains("connection: close"), "{refusal}");
        while client.write_all(&[0; 10_000]).await.is_ok() {
            sleep(seconds(1)).await;
        }
        assert!(served.is_finished());
    });
}

#[test]
fn a_drain_closes_idle_connections_and_lets_downloads_finish() {
    run(async |rig| {
        let (mut idle, _) = rig.connect();
        get(&mut idle, "/size/0").await;
        head(&mut idle).await;
        let (mut busy, _) = rig.connect();
        get(&mut busy, "/size/500000").await;
        head(&mut busy).await;

        let began = Instant::now();
        rig.downstream.drain(GRACE);
        assert_eq!(rest(&mut idle).await, "");
        assert!(began.elapsed() < seconds(1));
        sleep(seconds(20)).await;
        assert_eq!(rest(&mut busy).await.len(), 500_000);
    });
}

#[test]
fn a_request_behind_the_last_response_does_not_hold_up_a_drain() {
    run(async |rig| {
        let (mut client, served) = rig.connect();
        get(&mut client, "/size/0").await;
        head(&mut client).await;
        rig.downstream.drain(GRACE);
        get(&mut client, "/size/0").await;
        assert!(head(&mut client).await.contains("connection: close"));

        sleep(Duration::from_millis(10)).await;
        get(&mut client, "/size/0").await;
        sleep(seconds(1)).await;
        assert!(served.is_finished());
    });
}

#[test]
fn a_request_that_is_read_while_an_early_answer_is_stuck_is_served_right_after_it() {
    run(async |rig| {
        let (mut client, _) = rig.connect();
        client.write_all(b"PUT /early HTTP/1.1\r\nHost: a\r\nContent-Length: 3\r\n\r\n").await.unwrap();
        sleep(seconds(1)).await;
        client.write_all(b"abc").await.unwrap();
        get(&mut client, "/size/0").await;
        sleep(seconds(1)).await;

        let began = Instant::now();
        head(&mut client).await;
        client.read_exact(&mut [0; 10_000]).await.unwrap();
        assert!(head(&mut client).await.starts_with("HTTP/1.1 200"));
        assert_eq!(began.elapsed(), Duration::ZERO);
    });
}

#[test]
fn the_end_of_one_upload_is_not_taken_for_that_of_the_next() {
    run(async |rig| {
        let (mut client, _) = rig.connect();
        for length in [10, 30_000] {
            let request =
                format!("PUT /late HTTP/1.1\r\nContent-Length: {length}\r\n\r\n{}", "x".repeat(length));
            client.write_all(request.as_bytes()).await.unwrap();
            head(&mut client).await;
        }
        drop(client);
        sleep(seconds(30)).await;
        assert_eq!(rig.counts.bytes.get(), 30_010);
    });
}
