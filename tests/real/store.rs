//! MinIO behind the proxy. The client's side is in `s3_client.py`.

use std::process::Command;

use crate::support::*;

const CREDENTIALS: [(&str, &str); 2] =
    [("MINIO_ROOT_USER", "testkey"), ("MINIO_ROOT_PASSWORD", "testsecret123")];

#[test]
#[ignore = "needs minio, and python3 with boto3"]
fn a_real_client_works_with_a_real_store_through_the_guard() {
    let home = tempfile::tempdir().unwrap();
    let mut minio = Program::spawn(
        Command::new("minio")
            .args(["server", "--address", "127.0.0.1:0", "--certs-dir", "certs", "data"])
            .current_dir(&home)
            .env("HOME", home.path())
            .envs(CREDENTIALS)
            .envs(["MINIO_UPDATE", "MINIO_BROWSER", "MINIO_CALLHOME_ENABLE"].map(|name| (name, "off"))),
    );
    let store = eventually("MinIO's address", || {
        assert!(!minio.has_ended(), "MinIO ended");
        let banner = minio.stdout() + &minio.stderr();
        banner.split_once("API: http://")?.1.split_once(char::is_whitespace)?.0.parse().ok()
    });
    eventually("MinIO to be ready", || {
        (Wire::connect(store).get("/minio/health/cluster").status() == 200).then_some(())
    });
    let proxy = Proxy::with_config(&format!("[[route]]\nupstream = '{store}'"), &mut sniffgate());

    let client = super::python("s3_client.py")
        .envs(CREDENTIALS)
        .envs([("STORE", store.to_string()), ("PROXY", proxy.address.to_string())])
        .envs([("AWS_EC2_METADATA_DISABLED", "true"), ("NO_PROXY", "127.0.0.1"), ("no_proxy", "127.0.0.1")])
        .env("HOME", home.path())
        .output()
        .expect("python3 on PATH");
    assert!(client.status.success(), "{}", String::from_utf8_lossy(&client.stderr));
}
