//! Serves a directory of strangers' files under `/uploads`, beside an application's own pages.
//!
//!     cargo run -p tower-sniffgate --example axum_uploads -- ./uploads

use std::path::Path;

use axum::{Router, response::Html, routing::get};
use tokio::net::TcpListener;
use tower_http::{compression::CompressionLayer, services::ServeDir};
use tower_sniffgate::SniffLayer;

/// The guard wraps the uploads alone, and sits inside the compression so that it reads plain bytes.
pub fn app(directory: &Path) -> Router {
    let uploads = Router::new().fallback_service(ServeDir::new(directory)).layer(SniffLayer::guard());
    Router::new()
        .route("/", get(|| async { Html("<h1>My application</h1>") }))
        .nest_service("/uploads", uploads)
        .layer(CompressionLayer::new())
}

#[tokio::main]
async fn main() -> std::io::Result<()> {
    let directory = std::env::args().nth(1).unwrap_or_else(|| "uploads".to_owned());
    let listener = TcpListener::bind("127.0.0.1:3000").await?;
    println!("serving {directory} at http://{}/uploads/", listener.local_addr()?);
    axum::serve(listener, app(directory.as_ref())).await
}
