//! The upload check, as plain function calls.

mod bodies;
mod corpus;
mod files;
mod forms;
mod framing;
mod properties;
mod s3;
mod s3_forms;
mod tus;
mod types;

use http::{Request, request::Builder};
use sniffgate_policy::{Protocol, Refusal, UploadPolicy};

fn allowing(types: &[&str]) -> UploadPolicy {
    UploadPolicy::new().allow(types).unwrap()
}

fn pictures() -> UploadPolicy {
    allowing(&["image/*"])
}

fn store() -> UploadPolicy {
    pictures().protocol(Protocol::S3)
}

fn size_alone() -> UploadPolicy {
    UploadPolicy::new().max_size(100).protocol(Protocol::S3)
}

/// A request from `METHOD /target` and its fields, one on a line.
fn request(head: &str) -> Request<()> {
    let mut lines = head.lines();
    let (method, target) = lines.next().unwrap().split_once(' ').unwrap();
    let with_field = |request: Builder, line: &str| {
        let (name, value) = line.split_once(": ").unwrap();
        request.header(name, value)
    };
    lines.fold(Request::builder().method(method).uri(target), with_field).body(()).unwrap()
}

/// What came of an upload.
#[derive(Debug)]
struct Run {
    /// The types of its files, or the refusal.
    verdict: Result<Vec<&'static str>, Refusal>,
    /// How many bytes were passed on.
    passed: usize,
    /// The most bytes that waited to be cleared.
    most_held: usize,
}

fn run_pieces(policy: &UploadPolicy, head: &str, length: Option<usize>, pieces: &[&[u8]]) -> Run {
    let (mut fed, mut passed, mut most_held) = (0, 0, 0);
    let verdict = policy.check(&request(head), length.map(|length| length as u64)).and_then(|check| {
        let Some(mut check) = check else { return Ok(Vec::new()) };
        for piece in pieces {
            check.feed(piece)?;
            fed += piece.len();
            assert!((passed..=fed).contains(&(check.cleared() as usize)), "cleared bytes only ever grow");
            passed = check.cleared() as usize;
            most_held = most_held.max(fed - passed);
        }
        check.end()?;
        passed = check.cleared() as usize;
        assert_eq!(passed, fed, "all of an accepted upload is cleared");
        Ok(check.found().iter().map(|file| file.essence()).collect())
    });
    Run { verdict, passed, most_held }
}

/// The types that were found, or the status and the reason of the refusal.
///
/// It must be the same whether the body comes whole with its length, or byte by byte without.
#[track_caller]
fn outcome(policy: &UploadPolicy, head: &str, body: &[u8]) -> String {
    let bytes: Vec<&[u8]> = body.chunks(1).collect();
    let runs = [run_pieces(policy, head, Some(body.len()), &[body]), run_pieces(policy, head, None, &bytes)];
    let [whole, cut] = runs.map(|run| match run.verdict {
        Ok(types) => types.join(" "),
        Err(refusal) => format!("{} {}", refusal.status().as_u16(), refusal.reason()),
    });
    assert_eq!(whole, cut, "{head}");
    whole
}

#[track_caller]
fn message(policy: &UploadPolicy, head: &str, body: &[u8]) -> String {
    run_pieces(policy, head, Some(body.len()), &[body]).verdict.unwrap_err().to_string()
}
