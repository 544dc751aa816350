//! An empty MinIO on loopback, for one test.

use std::{net::SocketAddr, process::Command};

use tempfile::TempDir;

use crate::support::*;

pub const CREDENTIALS: [(&str, &str); 2] =
    [("MINIO_ROOT_USER", "testkey"), ("MINIO_ROOT_PASSWORD", "testsecret123")];

/// A `Host` below this names a bucket.
pub const DOMAIN: &str = "store.test";

pub struct Minio {
    pub address: SocketAddr,
    program: Program,
    home: TempDir,
}

impl Minio {
    pub fn start() -> Self {
        Self::start_at("127.0.0.1:0")
    }

    pub fn start_at(address: &str) -> Self {
        Self::run(address, tempfile::tempdir().unwrap())
    }

    /// Kills the store, runs `meanwhile`, and starts it again with the same address and objects.
    pub fn crash(self, meanwhile: impl FnOnce()) -> Self {
        drop(self.program);
        meanwhile();
        Self::run(&self.address.to_string(), self.home)
    }

    fn run(address: &str, home: TempDir) -> Self {
        let mut program = Program::spawn(
            Command::new("minio")
                .args(["server", "--address", address, "--certs-dir", "certs", "data"])
                .current_dir(&home)
                .env("HOME", home.path())
                .envs(CREDENTIALS)
                .env("MINIO_DOMAIN", DOMAIN)
                .envs(["MINIO_UPDATE", "MINIO_BROWSER", "MINIO_CALLHOME_ENABLE"].map(|name| (name, "off"))),
        );
        let address = eventually("MinIO's address", || {
            assert!(!program.has_ended(), "MinIO ended");
            let banner = program.stdout() + &program.stderr();
            banner.split_once("API: http://")?.1.split_once(char::is_whitespace)?.0.parse().ok()
        });
        eventually("MinIO to be ready", || {
            (Wire::connect(address).get("/minio/health/cluster").status() == 200).then_some(())
        });
        Self { address, program, home }
    }

    pub fn run_client(&self, client: &mut Command) {
        run_client(client, self.address);
    }
}

/// Runs a client that must succeed. It gets the store's address in `STORE` and its keys, and looks for no others.
pub fn run_client(client: &mut Command, store: SocketAddr) {
    let home = tempfile::tempdir().unwrap();
    client.envs(CREDENTIALS).env("STORE", store.to_string()).env("HOME", home.path());
    client.envs([("AWS_EC2_METADATA_DISABLED", "true"), ("NO_PROXY", "*"), ("no_proxy", "*")]);
    let output = client.output().expect("the client on PATH");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
