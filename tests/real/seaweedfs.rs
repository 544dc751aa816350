//! An empty SeaweedFS on loopback, for one test. Anyone may read the bucket `uploads`, and write `inbox`.

use std::{
    fs,
    net::{Ipv4Addr, SocketAddr, TcpStream},
    process::{self, Command},
};

use serde_json::json;
use tempfile::TempDir;

use super::minio::{CREDENTIALS, DOMAIN};
use crate::support::*;

/// Each has a port, and another this much higher for gRPC, after which it names a socket in `/tmp`.
const SERVERS: [&str; 4] = ["s3", "master", "volume", "filer"];
const TO_GRPC: u16 = 10_000;

pub struct SeaweedFs {
    pub address: SocketAddr,
    _program: Program,
    _home: TempDir,
}

impl SeaweedFs {
    pub fn start() -> Self {
        let home = tempfile::tempdir().unwrap();
        let keys = json!({ "accessKey": CREDENTIALS[0].1, "secretKey": CREDENTIALS[1].1 });
        let public = ["Read:uploads", "List:uploads", "Read:other", "Read:inbox", "Write:inbox"];
        let identities = json!({ "identities": [
            { "name": "owner", "credentials": [keys], "actions": ["Admin"] },
            { "name": "anonymous", "actions": public },
        ]});
        fs::write(home.path().join("s3.json"), identities.to_string()).unwrap();

        // It cannot have the system choose its ports, so they and its loopback address follow from our process's id.
        let [.., high, low] = process::id().to_be_bytes();
        let ip = Ipv4Addr::new(127, 77, high, low);
        let first_port = 10_000 + u16::from_be_bytes([high, low]) % 2500 * 4;
        let mut program = Program::spawn(
            Command::new("weed")
                .args(["server", "-dir=.", &format!("-ip={ip}"), &format!("-ip.bind={ip}")])
                .args(["-master.peers=none", "-master.telemetry=false", "-master.volumeSizeLimitMB=16"])
                .args(["-volume.max=100", "-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock"])
                .args([
                    "-s3",
                    "-s3.config=s3.json",
                    "-s3.port.iceberg=0",
                    &format!("-s3.domainName={DOMAIN}"),
                ])
                .args(SERVERS.iter().zip(first_port..).map(|(name, port)| format!("-{name}.port={port}")))
                .current_dir(&home)
                .envs(["HOME", "TMPDIR"].map(|name| (name, home.path()))),
        );
        let address = SocketAddr::from((ip, first_port));
        eventually("SeaweedFS to listen", || {
            assert!(!program.has_ended(), "SeaweedFS ended");
            TcpStream::connect(address).ok()
        });
        Self { address, _program: program, _home: home }
    }
}

impl Drop for SeaweedFs {
    fn drop(&mut self) {
        for (name, port) in SERVERS.iter().zip(self.address.port() + TO_GRPC..) {
            let _ = fs::remove_file(format!("/tmp/seaweedfs-{name}-grpc-{port}.sock"));
        }
    }
}
