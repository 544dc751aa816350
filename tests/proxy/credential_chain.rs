//! `credential_chain` and `scan --credential-chain`. `real/rotation.rs` has a store check the keys.

use std::{fs, process::Command};

use crate::support::{
    aws::{Answer, Aws, TOKEN},
    *,
};

const FOUND: &str = "found credentials";
const FAILED: &str = "cannot get credentials; trying again";
const HOUR: u64 = 3600;

type SetUp = fn(&Aws) -> Command;

/// Its objects are the id of the key that asks. It refuses the key `revoked`.
fn store() -> Origin {
    Origin::serving(|request, wire| {
        let proof = request.get("authorization");
        let id = proof.split(['=', '/']).nth(1).unwrap_or("nobody");
        wire.reply(if id == "revoked" { 403 } else { 200 }, &[], id);
    })
}

fn config(store: &Origin) -> String {
    let route = format!("upstream = '{}'\nupstream_path = '/b'\ns3.credential_chain = true", store.address);
    format!("workers = 2\n[[route]]\n{route}\n[[route]]\npath = '/second'\n{route}\n")
}

fn without_chain(store: &Origin) -> String {
    format!("[[route]]\npath = '/public'\nupstream = '{}'\n", store.address)
}

#[track_caller]
fn assert_logs_no_secret(proxy: &Proxy) {
    let log = proxy.program.stderr();
    assert!(!log.contains("hunter2"), "{log}");
}

#[test]
fn each_server_is_asked_once_for_all_routes_workers_and_reloads() {
    let sources: [(SetUp, _, _); 3] = [
        (Aws::with_web_identity, "web identity", 1),
        (Aws::in_a_container, "container endpoint", 1),
        (Aws::sniffgate, "instance role", 3),
    ];
    for (set_up, source, requests) in sources {
        let (aws, store) = (Aws::answering(Answer::keys("one", HOUR)), store());
        let proxy = Proxy::with_config(&config(&store), &mut set_up(&aws));
        assert_eq!(["/a", "/a", "/second/a"].map(|path| proxy.get(path).text()), ["one"; 3]);
        assert_eq!(store.last_request().get("x-amz-security-token"), "hunter2/one");
        assert_eq!(proxy.event(FOUND, 1)["source"], source);

        proxy.reload(&config(&store));
        proxy.event("reloaded", 1);
        assert_eq!(proxy.get("/a").text(), "one");
        assert_eq!(aws.server.requests().len(), requests, "{source}");
        assert_logs_no_secret(&proxy);
    }
}

#[test]
fn the_variables_come_first_and_then_the_profile_which_is_watched() {
    let (aws, store) = (Aws::answering(Answer::keys("server", HOUR)), store());
    let write = |id| {
        let keys = |id| format!("aws_access_key_id = {id}\r\naws_secret_access_key = hunter2\r\n");
        aws.write(
            ".aws/credentials",
            &format!("\u{FEFF}[default]\r\n{}[ours]\r\n{}", keys("other"), keys(id)),
        )
    };
    let file = write("one");
    let keys = [("AWS_ACCESS_KEY_ID", "variable"), ("AWS_SECRET_ACCESS_KEY", "hunter2")];
    assert_eq!(Proxy::with_config(&config(&store), aws.sniffgate().envs(keys)).get("/a").text(), "variable");

    let proxy = Proxy::with_config(&config(&store), aws.in_a_container().env("AWS_PROFILE", "ours"));
    assert_eq!(proxy.get("/a").text(), "one");
    write("two");
    proxy.event(FOUND, 2);
    assert_eq!(proxy.get("/a").text(), "two");

    fs::write(file, "[ours]\nregion = eu-west-1\n").unwrap();
    assert_eq!(proxy.event(FAILED, 1)["cause"], "the profile has none any more");
    assert_eq!(proxy.get("/a").text(), "two");
    assert!(aws.server.requests().is_empty());
}

