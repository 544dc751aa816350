//! The demo's page never shows as true what has ceased to be: files go, and answers are late or fail.

use serde_json::json;

use super::{
    chromium::Chromium,
    demo_page::{drop_files, open, text_is, texts, wait_for_report},
    demo_state::{click, reload, type_over},
};
use crate::{demo::Demo, support::*};

const SAYS_GONE: &str = "document.querySelector('#problem').textContent.startsWith('Gone.') \
    && !document.querySelector('#report').checkVisibility()";

/// Puts `answer`, an expression, in the place of each request whose URL has `part` in it. `send()` sends the request.
fn intercept(browser: &mut Chromium, part: &str, answer: &str) {
    browser.evaluate(&format!(
        "self.realFetch ??= fetch;
         self.fetch = async (url, options) => {{
           const send = () => realFetch.call(self, url, options);
           return url.includes('{part}') ? {answer} : send();
         }}"
    ));
}

#[test]
#[ignore = "needs chromium and python3"]
fn a_file_that_made_way_for_others_is_listed_as_gone() {
    let demo = Demo::start();
    let mut browser = open(&demo);
    let large = vec![0; 13 << 20];
    let _folder = drop_files(&mut browser, &["a", "b", "c", "d", "e"].map(|name| (name, &large[..])));
    browser.wait_until(&text_is("#uploads button:last-child small", "Uploaded"));
    browser.wait_until(SAYS_GONE);
    let states = json!(["Gone", "Uploaded", "Uploaded", "Uploaded", "Uploaded"]);
    assert_eq!(texts(&mut browser, "#uploads small"), states);

    click(&mut browser, "#uploads button:last-child");
    wait_for_report(&mut browser, "e");
    reload(&mut browser);
    wait_for_report(&mut browser, "e");
    click(&mut browser, "#uploads button");
    browser.wait_until(SAYS_GONE);
    assert_eq!(texts(&mut browser, "#uploads small"), states);
}

#[test]
#[ignore = "needs chromium and python3"]
fn the_page_notices_when_another_client_pushes_its_file_out() {
    let demo = Demo::start();
    let mut browser = Chromium::start();
    let address = format!("http://{}/?file={}&name=mine", demo.address, demo.upload(HTML));
    browser.visit(&address);
    wait_for_report(&mut browser, "mine");
    for _ in 0..100 {
        demo.upload(b"x");
    }
    browser.wait_until(SAYS_GONE);
    assert_eq!(texts(&mut browser, "#uploads small, #size"), json!(["Gone", ""]));

    // As in a new tab, which knows only the address.
    browser.evaluate("sessionStorage.clear()");
    reload(&mut browser);
    browser.wait_until(SAYS_GONE);
    assert_eq!(texts(&mut browser, "#uploads small"), json!(["Gone"]));
}

#[test]
#[ignore = "needs chromium and python3"]
fn a_verdict_is_marked_as_stale_while_the_next_one_loads() {
    let demo = Demo::start();
    let mut browser = open(&demo);
    let looks = |is_stale: bool| {
        format!(
            "document.body.innerText.includes('Out of date') == {is_stale}
             && (getComputedStyle(document.querySelector('#origin')).opacity < 0.5) == {is_stale}
             && (document.links.length == 0) == {is_stale}"
        )
    };
    intercept(&mut browser, "/api/report", "new Promise((resolve) => self.release = resolve).then(send)");
    let changes: [fn(&mut Chromium); 4] = [
        |browser| type_over(browser, "#label", "text/plain"),
        |browser| type_over(browser, "#rename", "a.css"),
        |browser| click(browser, "#nosniff"),
        |browser| click(browser, "[value$=comment]"),
    ];
    for change in changes {
        change(&mut browser);
        browser.wait_until(&looks(true));
        browser.evaluate("release()");
        browser.wait_until(&looks(false));
    }
}

#[test]
#[ignore = "needs chromium and python3"]
fn a_request_that_fails_is_explained_and_tried_again() {
    let demo = Demo::start();
    let mut browser = open(&demo);
    for (answer, problem) in [
        ("new Response('', { status: 502 })", "The demo answered with status 502."),
        ("new Response('{\"cut')", "No answer. Is the demo still running?"),
    ] {
        intercept(&mut browser, "/api/report", answer);
        click(&mut browser, "#nosniff");
        browser.wait_until(&text_is("#problem", problem));
    }
    intercept(&mut browser, "/api/report", "send()");
    wait_for_report(&mut browser, "invoice");
    assert_eq!(texts(&mut browser, "#problem"), json!([""]));
}

#[test]
#[ignore = "needs chromium and python3"]
fn an_upload_that_a_reload_cut_short_says_so() {
    let demo = Demo::start();
    let mut browser = open(&demo);
    intercept(&mut browser, "/api/upload", "new Promise(() => {})");
    let _folder = drop_files(&mut browser, &[("slow.html", HTML)]);
    browser.wait_until(&text_is("#uploads small", "Uploading…"));
    reload(&mut browser);
    browser.wait_until(&text_is("#uploads small", "Not uploaded"));
    click(&mut browser, "#uploads button");
    browser.wait_until(&text_is("#problem", "The page was closed before this had arrived."));
}
