//! Which route a request takes, for routes as a file gives them.

use tempfile::NamedTempFile;

use super::{Config, Options, load_routes};
use crate::rejection::Rejection;

/// Routes as `name host path upstream-port settings...`, with `-` for any host.
fn config(routes: &[&str]) -> Config {
    let mut text = String::new();
    for route in routes {
        let words: Vec<_> = route.split(' ').collect();
        let [name, host, path, port, settings @ ..] = &words[..] else { panic!("{route}") };
        text += &format!("[[route]]\nname='{name}'\npath='{path}'\nupstream='127.0.0.1:{port}'\n");
        text += &format!("{}\n", settings.join("\n"));
        if *host != "-" {
            text += &format!("host='{host}'\n");
        }
    }
    load(&text)
}

fn load(text: &str) -> Config {
    let file = file_with(text);
    Options { config: Some(file.path().into()), ..Options::default() }.load().unwrap()
}

fn file_with(text: &str) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    file
}

fn find<'a>(config: &'a Config, host: &str, path: &str) -> Result<&'a str, Rejection> {
    config.router.find(&config.routes, host.as_bytes(), path).map(|index| &*config.routes[index].name)
}

const WAYS_INTO_UPLOADS: &[&str] = &[
    "/app/../uploads/x",
    "/app/%2e%2E/uploads/x",
    "/app/.%252e/uploads/x",
    "/app/..%2fuploads/x",
    "/app/..\\uploads\\x",
    "/app/..;a/uploads/x",
    "/app/..%20/uploads/x",
    "/./uploads/x",
    "//uploads/x",
    "//host/uploads/x",
    "/\\uploads/x",
    "/uploads%2Fx",
    "/uploads%5cx",
    "/%75ploads/x",
    "/%25%37%35ploads/x",
    "/up%0Aloads/x",
    "/UPLOADS/x",
    "/upload%C5%BF/x",
    "/uploads;v=1/x",
    "/;x/uploads/x",
    "/uploads./x",
    "/uploads%20/x",
    "/uploads%00/x",
    "/uploads%3F/x",
];

#[test]
fn the_longest_prefix_wins_at_a_segment_boundary() {
    let config = config(&["root - / 1", "a - /a/ 2", "ab - /a/b 3", "cafe - /café 4"]);
    for (path, name) in [
        ("/", "root"),
        ("*", "root"),
        ("/a", "a"),
        ("/a/", "a"),
        ("/ab", "root"),
        ("/a/bc", "a"),
        ("/a/b/c/d", "ab"),
        ("/x/a", "root"),
        ("/caf%C3%A9/x", "cafe"),
    ] {
        assert_eq!(find(&config, "h", path), Ok(name), "{path}");
    }
}

#[test]
fn a_name_beats_a_wildcard_which_beats_any_host() {
    let config = config(&[
        "any - /x 1",
        "wild *.example.com /x 2",
        "deep *.b.example.com / 3",
        "exact a.example.com /x/y 4",
    ]);
    for (host, path, name) in [
        ("A.Example.com.", "/x/y", Ok("exact")),
        ("a.example.com", "/x", Ok("wild")),
        ("c.b.example.com", "/x", Ok("deep")),
        ("example.com", "/x", Ok("any")),
        ("badexample.com", "/x", Ok("any")),
        ("a.example.com", "/z", Err(Rejection::NoRoute)),
    ] {
        assert_eq!(find(&config, host, path), name, "{host}{path}");
    }
}

#[test]
fn a_path_that_could_lead_into_a_guarded_prefix_is_guarded() {
    let config =
        config(&["root - / 1 mode='observe'", "app - /app 1 mode='rewrite'", "uploads - /uploads 1"]);
    for path in WAYS_INTO_UPLOADS.iter().chain(&["/uploads/../app/x"]) {
        assert_eq!(find(&config, "h", path), Ok("uploads"), "{path}");
    }
}

#[test]
fn it_is_refused_where_that_prefix_has_another_origin() {
    let config = config(&["root - / 1 mode='observe'", "uploads - /uploads 2"]);
    for path in WAYS_INTO_UPLOADS {
        assert_eq!(find(&config, "h", path), Err(Rejection::AmbiguousPath), "{path}");
    }
}

#[test]
fn a_path_that_could_lead_out_of_a_lax_prefix_is_guarded() {
    let config = config(&["rest - / 1", "app a.example /app 1 mode='observe'"]);
    for path in ["/app/../x", "/app/%2e%2e%2fx", "/%61pp/x", "/APP/x", "//app/x"] {
        assert_eq!(find(&config, "a.example", path), Ok("rest"), "{path}");
    }
    assert_eq!(find(&config, "a.example", "/app/A%2Fb//c."), Ok("app"));
}