#[test]
fn a_profile_is_found_however_it_is_written() {
    let store = store();
    let keys = "aws_access_key_id = ID\naws_secret_access_key = S\n";
    for (file, text, variable) in [
        ("credentials", format!("[default]\n{}", keys.to_uppercase()), None),
        ("credentials", format!("[default] # ours\n{}", keys.replace("aws_", "  aws_")), None),
        ("credentials", format!("[default] ; see [dev]\n{keys}[dev]# not [default]\nrole_arn = a"), None),
        ("credentials", keys.to_owned(), None),
        ("credentials", format!("[Ours]\n{keys}[ours]\nrole_arn = a"), Some(("AWS_DEFAULT_PROFILE", "Ours"))),
        ("config", format!("[profile default]\ns3 =\n  addressing_style = path\n{keys}"), None),
        ("config", format!("[profile \t default] see [dev]\n{keys}"), None),
        ("credentials", format!("[default]\n{}", keys.replace("aws_", "export aws_")), None),
        ("config", format!("[profile 'a b']\n{keys}"), Some(("AWS_PROFILE", "a b"))),
        ("config", format!("[profile \"a b\"]\n{keys}"), Some(("AWS_PROFILE", "a b"))),
    ] {
        let aws = Aws::answering(Answer::keys("node", HOUR));
        aws.write(".aws/config", "[default]\naws_session_token = of other keys");
        aws.write(&format!(".aws/{file}"), &text);
        let proxy = Proxy::with_config(&config(&store), aws.sniffgate().envs(variable));
        assert_eq!(proxy.get("/a").text(), "ID", "{text}");
        assert_eq!(store.last_request().get("x-amz-security-token"), "");
    }
}

#[test]
fn a_profile_without_keys_leaves_them_to_the_next_source() {
    let (aws, store) = (Aws::answering(Answer::keys("node", HOUR)), store());
    aws.write(".aws/credentials", "\n");
    aws.write(".aws/config", "[profile ours]\noutput = json\n");
    let proxy = Proxy::with_config(&config(&store), aws.sniffgate().env("AWS_PROFILE", "ours"));
    assert_eq!(proxy.get("/a").text(), "node");
}

#[test]
fn an_instance_roles_keys_serve_past_their_time_until_there_are_others() {
    let (aws, store) = (Aws::answering(Answer::keys("one", 0)), store());
    let proxy = Proxy::with_config(&config(&store), &mut aws.sniffgate());
    assert_eq!(proxy.get("/a").text(), "one");
    aws.answer(Answer::keys("two", HOUR));
    proxy.event(FOUND, 2);
    assert_eq!(proxy.get("/a").text(), "two");
}

#[test]
fn a_read_that_finds_no_keys_has_them_looked_up_at_once() {
    let (aws, store) = (Aws::answering(Answer::Other(500, String::new())), store());
    let proxy = Proxy::with_config(&config(&store), &mut aws.in_a_container());
    // The next would come after two seconds.
    eventually("the third look-up", || aws.server.requests().get(2).map(drop));
    aws.answer(Answer::keys("one", HOUR));
    assert_eq!(proxy.get("/a").text(), "one");
}

#[test]
fn keys_are_renewed_unasked_and_with_the_token_that_its_file_holds_by_then() {
    let (aws, store) = (Aws::answering(Answer::keys("one", HOUR)), store());
    let mut command = aws.in_a_container();
    aws.write("token", "stale");
    let proxy =
        Proxy::with_config(&config(&store), command.env("AWS_CONTAINER_AUTHORIZATION_TOKEN", "unused"));
    proxy.event(FAILED, 1);
    aws.answer(Answer::keys("one", 5));
    aws.write("token", &format!("{TOKEN}\n"));
    proxy.event(FOUND, 1);
    aws.answer(Answer::keys("two", HOUR));
    proxy.event(FOUND, 2);
    assert_eq!(proxy.get("/a").text(), "two");
}

#[test]
fn old_keys_serve_while_the_source_hangs_and_then_reads_fail_until_it_is_back() {
    let (aws, store) = (Aws::answering(Answer::keys("one", 7)), store());
    let proxy = Proxy::with_config(&(config(&store) + &without_chain(&store)), &mut aws.in_a_container());
    aws.answer(Answer::Silence);
    eventually("the second look-up", || aws.server.requests().get(1).map(drop));
    assert_eq!(proxy.get("/a").text(), "one");

    let refused = eventually("the expiry", || Some(proxy.get("/a")).filter(|answer| answer.status() != 200));
    assert_eq!((refused.status(), &*refused.get("cache-control")), (503, "no-store"));
    let cause = proxy.event("cannot sign a read", 1)["cause"].to_string();
    assert!(cause.contains("the credentials have expired"), "{cause}");
    assert_eq!(proxy.get("/public/a").status(), 200);

    aws.answer(Answer::keys("two", HOUR));
    assert!(proxy.event(FAILED, 1)["cause"].to_string().contains("no answer within 5 s"));
    proxy.event(FOUND, 2);
    assert_eq!(proxy.get("/a").text(), "two");
}

