//! Temporary keys from MinIO's own STS, replaced and revoked while clients read.

use std::{
    fs,
    time::{Duration, SystemTime},
};

use super::{minio::Minio, python};
use crate::{
    proxy::load::{reader, under_load},
    support::{
        aws::{Answer, Aws},
        *,
    },
};

const KEYS: usize = 4;

/// The life that the container endpoint claims for each.
const LIFE: Duration = Duration::from_secs(8);

fn revoke_all_before(minio: &Minio, oldest: usize) {
    let tags =
        format!("<Tagging><TagSet><Tag><Key>oldest</Key><Value>{oldest}</Value></Tag></TagSet></Tagging>");
    let mut wire = Wire::connect(minio.address);
    wire.begin("PUT /files/a.txt?tagging", &[&format!("Content-Length: {}", tags.len())]).send(tags);
    assert_eq!(wire.response().status(), 200);
}

#[test]
#[ignore = "needs minio, and python3 with boto3"]
fn keys_rotate_under_load_by_file_and_by_the_chain_with_no_failed_request() {
    let (minio, aws) = (Minio::start(), Aws::answering(Answer::Silence));
    let list = aws.write("keys.json", "");
    minio.run_client(python("rotation.py").arg(KEYS.to_string()).arg(&list));
    let keys: Vec<[String; 3]> = serde_json::from_slice(&fs::read(list).unwrap()).unwrap();
    let write = |name, [id, secret, token]: &[String; 3]| {
        aws.write(
            name,
            &format!("AWS_ACCESS_KEY_ID={id}\nAWS_SECRET_ACCESS_KEY={secret}\nAWS_SESSION_TOKEN={token}\n"),
        )
    };
    let offer = |keys: &[String; 3]| aws.answer(Answer::Keys(keys.clone(), SystemTime::now() + LIFE));

    let route = |path, s3| {
        format!(
            "[[route]]\npath = '{path}'\nupstream = '{}'\nupstream_path = '/files'\ns3.{s3}\n",
            minio.address
        )
    };
    let from_file = |name| format!("credentials_file = '{}'", write(name, &keys[0]).display());
    let config = [
        "workers = 2\n".to_owned(),
        route("/file", from_file("rotated")),
        route("/chain", "credential_chain = true".to_owned()),
        route("/forgotten", from_file("forgotten")),
    ];
    offer(&keys[0]);
    let proxy = Proxy::with_config(&config.concat(), &mut aws.in_a_container());
    assert_eq!(proxy.get("/forgotten/a.txt").text(), "text");

    let paths = ["/file/a.txt", "/file/a.txt", "/chain/a.txt", "/chain/a.txt"];
    under_load(paths.map(|path| reader(&proxy, path, b"text")), || {
        for (number, keys) in keys.iter().enumerate().skip(1) {
            offer(keys);
            proxy.event("found credentials", number + 1);
            // The proxy is given no time to notice the file.
            write("rotated", keys);
            revoke_all_before(&minio, number);
        }
    });
    assert_eq!(proxy.get("/forgotten/a.txt").status(), 403);
}
