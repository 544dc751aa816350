//! The guard's settings, through the program.

use crate::support::*;

#[test]
fn a_route_can_leave_out_names_and_the_default_charset() {
    let origin = Origin::sending("body { margin: 0 }");
    for (settings, expected) in [
        ("", ["text/css", "text/plain; charset=utf-8"]),
        ("names = false", ["text/plain; charset=utf-8", "text/plain; charset=utf-8"]),
        ("default_charset = 'None'", ["text/css", "text/plain"]),
    ] {
        let proxy = Proxy::before(&origin, settings);
        assert_eq!(["/a.css", "/a"].map(|path| proxy.get(path).get("content-type")), expected, "{settings}");
    }
}

#[test]
fn routes_that_spell_one_type_in_two_ways_do_not_differ() {
    let origin = Origin::sending(sample("red.jpg"));
    for (other_type, status) in [("IMAGE/JPEG", 200), ("image/png", 400)] {
        let other_route =
            format!("path = '/b'\nupstream = '{}'\nremove_passive = ['{other_type}']", origin.address);
        let proxy =
            Proxy::before(&origin, &format!("remove_passive = ['image/jpg']\n[[route]]\n{other_route}"));
        assert_eq!(proxy.get("/a/../b/x").status(), status, "{other_type}");
    }
}

#[test]
fn a_signature_counts_only_on_a_route_that_passes_it_on() {
    let origin = Origin::sending(sample("red.png"));
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("key"), sample("red.png")).unwrap();
    let upstream = format!("upstream = '{}'", origin.address);
    for (destination, label, vary) in [
        (upstream.clone(), "", "Authorization"),
        (format!("{upstream}\nupstream_path = '/bucket'\ns3 = {{ region = 'us-east-1' }}"), "image/png", ""),
        (format!("root = {:?}", folder.path()), "image/png", ""),
    ] {
        let keys = [("AWS_ACCESS_KEY_ID", "id"), ("AWS_SECRET_ACCESS_KEY", "secret")];
        let proxy = Proxy::with_config(&format!("[[route]]\n{destination}"), sniffgate().envs(keys));
        let answer =
            proxy.connect().begin("GET /key", &["Authorization: AWS4-HMAC-SHA256 Credential=k"]).response();
        assert_eq!([answer.get("content-type"), answer.get("vary")], [label, vary], "{destination}");
    }
}

#[test]
fn a_navigation_to_a_file_of_a_directory_is_not_revalidated() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.html"), HTML).unwrap();
    let proxy = Proxy::with_config(&format!("[[route]]\nroot = {:?}", folder.path()), &mut sniffgate());
    let tag = proxy.get("/a.html").get("etag");
    for (destination, status) in [("document", 200), ("empty", 304)] {
        let fields = [&*format!("If-None-Match: {tag}"), &format!("Sec-Fetch-Dest: {destination}")];
        let answer = proxy.connect().begin("GET /a.html", &fields).response();
        assert_eq!((answer.status(), &*answer.get("vary")), (status, "Sec-Fetch-Dest"));
    }
}