#[test]
fn odd_paths_that_lead_nowhere_stricter_keep_their_route() {
    let config = config(&["root - / 1 mode='observe'", "uploads - /uploads 2"]);
    for path in ["/a//b", "/a/../b", "/a%2Fb", "/a;v=1", "/a/uploads/b", "/uploadsx/.."] {
        assert_eq!(find(&config, "h", path), Ok("root"), "{path}");
        assert_eq!(find(&config, "h", &format!("/uploads{path}")), Ok("uploads"), "{path}");
    }
}

#[test]
fn an_odd_path_does_not_reach_laxer_upload_rules() {
    let pictures = "upload.allow=['image/*']";
    for (lax, strict) in [
        ("mode='guard'", pictures),
        ("mode='guard'", "upload.max_size=9"),
        ("upload.max_size=10", "upload.max_size=9"),
        (pictures, "upload.allow=['image/png']"),
        (&format!("{pictures} upload.in_parts=true"), pictures),
    ] {
        let config = config(&[&format!("lax - / 1 {lax}"), &format!("strict - /uploads 1 {strict}")]);
        for path in WAYS_INTO_UPLOADS {
            assert_eq!(find(&config, "h", path), Ok("strict"), "{lax} {path}");
        }
    }
    let config = config(&[&format!("a - /a 1 {pictures}"), "b - /b 1 upload.allow=['application/pdf']"]);
    assert_eq!(find(&config, "h", "/a/../b"), Err(Rejection::AmbiguousPath));
}

#[test]
fn guards_are_compared_setting_by_setting() {
    for (lax, strict) in [
        ("active='sandbox'", "active='text'"),
        ("active='text'", "active='download'"),
        ("trust_as_passive=['text/markdown']", "mode='guard'"),
        ("mode='guard'", "remove_passive=['application/pdf']"),
        ("mode='guard'", "revalidate=false"),
    ] {
        let config = config(&[&format!("lax - /a 1 {lax}"), &format!("strict - /b 1 {strict}")]);
        assert_eq!(find(&config, "h", "/a/../b"), Ok("strict"), "{lax}");
        assert_eq!(find(&config, "h", "/b/../a"), Ok("strict"), "{lax}");
    }
    let config = config(&["a - /a 1 active='sandbox' revalidate=false", "b - /b 1"]);
    assert_eq!(find(&config, "h", "/a/../b"), Err(Rejection::AmbiguousPath));
}

#[test]
fn a_path_that_cannot_climb_stays_below_its_prefix() {
    let config = config(&["rest - / 1", "app - /app 2 mode='observe'", "up - /app/up 2", "x - /x 3"]);
    for path in ["/app/photo%20%231.jpg", "/app/a;x", "/app/why%3F"] {
        assert_eq!(find(&config, "h", path), Ok("app"), "{path}");
    }
    assert_eq!(find(&config, "h", "/app/;a/up/x"), Ok("up"));
    assert_eq!(find(&config, "h", "/app/.%09./x"), Err(Rejection::AmbiguousPath));
}

#[test]
fn fewer_methods_are_stricter() {
    let config = config(&["all - / 1", "some - /a 1 methods=['GET','PUT']", "get - /b 1 methods=['GET']"]);
    for (path, name) in [("/%61/x", "some"), ("/a/../b", "get"), ("/b/../a", "get"), ("/a/../x", "some")] {
        assert_eq!(find(&config, "h", path), Ok(name), "{path}");
    }
}

#[test]
fn no_spelling_escapes_a_routes_headers_or_mapping() {
    for settings in ["headers={Cache-Control='private'}", "upstream_path='/uploads'"] {
        let config = config(&["root - / 1 mode='observe'", &format!("uploads - /uploads 1 {settings}")]);
        for path in WAYS_INTO_UPLOADS {
            assert_eq!(find(&config, "h", path), Err(Rejection::AmbiguousPath), "{settings}: {path}");
        }
        assert_eq!(find(&config, "h", "/uploads/a%231;b"), Ok("uploads"));
    }
}

#[test]
fn a_lax_route_cannot_climb_to_where_a_stricter_one_maps() {
    let config = config(&["app - /app 1 mode='observe'", "files - /files 1 upstream_path='/var/uploads'"]);
    assert_eq!(find(&config, "h", "/app/../var/uploads/x"), Err(Rejection::AmbiguousPath));
    assert_eq!(find(&config, "h", "/app/var/uploads/x;1"), Ok("app"));
    assert_eq!(find(&config, "h", "/app/a/../b"), Ok("app"));
}

