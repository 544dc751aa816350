//! The demo's page keeps its user's files and settings, and its report matches `explain`.

use serde_json::{Value, json};

use super::{
    chromium::Chromium,
    demo_page::{drop_files, follow, open, text_is, texts, wait_for_report},
};
use crate::{demo::Demo, support::*};

pub fn click(browser: &mut Chromium, selector: &str) {
    assert_eq!(browser.evaluate(&format!("document.querySelector('{selector}').click(), true")), true);
}

pub fn pick_sample(browser: &mut Chromium, name: &str) {
    click(browser, &format!("[value=\"/files/{name}\"]"));
    wait_for_report(browser, name);
}

pub fn type_over(browser: &mut Chromium, selector: &str, text: &str) {
    browser.evaluate(&format!(
        "{{ const field = document.querySelector('{selector}'); field.focus(); field.select() }}"
    ));
    browser.call("Input.insertText", json!({ "text": text }));
}

/// The name, the label and `nosniff`.
pub fn settings(browser: &mut Chromium) -> Value {
    browser.evaluate("[...document.querySelectorAll('.subject input')].map((it) => it.id == 'nosniff' ? it.checked : it.value)")
}

pub fn reload(browser: &mut Chromium) {
    browser.evaluate("self.isOld = true");
    browser.call("Page.reload", json!({}));
    browser.wait_until("!self.isOld");
}

#[test]
#[ignore = "needs chromium and python3"]
fn reload_and_back_keep_the_file_its_settings_and_the_uploads() {
    let demo = Demo::start();
    let mut browser = open(&demo);
    let _folder = drop_files(&mut browser, &[("one.png", &sample("red.png")), ("two.html", HTML)]);
    wait_for_report(&mut browser, "one.png");
    browser.wait_until(&text_is("#uploads button:last-child small", "Uploaded"));
    type_over(&mut browser, "#rename", "é & #1.txt");
    type_over(&mut browser, "#label", "text/plain");
    click(&mut browser, "#nosniff");
    let edited = json!(["é & #1.txt", "text/plain", true]);

    pick_sample(&mut browser, "photo.png");
    assert_eq!(settings(&mut browser), json!(["photo.png", "binary/octet-stream", false]));
    browser.evaluate("history.back()");
    wait_for_report(&mut browser, "one.png");
    assert_eq!(settings(&mut browser), edited);

    click(&mut browser, "#readers label:last-child");
    reload(&mut browser);
    wait_for_report(&mut browser, "one.png");
    assert_eq!(settings(&mut browser), edited);
    assert_eq!(texts(&mut browser, "#readers label:has(:checked)"), json!(["The guard"]));
    assert_eq!(texts(&mut browser, "#uploads strong"), json!(["one.png", "two.html"]));
    click(&mut browser, "#uploads button:last-child");
    wait_for_report(&mut browser, "two.html");
    assert_eq!(texts(&mut browser, "#size"), json!([format!("{} bytes", HTML.len())]));
}

#[test]
#[ignore = "needs chromium and python3"]
fn an_upload_under_way_is_shown_and_outlives_a_change_of_settings() {
    let demo = Demo::start();
    let mut browser = open(&demo);
    browser.evaluate(
        "{ const send = fetch, held = new Promise((resolve) => self.release = resolve);
           self.fetch = async (url, options) => { if (options?.body) await held; return send(url, options) } }",
    );
    let _folder = drop_files(&mut browser, &[("slow.png", &sample("red.png"))]);
    browser.wait_until(&text_is("#name", "slow.png"));
    let visible = "['#progress', '#report'].map((it) => document.querySelector(it).checkVisibility())";
    assert_eq!(browser.evaluate(visible), json!([true, false]));

    type_over(&mut browser, "#label", "image/gif");
    browser.evaluate("release()");
    wait_for_report(&mut browser, "slow.png");
    assert_eq!(texts(&mut browser, "#origin del"), json!(["content-type: image/gif"]));
    assert_eq!(browser.evaluate(visible), json!([false, true]));
}

