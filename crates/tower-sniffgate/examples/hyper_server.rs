//! A bare hyper server that sends back whatever is posted to it, with no label. The guard makes that safe.
//!
//!     cargo run -p tower-sniffgate --example hyper_server
//!     curl -i --data '<html><script>alert(1)</script>' http://127.0.0.1:3000

use std::convert::Infallible;

use http::{Request, Response};
use hyper::{body::Incoming, server::conn::http1};
use hyper_util::{rt::TokioIo, service::TowerToHyperService};
use tokio::net::TcpListener;
use tower::ServiceBuilder;
use tower_sniffgate::SniffLayer;

async fn echo(request: Request<Incoming>) -> Result<Response<Incoming>, Infallible> {
    Ok(Response::new(request.into_body()))
}

/// Serves until accepting fails.
pub async fn serve(listener: TcpListener) -> std::io::Result<()> {
    let service = TowerToHyperService::new(ServiceBuilder::new().layer(SniffLayer::guard()).service_fn(echo));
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
