//! Routes with `links`, and `sniffgate link`. `tests/private` has the manual's snippets and real caches.

use std::{
    fs,
    time::{SystemTime, UNIX_EPOCH},
};

use aws_lc_rs::hmac;
use tempfile::TempDir;

use crate::support::*;

const KEY: &str = "0123456789abcdef0123456789abcdef";
const OTHER_KEY: &str = "another key, which is as long as it must be ";

struct Site {
    proxy: Proxy,
    directory: TempDir,
}

impl Site {
    /// One route with `links` and these `settings`, in which `DIR` is a directory with the keys and `a.txt`.
    fn new(settings: &str) -> Self {
        let directory = tempfile::tempdir().unwrap();
        fs::write(directory.path().join("link.keys"), format!("{KEY}\n")).unwrap();
        fs::write(directory.path().join("a.txt"), "private").unwrap();
        let config =
            format!("[log]\naccess = true\n[[route]]\nlinks = {{ key_file = 'DIR/link.keys' }}\n{settings}");
        let config = config.replace("DIR", directory.path().to_str().unwrap());
        Self { proxy: Proxy::with_config(&config, &mut sniffgate()), directory }
    }

    fn save_keys(&self, text: &str) {
        fs::write(self.directory.path().join("link.keys"), text).unwrap();
    }

    fn command(&self, arguments: &[&str]) -> std::process::Command {
        let mut command = sniffgate();
        command.args(["link", "--config"]).arg(&self.proxy.config).args(arguments);
        command
    }

    fn link(&self, arguments: &[&str]) -> String {
        let output = self.command(arguments).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap().trim_end().to_owned()
    }
}

fn in_seconds(seconds: i64) -> String {
    (SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs() as i64 + seconds).to_string()
}

fn sign(key: &str, expires: &str, path: &str, download: &str) -> String {
    let key = hmac::Key::new(hmac::HMAC_SHA256, key.as_bytes());
    let signature = hmac::sign(&key, format!("{expires}\n{path}\n{download}").as_bytes());
    signature.as_ref().iter().map(|byte| format!("{byte:02x}")).collect()
}

/// For a path that needs no encoding.
fn link(key: &str, expires: &str, path: &str) -> String {
    format!("{path}?expires={expires}&signature={}", sign(key, expires, path, ""))
}

