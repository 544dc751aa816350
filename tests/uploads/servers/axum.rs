//! `form_server PORT`: keeps every file of a form, with no check of its own. See `Application` in `programs.py`.

use std::{
    env, io, mem,
    sync::{Arc, Mutex},
};

use axum::{
    Router,
    extract::{DefaultBodyLimit, Multipart, State},
    response::Result,
    routing::{any, get},
};
use serde_json::{Value, json};
use tokio::net::TcpListener;

type Stored = State<Arc<Mutex<Vec<Value>>>>;

async fn upload(State(stored): Stored, mut form: Multipart) -> Result<()> {
    let mut files = Vec::new();
    while let Some(part) = form.next_field().await? {
        if let Some(name) = part.file_name() {
            let mut file = json!({ "field": part.name(), "name": name, "label": part.content_type() });
            file["body"] = part.bytes().await?.into_iter().map(char::from).collect::<String>().into();
            files.push(file);
        }
    }
    stored.lock().unwrap().extend(files);
    Ok(())
}

async fn take_stored(State(stored): Stored) -> String {
    Value::Array(mem::take(&mut stored.lock().unwrap())).to_string()
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> io::Result<()> {
    let application = Router::new()
        .route("/upload", any(upload))
        .route("/stored", get(take_stored))
        .layer(DefaultBodyLimit::disable())
        .with_state(Arc::default());
    let port = env::args().nth(1).expect("a port");
    axum::serve(TcpListener::bind(format!("127.0.0.1:{port}")).await?, application).await
}