#[test]
fn a_refusal_brings_new_keys_at_once_but_many_bring_no_flood() {
    let (aws, store) = (Aws::answering(Answer::keys("revoked", HOUR)), store());
    let [renewed, stuck] = [(); 2].map(|()| Proxy::with_config(&config(&store), &mut aws.in_a_container()));
    assert_eq!([(); 10].map(|()| stuck.get("/a").status()), [403; 10]);
    assert_eq!(aws.server.requests().len(), 3);

    aws.answer(Answer::keys("two", HOUR));
    assert_eq!(renewed.get("/a").text(), "two");
}

#[test]
fn a_source_that_fails_is_named_without_secrets_and_no_later_one_steps_in() {
    let store = store();
    let refusal = format!("<Error><Code>InvalidIdentityToken</Code><Message>{TOKEN}</Message></Error>");
    let cases: [(SetUp, _, _); 6] = [
        (Aws::with_web_identity, Answer::Other(400, refusal), "answered 400 (InvalidIdentityToken)"),
        (Aws::in_a_container, Answer::Other(401, TOKEN.into()), "answered 401"),
        (Aws::in_a_container, Answer::Other(200, "\"hunter2\"".into()), "failed to parse"),
        (Aws::in_a_container, Answer::Other(200, "a".repeat(1 << 20)), "length limit exceeded"),
        (Aws::in_a_container, Answer::keys("", HOUR), "AWS_ACCESS_KEY_ID is not"),
        (Aws::in_a_container, Answer::keys("one", 0), "expired, by this machine's clock"),
    ];
    for (set_up, answer, expected) in cases {
        let aws = Aws::answering(answer);
        let proxy = Proxy::with_config(&config(&store), &mut set_up(&aws));
        assert_eq!(proxy.get("/a").status(), 503);
        for message in [FAILED, "cannot sign a read"] {
            let cause = proxy.event(message, 1)["cause"].to_string();
            assert!(cause.contains(expected), "{cause}");
        }
        assert!(aws.server.requests().iter().all(|request| !request.target().starts_with("/latest")));
        assert_logs_no_secret(&proxy);
    }
    assert!(store.requests().is_empty());
}

#[test]
fn sts_is_reached_over_tls_by_a_trusted_certificate_alone() {
    let (aws, sts, store) = (Aws::answering(Answer::Silence), Origin::manual(), store());
    let (trusted, stranger) = (Authority::new(), Authority::new());
    let mut command = aws.with_web_identity();
    command
        .env("AWS_ENDPOINT_URL_STS", format!("https://{}", sts.address))
        .env("AWS_CA_BUNDLE", trusted.file());
    let server = std::thread::spawn(move || {
        assert!(stranger.serve("127.0.0.1", sts.accept_socket()).message().is_err());
        let mut wire = trusted.serve("127.0.0.1", sts.accept_socket());
        Answer::keys("one", HOUR).send(&wire.message().unwrap(), &mut wire);
    });
    let proxy = Proxy::with_config(&config(&store), &mut command);
    server.join().unwrap();
    proxy.event(FOUND, 1);
    assert_eq!(proxy.get("/a").text(), "one");
}

#[test]
fn no_reload_or_successor_trades_a_working_server_for_one_without_credentials() {
    let (aws, store) = (Aws::answering(Answer::Other(500, String::new())), store());
    let proxy = Proxy::with_config(&without_chain(&store), &mut aws.in_a_container());
    proxy.reload(&config(&store));
    let cause = proxy.event("not reloaded; the old settings stay", 1)["cause"].to_string();
    assert!(cause.contains("found no credentials: container endpoint"), "{cause}");

    if cfg!(target_os = "linux") {
        let mut command = aws.in_a_container();
        command.args(["serve", "--take-over", "--listen", &proxy.address.to_string(), "--config"]);
        let mut successor = Program::spawn(command.arg(&proxy.config));
        assert_eq!(successor.wait().code(), Some(2));
        assert!(successor.stderr().contains("sniffgate: found no credentials"), "{}", successor.stderr());
    }
    assert_eq!(proxy.get("/public/a").status(), 200);

    aws.answer(Answer::keys("one", HOUR));
    proxy.reload(&config(&store));
    proxy.event("reloaded", 1);
    assert_eq!(proxy.get("/a").text(), "one");

    #[cfg(target_os = "linux")]
    {
        let has_threads_for_credentials = || {
            let threads = fs::read_dir(format!("/proc/{}/task", proxy.program.pid())).unwrap().flatten();
            let mut names = threads.flat_map(|thread| fs::read_to_string(thread.path().join("comm")));
            names.any(|name| matches!(name.trim(), "credentials" | "watch"))
        };
        assert!(has_threads_for_credentials());
        proxy.reload(&without_chain(&store));
        eventually("those threads to end", || (!has_threads_for_credentials()).then_some(()));
    }
}

