//! The guard between its real neighbours: nginx in front, a browser and its cache, and a tool that copies.

use std::process::Command;

use super::{chromium::take_turn, minio::Minio, python};
use crate::support::*;

const PROGRAM: &str = env!("CARGO_BIN_EXE_sniffgate");

#[track_caller]
fn assert_succeeds(command: &mut Command) {
    let output = command.output().expect("python3 on PATH");
    let printed = [output.stdout, output.stderr].concat();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&printed));
}

/// Runs some of the checks in `tests/browsers`, in Chromium alone.
#[track_caller]
fn assert_holds_in_chromium(flags: &[&str]) {
    let _turn = take_turn();
    let mut command = Command::new("python3");
    command.args(["-B", "-m", "tests.browsers", "--browser", "chromium", "--program", PROGRAM]);
    assert_succeeds(command.args(flags).current_dir(project("")));
}

#[test]
#[ignore = "needs chromium, ffmpeg, nginx and python3"]
fn no_file_that_nginx_sends_in_the_guards_place_opens_as_a_page() {
    assert_holds_in_chromium(&["--part", "delegated"]);
}

#[test]
#[ignore = "needs chromium and python3"]
fn no_upload_runs_as_xslt_or_from_the_browsers_cache() {
    assert_holds_in_chromium(&[
        "--part",
        "attempts",
        "--part",
        "cached",
        "--only",
        "site of XSLT|old page|a fetch",
    ]);
}

#[test]
#[ignore = "needs nginx and python3"]
fn a_shared_cache_stores_a_picture_once_and_mixes_up_no_answers() {
    assert_succeeds(python("shared_cache.py").env("SNIFFGATE", PROGRAM));
}

#[test]
#[ignore = "needs minio, rclone, and python3 with boto3"]
fn rclone_copies_the_stored_fields_through_the_guard() {
    let minio = Minio::start();
    let proxy = Proxy::with_config(&format!("[[route]]\nupstream = '{}'", minio.address), &mut sniffgate());
    minio.run_client(python("rclone_sync.py").env("PROXY", proxy.address.to_string()));
}
