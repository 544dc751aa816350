//! Sample files, an origin's head, and short ways to look at what the policy makes of them.
//!
//! The tests of `tower-sniffgate` use this file too.

use std::io::Write;

use http::{HeaderMap, HeaderName, HeaderValue, Method, Request, StatusCode};
use sniffgate_policy::{Decision, Mode, Peeker, Policy, PolicyBuilder, RequestInfo};

macro_rules! sample {
    ($name:literal) => {
        include_bytes!(concat!("../../../sniffgate-engine/tests/samples/", $name))
    };
}
#[allow(unused_imports, reason = "the layer's tests have enough in the constants")]
pub(crate) use sample;

pub const PNG: &[u8] = sample!("red.png");
pub const JPEG: &[u8] = sample!("red.jpg");
pub const AVIF: &[u8] = sample!("red.avif");
pub const TIFF: &[u8] = sample!("red.tiff");
pub const MP4: &[u8] = sample!("red.mp4");
pub const MOV: &[u8] = sample!("red.mov");
pub const WAV: &[u8] = sample!("silence.wav");
pub const PDF: &[u8] = sample!("red.pdf");
pub const ZIP: &[u8] = sample!("hello.zip");
pub const SVG: &[u8] = sample!("red.svg");
pub const HTML: &[u8] = b"<html><script>alert(1)</script></html>";
pub const XML: &[u8] = b"<?xml version=\"1.0\"?><notes/>";
pub const TEXT: &[u8] = b"plain words\n";
pub const PLAYLIST: &[u8] = b"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1.0,\n0.ts\n";
pub const BINARY: &[u8] = b"data\0\x01\x02 more";

pub const OCTETS: &str = "application/octet-stream";
pub const UTF8: &str = "text/plain; charset=utf-8";
pub const SAVED: &str = "application/octet-stream attachment sandbox";
pub const POLICY: &str = "default-src 'none'; img-src 'self' data:; font-src data:; media-src 'self'; style-src 'unsafe-inline'; form-action 'none'";
/// The whole policy of a page that is shown.
pub const PAGE_POLICY: &str = "default-src 'none'; img-src data:; font-src data:; media-src 'self'; style-src 'unsafe-inline'; form-action 'none'; sandbox";

pub fn observe() -> PolicyBuilder {
    Policy::builder(Mode::Observe)
}

pub fn rewrite() -> PolicyBuilder {
    Policy::builder(Mode::Rewrite)
}

pub fn guard() -> PolicyBuilder {
    Policy::builder(Mode::Guard)
}

/// An origin's head, and the request that it answers.
#[derive(Clone, Debug)]
pub struct Origin {
    pub method: Method,
    pub path: String,
    pub request_headers: HeaderMap,
    pub status: StatusCode,
    pub headers: HeaderMap,
}

/// A 200 to a GET with this label, or with none for "".
pub fn labelled(label: &str) -> Origin {
    let origin = Origin {
        method: Method::GET,
        path: "/".to_owned(),
        request_headers: HeaderMap::new(),
        status: StatusCode::OK,
        headers: HeaderMap::new(),
    };
    if label.is_empty() { origin } else { origin.with("content-type", label) }
}

impl Origin {
    pub fn with(mut self, name: &'static str, value: impl AsRef<[u8]>) -> Self {
        self.headers.append(HeaderName::from_static(name), HeaderValue::from_bytes(value.as_ref()).unwrap());
        self
    }

    pub fn status(self, status: u16) -> Self {
        Self { status: StatusCode::from_u16(status).unwrap(), ..self }
    }

    pub fn head(self) -> Self {
        Self { method: Method::HEAD, ..self }
    }

    pub fn range(self, range: &str) -> Self {
        self.status(206).with("content-range", range)
    }

    /// Sets the request's path.
    pub fn at(self, path: &str) -> Self {
        Self { path: path.to_owned(), ..self }
    }

    pub fn answering(self, method: Method) -> Self {
        Self { method, ..self }
    }

    /// Adds a field to the request.
    pub fn asked_with(mut self, name: &'static str, value: &str) -> Self {
        self.request_headers.append(name, value.parse().unwrap());
        self
    }

    pub fn peek(&self, policy: &Policy) -> Peeker {
        let request = if self.request_headers.is_empty() {
            // It takes a path that `Uri` would refuse.
            RequestInfo::new(&self.method, &self.path)
        } else {
            RequestInfo::of(&self.request())
        };
        policy.peek_response(&request, self.status, &self.headers)
    }