fn scan(mut command: Command, store: &Origin) -> Command {
    command.args(["scan", "s3://b", "--endpoint", &store.address.to_string()]);
    command
}

#[test]
fn nothing_is_looked_up_unless_it_was_asked_for() {
    let (aws, trap, store) = (Aws::answering(Answer::Silence), Origin::manual(), store());
    let everything = || {
        let mut command = aws.with_web_identity();
        let names = [
            "AWS_ENDPOINT_URL_STS",
            "AWS_CONTAINER_CREDENTIALS_FULL_URI",
            "AWS_EC2_METADATA_SERVICE_ENDPOINT",
        ];
        command.envs(names.map(|name| (name, format!("http://{}", trap.address))));
        command
    };
    let with_chain = aws.write("chain.toml", &config(&store));
    let checked = everything().args(["check", "--config"]).arg(with_chain).output().unwrap();
    assert!(
        checked.status.success()
            && String::from_utf8_lossy(&checked.stdout).contains("s3.credential_chain = true")
    );

    aws.write(".aws/credentials", "[default]\naws_access_key_id = id\naws_secret_access_key = s");
    let plain = aws.write("plain.toml", &config(&store).replace("true", "false"));
    assert!(refusal(everything().args(["serve", "--config"]).arg(plain)).contains("credential_chain = true"));
    assert_eq!(
        Proxy::with_config(&without_chain(&store), &mut everything()).get("/public/a").text(),
        "nobody"
    );
    scan(everything(), &store).output().unwrap();
    assert_eq!((store.requests().len(), &*store.last_request().get("authorization")), (2, ""));
    assert!(!trap.has_new_connection());
}

#[test]
fn scan_signs_with_what_the_chain_finds() {
    let aws = Aws::answering(Answer::keys("one", HOUR));
    let store = Origin::sending("<ListBucketResult><IsTruncated>false</IsTruncated></ListBucketResult>");
    scan(aws.sniffgate(), &store).arg("--credential-chain").output().unwrap();
    assert!(store.last_request().get("authorization").contains("Credential=one/"));
}

#[test]
fn a_slip_in_the_set_up_is_named_and_leads_to_no_other_identity() {
    let (aws, store) = (Aws::answering(Answer::keys("node", HOUR)), store());
    aws.write(".aws/config", "[profile sso]\nsso_session = a\n[profile half]\naws_access_key_id = a\n");
    let latin1 = aws.write("latin1", "");
    fs::write(&latin1, b"# caf\xE9\n[default]\n").unwrap();
    let (role, missing) = (("AWS_ROLE_ARN", "role"), ("AWS_WEB_IDENTITY_TOKEN_FILE", "/missing/token"));
    for (variables, expected) in [
        (
            &[("AWS_EC2_METADATA_DISABLED", "true")][..],
            "no AWS_ACCESS_KEY_ID, profile, web identity or container",
        ),
        (&[("AWS_ACCESS_KEY_ID", "id")], "but AWS_SECRET_ACCESS_KEY is not"),
        (&[("AWS_PROFILE", "typo")], "AWS_PROFILE names [typo], which is missing"),
        (&[("AWS_PROFILE", "half")], "profile: AWS_ACCESS_KEY_ID is set, but"),
        (&[("AWS_PROFILE", "sso")], "[sso] has `sso_session`"),
        (&[("AWS_SHARED_CREDENTIALS_FILE", latin1.to_str().unwrap())], "line 1 is not UTF-8"),
        (&[missing], "but AWS_ROLE_ARN is not"),
        (&[role, missing], "cannot read /missing/token"),
        (&[("AWS_CONTAINER_CREDENTIALS_FULL_URI", "/v1/credentials")], "must be an https:// URL"),
    ] {
        let message =
            refusal(scan(aws.sniffgate(), &store).arg("--credential-chain").envs(variables.iter().copied()));
        assert!(message.contains(expected), "{message}");
    }
    let both = aws.write("both.toml", &(config(&store) + "s3.credentials_file = 'keys'"));
    assert!(refusal(aws.sniffgate().args(["check", "--config"]).arg(both)).contains("not both"));
    assert!(aws.server.requests().is_empty() && store.requests().is_empty());
}