#[test]
#[ignore = "needs chromium and python3"]
fn each_row_is_what_explain_says_of_the_link_beside_it() {
    let demo = Demo::start();
    let mut browser = open(&demo);
    for (sample, name, label) in [
        ("photo.png", "photo.png", "text/plain"),
        ("photo.png", "photo.pdf", "text/plain"),
        ("notes.txt", "style.css", "binary/octet-stream"),
        ("logo.svg", "logo.svg", "image/svg+xml"),
        ("photo.png", "photo.png", "image/svg+xml"),
        ("comment", "a; b?.html", "*/*"),
        ("avatar.jpg", "avatar.jpg", "text/html"),
    ] {
        pick_sample(&mut browser, sample);
        type_over(&mut browser, "#rename", name);
        type_over(&mut browser, "#label", label);
        wait_for_report(&mut browser, sample);
        for side in ["#origin", "#guard"] {
            let link = browser.evaluate(&format!("document.querySelector('{side} a').href"));
            let output =
                sniffgate().args(["explain", "--compare", "--json", link.as_str().unwrap()]).output();
            let answer: Value = serde_json::from_slice(&output.unwrap().stdout).unwrap();
            let row = |profile| {
                let row = answer["compare"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .find(|row| row["profile"] == profile)
                    .unwrap();
                json!([row["type"], row["outcome"] == "shown", row["runs_script"]])
            };
            let shown = browser.evaluate(&format!(
                "[...document.querySelectorAll('{side} tr')].map((row) =>
                   [row.cells[1].textContent, !row.querySelector('.unopened'), !!row.querySelector('.script')])"
            ));
            assert_eq!(shown, json!(["chromium", "firefox", "webkit"].map(row)), "{link}");
        }
    }
}

#[test]
#[ignore = "needs chromium and python3"]
fn what_the_page_calls_broken_is_broken_in_the_browser() {
    let demo = Demo::start();
    let mut browser = open(&demo);
    for (sample, label, badge, proof) in [
        ("invoice", "image/png", "broken image", "document.images[0].naturalWidth == 0"),
        ("photo.png", "image/gif", "opens as an image", "document.images[0].naturalWidth > 0"),
        ("notes.txt", "image/svg+xml", "broken XML", "document.querySelector('parsererror') != null"),
        ("photo.png", "image/svg+xml", "broken XML", "document.querySelector(':root:not(html)') == null"),
    ] {
        browser.visit(&format!("http://{}/?file=/files/{sample}", demo.address));
        wait_for_report(&mut browser, sample);
        type_over(&mut browser, "#label", label);
        wait_for_report(&mut browser, sample);
        assert_eq!(texts(&mut browser, "#origin .badge")[0], badge);
        let link = browser.evaluate("document.querySelector('#origin a').href");
        assert_eq!(browser.visit(link.as_str().unwrap()).outcome, "shown", "{link}");
        browser.wait_until(proof);
    }
}

#[test]
#[ignore = "needs chromium and python3"]
fn the_name_counts_and_is_saved_as_it_was_typed() {
    let demo = Demo::start();
    let mut browser = open(&demo);
    pick_sample(&mut browser, "notes.txt");
    type_over(&mut browser, "#rename", "notes.css");
    browser.wait_until(&text_is("#guard td", "text/css"));
    let headers = texts(&mut browser, "#guard ins").to_string();
    assert!(headers.contains("sniffed-type: ") && headers.contains("witness=bytes-and-name"), "{headers}");

    let name = "Grüße 写真.zip";
    let folder = drop_files(&mut browser, &[("archive", &sample("hello.zip"))]);
    wait_for_report(&mut browser, "archive");
    type_over(&mut browser, "#rename", name);
    wait_for_report(&mut browser, "archive");
    browser
        .call("Browser.setDownloadBehavior", json!({ "behavior": "allow", "downloadPath": folder.path() }));
    let link = browser.evaluate("document.querySelector('#guard a').href");
    browser.visit(link.as_str().unwrap());
    eventually("the download", || folder.path().join(name).exists().then_some(()));
}

#[test]
#[ignore = "needs chromium and python3"]
fn on_a_phone_a_tap_brings_both_verdicts_into_view() {
    let demo = Demo::start();
    let mut browser = open(&demo);
    let phone = json!({ "width": 375, "height": 667, "deviceScaleFactor": 1, "mobile": true });
    browser.call("Emulation.setDeviceMetricsOverride", phone);
    browser.wait_until("!document.querySelector('details').open");
    let in_view = "[...document.querySelectorAll('#name, .side p')].map((it) => it.getBoundingClientRect())
                   .every((box) => box.top >= 0 && box.bottom <= innerHeight)";
    assert_eq!(browser.evaluate(in_view), false);
    pick_sample(&mut browser, "photo.png");
    assert_eq!(browser.evaluate(in_view), true);
}

