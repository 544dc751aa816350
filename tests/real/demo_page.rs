//! Chromium uses the demo's page as a person would.

use std::process::Command;

use serde_json::{Value, json};

use super::chromium::Chromium;
use crate::{demo::Demo, support::*};

const HOSTILE_NAME: &str = "<img src=x onerror=self.ran=1>.html";

pub fn open(demo: &Demo) -> Chromium {
    let mut browser = Chromium::start();
    browser.visit(&format!("http://{}/", demo.address));
    wait_for_report(&mut browser, "invoice");
    browser
}

/// Waits until the page shows a finished report under this heading.
#[track_caller]
pub fn wait_for_report(browser: &mut Chromium, name: &str) {
    let is_finished = "document.querySelector('#report:not([hidden])[aria-busy=false]') != null";
    browser.wait_until(&format!("{} && {is_finished}", text_is("#name", name)));
}

pub fn text_is(selector: &str, text: &str) -> String {
    format!("document.querySelector('{selector}').textContent == {}", json!(text))
}

pub fn texts(browser: &mut Chromium, selector: &str) -> Value {
    browser.evaluate(&format!("[...document.querySelectorAll('{selector}')].map((each) => each.textContent)"))
}

fn press(browser: &mut Chromium, key: &str, code: u8, text: &str) {
    for kind in ["keyDown", "keyUp"] {
        let event = json!({ "type": kind, "key": key, "windowsVirtualKeyCode": code, "text": text });
        browser.call("Input.dispatchKeyEvent", event);
    }
}

fn tab_to(browser: &mut Chromium, selector: &str) {
    let has_focus = format!("document.activeElement.matches('{selector}')");
    let is_reached = (0..30).any(|_| {
        press(browser, "Tab", 9, "");
        browser.evaluate(&has_focus) == true
    });
    assert!(is_reached, "the Tab key never reaches {selector}");
}

pub fn drop_files(browser: &mut Chromium, files: &[(&str, &[u8])]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let paths: Vec<_> = files.iter().map(|(name, _)| folder.path().join(name)).collect();
    for (path, (_, body)) in paths.iter().zip(files) {
        std::fs::write(path, body).unwrap();
    }
    let data = json!({ "items": [], "files": paths, "dragOperationsMask": 1 });
    for kind in ["dragEnter", "dragOver", "drop"] {
        browser.call("Input.dispatchDragEvent", json!({ "type": kind, "x": 100, "y": 150, "data": data }));
    }
    folder
}

/// Follows a link by keyboard, waits for its tab to get a title with `wanted` in it, and closes that tab.
pub fn follow(browser: &mut Chromium, link: &str, wanted: &str) {
    tab_to(browser, link);
    press(browser, "Enter", 13, "\r");
    let tab = eventually(wanted, || {
        let tabs = browser.call("Target.getTargets", json!({}))["targetInfos"].take();
        let has_title = |tab: &&Value| tab["title"].as_str().unwrap().contains(wanted);
        Some(tabs.as_array()?.iter().find(has_title)?["targetId"].clone())
    });
    browser.call("Target.closeTarget", json!({ "targetId": tab }));
    browser.call("Page.bringToFront", json!({}));
}

#[test]
#[ignore = "needs chromium and python3"]
fn a_dropped_file_runs_from_one_link_and_is_a_picture_from_the_other() {
    let demo = Demo::start();
    let mut browser = open(&demo);
    let script = format!(
        "<script>fetch('http://{}/api/setup').then(() => 'read', () => 'kept out')\
         .then((outcome) => document.title = `ran on ${{location.host}}, ${{outcome}}`)</script>",
        demo.address
    );
    let _folder = drop_files(&mut browser, &[(HOSTILE_NAME, &[sample("red.png"), script.into()].concat())]);
    wait_for_report(&mut browser, HOSTILE_NAME);
    assert_eq!(texts(&mut browser, "#guard .badge"), json!(vec!["opens as an image"; 3]));

    let label = "text/html; a=\"<img src=x onerror=self.ran=1>\"";
    tab_to(&mut browser, "#label");
    browser.call("Input.insertText", json!({ "text": label }));
    browser.wait_until(&text_is("#origin del", &format!("content-type: {label}")));
    assert_eq!(texts(&mut browser, "#origin .badge"), json!(vec!["runs script"; 3]));
    assert_eq!(texts(&mut browser, "#guard td:first-of-type"), json!(vec!["image/png"; 3]));
    assert_eq!(browser.evaluate("[document.images.length, self.ran]"), json!([1, null]));

    follow(&mut browser, "#origin a", &format!("ran on {}, kept out", demo.unguarded));
    // A picture's tab is named for its size.
    follow(&mut browser, "#guard a", "(64×64)");
}

