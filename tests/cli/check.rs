//! `check` reports the mistakes that would break `serve`, and prints the settings in force.

use std::{fs, process::Command};

use super::*;
use crate::support::{Origin, Proxy, refusal};

const ROUTE: &str = "[[route]]\nupstream = '127.0.0.1:1'\n";

fn with_file<T>(text: &str, run: impl FnOnce(&mut Command) -> T) -> T {
    let directory = tempfile::tempdir().unwrap();
    fs::write(directory.path().join("a.toml"), text).unwrap();
    run(sniffgate().current_dir(&directory).args(["check", "--config", "a.toml"]))
}

/// The warnings about a configuration that is accepted.
#[track_caller]
fn warnings(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let warnings = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{warnings}");
    assert_eq!(output.stdout.ends_with(b"is valid\n"), warnings.is_empty());
    warnings
}

#[test]
fn what_could_never_work_is_an_error() {
    let listener = |address: &str| format!("[[listener]]\naddress = '{address}'\n");
    let mut cases = vec![
        (format!("admin = 8080\n{ROUTE}"), "admin and a listener cannot both use port 8080"),
        (ROUTE.replace(":1", ":8080"), "every request would loop"),
        (ROUTE.replace("127.0.0.1:1", "0.0.0.0:8080"), "every request would loop"),
        (listener("0.0.0.0:1") + ROUTE, "every request would loop"),
        (ROUTE.replace("127.0.0.1:1", "./files"), "a path, not a server"),
        (ROUTE.replace("127.0.0.1:1", "/srv/files"), "a path, not a server"),
        (ROUTE.replace("'127.0.0.1:1'", "9000"), "needs a host too, such as 127.0.0.1:9000"),
        (ROUTE.replace("127.0.0.1:1", ":9000"), "needs a host too, such as 127.0.0.1:9000"),
        (ROUTE.replace("127.0.0.1:1", "s3://uploads"), "the bucket as a route's `upstream_path`"),
    ];
    if cfg!(target_os = "linux") {
        cases.push((format!("admin = 81\n{}{ROUTE}", listener("0.0.0.0:81")), "cannot both use port 81"));
        cases.push((listener("0.0.0.0:81") + &listener("127.0.0.1:81") + ROUTE, "overlap"));
    }
    for (text, cause) in cases {
        let message = with_file(&text, refusal);
        assert!(message.contains(cause), "{message}");
    }
    let mut beside_src = sniffgate();
    beside_src.current_dir(env!("CARGO_MANIFEST_DIR")).args(["check", "--upstream", "src/config"]);
    assert!(refusal(&mut beside_src).contains("a path, not a server"));
}

#[test]
fn what_may_have_worked_is_a_warning() {
    for (second, cause) in [
        ("path = '/sub/{id}.png'\nupstream = 'a.test'", "`{id}.png` matches only itself"),
        ("path = '/<int:id>'\nupstream = 'a.test'", "to match any one segment, write `*`"),
        ("path = '/:id'\nupstream = 'a.test'\nupstream_path = '/b/:id'", "the origin gets `:id` as it is"),
        (
            "path = '/self'\nupstream = '127.0.0.1:8080'",
            "route /self: http://127.0.0.1:8080 is where this proxy",
        ),
        ("path = '/self'\nupstream = 'localhost:8080'", "requests may loop"),
        ("path = '/a'\nupstream = 'files/'", "`files/` is taken for a host"),
        ("path = '/a'\nupstream = 'a.test:443'", "plain HTTP to the usual port of TLS"),
    ] {
        let text = with_file(&format!("{ROUTE}[[route]]\n{second}"), warnings);
        assert!(text.contains(cause) && text.lines().count() == 1, "{text}");
    }
    assert!(warnings(sniffgate().args(["check", "--upstream", "files/"])).contains("--root"));
    let beside_src = env!("CARGO_MANIFEST_DIR");
    assert!(
        warnings(sniffgate().current_dir(beside_src).args(["check", "--upstream", "src"])).contains("--root")
    );
    assert!(with_file(&format!("admin = 1\n{ROUTE}"), warnings).contains("this proxy's admin address"));

    let sound =
        "admin = '127.0.0.2:8080'\n[[route]]\npath = '/a:b/v1.0/{id}/:name/*'\nupstream = 'http://files/'";
    assert_eq!(with_file(sound, warnings), "");
}

