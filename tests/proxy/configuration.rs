//! Flags, variables and files, good and bad.

use std::{fs, net::TcpListener, process::Command};

use crate::support::*;

const ROUTE: &str = "[[route]]\nupstream = '127.0.0.1:1'\n";

fn with_file<T>(bytes: impl AsRef<[u8]>, run: impl FnOnce(&mut Command) -> T) -> T {
    let directory = tempfile::tempdir().unwrap();
    fs::write(directory.path().join("a.toml"), bytes).unwrap();
    run(sniffgate().current_dir(directory.path()).args(["check", "--config", "a.toml"]))
}

#[track_caller]
fn accepted(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn a_bad_flag_or_address_gives_one_clear_line() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let taken = taken.local_addr().unwrap();
    for (arguments, cause) in [
        ("serve", "--upstream"),
        ("sreve", "'serve'"),
        ("serve --upstraem a", "'--upstream'"),
        ("serve --upstream a --mode gaurd", "'guard'"),
        ("serve --upstream a --profile html4", "whatwg-2014"),
        ("serve --upstream a --window 9000", "from 1 to 8192"),
        ("serve --upstream a --workers 0", "--workers"),
        ("serve --upstream a --listen 127.0.0.1", "an address and a port"),
        ("serve --upstream ftp://a", "http:// or https://"),
        ("serve --upstream a:99999", "port"),
        ("serve --upstream http://a/bucket", "no path"),
        ("serve --upstream http://user:secret@a", "user name or password"),
        ("serve --config missing.toml", "cannot read missing.toml"),
        (&format!("serve --upstream a --listen {taken}"), &format!("cannot listen on {taken}")),
        (&format!("serve --upstream a --listen 0 --admin {taken}"), &format!("cannot listen on {taken}")),
    ] {
        let message = refusal(sniffgate().args(arguments.split(' ')));
        assert!(message.contains(cause) && !message.contains("secret"), "{arguments}: {message}");
    }
}

#[test]
fn a_mistake_in_a_file_is_named_with_its_line() {
    for (rest, expected) in [
        ("mdoe = 'guard'", "a.toml:3: unknown key `mdoe`; did you mean `mode`?"),
        ("Mode = 'guard'", "a.toml:3: unknown key `Mode`; did you mean `mode`?"),
        ("[timeout]", "a.toml:3: unknown key `timeout`; did you mean `timeouts`?"),
        ("[limits]\n'stream' = 1", "a.toml:4: unknown key `stream`; did you mean `streams`?"),
        ("[timeout.x]\ny = 1", "a.toml:3: unknown key `timeout`; did you mean `timeouts`?"),
        (
            "[[listener]]\naddress = 1\n[[listener]]\nadress = 2",
            "a.toml:6: unknown key `adress`; did you mean `address`?",
        ),
        ("[[listener]]\naddress = 1\n[[listener]]", "a.toml:5: listener: missing field `address`"),
        ("remove_passive = [\n1]", "a.toml:4: remove_passive: invalid type"),
        ("\nmode = 'gaurd'", "a.toml:4: mode: unknown value `gaurd`; did you mean `guard`?"),
        ("profile = 'html5-2009'", "did you mean `html5-200"),
        ("window = 9000", "a.toml:3: window: a window is a number of bytes from 1 to 8192"),
        ("wait = 5", "a.toml:3: wait: `5` is not a time with a unit"),
        ("probe = 'no'", "a.toml:3: probe: invalid type"),
        ("mode =\u{A0}'guard'", "no-break or wide space"),
        ("name = \"a\\nb\"", "a.toml:3: a name must not"),
        ("mode = “guard”", "typographic quotes"),
        ("upstream_ca = \"C:\\Users\\ca.pem\"", "'single quotes'"),
        ("upstream_ca = 'ca.pem'", "a.toml:3: `upstream_ca` needs an https:// upstream"),
        (
            "trust_as_passive = [\n'text/markdown',\n'text/html']",
            "a.toml:5: trust_as_passive: \"text/html\" cannot be passive",
        ),
        (
            "remove_passive = ['image/pgn']",
            "a.toml:3: remove_passive: \"image/pgn\" is not on the passive list",
        ),
        ("security_policy = 'sandbox'", "a.toml:3: security_policy: the security policy may not have"),
        ("path = 'uploads'", "a.toml:3: a path starts with a slash"),
        ("path = '/uploads/*.png'", "a `*` stands for one whole segment"),
        ("path = '/a/../b'", "no empty or dot segment"),
        ("host = 'a.test:80'", "a.toml:3: a host is a name"),
        (ROUTE, "a.toml:3: an earlier route has the same host and path"),
        ("[[route]]\npath = '/b'", "a.toml:3: this route has no `upstream`"),
        (
            "[listener]\naddress = 1",
            "a.toml:3: this table can repeat, so it needs double brackets: [[listener]]",
        ),
        ("[[listener]]\naddress = 1\nkey = 'k'", "a.toml:3: TLS needs both"),
        (
            "[[listener]]\naddress = 1\ncertificate = 'a.toml'\nkey = 'k'",
            "a.toml:5: a.toml holds no certificate",
        ),
        ("[[listener]]\naddress = 1\n[[listener]]\naddress = 1", "a.toml:5: an earlier listener"),
        ("[timeouts]\nidle = '0s'", "a.toml:4: idle: a timeout of zero"),
        ("[timeouts]\nidle = '5M'", "longer than 30 days"),
        ("[limits]\nhead_size = '1GiB'", "a.toml:4: head_size: expected a size"),
        ("[limits]\nconnections = 0", "a.toml:4: connections: expected a whole number from 1"),
    ] {
        let message = with_file(format!("{ROUTE}{rest}"), refusal);
        assert!(message.contains(expected), "{message}");
    }
    assert!(with_file("", refusal).contains("a.toml: no [[route]]"));
}