    pub fn request(&self) -> Request<()> {
        let mut request = Request::builder().method(&self.method).uri(&self.path).body(()).unwrap();
        request.headers_mut().clone_from(&self.request_headers);
        request
    }

    /// What the client gets, for a body that comes in one piece.
    pub fn sends(&self, settings: &PolicyBuilder, body: &[u8]) -> Sent {
        self.sends_pieces(settings, [body])
    }

    pub fn sends_pieces<'a>(
        &self,
        settings: &PolicyBuilder,
        pieces: impl IntoIterator<Item = &'a [u8]>,
    ) -> Sent {
        let policy = settings.clone().build();
        let mut peeker = self.peek(&policy);
        pieces.into_iter().for_each(|piece| peeker.feed(piece));
        peeker.end();
        self.decided(&policy, &peeker)
    }

    pub fn decided(&self, policy: &Policy, peeker: &Peeker) -> Sent {
        let decision = policy.decide(peeker);
        let mut headers = self.headers.clone();
        decision.apply(&mut headers);
        Sent { headers, decision }
    }
}

/// The head that the client gets.
#[derive(Debug)]
pub struct Sent {
    pub headers: HeaderMap,
    pub decision: Decision,
}

impl Sent {
    /// The field's lines, joined by ` | `.
    pub fn get(&self, name: &str) -> String {
        let lines: Vec<_> =
            self.headers.get_all(name).iter().map(|v| String::from_utf8_lossy(v.as_bytes())).collect();
        lines.join(" | ")
    }

    pub fn is_sandboxed(&self) -> bool {
        let policies = self.get("content-security-policy");
        policies.ends_with(&format!("{POLICY}; sandbox")) || policies.ends_with(PAGE_POLICY)
    }

    /// `TYPE`, then `attachment` and `sandbox` if they apply.
    pub fn summary(&self) -> String {
        let is_attachment = self.get("content-disposition").starts_with("attachment");
        let attachment = if is_attachment { " attachment" } else { "" };
        let sandbox = if self.is_sandboxed() { " sandbox" } else { "" };
        format!("{}{attachment}{sandbox}", self.get("content-type")).trim().to_owned()
    }
}

/// The summary of a sandboxed download.
pub fn saved(content_type: &str) -> String {
    format!("{content_type} attachment sandbox")
}

/// Each row is a path, a label, a body and the [summary](Sent::summary) of what is sent. Neither the origin's
/// `nosniff` nor the size of the body's pieces may matter.
#[track_caller]
pub fn assert_served(settings: &PolicyBuilder, rows: &[(&str, &str, &[u8], &str)]) {
    for &(path, label, body, expected) in rows {
        let origin = labelled(label).at(path);
        let pinned = origin.clone().with("x-content-type-options", "nosniff");
        for sent in [origin.sends(settings, body), pinned.sends_pieces(settings, body.chunks(1))] {
            assert_eq!(sent.summary(), expected, "{path} labelled {label:?}: {:?}", sent.decision.reason());
        }
    }
}

pub const CODINGS: [&str; 4] = ["gzip", "deflate", "br", "zstd"];

pub fn encode(coding: &str, plain: &[u8]) -> Vec<u8> {
    let mut out = Vec::new();
    let level = flate2::Compression::default();
    match coding {
        "gzip" => flate2::write::GzEncoder::new(&mut out, level).write_all(plain).unwrap(),
        "deflate" => flate2::write::ZlibEncoder::new(&mut out, level).write_all(plain).unwrap(),
        "bare deflate" => flate2::write::DeflateEncoder::new(&mut out, level).write_all(plain).unwrap(),
        "br" => brotli::CompressorWriter::new(&mut out, 4096, 4, 24).write_all(plain).unwrap(),
        "zstd" => {
            out.reserve(zstd_safe::compress_bound(plain.len()));
            zstd_safe::compress(&mut out, plain, 3).unwrap();
        }
        _ => out.extend(plain),
    }
    out
}

/// Text that does not compress well.
pub fn noise(length: usize) -> Vec<u8> {
    let states = std::iter::successors(Some(1u32), |state| {
        Some(state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223))
    });
    states.map(|state| b'a' + (state >> 24) as u8 % 26).take(length).collect()
}

/// `plain` in gzip, behind `count` blocks that hold nothing. Four of those take five bytes.
pub fn gzip_after_empty_blocks(count: usize, plain: &[u8]) -> Vec<u8> {
    let encoded = encode("gzip", plain);
    let (header, blocks) = encoded.split_at(10);
    [header, &b"\x02\x08\x20\x80\0".repeat(count / 4), blocks].concat()
}
