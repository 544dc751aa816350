//! MinIO behind `[route.upload]`. The clients' side is in `checked_uploads.py`.

use super::{chromium, minio::Minio, python};
use crate::support::*;

#[test]
#[ignore = "needs minio, curl, chromium, and python3 with boto3"]
fn only_pictures_reach_a_real_store_however_they_are_sent() {
    let (minio, authority) = (Minio::start(), Authority::new());
    let (certificate, key) = authority.issue("127.0.0.1");
    let store = minio.address;
    let config = format!(
        "[[listener]]
        address = 0
        certificate = {certificate:?}
        key = {key:?}
        [[route]]
        path = '/whole'
        upstream = '{store}'
        upload = {{ allow = ['image/*'], max_size = '1MiB' }}
        [[route]]
        path = '/in-parts'
        upstream = '{store}'
        upload = {{ allow = ['image/*'], max_size = '5MiB', in_parts = true }}"
    );
    let proxy = Proxy::with_config(&config, &mut sniffgate());

    let _turn = chromium::take_turn();
    minio.run_client(
        python("checked_uploads.py")
            .env("PROXY", proxy.address.to_string())
            .env("AUTHORITY", authority.file()),
    );
    assert!(!proxy.program.stderr().contains("the origin failed"));
}