#[test]
fn a_file_means_the_same_however_it_was_saved() {
    let clean = "# café\n[[listener]]\naddress = \"127.0.0.1:81\"\n[[route]]\nname = \"cafe\u{301} & 茶\"\nhost = \"a.test\"\nupstream = \"b.test:80\"\nmode = \"observe\"\n";
    let expected = with_file(clean, accepted);
    assert!(
        expected.contains("listen http://127.0.0.1:81\nroute  a.test/ -> http://b.test:80 (observe)"),
        "{expected}"
    );
    let windows = format!("\u{FEFF}{}", clean.replace('\n', "\r\n"));
    for saved in [
        windows.clone().into_bytes(),
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        clean.replace('\n', " \t\n  ").trim_end().into(),
        clean.replace("= \"", "= \" ").replace("observe", "Observe").replace("a.test", "A.Test").into(),
    ] {
        assert_eq!(with_file(saved, accepted), expected);
    }
    assert!(with_file(windows.replace("mode", "mod"), refusal).contains("a.toml:8:"));
}

#[test]
fn flags_beat_variables_which_beat_the_file() {
    let file = format!("{ROUTE}mode = 'observe'");
    let from = |variable: Option<&str>, flags: &[&str]| {
        with_file(&file, |command| {
            accepted(command.envs(variable.map(|mode| ("SNIFFGATE_MODE", mode))).args(flags))
        })
    };
    assert!(
        from(None, &[]).contains("listen http://127.0.0.1:8080\nroute  */ -> http://127.0.0.1:1 (observe)")
    );
    assert!(from(Some("rewrite"), &[]).contains("(rewrite)"));
    let flags = ["--mode", "guard", "--listen", ":81", "--upstream", "b.test"];
    assert!(
        from(Some("rewrite"), &flags)
            .contains("listen http://127.0.0.1:81\nroute  */ -> http://b.test (guard)")
    );
}

#[test]
fn each_example_is_valid_and_does_what_it_says() {
    let (origin, system, uploads) = (Origin::sending(HTML), Authority::new(), tempfile::tempdir().unwrap());
    let expectations = [
        ("app-with-uploads.toml", [false, true]),
        ("checked-uploads.toml", [false, true]),
        ("directory.toml", [false, true]),
        ("minimal.toml", [true, true]),
        ("observe-then-guard.toml", [false, false]),
        ("private-bucket.toml", [true, true]),
        ("public-bucket.toml", [true, true]),
        ("s3-bucket.toml", [true, true]),
    ];
    assert_eq!(fs::read_dir(project("config")).unwrap().count(), expectations.len());
    for (name, guarded) in expectations {
        let text = fs::read_to_string(project("config").join(name)).unwrap();
        let text = text.replace("/srv/uploads", uploads.path().to_str().unwrap());
        let keys = [("AWS_ACCESS_KEY_ID", "id"), ("AWS_SECRET_ACCESS_KEY", "secret")];
        with_file(&text, |command| accepted(command.envs(keys).env("SSL_CERT_FILE", system.file())));
        let mut command = sniffgate();
        command.envs(keys).env("SNIFFGATE_LISTEN", "0").env("SNIFFGATE_UPSTREAM", origin.address.to_string());
        let proxy = Proxy::with_config(&text, &mut command);
        assert_eq!(["/a", "/uploads/a"].map(|path| proxy.get(path).is_sandboxed()), guarded, "{name}");
    }
}

#[test]
fn completions_and_man_pages_cover_the_commands() {
    for shell in ["bash", "zsh", "fish"] {
        assert!(accepted(sniffgate().args(["completions", shell])).contains("upstream"));
    }
    let directory = tempfile::tempdir().unwrap();
    accepted(sniffgate().arg("man").arg(directory.path()));
    assert!(fs::read_to_string(directory.path().join("sniffgate-serve.1")).unwrap().contains("upstream"));
}
