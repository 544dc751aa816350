//! Which route a request takes, and that each route's settings apply.

use crate::support::*;

#[test]
fn each_route_has_its_own_origin_and_settings() {
    let (app, store) = (Origin::sending(HTML), Origin::sending(HTML));
    let config = format!(
        "[[route]]\nhost = 'app.test'\nupstream = '{0}'\nmode = 'observe'\nannotate = false
         [[route]]\nhost = 'app.test'\npath = '/old'\nupstream = '{0}'\nmode = 'rewrite'\nprofile = 'html5-2007'\nwindow = 3
         [[route]]\nhost = 'app.test'\npath = '/notes'\nupstream = '{0}'\nactive = 'text'\nrevalidate = false
         [[route]]\nhost = '*.files.test'\nupstream = '{1}'\nhost_header = 'upstream'",
        app.address, store.address
    );
    let proxy = Proxy::with_config(&config, &mut sniffgate());
    let get = |host: &str, path: &str| {
        proxy
            .connect()
            .begin(&format!("GET {path}"), &[&format!("Host: {host}"), "If-None-Match: \"1\""])
            .response()
    };
    for (host, path, served, status) in [
        ("app.test", "/", "", ""),
        ("app.test", "/old/x", "text/plain", "profile=html5-2007"),
        ("a.files.test:81", "/notes", "application/octet-stream", "action=download"),
        ("APP.test.:81", "/notes/x", "text/plain; charset=utf-8", "action=text"),
        ("app.test", "/old/%2e%2e/notes/x", "text/plain; charset=utf-8", "action=text"),
    ] {
        let response = get(host, path);
        assert_eq!(response.get("content-type"), served, "{host}{path}");
        assert!(
            response.get("sniff-status").contains(status)
                && response.get("sniff-status").is_empty() == status.is_empty()
        );
    }
    assert_eq!(
        (app.last_request().target(), &*app.last_request().get("if-none-match")),
        ("/old/%2e%2e/notes/x", "")
    );
    let seen = store.last_request();
    assert_eq!(
        [seen.get("host"), seen.get("x-forwarded-host")],
        [store.address.to_string(), "a.files.test:81".into()]
    );

    assert_eq!(get("other.test", "/").status(), 404);
    proxy.expect_metric(r#"refusals_total{reason="no-route"} 1"#);
}

#[test]
fn a_path_that_could_lead_to_another_origins_stricter_route_is_refused() {
    let (app, store) = (Origin::sending(HTML), Origin::sending(HTML));
    let proxy = Proxy::before(
        &app,
        &format!("mode = 'observe'\n[[route]]\npath = '/uploads'\nupstream = '{}'", store.address),
    );
    for path in ["/a/../uploads/x", "//uploads/x", "/uploads%2fx", "/a\\..\\uploads\\x"] {
        assert_eq!(proxy.get(path).text(), "This path could lead to more than one route.\n", "{path}");
    }
    assert!(app.requests().is_empty() && store.requests().is_empty());
    assert!(proxy.get("/uploads/../x").is_sandboxed());
}

#[test]
fn a_route_can_change_the_passive_list() {
    let origin = Origin::serving(|request, wire| {
        wire.reply(200, &[&format!("Content-Type: {}", &request.target()[1..])], "words")
    });
    let proxy = Proxy::before(&origin, "trust_as_passive = ['text/markdown']\nremove_passive = ['text/csv']");
    assert_eq!(
        ["/text/markdown", "/text/csv", "/text/css"].map(|path| proxy.get(path).is_sandboxed()),
        [false, true, false]
    );
}

#[test]
fn a_pattern_guards_an_applications_raw_files() {
    let app = Origin::sending(HTML);
    let proxy = Proxy::before(
        &app,
        &format!("mode = 'observe'\n[[route]]\npath = '/*/*/raw'\nupstream = '{}'", app.address),
    );
    for path in
        ["/ann/site/raw/a.html", "/ann/site/%72aw/a.html", "/ann//site/raw/a.html", "/ann%2Fsite/raw/a.html"]
    {
        assert!(proxy.get(path).is_sandboxed(), "{path}");
        assert_eq!(app.last_request().target(), path);
    }
    assert!(!proxy.get("/ann/site/src/a.html").is_sandboxed());
}

#[test]
fn a_resumed_download_gets_no_piece_of_a_changed_file() {
    let origin = Origin::serving(|request, wire| match &*request.get("range") {
        "" => wire.reply(200, &["ETag: \"new\""], "whole"),
        "bytes=0-1" => wire.reply(206, &["ETag: \"new\"", "Content-Range: bytes 0-1/5"], "wh"),
        _ => wire.reply(416, &[], "no"),
    });
    let guard = Proxy::with_config(
        &format!("[limits]\norigin_connections = 1\n[[route]]\nupstream = '{}'", origin.address),
        &mut sniffgate(),
    );
    let observer = Proxy::before(&origin, "mode = 'observe'");
    for (proxy, range, known, status) in [
        (&guard, "0-1", "\"new\"", 206),
        (&guard, "0-1", "\"old\"", 200),
        (&guard, "9-", "\"new\"", 416),
        (&guard, "9-", "\"old\"", 200),
        // Nothing contradicts this one, so the origin is taken to have checked it.
        (&guard, "0-1", "Thu, 01 Jan 2015 00:00:00 GMT", 206),
        (&observer, "0-1", "\"old\"", 206),
    ] {
        let fields = [&*format!("Range: bytes={range}"), &format!("If-Range: {known}")];
        let response = proxy.connect().begin("GET /a", &fields).response();
        assert_eq!((response.status(), response.text() == "whole"), (status, status == 200), "{fields:?}");
    }
}
