//! Routes with `upstream_path` and `s3` before two real stores. The client's side is in `routes.py`.

use std::{fs, net::SocketAddr};

use super::{
    minio::{self, CREDENTIALS, Minio},
    python,
    seaweedfs::SeaweedFs,
};
use crate::support::*;

const ROUTES: [(&str, &str); 6] = [
    ("/files", "upstream_path = '/uploads'"),
    ("/inbox", "upstream_path = '/inbox'"),
    ("/folder", "upstream_path = '/inbox/folder'"),
    ("/named", "upstream_path = '/uploads'\nhost = 'files.test'"),
    ("/own-name", "upstream_path = '/uploads'\nhost_header = 'upstream'"),
    ("/private", "upstream_path = '/uploads'\ns3 = {}\nheaders.Cache-Control = 'public, max-age=86400'"),
];

fn run_client(kind: &str, store: SocketAddr) {
    let recipe = fs::read_to_string(project("config/public-bucket.toml")).unwrap();
    let recipe =
        Proxy::with_flags(&recipe, &mut sniffgate(), &["--listen=0", &format!("--upstream={store}")]);
    let routes =
        ROUTES.map(|(path, rest)| format!("[[route]]\npath = '{path}'\nupstream = '{store}'\n{rest}\n"));
    let keys = [("AWS_ACCESS_KEY_ID", CREDENTIALS[0].1), ("AWS_SECRET_ACCESS_KEY", CREDENTIALS[1].1)];
    let proxy = Proxy::with_config(&routes.concat(), sniffgate().envs(keys));

    let mut client = python("routes.py");
    client
        .env("KIND", kind)
        .env("RECIPE", recipe.address.to_string())
        .env("PROXY", proxy.address.to_string());
    minio::run_client(&mut client, store);
}

#[test]
#[ignore = "needs minio, and python3 with boto3"]
fn routes_hold_before_minio() {
    run_client("minio", Minio::start().address);
}

#[test]
#[ignore = "needs weed, and python3 with boto3"]
fn routes_hold_before_seaweedfs() {
    run_client("seaweedfs", SeaweedFs::start().address);
}
