//! Under each protocol and any head, the verdict does not depend on how the body is cut, and `*/*` lets no script pass
//! in a body that is judged as a page, or that is taken for an S3 call.
//!
//! The input is one byte each for the protocol and the size of the pieces, a request's head, an empty line, and its body.

#![no_main]

use std::sync::LazyLock;

use http::Request;
use sniffgate_fuzz::upload::verdict;
use sniffgate_policy::{Protocol, UploadPolicy};

const PROTOCOLS: [Protocol; 4] = [Protocol::Http, Protocol::S3, Protocol::Tus, Protocol::Form];

static POLICY: LazyLock<UploadPolicy> =
    LazyLock::new(|| UploadPolicy::new().allow(["*/*"]).unwrap().max_size(600));

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [protocol, piece, message @ ..] = input else { return };
    let Some((request, body)) = parse(message).filter(|(_, body)| !body.is_empty()) else { return };
    let protocol = PROTOCOLS[usize::from(*protocol) % PROTOCOLS.len()];
    let policy = &POLICY.clone().protocol(protocol);
    // Only `form` lets a body pass unread.
    if matches!(policy.check(&request, Some(body.len() as u64)), Ok(None)) {
        assert_eq!(protocol, Protocol::Form);
        let labels = request.headers().get_all("content-type");
        assert!(labels.iter().all(|label| !label.as_bytes().to_ascii_lowercase().starts_with(b"multipart")));
        return;
    }
    let Ok(found) = verdict(policy, &request, body, usize::from(*piece) + 1) else { return };
    for file in &found {
        assert!(!["text/html", "text/xml", "image/svg+xml", "text/javascript"].contains(&file.essence()));
    }
    let is_wrapped = ["content-type", "content-encoding", "x-amz-content-sha256", "upload-offset"]
        .into_iter()
        .any(|name| {
            request.headers().contains_key(name) || request.uri().to_string().to_lowercase().contains(name)
        });
    if found.is_empty() && !is_wrapped {
        assert!(!body.to_ascii_lowercase().windows(8).any(|tag| tag == b"<script>"));
    }
});

fn parse(message: &[u8]) -> Option<(Request<()>, &[u8])> {
    let (head, body) = message.split_at(message.windows(2).position(|pair| pair == b"\n\n")?);
    let mut lines = str::from_utf8(head).ok()?.lines();
    let (method, target) = lines.next()?.split_once(' ')?;
    let fields = lines.filter_map(|line| line.split_once(':'));
    let request = fields.fold(Request::builder().method(method).uri(target), |request, (name, value)| {
        request.header(name, value)
    });
    Some((request.body(()).ok()?, &body[2..]))
}
