//! The middle of a large file is spliced, and its pages change with the file until the client has read them.

use std::{
    fs::{self, File},
    os::unix::fs::FileExt,
    thread::sleep,
    time::{Duration, UNIX_EPOCH},
};

use tempfile::TempDir;

use crate::{proxy::splice::expect_filled_pipes, support::*};

const SIZE: usize = 12 << 20;
/// Ample time for the proxy to send all that the sockets will take. With less, a test only proves less.
const SETTLE: Duration = Duration::from_millis(150);

/// Bytes in which a piece that is lost, repeated or shifted shows.
fn content() -> Vec<u8> {
    (0..251).collect::<Vec<u8>>().repeat(SIZE / 251 + 1)[..SIZE].to_vec()
}

fn serve(settings: &str) -> (TempDir, File, Proxy) {
    let root = tempfile::tempdir().unwrap();
    fs::write(root.path().join("large"), content()).unwrap();
    let file = File::options().write(true).open(root.path().join("large")).unwrap();
    let config = format!("[[route]]\nroot = '{}'\n{settings}", root.path().display());
    (root, file, Proxy::with_config(&config, &mut sniffgate()))
}

/// A download of which the client has read all but `left` bytes.
fn paused(proxy: &Proxy, left: usize) -> Wire {
    let mut wire = proxy.connect();
    assert_eq!(wire.begin("GET /large", &[]).head().unwrap().status(), 200);
    assert!(wire.exactly(SIZE - left).unwrap() == content()[..SIZE - left]);
    sleep(SETTLE);
    wire
}

#[test]
#[ignore = "needs a kernel with splice(2), pipes of 1 MiB, tcp_diag and /proc"]
fn a_large_file_goes_through_a_pipe_and_is_logged() {
    let (_root, _file, proxy) = serve("[log]\naccess = true");
    let mut wire = paused(&proxy, SIZE);
    expect_filled_pipes(&proxy, 1);
    assert!(wire.exactly(SIZE).unwrap() == content());
    assert_eq!(proxy.event("request", 1)["bytes"], SIZE);
}

#[test]
fn large_ranges_follow_each_other_on_one_connection() {
    let (_root, _file, proxy) = serve("");
    let (mut wire, content) = (proxy.connect(), content());
    let ranges = [0..SIZE, 1..(1 << 20) + 1, 4097..(3 << 20) - 7, SIZE - (1 << 20) + 1..SIZE];
    for range in &ranges {
        wire.begin("GET /large", &[&format!("Range: bytes={}-{}", range.start, range.end - 1)]);
    }
    for range in ranges {
        assert!(wire.response().body == content[range.clone()], "{range:?}");
    }
}

#[test]
fn a_file_overwritten_in_place_is_never_mixed_however_little_is_left() {
    let (_root, file, proxy) = serve("");
    for left in [10, 100_000, 200_000, 1 << 20, SIZE / 2] {
        file.write_all_at(&content(), 0).unwrap();
        file.set_modified(UNIX_EPOCH).unwrap();
        let mut wire = paused(&proxy, left);
        file.write_all_at(&vec![0xFF; SIZE], 0).unwrap();
        assert!(wire.exactly(left).ok().is_none_or(|rest| rest == content()[SIZE - left..]), "{left}");
    }
}

#[test]
fn an_append_is_told_from_an_insertion() {
    let (_root, file, proxy) = serve("");
    let left = SIZE / 2;
    for (at, must_be_whole) in [(SIZE, true), (SIZE / 4, false)] {
        file.set_len(SIZE as u64).unwrap();
        let mut wire = paused(&proxy, left);
        file.write_all_at(&[b"more", &content()[at..]].concat(), at as u64).unwrap();
        let rest = wire.exactly(left).ok();
        assert!(rest.as_ref().map_or(!must_be_whole, |rest| *rest == content()[left..]), "{at}");
    }
}

/// As a database grows. The second round has the checksums that the first has left.
#[test]
fn an_append_does_not_hide_a_few_bytes_that_change_with_it() {
    let (_root, file, proxy) = serve("");
    let (left, read, unread) = (SIZE / 2, SIZE / 4 + 1000, SIZE - 500_000);
    for is_patched in [false, true] {
        file.set_len(SIZE as u64).unwrap();
        file.set_modified(UNIX_EPOCH).unwrap();
        let mut wire = paused(&proxy, left);
        if is_patched {
            file.write_all_at(&[0xFF], read as u64).unwrap();
            file.write_all_at(&[0xFF], unread as u64).unwrap();
        }
        file.write_all_at(b"more", SIZE as u64).unwrap();
        assert_eq!(wire.exactly(left).is_err(), is_patched);
    }
}

#[test]
fn a_client_that_is_slow_to_take_the_last_pages_is_waited_for_and_one_that_stops_is_not() {
    let (_root, _file, proxy) = serve("[timeouts]\nbody = '2s'\n[log]\naccess = true");
    // The slow one comes last, so that it does not time out while the other is being set up.
    let (_stopped, mut slow) = (paused(&proxy, 1 << 20), paused(&proxy, 1 << 20));
    for _ in 0..32 {
        slow.exactly(32 << 10).unwrap();
        sleep(Duration::from_millis(100));
    }
    let were_complete = [1, 2].map(|count| proxy.event("request", count)["complete"] == true);
    assert!(were_complete.contains(&true), "the slow one was cut");
}