#[test]
#[ignore = "needs chromium and python3"]
fn it_works_by_keyboard_on_a_narrow_screen() {
    let demo = Demo::start();
    let mut browser = open(&demo);
    let phone = json!({ "width": 320, "height": 640, "deviceScaleFactor": 1, "mobile": false });
    browser.call("Emulation.setDeviceMetricsOverride", phone);

    tab_to(&mut browser, "#file");
    tab_to(&mut browser, "[value$=\"notes.txt\"]");
    press(&mut browser, "Enter", 13, "\r");
    wait_for_report(&mut browser, "notes.txt");
    let fits =
        "innerWidth == 320 && document.documentElement.scrollWidth <= document.documentElement.clientWidth";
    assert_eq!(browser.evaluate(fits), true);

    tab_to(&mut browser, "[value$=comment]");
    press(&mut browser, " ", 32, " ");
    wait_for_report(&mut browser, "comment");
    assert_eq!(texts(&mut browser, "#dump mark small"), json!(["3c", "62"]));
    tab_to(&mut browser, "#readers input");
    press(&mut browser, "ArrowRight", 39, "");
    browser.wait_until("document.querySelector('#reason').textContent.includes('text/plain')");
}

#[test]
#[ignore = "needs chromium and python3"]
fn a_file_over_the_cap_is_refused_under_its_own_name() {
    let demo = Demo::start();
    let mut browser = open(&demo);
    let _folder = drop_files(&mut browser, &[("film.mp4", &vec![0; (16 << 20) + 1])]);
    browser.wait_until(&text_is("#problem", "film.mp4 is over 16 MiB."));
    assert_eq!(texts(&mut browser, "#name"), json!(["film.mp4"]));
}

#[test]
#[ignore = "needs chromium and python3"]
fn each_hostile_sample_says_that_it_ran_only_without_the_guard() {
    let demo = Demo::start();
    let mut browser = Chromium::start();
    let says_so = "document.getElementById('result')?.textContent.includes('script ran on')";
    for name in ["invoice", "logo.svg", "avatar.jpg", "comment", "chart.png"] {
        let ran = [demo.unguarded, demo.address].map(|address| {
            let visit = browser.visit(&format!("http://{address}/files/{name}"));
            visit.outcome == "shown" && browser.evaluate(says_so) == true
        });
        assert_eq!(ran, [true, false], "{name}");
    }
}

#[test]
#[ignore = "needs chromium, curl and python3"]
fn curl_gets_from_each_link_the_headers_that_are_shown_beside_it() {
    let demo = Demo::start();
    let mut browser = open(&demo);
    for side in ["#origin", "#guard"] {
        let link = browser.evaluate(&format!("document.querySelector('{side} a').href"));
        let curl = Command::new("curl").args(["-i", "--noproxy", "*", link.as_str().unwrap()]).output();
        let answer = String::from_utf8(curl.unwrap().stdout).unwrap();
        let mut lines = answer.lines().take_while(|line| !line.is_empty());
        assert_eq!(lines.next(), Some("HTTP/1.1 200 OK"), "{side}");

        let unshown = ["date:", "connection:", "content-length:"];
        let mut sent: Vec<_> =
            lines.filter(|line| !unshown.iter().any(|name| line.starts_with(name))).collect();
        let mut shown: Vec<String> =
            serde_json::from_value(texts(&mut browser, &format!("{side} li"))).unwrap();
        sent.sort_unstable();
        shown.sort_unstable();
        assert_eq!(shown, sent, "{side}");
    }
}

#[test]
#[ignore = "needs chromium and python3"]
fn another_site_cannot_open_the_unguarded_link() {
    let demo = Demo::start();
    let mut browser = open(&demo);
    let link = browser.evaluate("document.querySelector('#origin a').href");
    browser.visit("data:text/html,A page of no site");
    browser.evaluate(&format!("location = {link}"));
    browser.wait_until("document.body.textContent.startsWith('Other sites may not')");
}

#[test]
#[ignore = "needs chromium and python3"]
fn an_upload_cannot_watch_later_ones_as_a_service_worker() {
    let demo = Demo::start();
    let mut browser = Chromium::start();
    let worker = demo.upload(b"onfetch = () => {}");
    browser.visit(&format!("http://{}/files/invoice", demo.unguarded));
    let register = format!("navigator.serviceWorker.register('{worker}?label=text/javascript')");
    let outcome = browser.evaluate(&format!("{register}.then((it) => it.scope, String)"));
    assert!(outcome.as_str().unwrap().contains("(403)"), "{outcome}");
}
