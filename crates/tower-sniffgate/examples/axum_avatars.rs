//! Takes avatars from a form or a raw PUT. One layer keeps out all that is not a picture, or is too large.
//!
//!     cargo run -p tower-sniffgate --example axum_avatars -- ./avatars
//!     curl -T me.png http://127.0.0.1:3000/avatar
//!     curl -F avatar=@me.png http://127.0.0.1:3000/avatar

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use axum::{
    Router,
    body::Bytes,
    extract::{DefaultBodyLimit, Multipart, State},
    http::StatusCode,
    response::{Html, Result},
    routing::{get, post},
};
use tokio::net::TcpListener;
use tower_sniffgate::{FoundFile, FoundFiles, InvalidAllowedType, UploadLayer};

const PAGE: &str = r#"<form action="/avatar" method="post" enctype="multipart/form-data">
<label>Avatar <input type="file" name="avatar" accept="image/*"></label> <button>Upload</button></form>"#;

type Directory = State<Arc<PathBuf>>;

/// The page with the form, and the two ways to upload into `directory`.
pub fn app(directory: &Path) -> Result<Router, InvalidAllowedType> {
    Ok(Router::new()
        .route("/", get(Html(PAGE)))
        .route("/avatar", post(from_form).put(from_body))
        .layer(UploadLayer::new().allow(["image/*"])?.max_size(5 << 20))
        // axum's own limit of 2 MB would come first.
        .layer(DefaultBodyLimit::disable())
        .with_state(Arc::new(directory.to_owned())))
}

async fn from_body(State(directory): Directory, found: FoundFiles, body: Bytes) -> Result<String> {
    save(&directory, found.first(), &body).await
}

/// It reads the whole form before it saves, since a later part can still have the upload refused.
async fn from_form(State(directory): Directory, found: FoundFiles, mut form: Multipart) -> Result<String> {
    let (mut file, mut bytes) = (None, Bytes::new());
    for index in 0.. {
        let Some(field) = form.next_field().await? else { break };
        if field.name() == Some("avatar") {
            // A plain text field of this name is no file, and so was not checked.
            file = found.in_part(index);
            bytes = field.bytes().await?;
        }
    }
    save(&directory, file, &bytes).await
}

/// The extension comes from the bytes, never from the client's name for the file.
async fn save(directory: &Path, file: Option<FoundFile>, bytes: &[u8]) -> Result<String> {
    let file = file.ok_or((StatusCode::BAD_REQUEST, "Choose a picture.\n"))?;
    let name = format!("avatar.{}", file.extension());
    tokio::fs::write(directory.join(&name), bytes).await.or(Err(StatusCode::INTERNAL_SERVER_ERROR))?;
    Ok(format!("Saved {name}.\n"))
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let directory = std::env::args().nth(1).unwrap_or_else(|| "avatars".to_owned());
    std::fs::create_dir_all(&directory)?;
    let listener = TcpListener::bind("127.0.0.1:3000").await?;
    println!("saving avatars to {directory} from http://{}/", listener.local_addr()?);
    Ok(axum::serve(listener, app(directory.as_ref())?).await?)
}
