//! The program with a real object store and a real browser. `minio`, `weed`, `chromium`, `nginx`, `rclone`,
//! `ffmpeg`, `curl` and `python3` must be on `PATH`, with the packages of `requirements.txt`.

mod chromium;
mod demo_changes;
mod demo_page;
mod demo_state;
mod hls;
mod hostile;
mod minio;
mod neighbours;
mod ordinary;
mod private_bucket;
#[cfg(feature = "credential-chain")]
mod rotation;
mod routes;
mod seaweedfs;
mod site;
mod store;

use std::process::Command;

use crate::support::project;

/// Runs a script of this folder, which may import the browser drivers.
fn python(script: &str) -> Command {
    let mut command = Command::new("python3");
    command.arg("-B").arg(project("tests/real").join(script)).env("PYTHONPATH", project(""));
    command
}
