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
