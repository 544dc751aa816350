//! No client reaches an internal route or its files by itself.

use std::fs;

use http::Request;
use http_body_util::{BodyExt, Full};
use tokio::net::TcpStream;

use super::{SECRET, application, before, directory, root};
use crate::{proxy::http2, support::*};

#[tokio::test]
async fn no_kind_of_request_reaches_an_internal_route() {
    let files = directory(&[]);
    let cors = format!("{}\nheaders = {{ Access-Control-Allow-Origin = '*' }}", root(&files));
    let alone = Proxy::with_config(&format!("[[route]]\ninternal = true\n{cors}"), &mut sniffgate());
    assert_eq!(alone.get("/a.txt").status(), 404);

    let proxy = before(&application(), "observe", &cors);
    for (request, field) in [
        ("GET http://files.test/protected/a.txt", "X: y"),
        ("GET /protected/a.txt", "X-Accel-Redirect: /protected/a.txt"),
        ("GET /protected/a.txt", "Sniff-Probe: ?1\r\nRange: bytes=0-511"),
        ("OPTIONS /protected/a.txt", "Origin: http://a.test\r\nAccess-Control-Request-Method: GET"),
        ("PUT /protected", "X: y"),
    ] {
        let response = proxy.connect().begin(request, &[field]).response();
        assert_eq!(
            (response.status(), &*response.get("access-control-allow-origin")),
            (404, ""),
            "{request}"
        );
    }
    let mut http2 = http2::handshake(TcpStream::connect(proxy.address).await.unwrap()).await;
    for (path, status) in [("/protected/a.txt", 404), ("/download", 200)] {
        let request =
            Request::get(format!("http://a.test{path}")).header("say-x-accel-redirect", "/protected/a.txt");
        let response = http2.send_request(request.body(Full::default()).unwrap()).await.unwrap();
        assert_eq!(response.status(), status);
        assert_eq!(response.collect().await.unwrap().to_bytes() == SECRET, status == 200);
    }
}

/// One of the many ways to write `path` that some server takes for it.
fn respell(path: &str, random: &mut fastrand::Rng) -> String {
    const SLASHES: [&str; 14] = [
        "/",
        "//",
        "/./",
        "\\",
        "%2F",
        "%5c",
        "%252F",
        "/x/../",
        "/x/%2e%2E/",
        "/x/..;a/",
        ";a=b/",
        "./",
        "%20/",
        "/;/",
    ];
    let spell = |(at, c): (usize, char)| match (c, random.u8(..16)) {
        ('/', _) if at == 0 => random.choice(["/", "/", "//", "/./", "/x/../", "/%2F"]).unwrap().to_owned(),
        ('/', ..8) => random.choice(SLASHES).unwrap().to_owned(),
        (_, 0) => format!("%{:02x}", c as u8),
        (_, 1) => format!("%25{:02X}", c as u8),
        (_, 2) => c.to_ascii_uppercase().to_string(),
        _ => c.to_string(),
    };
    path.char_indices().map(spell).collect()
}

/// Each internal route's files also lie inside a public route, under the same path or another.
#[test]
fn no_spelling_of_a_path_reaches_private_files() {
    let (store, files) = (Origin::sending(SECRET), directory(&[]));
    let routes = format!(
        "[[route]]\npath = '/media'\nroot = '{}'\n\
         [[route]]\npath = '/protected'\ninternal = true\n{}\n\
         [[route]]\npath = '/*/raw'\ninternal = true\nupstream = '{store}'\n\
         [[route]]\npath = '/stored'\ninternal = true\nupstream = '{store}'\nupstream_path = '/b/hidden'\n\
         [[route]]\npath = '/bucket'\nupstream = '{store}'\nupstream_path = '/b'",
        files.path().display(),
        root(&files),
        store = store.address,
    );
    let proxy = Proxy::before(&store, &routes);
    let (mut wire, mut random) = (proxy.connect(), fastrand::Rng::with_seed(1));
    for folder in ["/protected", "/media/private", "/ann/raw", "/stored", "/b/hidden", "/bucket/hidden"] {
        let path = format!("{folder}/a.txt");
        for spelling in (0..300).map(|_| respell(&path, &mut random)).chain([path.clone()]) {
            assert_eq!(wire.get(&spelling).status(), 404, "{spelling}");
        }
    }
    assert!(store.requests().is_empty());
    // No server reads the start of a path differently for a `#` or `;` that comes after it.
    assert_eq!(wire.get("/download/protected/a%231;.txt").status(), 200);
    for path in ["/media/outside.txt", "/bucket/a.txt", "/b/hiddenx", "/protectedx", "/ann/other"] {
        assert_eq!(wire.get(path).status(), 200, "{path}");
    }
}

