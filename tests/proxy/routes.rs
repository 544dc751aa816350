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
