//! What a route with `s3` lets through in each direction. `real/private_bucket.py` has a store check the signatures.

use std::fs;

use crate::support::*;

const ROUTE: &str = "upstream_path = '/secret-bucket'\ns3 = { region = 'eu-west-1' }";

fn before(store: &Origin) -> Proxy {
    let keys = [
        ("AWS_ACCESS_KEY_ID", "key-id"),
        ("AWS_SECRET_ACCESS_KEY", "hunter2"),
        ("AWS_SESSION_TOKEN", "tö/hunter2"),
    ];
    let config = format!("[log]\naccess = true\n[[route]]\nupstream = '{}'\n{ROUTE}", store.address);
    Proxy::with_config(&config, sniffgate().envs(keys))
}

#[test]
fn only_a_read_of_the_object_goes_in_and_only_the_object_comes_out() {
    let store = Origin::serving(|_, wire| {
        wire.reply(200, &["ETag: \"1\"", "X-Amz-Meta-Owner: ann", "Server: store", "Set-Cookie: a=b"], HTML)
    });
    let proxy = before(&store);
    let fields =
        ["Authorization: a", "Cookie: b", "X-Amz-Date: c", "X-Minio-Extract: true", "If-Match: \"1\""];
    let mut wire = proxy.connect();
    wire.begin("GET /a+b%20%c3%a9%7E?acl&X-Amz-Signature=0", &[&fields[..], &["Content-Length: 2"]].concat());
    wire.send("hi");
    let response = wire.response();
    assert!(response.is_sandboxed() && response.body == HTML);
    assert_eq!(
        ["etag", "x-amz-meta-owner", "server", "set-cookie"].map(|name| response.get(name)).concat(),
        "\"1\""
    );

    let seen = store.last_request();
    assert_eq!(seen.target(), "/secret-bucket/a%2Bb%20%C3%A9~");
    assert!(seen.get("authorization").contains("/eu-west-1/s3/"), "{seen:?}");
    assert!(seen.get("x-amz-security-token") == "tö/hunter2" && seen.get("x-amz-date").ends_with('Z'));
    let mut names: Vec<_> = seen.fields.iter().map(|(name, _)| &**name).collect();
    names.retain(|name| !["x-amz-content-sha256", "x-amz-date", "x-amz-security-token"].contains(name));
    names.sort_unstable();
    assert_eq!((names, &*seen.text()), (vec!["authorization", "host", "if-match", "x-forwarded-for"], ""));
    assert_eq!(seen.get("host"), store.address.to_string());
}

#[test]
fn what_is_no_read_of_an_object_never_reaches_the_store() {
    let store = Origin::sending(HTML);
    let proxy = before(&store);
    let long = format!("/{}", "a".repeat(1025));
    for path in [
        "/",
        "/?list-type=2",
        "//",
        "/%2F",
        "/a/",
        "/.",
        "/./",
        "/%2e",
        "/%5C",
        "/%20",
        "/%00",
        "/%FF",
        &long,
    ] {
        assert_eq!(proxy.get(path).status(), 404, "{path}");
    }
    assert_eq!(proxy.get("/%2e%2e/other/a").status(), 400);
    let write = proxy.connect().begin("DELETE /a", &[]).response();
    assert_eq!((write.status(), &*write.get("allow")), (405, "GET, HEAD"));
    assert!(store.requests().is_empty());
}

#[test]
fn no_error_or_listing_shows_the_bucket_and_no_log_the_credentials() {
    let store = Origin::serving(|request, wire| {
        let target = request.target();
        let text = format!("<Error><Code>SignatureDoesNotMatch</Code><Request>{target}</Request></Error>");
        let fields = [
            "Content-Type: application/xml",
            "Location: /secret-bucket",
            "X-Minio-Error-Desc: secret-bucket",
        ];
        wire.reply(target["/secret-bucket/".len()..][..3].parse().unwrap(), &fields, text)
    });
    let proxy = before(&store);
    for (from_store, status) in [(403, 403), (404, 404), (200, 404), (307, 502), (500, 500)] {
        let response = proxy.get(&format!("/{from_store}"));
        assert_eq!(response.status(), status);
        assert!(
            !format!("{:?}{}", response.fields, response.text()).contains("secret-bucket"),
            "{response:?}"
        );
    }
    assert_eq!(proxy.event("the store refused a read", 1)["code"], "SignatureDoesNotMatch");
    proxy.event("request", 5);
    let log = proxy.program.stderr();
    assert!(!log.contains("key-id") && !log.contains("hunter2"), "{log}");
}