#[test]
fn neither_another_route_nor_a_symbolic_link_opens_a_private_folder() {
    let (application, store, files) = (application(), Origin::sending(SECRET), directory(&[]));
    std::os::unix::fs::symlink("private", files.path().join("current")).unwrap();
    std::os::unix::fs::symlink("private/a.txt", files.path().join("planted")).unwrap();
    std::os::unix::fs::symlink("outside.txt", files.path().join("harmless")).unwrap();
    let routes = format!(
        "path = '/media/private'\nmode = 'observe'\n\
         [[route]]\npath = '/media'\nroot = '{top}'\n\
         [[route]]\npath = '/protected'\ninternal = true\nroot = '{top}/current'\n\
         [[route]]\npath = '/avatars'\nupstream = '{store}'\n\
         [[route]]\nhost = 'other.test'\npath = '/hidden'\ninternal = true\nupstream = '{store}'",
        top = files.path().display(),
        store = store.address,
    );
    let proxy = Proxy::before(&application, &routes);
    let (mut wire, mut random) = (proxy.connect(), fastrand::Rng::with_seed(1));
    for path in ["/media/private/a.txt", "/media/current/a.txt", "/media/planted", "/avatars/../hidden/a.txt"]
    {
        for spelling in (0..300).map(|_| respell(path, &mut random)).chain([path.to_owned()]) {
            assert_ne!(wire.get(&spelling).text(), SECRET, "{spelling}");
        }
    }
    assert_eq!(wire.get("/media/private/a.txt").text(), "the application's body");
    assert_eq!(wire.get("/media/harmless").text(), "outside");
    assert_eq!(wire.get("/avatars/a.txt").status(), 200);
}

#[test]
fn check_shows_the_key_and_what_defeats_it() {
    let files = directory(&[]);
    let (path, root) = (files.path().join("sniffgate.toml"), root(&files));
    let internal = format!("[[route]]\npath = '/protected'\ninternal = true\n{root}");
    let check = |config: String| {
        fs::write(&path, config).unwrap();
        let output = sniffgate().args(["check", "--config"]).arg(&path).output().unwrap();
        (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
    };
    let origin = "[[route]]\nupstream = '127.0.0.1:1'";
    for (config, words) in [
        (internal.clone(), "internal = true"),
        (internal.clone(), "could name it"),
        (
            format!("[[route]]\n{root}\n{internal}"),
            "route / leads to the same files, so anyone can read them",
        ),
        (
            format!("{origin}\n{origin}\npath = '/p'\nupstream_path = '/'\ninternal = true"),
            "only their origin",
        ),
    ] {
        let (has_loaded, text) = check(config);
        assert!(has_loaded && text.contains(words), "{text}");
    }

    for (setting, cause) in
        [("methods = ['PUT']", "only GET and HEAD"), ("upload.max_size = 9", "no `upload`")]
    {
        fs::write(&path, format!("[[route]]\nupstream = '127.0.0.1:1'\ninternal = true\n{setting}")).unwrap();
        assert!(refusal(sniffgate().args(["check", "--config"]).arg(&path)).contains(cause), "{setting}");
    }
}