#[test]
#[ignore = "needs chromium and python3"]
fn after_a_restart_the_unguarded_link_works_and_a_lost_upload_says_so() {
    let first = Demo::start();
    let mut browser = open(&first);
    let _folder = drop_files(&mut browser, &[("lost.html", HTML)]);
    wait_for_report(&mut browser, "lost.html");
    pick_sample(&mut browser, "photo.png");
    type_over(&mut browser, "#label", "image/png");
    wait_for_report(&mut browser, "photo.png");

    let address = first.address.to_string();
    drop(first);
    browser.wait_until(&text_is("#problem", "No answer. Is the demo still running?"));
    assert_eq!(browser.evaluate("document.querySelector('#report').checkVisibility()"), false);

    let _second = Demo::with(&["--listen", &address]);
    wait_for_report(&mut browser, "photo.png");
    browser.wait_until(&text_is("#uploads small", "Gone"));
    // A picture's tab is named for its size.
    follow(&mut browser, "#origin a", "×");
    click(&mut browser, "#uploads button");
    browser.wait_until("document.querySelector('#problem').textContent.includes('none outlives the demo')");
    assert_eq!(texts(&mut browser, "#name"), json!(["lost.html"]));
}

#[test]
#[ignore = "needs chromium and python3"]
fn each_file_keeps_its_edits_until_they_are_undone() {
    let demo = Demo::start();
    let mut browser = open(&demo);
    type_over(&mut browser, "#label", "text/plain");
    click(&mut browser, "#nosniff");
    let edited = json!(["invoice", "text/plain", true]);
    pick_sample(&mut browser, "invoice");
    assert_eq!(settings(&mut browser), edited);

    pick_sample(&mut browser, "photo.png");
    reload(&mut browser);
    wait_for_report(&mut browser, "photo.png");
    pick_sample(&mut browser, "invoice");
    assert_eq!(settings(&mut browser), edited);

    click(&mut browser, "#reset");
    pick_sample(&mut browser, "invoice");
    assert_eq!(settings(&mut browser), json!(["invoice", "", false]));
}

#[test]
#[ignore = "needs chromium and python3"]
fn a_file_that_is_added_again_keeps_its_edits() {
    let demo = Demo::start();
    let mut browser = open(&demo);
    let _first = drop_files(&mut browser, &[("draft", b"one")]);
    wait_for_report(&mut browser, "draft");
    type_over(&mut browser, "#label", "text/html");

    let _second = drop_files(&mut browser, &[("draft", b"second")]);
    browser.wait_until(&text_is("#size", "6 bytes"));
    assert_eq!(settings(&mut browser), json!(["draft", "text/html", false]));
}

#[test]
#[ignore = "needs chromium and python3"]
fn a_long_name_arrives_whole_or_is_refused_in_words() {
    let demo = Demo::start();
    let mut browser = open(&demo);
    let name = format!("{}.txt", "n".repeat(300));
    type_over(&mut browser, "#rename", &name);
    wait_for_report(&mut browser, "invoice");
    let ends = "[...document.querySelectorAll('.side a')].map((link) => link.href.split('/').pop())";
    assert_eq!(browser.evaluate(ends), json!([name, name]));

    for (length, problem) in
        [(1025, "A name has at most 1024 bytes."), (90_000, "The name or the label is far too long.")]
    {
        type_over(&mut browser, "#rename", &"n".repeat(length));
        browser.wait_until(&text_is("#problem", problem));
    }
    reload(&mut browser);
    browser.wait_until(&text_is("#name", "invoice"));
}

#[test]
#[ignore = "needs chromium and python3"]
fn a_label_that_is_not_ascii_reads_as_it_was_typed() {
    let demo = Demo::start();
    let mut browser = open(&demo);
    for label in ["tëxt/plain", "image/写真+xml", "text/à"] {
        type_over(&mut browser, "#label", label);
        wait_for_report(&mut browser, "invoice");
        assert_eq!(texts(&mut browser, "#origin td:first-of-type")[1], label);
        assert_eq!(texts(&mut browser, "#origin del"), json!([format!("content-type: {label}")]));
    }
}

#[test]
#[ignore = "needs chromium and python3"]
fn on_a_phone_a_reload_comes_back_to_the_same_place() {
    let demo = Demo::start();
    let mut browser = open(&demo);
    let phone = json!({ "width": 375, "height": 667, "deviceScaleFactor": 1, "mobile": true });
    browser.call("Emulation.setDeviceMetricsOverride", phone);
    browser.wait_until("!document.querySelector('details').open");
    let slow = json!({ "offline": false, "latency": 100, "downloadThroughput": -1, "uploadThroughput": -1 });
    browser.call("Network.emulateNetworkConditions", slow);
    click(&mut browser, "#guard summary");
    assert_eq!(browser.evaluate("scrollTo(0, 950), scrollY"), 950);

    reload(&mut browser);
    wait_for_report(&mut browser, "invoice");
    assert_eq!(
        browser.evaluate("[scrollY, document.querySelector('#guard details').open]"),
        json!([950, true])
    );
}