#[test]
fn a_plus_is_itself_or_else_a_space() {
    let store = Origin::serving(|request, wire| match &request.target()["/secret-bucket/".len()..] {
        key @ ("a%2Bb" | "a%20b" | "c%20d%2B") => wire.reply(200, &[], key),
        _ => wire.reply(403, &[], ""),
    });
    let proxy = before(&store);
    assert_eq!(["/a+b", "/c+d%2B"].map(|path| proxy.get(path).text()), ["a%2Bb", "c%20d%2B"]);
    assert_eq!(["/c%2Bd%2B", "/..+/a"].map(|path| proxy.get(path).status()), [403, 403]);
    assert_eq!(store.requests().len(), 5);
}

#[test]
fn a_reload_reads_the_credentials_again_and_keeps_the_old_if_they_are_broken() {
    let (store, keys) = (Origin::sending(HTML), tempfile::NamedTempFile::new().unwrap());
    let write =
        |id| fs::write(&keys, format!("[default]\r\naws_access_key_id={id}\r\naws_secret_access_key=s"));
    write("first").unwrap();
    let route = format!("upstream_path = '/b'\ns3.credentials_file = '{}'", keys.path().display());
    let proxy = Proxy::before(&store, &route);
    let signs_as =
        |id| proxy.get("/a").status() == 200 && store.last_request().get("authorization").contains(id);
    assert!(signs_as("Credential=first"));

    write("").unwrap();
    proxy.program.signal(rustix::process::Signal::HUP);
    proxy.event("not reloaded; the old settings stay", 1);
    assert!(signs_as("Credential=first"));

    write("second").unwrap();
    proxy.program.signal(rustix::process::Signal::HUP);
    eventually("the new key", || signs_as("Credential=second").then_some(()));
}

#[test]
fn a_changed_credentials_file_counts_with_no_signal_and_a_bad_one_is_logged_once() {
    let (store, keys) = (Origin::sending(HTML), tempfile::NamedTempFile::new().unwrap());
    let write = |id| fs::write(&keys, format!("aws_access_key_id={id}\naws_secret_access_key=hunter2\n"));
    write("one").unwrap();
    let route = format!("upstream_path = '/b'\ns3.credentials_file = '{}'", keys.path().display());
    let proxy = Proxy::before(&store, &route);
    let signs_as =
        |id| proxy.get("/a").status() == 200 && store.last_request().get("authorization").contains(id);

    write("").unwrap();
    let warning = proxy.event("a changed file is of no use; its old contents stay", 1);
    assert_eq!(warning["cause"], "AWS_SECRET_ACCESS_KEY is set, but AWS_ACCESS_KEY_ID is not");
    assert!(signs_as("Credential=one"));

    write("two").unwrap();
    proxy.event("read a changed file", 1);
    assert!(signs_as("Credential=two"));
    let log = proxy.program.stderr();
    assert!(log.matches("of no use").count() == 1 && !log.contains("hunter2"), "{log}");
}

#[test]
fn a_read_whose_key_is_replaced_and_revoked_on_its_way_is_sent_again() {
    let keys = tempfile::NamedTempFile::new().unwrap();
    let path = keys.path().to_owned();
    fs::write(&path, "aws_access_key_id=old\naws_secret_access_key=s\n").unwrap();
    let store = Origin::serving(move |request, wire| {
        if request.get("authorization").contains("Credential=new") {
            return wire.reply(200, &[], "object");
        }
        fs::write(&path, "aws_access_key_id=new\naws_secret_access_key=s\n").unwrap();
        wire.reply(403, &[], "<Error><Code>InvalidAccessKeyId</Code></Error>");
    });
    let route = format!("upstream_path = '/b'\ns3.credentials_file = '{}'", keys.path().display());
    assert_eq!(Proxy::before(&store, &route).get("/a").text(), "object");
    assert_eq!(store.requests().len(), 2);
}

#[cfg(not(feature = "credential-chain"))]
#[test]
fn a_build_without_the_chain_names_the_feature() {
    let config = tempfile::NamedTempFile::new().unwrap();
    fs::write(
        &config,
        "[[route]]\nupstream = '127.0.0.1:1'\nupstream_path = '/b'\ns3.credential_chain = true",
    )
    .unwrap();
    let message = refusal(sniffgate().args(["check", "--config"]).arg(config.path()));
    assert!(message.contains("the cargo feature `credential-chain`"), "{message}");
}

#[test]
fn the_region_is_the_one_in_amazons_name_unless_it_is_given() {
    let config = tempfile::NamedTempFile::new().unwrap();
    for (s3, region) in [("{}", "eu-west-1"), ("{ region = 'given' }", "given")] {
        fs::write(&config, format!("[[route]]\nupstream = 'b.S3.eu-west-1.amazonaws.com:80'\ns3 = {s3}"))
            .unwrap();
        let keys = [("AWS_ACCESS_KEY_ID", "a"), ("AWS_SECRET_ACCESS_KEY", "b")];
        let output = sniffgate().envs(keys).args(["check", "--config"]).arg(config.path()).output().unwrap();
        assert!(
            String::from_utf8_lossy(&output.stdout).contains(&format!("s3.region = \"{region}\"")),
            "{output:?}"
        );
    }
}
