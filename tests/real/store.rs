//! MinIO behind the proxy, and under `scan`. The clients' side is in `s3_client.py` and `bucket_scan.py`.

use super::{minio::Minio, python};
use crate::support::*;

#[test]
#[ignore = "needs minio, and python3 with boto3"]
fn a_real_client_works_with_a_real_store_through_the_guard() {
    let minio = Minio::start();
    let store = minio.address;
    let [proxy, rollout] = ["", "revalidate = false"].map(|settings| {
        Proxy::with_config(&format!("[[route]]\nupstream = '{store}'\n{settings}"), &mut sniffgate())
    });
    minio.run_client(
        python("s3_client.py")
            .env("PROXY", proxy.address.to_string())
            .env("ROLLOUT", rollout.address.to_string()),
    );
}

#[test]
#[ignore = "needs minio, and python3 with boto3"]
fn scan_audits_a_real_bucket() {
    Minio::start().run_client(python("bucket_scan.py").env("SNIFFGATE", env!("CARGO_BIN_EXE_sniffgate")));
}