#[test]
fn the_command_signs_what_the_proxy_accepts() {
    let site = Site::new("path = '/files'\nroot = 'DIR'");
    let name = "a b+c%41é#?.html";
    fs::write(site.directory.path().join(name), HTML).unwrap();
    // The expiry is rounded up, so that a link lasts at least as long as was asked.
    let soonest = in_seconds(3601);
    let link = site.link(&["--expires", "1h", "--download", "Ré \"1\"+&.html", &format!("/files/{name}")]);
    let expires = link.split(['=', '&']).nth(1).unwrap();
    assert!((&*soonest..=&*in_seconds(3601)).contains(&expires), "{link}");
    let signature = sign(KEY, expires, &format!("/files/{name}"), "Ré \"1\"+&.html");
    let encoded = "R%C3%A9%20%221%22%2B%26.html";
    let path = "/files/a%20b%2Bc%2541%C3%A9%23%3F.html";
    assert_eq!(link, format!("{path}?expires={expires}&download={encoded}&signature={signature}"));

    // The order is free, `+` is a space in the query alone, and mail programs add parameters.
    let download = encoded.replace("%20", "+");
    let respelt = format!(
        "{}?signature={signature}&download={download}&utm=x&expires={expires}",
        path.replace("%2B", "+")
    );
    for link in [link.clone(), respelt] {
        let response = site.proxy.get(&link);
        assert!(response.is_sandboxed() && response.body == HTML, "{response:?}");
        let disposition = format!("attachment; filename=\"R_ _1_+&.html\"; filename*=UTF-8''{encoded}");
        assert_eq!(
            [response.get("content-disposition"), response.get("referrer-policy")],
            [&*disposition, "no-referrer"]
        );
    }
    assert_eq!(
        site.proxy.connect().begin(&format!("GET {link}"), &["Range: bytes=1-4"]).response().text(),
        "html"
    );
    assert_eq!(site.proxy.connect().begin(&format!("HEAD {link}"), &[]).head().unwrap().status(), 200);

    for (arguments, cause) in [
        (&["a.txt"][..], "starts with a slash"),
        (&["/a.txt"], "those with `links`: /files"),
        (&["/files/../a.txt"], "lead out"),
        (&["--download", "a\nb", "/files/a.txt"], "control character"),
        (&["--expires", "0s", "/files/a.txt"], "above zero"),
    ] {
        let message = refusal(&mut site.command(arguments));
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn the_command_asks_which_hosts_keys_are_meant() {
    let site = Site::new("host = 'a.test'\nroot = 'DIR'");
    let other = site.directory.path().join("other.keys");
    fs::write(&other, OTHER_KEY).unwrap();
    let config = fs::read_to_string(&site.proxy.config).unwrap();
    let route =
        format!("[[route]]\nhost = '*.b.test'\nroot = '.'\nlinks = {{ key_file = '{}' }}", other.display());
    fs::write(&site.proxy.config, format!("{config}\n{route}")).unwrap();
    assert!(refusal(&mut site.command(&["/a.txt"])).contains("--route (one of: a.test/, *.b.test/)"));
    let made = site.link(&["--route", "*.b.test/", "/a.txt"]);
    assert_eq!(made, link(OTHER_KEY, made.split(['=', '&']).nth(1).unwrap(), "/a.txt"));
}

#[test]
fn a_link_that_is_missing_wrong_or_expired_never_reaches_the_origin_or_the_log() {
    let origin = Origin::sending("private");
    let site = Site::new(&format!("upstream = '{}'", origin.address));
    let expires = in_seconds(600);
    let (good, signature) = (link(KEY, &expires, "/a"), sign(KEY, &expires, "/a", ""));
    let mut bad = vec![
        "/a".to_owned(),
        link(OTHER_KEY, &expires, "/a"),
        good.replace("/a?", "/b?"),
        good.replace('?', "%3F"),
        good.replace(&signature, &signature.to_uppercase()),
        good[..good.len() - 2].to_owned(),
        format!("{good}00"),
        format!("{good}&download=b"),
        format!("{good}&expires={expires}"),
        format!("{good}&signature={signature}"),
        format!("{good}&download=&download="),
        // One signature for two links, if a line feed could be part of either.
        format!("/a%0Ab?expires={expires}&signature={}", sign(KEY, &expires, "/a\nb", "")),
        format!("/a?expires={expires}&download=b%0A&signature={}", sign(KEY, &expires, "/a\nb", "")),
        format!("/a?expires={expires}&download=%FF&signature={}", sign(KEY, &expires, "/a", "\u{FFFD}")),
    ];
    let odd = ["+9999999999", "09999999999", "9999999999.0", "1e10", "-1", "", "18446744073709551616"];
    bad.extend(odd.map(|expires| link(KEY, expires, "/a")));
    for target in bad.iter().chain(&[link(KEY, &in_seconds(0), "/a")]) {
        let response =
            site.proxy.connect().begin(&format!("GET {target}"), &[&format!("Referer: {good}")]).response();
        assert_eq!((response.status(), &*response.get("cache-control")), (403, "no-store"), "{target}");
    }
    assert_eq!(site.proxy.connect().begin(&format!("DELETE {good}"), &[]).response().status(), 405);
    assert_eq!(site.proxy.get(&link(KEY, &expires, "/a/../b")).status(), 400);
    assert!(origin.requests().is_empty());
    assert_eq!(site.proxy.get(&good).text(), "private");
    assert_eq!(site.proxy.get(&link(KEY, &u64::MAX.to_string(), "/a")).text(), "private");

    site.proxy.expect_metric(&format!("refusals_total{{reason=\"bad-link\"}} {}", bad.len()));
    site.proxy.expect_metric("refusals_total{reason=\"expired-link\"} 1");
    site.proxy.event("request", bad.len() + 5);
    assert!(!site.proxy.program.stderr().contains(&signature[..16]));
}

#[test]
fn the_origin_is_asked_for_the_signed_file_and_nothing_else() {
    let origin =
        Origin::serving(|request, wire| wire.reply(302, &[&format!("Location: {}/", request.target())], ""));
    let site = Site::new(&format!("upstream = '{}'\nupstream_path = '/b'", origin.address));
    let link = link(KEY, &in_seconds(600), "/x/a+b;c").replace("x/", "x%2F");
    let fields = [&*format!("Referer: {link}"), "X-Original-URL: /other", "Cookie: a", "Content-Length: 2"];
    let mut wire = site.proxy.connect();
    wire.begin(&format!("GET {link}&acl&response-content-type=text/html"), &fields).send("hi");
    assert_eq!(wire.response().get("location"), "/x/a%2Bb%3Bc/");
    let seen = origin.last_request();
    assert_eq!((seen.target(), &*seen.text()), ("/b/x/a%2Bb%3Bc", ""));
    assert!(
        seen.fields.iter().all(|(name, _)| name == "host" || name.starts_with("x-forwarded-")),
        "{seen:?}"
    );
}

#[test]
fn no_other_route_gets_round_the_link() {
    let origin = Origin::sending("private");
    let address = origin.address;
    let site =
        Site::new(&format!("path = '/files'\nupstream = '{address}'\n[[route]]\nupstream = '{address}'"));
    for path in
        ["/files/a", "/FILES/a", "//files/a", "/x/../files/a", "/files%2Fa", "/%66iles/a", "/files;x/a"]
    {
        assert_eq!(site.proxy.get(path).status(), 403, "{path}");
    }
    assert!(origin.requests().is_empty());
}

#[test]
fn a_root_that_holds_the_configuration_hides_that_file_and_no_other_path() {
    let origin = Origin::sending("origin");
    let config = format!(
        "[[route]]\nroot = '.'\n[[route]]\npath = '/api'\nupstream = '{}'\nmethods = ['GET']",
        origin.address
    );
    let proxy = Proxy::with_config(&config, &mut sniffgate());
    assert_eq!(proxy.get("/api/search/why%3F...").text(), "origin");
    assert_eq!(proxy.get("/a/../b").status(), 400);
    let itself = format!("/a/../{}", proxy.config.file_name().unwrap().display());
    assert_eq!(proxy.get(&itself).status(), 404);
}

#[test]
fn no_route_serves_a_secret_of_the_configuration() {
    let directory = tempfile::tempdir().unwrap();
    let save = |name: &str, text: &str| fs::write(directory.path().join(name), text).unwrap();
    fs::create_dir(directory.path().join("private")).unwrap();
    std::os::unix::fs::symlink("private/1.keys", directory.path().join("link.keys")).unwrap();
    save("private/1.keys", KEY);
    std::os::unix::fs::symlink("tls.key", directory.path().join("planted")).unwrap();
    save("a.txt", "public");
    save("my credentials", "aws_access_key_id = a\naws_secret_access_key = b");
    let identity = rcgen::generate_simple_self_signed(["files.test".to_owned()]).unwrap();
    save("tls.crt", &identity.cert.pem());
    save("tls.key", &identity.signing_key.serialize_pem());
    let config = format!(
        "[[listener]]\naddress = '127.0.0.1:0'\n\
         [[listener]]\naddress = '127.0.0.1:0'\ncertificate = '{top}/tls.crt'\nkey = '{top}/tls.key'\n\
         [[route]]\nroot = '{top}'\n\
         [[route]]\npath = '/beside'\nroot = '.'\n\
         [[route]]\npath = '/files'\nroot = '{top}/private'\nlinks = {{ key_file = '{top}/link.keys' }}\n\
         [[route]]\npath = '/b'\nupstream = '127.0.0.1:1'\nupstream_path = '/b'\n\
         s3 = {{ credentials_file = '{top}/my credentials' }}",
        top = directory.path().display()
    );
    let proxy = Proxy::with_config(&config, &mut sniffgate());
    fs::write(proxy.config.with_file_name("a.txt"), "public").unwrap();
    assert_eq!([proxy.get("/a.txt").text(), proxy.get("/beside/a.txt").text()], ["public"; 2]);
    let itself = format!("/beside/{}", proxy.config.file_name().unwrap().display());
    let linked = link(KEY, &in_seconds(600), "/files/1.keys");
    for target in
        ["/link.keys", "//./%6cink.keys", "/my%20credentials", "/tls.key", "/planted", &itself, &linked]
    {
        assert_eq!(proxy.get(target).status(), 404, "{target}");
    }
}

#[test]
fn a_cors_preflight_needs_no_link() {
    let site = Site::new("upstream = '127.0.0.1:1'\nheaders = { Access-Control-Allow-Origin = '*' }");
    let fields = ["Origin: http://a.test", "Access-Control-Request-Method: GET"];
    assert_eq!(site.proxy.connect().begin("OPTIONS /a", &fields).response().status(), 204);
}

#[test]
fn no_field_lets_a_cache_outlast_the_link() {
    let lasting = [
        "Cache-Control: public, max-age=99999, s-maxage=99999, immutable, stale-while-revalidate=9, stale-if-error=9",
        "Expires: Fri, 01 Jan 2100 00:00:00 GMT",
        "Surrogate-Control: max-age=99999",
        "X-Accel-Expires: 99999",
    ];
    let origin = Origin::serving(move |request, wire| {
        wire.reply(request.target()[1..].parse().unwrap(), &lasting, "")
    });
    let site = Site::new(&format!(
        "upstream = '{}'\nheaders = {{ CDN-Cache-Control = 'max-age=99999' }}",
        origin.address
    ));
    for status in [200, 301, 304, 404, 500] {
        let response = site.proxy.get(&link(KEY, &in_seconds(600), &format!("/{status}")));
        let field = response.get("cache-control");
        let seconds =
            field.strip_prefix("public, max-age=").and_then(|rest| rest.strip_suffix(", must-revalidate"));
        match status {
            // Ten seconds are taken off, for which Varnish goes on serving what is stale.
            200 | 304 => assert!((500..590).contains(&seconds.expect(&field).parse().unwrap()), "{field}"),
            _ => assert_eq!(field, "private, max-age=0, must-revalidate", "{status}"),
        }
        let others = ["expires", "surrogate-control", "x-accel-expires", "cdn-cache-control"];
        assert_eq!(others.map(|name| response.get(name)), [""; 4], "{status}");
    }
}

#[test]
fn a_link_may_lead_to_an_application_that_names_the_file() {
    let fields = ["X-Accel-Redirect: /protected/a.txt", "Cache-Control: private, max-age=99999"];
    let application = Origin::serving(move |_, wire| wire.reply(200, &fields, ""));
    let internal = "[[route]]\npath = '/protected'\nroot = 'DIR'\ninternal = true";
    let site = Site::new(&format!("upstream = '{}'\n{internal}", application.address));
    let response = site.proxy.get(&site.link(&["--download", "b.txt", "/7"]));
    assert_eq!(
        [response.text(), response.get("content-disposition")],
        ["private", "attachment; filename=\"b.txt\""]
    );
    assert!(!response.get("cache-control").contains("99999"), "{response:?}");
}

#[test]
fn keys_change_with_their_file_unless_it_goes_bad() {
    let site = Site::new("root = 'DIR'");
    let status = |key| site.proxy.get(&link(key, &in_seconds(600), "/a.txt")).status();
    site.save_keys(&format!("\u{FEFF}\r\n{OTHER_KEY}\r\n \r\n{KEY}\r\n"));
    eventually("the new key", || (status(OTHER_KEY) == 200).then_some(()));
    assert_eq!([status(KEY), status(OTHER_KEY.trim())], [200, 403]);

    site.save_keys("hunter2\n");
    site.proxy.event("a changed file is of no use; its old contents stay", 1);
    assert_eq!([status(KEY), status(OTHER_KEY), status("hunter2")], [200, 200, 403]);
    assert!(!site.proxy.program.stderr().contains("hunter2"));

    site.save_keys(&format!("{OTHER_KEY}\n"));
    eventually("the old key to go", || (status(KEY) == 403).then_some(()));
}

#[test]
fn a_bad_key_stops_the_start_and_says_how_to_make_one() {
    let directory = tempfile::tempdir().unwrap();
    let (config, keys) = (directory.path().join("sniffgate.toml"), directory.path().join("link.keys"));
    fs::write(&config, "[[route]]\nroot = '.'\nlinks = { key_file = 'link.keys' }").unwrap();
    // It needs no keys.
    let explain = sniffgate().args(["explain", "--config"]).args([&config, &config]).output().unwrap();
    assert!(explain.status.success(), "{explain:?}");

    let serve = || refusal(sniffgate().args(["serve", "--listen", "0", "--config"]).arg(&config));
    assert!(serve().contains("link.keys") && serve().contains("openssl rand -hex 32"), "{}", serve());
    for (text, cause) in [
        (" \n".to_owned(), "has no key"),
        (format!("{KEY}\n{}\r\n", &KEY[1..]), "line 2 has 31 bytes"),
        (format!("#The keys of the links to our invoices\n{KEY}"), "line 1 is a comment"),
    ] {
        fs::write(&keys, text).unwrap();
        let message = serve();
        assert!(message.contains("sniffgate.toml:3") && message.contains(cause), "{message}");
        assert!(message.contains("openssl rand -hex 32") && !message.contains(&KEY[1..]), "{message}");
    }
}