#[test]
fn check_names_the_paths_that_a_lax_route_takes_from_a_pattern() {
    let route = |path: &str, mode: &str| format!("{ROUTE}path = '{path}'\nmode = '{mode}'\n");
    let with = |others: &[String]| with_file(&(route("/*/:repo/raw", "guard") + &others.concat()), warnings);
    assert!(with(&[route("/api", "observe")]).contains("route /api takes /api/*/raw from it"));
    assert!(with(&[route("/*/b", "observe")]).contains("takes /*/b/raw from it"));
    for others in [
        &[route("/api", "observe"), route("/api/*/raw", "guard")][..],
        &[route("/api", "guard"), route("/", "observe")],
        &[route("/a/b/raw", "observe"), route("/a/c/raw/d", "observe"), route("/a/b/other", "observe")],
    ] {
        assert_eq!(with(others), "", "{others:?}");
    }
}

#[test]
fn serve_logs_the_warnings_and_serves() {
    let origin = Origin::sending("hello");
    let proxy = Proxy::before(&origin, "path = '/$id'");
    let event = proxy.event("the configuration may not do what was meant", 1);
    assert!(event["cause"].as_str().unwrap().contains("matches only itself"));
    assert_eq!(proxy.get("/$id/a").status(), 200);
}

#[test]
fn a_guess_is_offered_only_if_it_is_close_and_a_misplaced_key_is_sent_home() {
    for (text, expected) in [
        (format!("{ROUTE}robe_type = 1"), "unknown key `robe_type` (one of: "),
        (format!("{ROUTE}proxy = 1"), "unknown key `proxy` (one of: "),
        (format!("{ROUTE}mode = 'block'"), "unknown value `block` (one of: "),
        (format!("{ROUTE}security_polcy = ''"), "did you mean `security_policy`?"),
        (format!("{ROUTE}upstreams = 1"), "did you mean `upstream`?"),
        (format!("{ROUTE}[[listener]]\ncert = 1"), "did you mean `certificate`?"),
        (
            format!("{ROUTE}workers = 1"),
            "a.toml:3: the key `workers` is in the wrong table; it belongs at the top",
        ),
        (format!("{ROUTE}max_size = 1"), "it belongs under [route.upload]"),
        (format!("{ROUTE}[route.upload]\nalow = []"), "did you mean `allow`?"),
        (format!("{ROUTE}[route.upload]\nmode = 'guard'"), "it belongs under [[route]]"),
        (format!("{ROUTE}[upload]\nmax_size = 1"), "write it as [route.upload]"),
        (format!("{ROUTE}[route.limits]\nstreams = 1"), "write it as [limits]"),
        (format!("mode = 'guard'\n{ROUTE}"), "it belongs under [[route]]"),
        (format!("{ROUTE}[limits]\nidle = '1s'"), "it belongs under [timeouts]"),
        (
            format!("{ROUTE}[limits]\nstream = '1s'"),
            "did you mean `streams`? If not, it belongs under [timeouts]",
        ),
    ] {
        let message = with_file(&text, refusal);
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn a_routes_whole_policy_is_printed_as_settings_that_mean_the_same() {
    let printed = |text: &str| with_file(text, |command| success(command.output().unwrap()));
    let settings = "active = 'text'\nwindow = 600\nremove_passive = ['image/jpg']\nnames = false\nwait = '2s'\nsecurity_policy = 'img-src  *;'";
    let first =
        printed(&format!("{ROUTE}{settings}\n[route.upload]\nallow = ['image/*']\nmax_size = '2MiB'"));
    assert!(
        first.contains("upload.allow = [\"image/*\"]") && first.contains("upload.in_parts = false"),
        "{first}"
    );
    for line in [
        "active = \"text\"",
        "window = 600",
        "[\"image/jpeg\"]",
        "names = false",
        "probe = true",
        "\"img-src *\"",
    ] {
        assert!(first.contains(line), "{first}");
    }
    let listed: Vec<_> = first.lines().filter(|line| line.starts_with(' ')).collect();
    assert_eq!(printed(&format!("{ROUTE}{}", listed.join("\n"))), first);
}

#[test]
fn an_argument_without_its_flag_is_told_the_flag() {
    for (argument, advice) in
        [("a.toml", "--config a.toml"), (".", "--root ."), ("http://me:secret@a.test", "--upstream URL")]
    {
        for command in ["check", "serve"] {
            let message = refusal(sniffgate().args([command, argument]));
            assert!(message.contains(advice) && !message.contains("secret"), "{message}");
        }
    }
}
