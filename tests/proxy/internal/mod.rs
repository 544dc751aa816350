//! `internal` routes. `tests/private` has a real application, a store and a browser.

mod reachability;
mod redirects;

use std::fs;

use tempfile::TempDir;

use crate::support::*;

const SECRET: &str = "a private text";

/// An application that answers with the fields that the request has under `Say-`, and the status in `Status`.
fn application() -> Origin {
    Origin::serving(|request, wire| {
        let said =
            request.fields.iter().filter_map(|(name, value)| Some((name.strip_prefix("say-")?, value)));
        let fields: Vec<_> = said.map(|(name, value)| format!("{name}: {value}")).collect();
        let body = if request.line.starts_with("HEAD") { "" } else { "the application's body" };
        let status = request.get("status").parse().unwrap_or(200);
        wire.reply(status, &fields.iter().map(String::as_str).collect::<Vec<_>>(), body);
    })
}

/// `private/` in it holds these files.
fn directory(files: &[(&str, &[u8])]) -> TempDir {
    let directory = tempfile::tempdir().unwrap();
    fs::create_dir(directory.path().join("private")).unwrap();
    fs::write(directory.path().join("outside.txt"), "outside").unwrap();
    for (name, bytes) in [("a.txt", SECRET.as_bytes())].iter().chain(files) {
        fs::write(directory.path().join("private").join(name), bytes).unwrap();
    }
    directory
}

/// The application in `mode`, and an internal route at `/protected` with these `settings`.
fn before(application: &Origin, mode: &str, settings: &str) -> Proxy {
    let internal = format!("[[route]]\npath = '/protected'\ninternal = true\n{settings}");
    Proxy::before(application, &format!("mode = '{mode}'\n{internal}\n[log]\naccess = true"))
}

fn root(directory: &TempDir) -> String {
    format!("root = '{}/private'", directory.path().display())
}
