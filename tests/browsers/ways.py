"""Ways to use an upload's URL in a browser. Each returns why it did not work, or None."""

import json
import re
import subprocess
import time
from collections.abc import Callable

from tools.browsers.browser import Browser
from tools.browsers.chromium import Chromium
from tools.browsers.firefox import Firefox

from .stage import Stage

Way = Callable[[Stage, str], str | None]

PATIENCE = 6
TO_PIXELS = ["ffmpeg", "-v", "error", "-f", "png_pipe", "-i", "-", "-f", "rawvideo", "-pix_fmt", "rgba", "-"]
THIRTY_RED_PIXELS = re.compile(rb"(?:[\xc8-\xff][\x00-\x40]{2}\xff){30}")
FIREFOX_MANIFEST = """
    return gBrowser.selectedBrowser.browsingContext.currentWindowGlobal.getActor("ManifestMessages")
      .sendQuery("DOM:ManifestObtainer:Obtain", {}).then((reply) => reply.result?.name)
"""


def in_page(way: str, page: str = "/page") -> Way:
    """One of the ways in page.js."""

    def use(stage: Stage, url: str) -> str | None:
        stage.open_page(page)
        answer = stage.browser.evaluate(f"window.use({json.dumps(way)}, {json.dumps(url)})")
        return None if answer == "ok" else answer or "the check did not run"

    return use


def drawn_in_page(way: str) -> Way:
    return lambda stage, url: in_page(way)(stage, url) or shows_red(stage.browser)


def in_tab(then: Callable[[Browser], str | None]) -> Way:
    def use(stage: Stage, url: str) -> str | None:
        stage.open_page()  # So that nothing red is left on the screen.
        outcome = stage.browser.navigate(url).outcome
        return then(stage.browser) if outcome == "shown" else outcome

    return use


def shows_red(browser: Browser) -> str | None:
    """Looks at the screen, which needs no script in the page."""
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        time.sleep(0.2)
        if THIRTY_RED_PIXELS.search(subprocess.check_output(TO_PIXELS, input=browser.screenshot())):
            return None
    return "nothing drawn"


def plays(browser: Browser) -> str | None:
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        state = browser.evaluate("document.querySelector('video, audio')?.readyState ?? -1")
        if state == -1 and (browser.evaluate("document.contentType") or "").startswith("text/"):
            return "shown as text"
        if state and state > 0:
            return None
        time.sleep(0.1)
    return "no sound in time"


def reads(text: str) -> Way:
    """The tab holds exactly this text, so its charset was right too."""

    def then(browser: Browser) -> str | None:
        has_text = f"document.body.textContent.includes({json.dumps(text)})"
        seen = browser.evaluate(f"[{has_text}, document.contentType, document.characterSet]")
        if seen is None:  # WebKit evaluates nothing in a sandboxed document.
            return "the text cannot be read back"
        return None if seen[0] else f"garbled: shown as {seen[1]} in {seen[2]}"

    return in_tab(then)


def opens_as_text(text: str) -> Way:
    """Like `reads`, for ASCII. Where the document cannot be asked, its type will do."""

    def use(stage: Stage, url: str) -> str | None:
        stage.open_page()
        visit = stage.browser.visit(url)
        if visit.outcome != "shown":
            return visit.outcome
        shown = stage.browser.evaluate("document.body.textContent")
        if shown is None:
            return None if visit.type == "text/plain" else f"shown as {visit.type}"
        return None if text in shown else "text missing"

    return use


def names_the_app(name: str) -> Way:
    """Only the browser itself can tell whether it took a manifest, and WebKitGTK has no way to ask."""

    def use(stage: Stage, url: str) -> str | None:
        in_page("manifest")(stage, url)
        browser = stage.browser
        if isinstance(browser, Chromium):
            taken = browser.call("Page.getAppManifest").get("manifest", {}).get("name")
        elif isinstance(browser, Firefox):
            taken = browser.call_in("chrome", "WebDriver:ExecuteScript", script=FIREFOX_MANIFEST, args=[])
        else:
            return "cannot be observed"
        return None if taken == name else "not taken"

    return use
