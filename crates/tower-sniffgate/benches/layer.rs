//! What the layer adds to a minimal axum handler, beside three `SetResponseHeaderLayer`s.
//!
//!     cargo bench -p tower-sniffgate --bench layer [-- observe|guard]
//!
//! The applications take turns in short slices, and each figure is the median over slices, so noise cancels.

use std::{hint::black_box, time::Instant};

use axum::{Router, body::Body, routing::get};
use http::{HeaderName, HeaderValue, Request, Response, header};
use http_body_util::BodyExt;
use tower::Service;
use tower_http::set_header::SetResponseHeaderLayer;
use tower_sniffgate::SniffLayer;

const SLICES: usize = 3001;
const REQUESTS: u32 = 100;
static TEXT: [[u8; 32]; 32] = [*b"a line of plain text, to sniff.\n"; 32];

fn handler(label: Option<&'static str>) -> Router {
    let respond = move || async move {
        let mut response = Response::new(Body::from(TEXT.as_flattened()));
        if let Some(label) = label {
            response.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static(label));
        }
        response
    };
    Router::new().route("/", get(respond))
}

fn peers() -> [SetResponseHeaderLayer<HeaderValue>; 3] {
    let set =
        |name: HeaderName, value| SetResponseHeaderLayer::overriding(name, HeaderValue::from_static(value));
    [
        set(header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        set(header::CONTENT_SECURITY_POLICY, "default-src 'none'"),
        set(header::CONTENT_DISPOSITION, "attachment"),
    ]
}

/// Nanoseconds for one request, with its body read to the end.
async fn time(app: &mut Router) -> f64 {
    let began = Instant::now();
    for _ in 0..REQUESTS {
        let Ok(mut response) = app.call(Request::new(Body::empty())).await;
        while let Some(frame) = response.frame().await {
            black_box(frame.is_ok());
        }
        black_box(response);
    }
    began.elapsed().as_secs_f64() * 1e9 / f64::from(REQUESTS)
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

async fn compare(name: &str, label: Option<&'static str>, layer: SniffLayer) {
    if std::env::args().skip(1).any(|filter| !filter.starts_with('-') && !name.contains(&filter)) {
        return;
    }
    // axum boxes the service, the future and the body at each call of `layer`, so it matters how many there are.
    let apart = peers().into_iter().fold(handler(label), Router::layer);
    let stacked = handler(label).layer(<(_, _, _)>::from(peers()));
    let mut apps =
        [handler(label), handler(label).layer(layer), apart, stacked].map(|app| app.with_state(()));
    let mut slices = vec![[0.0; 4]; SLICES];
    for (turn, slice) in slices.iter_mut().enumerate() {
        for index in (0..4).map(|index| (index + turn) % 4) {
            slice[index] = time(&mut apps[index]).await;
        }
    }
    let added = |index: usize| median(slices.iter().map(|slice| slice[index] - slice[0]));
    println!("{name}: adds {:.0} ns to {:.0} ns", added(1), median(slices.iter().map(|slice| slice[0])));
    for (index, peer) in [(2, "added one by one"), (3, "stacked in one call")] {
        println!("    {:.2} of three header layers {peer} ({:.0} ns)", added(1) / added(index), added(index));
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    compare("observe, a label that settles it", Some("text/html; charset=utf-8"), SniffLayer::observe())
        .await;
    compare("guard, a peek at unlabelled text", None, SniffLayer::guard()).await;
}
