//! A scripted origin, and short ways to look at what the layer makes of it.

use std::{
    collections::VecDeque,
    io::Write,
    pin::Pin,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    task::{Context, Poll, ready},
    time::Duration,
};

use bytes::Bytes;
use http::{HeaderMap, HeaderName, HeaderValue, Method, Request, Response, StatusCode};
use http_body::{Body, Frame, SizeHint};
use tokio::time::{Sleep, sleep};
use tower::{Layer, ServiceExt, service_fn};
use tower_sniffgate::{Decision, SniffBody, SniffLayer};

macro_rules! sample {
    ($name:literal) => {
        include_bytes!(concat!("../../../sniffgate-engine/tests/samples/", $name))
    };
}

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
pub const BINARY: &[u8] = b"data\0\x01\x02 more";

pub const OCTETS: &str = "application/octet-stream";
pub const POLICY: &str = "default-src 'none'; img-src 'self' data:; media-src 'self'; style-src 'unsafe-inline'; form-action 'none'";

/// An origin's head.
#[derive(Clone, Debug)]
pub struct Origin {
    pub method: Method,
    pub status: StatusCode,
    pub headers: HeaderMap,
}

/// A 200 to a GET with this label, or with none for "".
pub fn labelled(label: &str) -> Origin {
    let origin = Origin { method: Method::GET, status: StatusCode::OK, headers: HeaderMap::new() };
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

    /// The policy's decision on a body that comes in one piece.
    pub fn sends(&self, layer: &SniffLayer, body: &[u8]) -> Sent {
        self.sends_pieces(layer, [body])
    }

    pub fn sends_pieces<'a>(&self, layer: &SniffLayer, pieces: impl IntoIterator<Item = &'a [u8]>) -> Sent {
        let mut peeker = layer.policy().peek(&self.method, self.status, &self.headers);
        pieces.into_iter().for_each(|piece| peeker.feed(piece));
        peeker.end();
        let (decision, mut headers) = (layer.policy().decide(&peeker), self.headers.clone());
        decision.apply(&mut headers);
        Sent { headers, decision }
    }

    pub fn response(&self, body: Script) -> Response<Script> {
        let mut response = Response::new(body);
        (*response.status_mut(), *response.headers_mut()) = (self.status, self.headers.clone());
        response
    }

    /// The same through the layer itself.
    pub async fn streams(&self, layer: &SniffLayer, body: Script) -> (Sent, SniffBody<Script>) {
        let mut response = Some(self.response(body));
        let service = layer.layer(service_fn(|_| std::future::ready(response.take().ok_or("called twice"))));
        Sent::of(service.oneshot(Request::builder().method(&self.method).body(()).unwrap()).await.unwrap())
    }
}

/// The head that the client gets.
#[derive(Debug)]
pub struct Sent {
    pub headers: HeaderMap,
    pub decision: Decision,
}

impl Sent {
    pub fn of<B>(response: Response<B>) -> (Self, B) {
        let (mut head, body) = response.into_parts();
        (Self { headers: head.headers, decision: head.extensions.remove().unwrap() }, body)
    }

    /// The field's lines, joined by ` | `.
    pub fn get(&self, name: &str) -> String {
        let lines: Vec<_> =
            self.headers.get_all(name).iter().map(|v| String::from_utf8_lossy(v.as_bytes())).collect();
        lines.join(" | ")
    }

    pub fn is_sandboxed(&self) -> bool {
        self.get("content-security-policy").ends_with(&format!("{POLICY}; sandbox"))
    }

    /// `TYPE`, then `attachment` and `sandbox` if they apply.
    pub fn summary(&self) -> String {
        let is_attachment = self.get("content-disposition").starts_with("attachment");
        let (attachment, sandbox) = (
            if is_attachment { " attachment" } else { "" },
            if self.is_sandboxed() { " sandbox" } else { "" },
        );
        format!("{}{attachment}{sandbox}", self.get("content-type")).trim().to_owned()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Data(Bytes),
    Pause(Duration),
    Trailers(HeaderMap),
    Fail,
}

pub fn data(bytes: &[u8]) -> Step {
    Step::Data(Bytes::copy_from_slice(bytes))
}

pub fn pause(milliseconds: u64) -> Step {
    Step::Pause(Duration::from_millis(milliseconds))
}

/// A body that plays steps, counts its polls, and minds being polled after its end.
#[derive(Debug)]
pub struct Script {
    steps: VecDeque<Step>,
    sleep: Option<Pin<Box<Sleep>>>,
    is_sized: bool,
    is_over: bool,
    pub polls: Arc<AtomicUsize>,
}

impl Script {
    pub fn new(steps: impl IntoIterator<Item = Step>) -> Self {
        Self {
            steps: steps.into_iter().collect(),
            sleep: None,
            is_sized: false,
            is_over: false,
            polls: Arc::default(),
        }
    }

    /// Gives it an exact size hint, as a body with a `Content-Length` has.
    pub fn sized(self) -> Self {
        Self { is_sized: true, ..self }
    }
}

impl Body for Script {
    type Data = Bytes;
    type Error = &'static str;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Self::Error>>> {
        assert!(!self.is_over, "polled after its end");
        self.polls.fetch_add(1, Relaxed);
        loop {
            if let Some(sleep) = &mut self.sleep {
                ready!(sleep.as_mut().poll(cx));
                self.sleep = None;
            }
            let step = self.steps.pop_front();
            self.is_over = matches!(step, None | Some(Step::Fail));
            match step {
                Some(Step::Pause(time)) => self.sleep = Some(Box::pin(sleep(time))),
                Some(Step::Data(bytes)) => return Poll::Ready(Some(Ok(Frame::data(bytes)))),
                Some(Step::Trailers(trailers)) => return Poll::Ready(Some(Ok(Frame::trailers(trailers)))),
                Some(Step::Fail) => return Poll::Ready(Some(Err("broke off"))),
                None => return Poll::Ready(None),
            }
        }
    }

    fn is_end_stream(&self) -> bool {
        self.is_sized && self.steps.is_empty()
    }

    fn size_hint(&self) -> SizeHint {
        let left =
            self.steps.iter().map(|step| if let Step::Data(bytes) = step { bytes.len() as u64 } else { 0 });
        if self.is_sized { SizeHint::with_exact(left.sum()) } else { SizeHint::new() }
    }
}

/// All that a body yields, as the steps that would yield it.
pub async fn drain(mut body: SniffBody<Script>) -> Vec<Step> {
    let mut steps = Vec::new();
    while let Some(frame) = http_body_util::BodyExt::frame(&mut body).await {
        let Ok(frame) = frame else { return [steps, vec![Step::Fail]].concat() };
        steps.push(
            frame.into_data().map_or_else(|frame| Step::Trailers(frame.into_trailers().unwrap()), Step::Data),
        );
    }
    steps
}

pub const CODINGS: [&str; 4] = ["gzip", "deflate", "br", "zstd"];

pub fn encode(coding: &str, plain: &[u8]) -> Vec<u8> {
    let (mut out, level) = (Vec::new(), flate2::Compression::default());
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
