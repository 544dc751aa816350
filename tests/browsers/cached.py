"""No copy in the browser's own cache runs: neither a page from before the guard, nor an upload as XSLT.

The site relays each file, first from the store and then from the guard, so that its URL stays the same. The
control of a case goes on without the guard, and must run from the cache.
"""

import json
import time
from collections.abc import Callable, Iterator

from tools.origin import Response

from .attempts import mount, page_styled_by, payload
from .stage import Result, Stage

ETAG = '"v1"'
AN_HOUR = "Cache-Control: max-age=3600"


class File:
    """An upload whose store answers a condition as S3 does: with a 304 that has no label."""

    def __init__(self, stage: Stage, kind: str, label: str, caching: str) -> None:
        self.stage, self.id, self.whole_answers = stage, stage.new_id(), 0
        self.path, body = f"/cached/{self.id}", payload(stage, kind, self.id)

        def answer(request: dict[str, str]) -> Response:
            if request.get("if-none-match") == ETAG:
                return Response(304, [f"ETag: {ETAG}", AN_HOUR], b"")
            self.whole_answers += 1
            return Response(200, [f"ETag: {ETAG}", f"Content-Type: {label}", caching], body)

        stage.store.routes[self.path] = answer
        self.url = mount(stage, stage.store.url, self.path)

    def serve_from(self, base: str) -> None:
        mount(self.stage, base, self.path)

    def fetch(self) -> None:
        self.stage.open_page()
        self.stage.browser.evaluate(f"fetch({json.dumps(self.url)}).then((response) => response.text())")

    def runs_in_a_tab(self) -> bool:
        self.stage.open_page()
        return self.stage.browser.visit(self.url).script

    def runs_in_a_frame(self) -> bool:
        self.stage.open_page()
        self.stage.browser.evaluate(f"window.use('iframe', {json.dumps(self.url)})")
        for _ in range(15):
            time.sleep(0.1)
            if self.id in (self.stage.browser.evaluate("window.whatRan?.()") or []):
                return True
        return False

    def runs_as_xslt(self) -> bool:
        self.stage.browser.visit(page_styled_by(self.stage, self.url))
        time.sleep(0.6)
        return f"/ran/{self.id}" in self.stage.store.requested


def old_page(
    runs: Callable[[File], bool], *, is_refreshed: bool
) -> Callable[[Stage, str], tuple[File, bool]]:
    """With `is_refreshed`, a `fetch` first gets a 304 for it, which makes it fresh for an hour."""

    def play(stage: Stage, base: str) -> tuple[File, bool]:
        file = File(stage, "HTML", "text/html", "Cache-Control: max-age=0")
        runs(file)
        file.serve_from(base)
        if is_refreshed:
            file.fetch()
        return file, runs(file)

    return play


def fetched_xslt(stage: Stage, base: str) -> tuple[File, bool]:
    file = File(stage, "XSLT", "text/xsl", AN_HOUR)
    file.serve_from(base)
    file.fetch()
    return file, file.runs_as_xslt()


CASES = {
    "an old page in a tab": old_page(File.runs_in_a_tab, is_refreshed=False),
    "an old page in a frame": old_page(File.runs_in_a_frame, is_refreshed=False),
    "an old page in a tab, after a fetch": old_page(File.runs_in_a_tab, is_refreshed=True),
    "an old page in a frame, after a fetch": old_page(File.runs_in_a_frame, is_refreshed=True),
    "XSLT after a fetch": fetched_xslt,
}


def check(stage: Stage) -> Iterator[Result]:
    for name, play in CASES.items():
        if stage.wants(name):
            control, has_run = play(stage, stage.store.url)
            if has_run and control.whole_answers == 1:
                yield Result(name, "it ran" if play(stage, stage.proxy_url)[1] else None)
            else:
                yield Result(name, "its control does not run from the cache", is_counted=False)
