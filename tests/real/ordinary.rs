//! Ordinary uploads work in Chromium through the guard, though the store calls them all `binary/octet-stream`.

use serde_json::{Value, json};

use super::{
    chromium::Chromium,
    site::{Site, Upload},
};
use crate::support::*;

const UNTYPED: &[&str] = &["Content-Type: binary/octet-stream", "X-Content-Type-Options: nosniff"];

fn untyped(name: &'static str) -> Upload {
    Upload::new(name, UNTYPED, sample(name))
}

#[track_caller]
fn assert_opens_as(browser: &mut Chromium, url: &str, essence: &str) {
    let visit = browser.visit(url);
    assert_eq!((&*visit.outcome, visit.essence.as_deref()), ("shown", Some(essence)), "{url}");
}

/// One pixel near the middle of the window, as a PNG.
fn middle_pixel(browser: &mut Chromium) -> Value {
    let clip = json!({ "x": 320, "y": 150, "width": 1, "height": 1, "scale": 1 });
    browser.call("Page.captureScreenshot", json!({ "clip": clip }))["data"].take()
}

#[test]
#[ignore = "needs chromium and python3"]
fn pictures_show_in_a_page_and_in_a_tab() {
    let rasters = [
        ("red.png", "image/png"),
        ("red.jpg", "image/jpeg"),
        ("red.gif", "image/gif"),
        ("red.webp", "image/webp"),
        ("red.avif", "image/avif"),
    ];
    let names: Vec<_> = rasters.iter().map(|(name, _)| *name).chain(["red.svg"]).collect();
    let page = names.iter().map(|name| format!("<img src=/files/{name}>")).collect();
    let site = Site::new("", page, names.iter().copied().map(untyped).collect());
    let are_shown = "[...document.images].map((image) => image.naturalWidth > 0)";
    let mut browser = Chromium::start();

    browser.visit(&site.url("/app"));
    assert_eq!(browser.evaluate(are_shown), json!(vec![true; names.len()]));
    for (name, essence) in rasters {
        assert_opens_as(&mut browser, &site.url(&format!("/files/{name}")), essence);
        assert_eq!(browser.evaluate(are_shown), json!([true]), "{name}");
    }
}

#[test]
#[ignore = "needs chromium and python3"]
fn a_video_plays_and_seeks_in_a_page_and_in_a_tab() {
    let clip = std::fs::read(project("crates/sniffgate/src/commands/demo/samples/clip.mp4")).unwrap();
    let page = "<video src=/files/clip?embedded></video>".to_owned();
    // With no cache to answer them, the player's ranges go through the guard.
    let fields = [UNTYPED, &["Cache-Control: no-store"]].concat();
    let site = Site::new("", page, vec![Upload::new("clip", &fields, clip)]);
    let video = "document.querySelector('video')";
    let mut browser = Chromium::start();

    for (path, essence, target) in
        [("/app", "text/html", "/files/clip?embedded"), ("/files/clip", "video/mp4", "/files/clip")]
    {
        assert_opens_as(&mut browser, &site.url(path), essence);
        browser.wait_until(&format!("{video}.muted = true, {video}.play(), {video}.currentTime > 0"));
        browser.evaluate(&format!("{video}.pause(), {video}.currentTime = 3"));
        browser
            .wait_until(&format!("!{video}.seeking && {video}.currentTime == 3 && {video}.readyState > 1"));
        let ranges = site.seen(target, "range");
        assert!(ranges.iter().any(|range| range.starts_with("bytes=") && !range.starts_with("bytes=0-")));
    }
}

#[test]
#[ignore = "needs chromium and python3"]
fn a_pdf_opens_and_is_drawn() {
    let site = Site::new("", "<body style='background: red'>".to_owned(), vec![untyped("red.pdf")]);
    let mut browser = Chromium::start();
    browser.visit(&site.url("/app"));
    let red = middle_pixel(&mut browser);
    browser.visit("about:blank");
    eventually("a blank page", || (middle_pixel(&mut browser) != red).then_some(()));

    assert_opens_as(&mut browser, &site.url("/files/red.pdf#toolbar=0&view=FitH"), "application/pdf");
    eventually("the PDF's red page", || (middle_pixel(&mut browser) == red).then_some(()));
}
