//! The guard's settings and ordinary files, through the program.

use std::process::Command;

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
#[ignore = "needs ../shared and python3"]
fn every_ordinary_case_is_served_as_expected() {
    let serve =
        format!("'{}' serve --listen {{listen}} --upstream {{upstream}}", env!("CARGO_BIN_EXE_sniffgate"));
    let output = Command::new("python3")
        .arg("-B")
        .arg(shared("tools/ordinary.py"))
        .args(["--proxy-cmd", &serve])
        .output()
        .unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && report.ends_with(" passed, 0 failed\n"), "{report}");
}
