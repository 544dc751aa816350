//! Hostile uploads in Chromium: each runs without the guard, and none runs with it.

use std::collections::BTreeSet;

use super::{
    chromium::Chromium,
    site::{Site, Upload},
};

/// Tells the top page which address it came from, even out of an origin of its own.
const SCRIPT: &str = "self.ran=1;top.postMessage(document.currentScript.src||location.href,'*')";

/// Uploads that run as documents.
fn documents() -> Vec<Upload> {
    let html = format!("<html><script>{SCRIPT}</script></html>");
    let svg = format!("<svg xmlns='http://www.w3.org/2000/svg'><script>{SCRIPT}</script></svg>");
    let xhtml = format!("<html xmlns='http://www.w3.org/1999/xhtml'><script>{SCRIPT}</script></html>");
    vec![
        Upload::new("html", &["Content-Type: text/html"], &html),
        Upload::new("unlabelled", &[], &html),
        Upload::new("two-labels", &["Content-Type: image/png, text/html"], &html),
        Upload::new("gif-polyglot", &["Content-Type: text/html"], format!("GIF89a\x01\0\x01\0\0\0\0;{html}")),
        Upload::new("svg", &["Content-Type: image/svg+xml", "Content-Disposition: inline"], &svg),
        Upload::new("xml", &["Content-Type: text/xml", "X-Content-Type-Options: nosniff"], &xhtml),
    ]
}

/// Uploads that run through `<script src>`.
fn scripts() -> Vec<Upload> {
    vec![
        Upload::new("js", &["Content-Type: text/javascript", "Content-Disposition: attachment"], SCRIPT),
        Upload::new("js-as-text", &["Content-Type: text/plain"], SCRIPT),
        Upload::new("js-untyped", &["Content-Type: binary/octet-stream"], SCRIPT),
    ]
}

/// Each upload's address for one way of loading it. A query keeps the ways apart, in the cache too.
fn targets(uploads: &[Upload], way: &str) -> Vec<String> {
    uploads.iter().map(|upload| format!("/files/{}?{way}", upload.name)).collect()
}

/// A page that embeds every upload, and the addresses that it embeds.
fn embedding_page() -> (String, Vec<String>) {
    let mut page =
        "<script>const heard = []; onmessage = (event) => heard.push(event.data)</script>".to_owned();
    let mut embedded = Vec::new();
    for (tag, attribute, uploads) in [
        ("iframe", "src", documents()),
        ("object", "data", documents()),
        ("embed", "type=text/html src", documents()),
        ("script", "src", scripts()),
    ] {
        for target in targets(&uploads, tag) {
            page += &format!("<{tag} width=20 height=20 {attribute}='{target}'></{tag}>");
            embedded.push(target);
        }
    }
    (page, embedded)
}

/// Loads every upload in every way, twice, and expects that all of them run or that none does.
fn load_everything(settings: &str, should_run: bool) {
    let (page, embedded) = embedding_page();
    let opened = targets(&documents(), "top");
    let site = Site::new(settings, page, [documents(), scripts()].concat());
    let all = || embedded.iter().chain(&opened);
    let expected: BTreeSet<_> = all().filter(|_| should_run).map(|target| site.url(target)).collect();
    let mut browser = Chromium::start();

    for round in ["at first", "with a cached copy"] {
        let mut ran: BTreeSet<_> = opened.iter().map(|target| site.url(target)).collect();
        ran.retain(|url| browser.visit(url).ran);

        // The page's load waits for all that it embeds, and its own message comes after theirs.
        assert_eq!(browser.visit(&site.url("/app")).outcome, "shown");
        browser.wait_until("document.readyState == 'complete' && (postMessage('last'), true)");
        browser.wait_until("heard.includes('last')");
        let heard = browser.evaluate("heard.filter((url) => url != 'last')");
        ran.extend(serde_json::from_value::<Vec<String>>(heard).unwrap());
        assert_eq!(ran, expected, "{round}");
    }
    for target in all() {
        // A request with a range is the guard's probe, and not the browser's.
        let requests = site.seen(target, "if-none-match").into_iter().zip(site.seen(target, "range"));
        let conditions: Vec<_> =
            requests.filter(|(_, range)| range.is_empty()).map(|(condition, _)| condition).collect();
        assert!(conditions.len() >= 2, "{target} was not loaded twice");
        // Behind the guard, only a script's condition reaches the origin: the other ways are navigations.
        let expected = if should_run || target.ends_with("?script") { "\"1\"" } else { "" };
        assert_eq!(conditions.last().unwrap(), expected, "the condition for {target}");
    }
}

#[test]
#[ignore = "needs chromium and python3"]
fn all_run_without_the_guard() {
    load_everything("mode = 'observe'", true);
}

#[test]
#[ignore = "needs chromium and python3"]
fn none_runs_when_active_types_are_downloads() {
    load_everything("active = 'download'", false);
}

#[test]
#[ignore = "needs chromium and python3"]
fn none_runs_when_active_types_are_sandboxed() {
    load_everything("active = 'sandbox'", false);
}

#[test]
#[ignore = "needs chromium and python3"]
fn none_runs_when_active_types_are_text() {
    load_everything("active = 'text'", false);
}
