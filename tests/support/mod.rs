//! The program as a process, and both ends of HTTP/1.1 by hand, so that tests control every byte.

#[cfg(feature = "credential-chain")]
pub mod aws;
mod origin;
mod pki;
mod program;
mod wire;

use std::{
    path::{Path, PathBuf},
    thread,
    time::{Duration, Instant},
};

pub use self::{
    origin::Origin,
    pki::Authority,
    program::{Program, Proxy, refusal, sniffgate},
    wire::{Message, Wire},
};

/// How long anything may take before a test gives up. No test passes by being fast.
pub const PATIENCE: Duration = Duration::from_secs(30);

pub const HTML: &[u8] = b"<html><script>alert(1)</script></html>";

/// A path from the root of the repository.
pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// A path in the folder of outside test data, which only ignored tests may ask for.
pub fn shared(path: &str) -> PathBuf {
    project("../shared").join(path).canonicalize().expect("this test needs ../shared beside the repository")
}

/// The responses modelled on public bug reports, which `tests/cases/ordinary.py` describes.
pub fn reports() -> Vec<serde_json::Value> {
    let lines = std::fs::read_to_string(project("tests/cases/reports.jsonl")).unwrap();
    let cases: Vec<_> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(cases.len(), 24);
    cases
}

/// One of the engine's sample files.
pub fn sample(name: &str) -> Vec<u8> {
    std::fs::read(project("crates/sniffgate-engine/tests/samples").join(name)).expect(name)
}

/// Polls until `attempt` gives something.
#[track_caller]
pub fn eventually<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(found) = attempt() {
            return found;
        }
        assert!(began.elapsed() < PATIENCE, "gave up waiting for {what}");
        thread::sleep(Duration::from_millis(5));
    }
}