#[test]
fn a_link_is_no_way_into_a_route_with_other_keys() {
    let files = [(); 2].map(|()| file_with(&"k".repeat(32)));
    let [ours, theirs] = files.each_ref().map(|file| format!("links.key_file='{}'", file.path().display()));
    let config =
        config(&[&format!("a - /a 1 {ours}"), &format!("b - /b 1 {ours}"), &format!("c - /c 1 {theirs}")]);
    assert_eq!(find(&config, "h", "/a/../b"), Ok("a"));
    assert_eq!(find(&config, "h", "/a/../c"), Err(Rejection::AmbiguousPath));
}

#[test]
fn a_private_folder_is_closed_to_just_the_routes_that_could_read_it() {
    let credentials = file_with("aws_access_key_id = a\naws_secret_access_key = b");
    let s3 = format!("host_header = 'upstream', s3.credentials_file = '{}'", credentials.path().display());
    let hidden = "path = '/private', upstream_path = '/b/files/hidden'";
    for (public, private, path, is_closed) in [
        ("STORE, path = '/x', upstream_path = '/b'", hidden, "/x/files/hidden/a", true),
        ("STORE, path = '/x', upstream_path = '/b', methods = 'PUT'", hidden, "/x/files/hidden/a", false),
        ("upstream = 'other.test', path = '/x', upstream_path = '/b'", hidden, "/x/files/hidden/a", false),
        ("STORE, path = '/*/files'", hidden, "/b/files/hidden/a", true),
        ("STORE, path = '/*/files'", hidden, "/c/files/hidden/a", false),
        ("STORE, path = '/*/files', S3", hidden, "/b/files/hidden/a", true),
        ("STORE, path = '/x', upstream_path = '/b', S3", "path = '/*/raw', S3", "/x/raw/a", true),
        ("STORE, path = '/x', upstream_path = '/b'", "path = '/*/raw', S3", "/x/raw/a", false),
    ] {
        let routes =
            format!("route = [{{ name = 'public', {public} }}, {{ STORE, internal = true, {private} }}]");
        let config = load(&routes.replace("STORE", "upstream = 'store.test'").replace("S3", &s3));
        let expected = if is_closed { Err(Rejection::Internal) } else { Ok("public") };
        assert_eq!(find(&config, "h", path), expected, "{routes}: {path}");
    }
}

#[test]
fn routes_that_are_read_without_a_server_keep_their_origins_apart() {
    for (public, expected) in [
        ("upstream = 'app.test'", Ok("/")),
        ("root = 'missing'", Ok("/")),
        ("upstream = 'https://store.test'", Err(Rejection::Internal)),
    ] {
        let private = "upstream = 'https://store.test', upstream_path = '/hidden', internal = true";
        let file = file_with(&format!("route = [{{ {public} }}, {{ path = '/private', {private} }}]"));
        assert_eq!(find(&load_routes(file.path()).unwrap(), "h", "/hidden/a"), expected, "{public}");
    }
}

#[test]
fn another_spelling_of_the_origin_opens_no_private_folder() {
    for (public, private, is_closed) in [
        ("store.test", "http://Store.test:80/", true),
        ("store.test.", "store.test", true),
        ("localhost:9000", "127.0.0.1:9000", true),
        ("[::1]:9000", "localhost:9000", true),
        ("localhost:9000", "localhost:9001", false),
    ] {
        let config = load(&format!(
            "[[route]]\nupstream = '{public}'\n\
             [[route]]\nupstream = '{private}'\npath = '/private'\nupstream_path = '/hidden'\ninternal = true"
        ));
        let expected = if is_closed { Err(Rejection::Internal) } else { Ok("/") };
        assert_eq!(find(&config, "h", "/hidden/a"), expected, "{public} {private}");
    }
}

#[test]
fn a_wildcard_matches_one_segment_and_a_literal_beats_it() {
    let config = config(&[
        "root - / 1",
        "raw - /*/*/raw 2",
        "u - /u 3",
        "files - /u/{id}/files 4",
        "user - /u/:id 5",
        "me - /u/me 6",
        "own - /*/site/raw 7",
        "colon - /a:b/: 8",
    ]);
    for (path, name) in [
        ("/ann/blog/raw/a.html", "raw"),
        ("/ann/blog/raw", "raw"),
        ("/ann/site/raw/a.html", "own"),
        ("/ann/blog/rawer", "root"),
        ("/ann/raw/a.html", "root"),
        ("/ann/blog/src/raw/a.html", "root"),
        ("/u/", "u"),
        ("/u/7", "user"),
        ("/u/7/raw", "user"),
        ("/u/7/files/a.html", "files"),
        ("/u/me/files/a.html", "me"),
        ("/a:b/:", "colon"),
        ("/a:b/c", "root"),
    ] {
        assert_eq!(find(&config, "h", path), Ok(name), "{path}");
    }
}

