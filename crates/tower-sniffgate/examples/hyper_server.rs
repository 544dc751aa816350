//! A bare hyper server that labels nothing. It sends back whatever is posted to it, and otherwise a drawing.
//!
//!     cargo run -p tower-sniffgate --example hyper_server
//!     curl -i --data '<html><script>alert(1)</script>' http://127.0.0.1:3000
//!     curl -I http://127.0.0.1:3000

use bytes::Bytes;
use http::{Method, Request, Response, header::ETAG};
use http_body_util::{Either, Full};
use hyper::{body::Incoming, server::conn::http1};
use hyper_util::{rt::TokioIo, service::TowerToHyperService};
use tokio::net::TcpListener;
use tower::ServiceBuilder;
use tower_sniffgate::{OptionalBody, SniffLayer};

const DRAWING: &[u8] = br#"<svg xmlns="http://www.w3.org/2000/svg"><circle r="50"/></svg>"#;

/// The guard's probe is a request of its own. Only hyper can make an `Incoming`, so the body is optional.
type RequestBody = OptionalBody<Incoming>;

async fn answer(request: Request<RequestBody>) -> http::Result<Response<Either<RequestBody, Full<Bytes>>>> {
    if request.method() == Method::POST {
        return Ok(Response::new(Either::Left(request.into_body())));
    }
    Response::builder().header(ETAG, "\"1\"").body(Either::Right(Full::from(DRAWING)))
}

/// Serves until accepting fails.
pub async fn serve(listener: TcpListener) -> std::io::Result<()> {
    let guard = SniffLayer::guard();
    let service = ServiceBuilder::new().map_request(RequestBody::wrap).layer(guard).service_fn(answer);
    let service = TowerToHyperService::new(service);
    loop {
        let (socket, _) = listener.accept().await?;
        tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(socket), service.clone()));
    }
}

#[tokio::main]
async fn main() -> std::io::Result<()> {
    let listener = TcpListener::bind("127.0.0.1:3000").await?;
    println!("listening on http://{}", listener.local_addr()?);
    serve(listener).await
}