#[test]
fn a_path_that_could_match_a_guarded_pattern_is_guarded() {
    let config = config(&["app - / 1 mode='observe'", "raw - /*/*/raw 1"]);
    for path in [
        "/ann/site/%72aw/a.html",
        "/ann/site/RAW./a.html",
        "/ann//site/raw/a.html",
        "/ann%2Fsite/raw/a.html",
        "/ann/si%2Fte/%72aw/a.html",
        "/ann//raw/a.html",
        "/ann/%20/Raw/a.html",
        "/ann/site/raw;x/a.html",
        "/ann/site/src/../raw/a.html",
    ] {
        assert_eq!(find(&config, "h", path), Ok("raw"), "{path}");
    }
    for path in ["/Ann/Site/src/raw/caf%C3%A9.html", "/ann/site/src/a%2Fb", "/ann/site/src/raw/"] {
        assert_eq!(find(&config, "h", path), Ok("app"), "{path}");
    }
}

#[test]
fn a_wildcard_lets_nothing_into_a_lax_route() {
    let config = config(&["rest - / 1", "edit - /*/*/edit 1 mode='observe'", "me - /me 1"]);
    for path in ["/ann/a%2Fb/edit/x", "/ann/./edit/x", "/ann/;/edit/x", "/ann/site/edit/../x"] {
        assert_eq!(find(&config, "h", path), Ok("rest"), "{path}");
    }
    assert_eq!(find(&config, "h", "/%6De/site/edit"), Ok("me"));
    assert_eq!(find(&config, "h", "/Ann/caf%C3%A9/edit/a%2Fb//c;d"), Ok("edit"));
}

#[test]
fn a_plus_could_be_a_space() {
    let config = config(&["root - / 1 mode='observe'", "files - /my%20files 1"]);
    assert_eq!(find(&config, "h", "/my+files/a.html"), Ok("files"));
}

/// The segments that servers find in a path. Each takes any of these steps, in this order.
fn readings(path: &str) -> Vec<Vec<String>> {
    type Segments = Vec<String>;
    let steps: [fn(&Segments) -> Segments; 5] = [
        |all| all.iter().map(|name| name.split(';').next().unwrap().to_owned()).collect(),
        |all| all.iter().map(|name| name.replace("%61", "a")).collect(),
        |all| all.iter().flat_map(|name| name.split("%2F")).map(str::to_owned).collect(),
        |all| all.iter().filter(|name| !name.is_empty()).cloned().collect(),
        |all| {
            let mut kept = Vec::new();
            for name in all {
                if name == ".." { drop(kept.pop()) } else { kept.push(name.clone()) }
            }
            kept
        },
    ];
    let mut readings = vec![path.split('/').skip(1).map(str::to_owned).collect::<Segments>()];
    for step in steps {
        readings.extend(readings.iter().map(step).collect::<Vec<_>>());
        readings.sort_unstable();
        readings.dedup();
    }
    readings
}

#[test]
fn no_reading_of_any_short_path_finds_a_guarded_route_that_the_router_missed() {
    // In the order in which they win.
    const PREFIXES: [&str; 7] = ["/a/a", "/a/*/b", "/b", "/*/a/b", "/*/b", "/*/*/a", "/"];
    const SEGMENTS: [&str; 7] = ["a", "b", "%61", "", "..", "x%2Fa", "b;x"];
    let winner = |reading: &Vec<String>| {
        PREFIXES.iter().position(|prefix| {
            let mut given = reading.iter();
            let mut wanted = prefix.split('/').filter(|name| !name.is_empty());
            wanted.all(|ours| {
                given.next().is_some_and(|name| name == ours || (ours == "*" && !name.is_empty()))
            })
        })
    };
    let configs: [_; 7] = std::array::from_fn(|guarded| {
        let mode = |index| if index == guarded { "guard" } else { "observe" };
        let routes: [_; 7] =
            std::array::from_fn(|index| format!("r{index} - {} 1 mode='{}'", PREFIXES[index], mode(index)));
        config(&routes.each_ref().map(String::as_str))
    });
    let mut paths = vec![String::new()];
    for _ in 0..4 {
        paths = paths.iter().flat_map(|path| SEGMENTS.map(|segment| format!("{path}/{segment}"))).collect();
        for path in &paths {
            for guarded in readings(path).iter().filter_map(winner).collect::<std::collections::BTreeSet<_>>()
            {
                assert_eq!(find(&configs[guarded], "h", path), Ok(&*format!("r{guarded}")), "{path}");
            }
        }
    }
}
