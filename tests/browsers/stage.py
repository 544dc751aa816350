"""What every part works with: a browser, a site's pages, and a store of uploads behind the proxy."""

import itertools
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tools.browsers.browser import Browser
from tools.origin import Origin, Response

CORS = "Access-Control-Allow-Origin: *"
GZIP = "Content-Encoding: gzip"
# How stores and their clients label a file that they know nothing about.
CARELESS = {
    "binary/octet-stream+nosniff": ["Content-Type: binary/octet-stream", "X-Content-Type-Options: nosniff"],
    "text/plain": ["Content-Type: text/plain"],
    "no label": [],
}
# A module whose `answer()` is 42.
WASM = bytes.fromhex("0061736d01000000 0105016000017f 03020100 070a0106616e737765720000 0a06010400412a0b")
PAGE = b"<!doctype html><body><div id=probe></div><script>%s</script>" % (
    Path(__file__).with_name("page.js").read_bytes()
)


class Result(NamedTuple):
    """A case passes if it has no `problem`. It is not counted if its control, without the proxy, fails."""

    name: str
    problem: str | None
    is_counted: bool = True
    is_promised: bool = True


class Stage:
    """The site is another origin than the uploads, and no guard touches it."""

    def __init__(self, browser: Browser, site: Origin, store: Origin, proxy_url: str, only: str) -> None:
        self.browser, self.site, self.store, self.proxy_url = browser, site, store, proxy_url
        self._only = re.compile(only)
        self._serial = itertools.count()
        html = "Content-Type: text/html; charset=utf-8"
        site.add("/page", Response(200, [html], PAGE))
        site.add("/isolated", Response(200, [html, "Cross-Origin-Embedder-Policy: require-corp"], PAGE))

    def wants(self, name: str) -> bool:
        return bool(self._only.search(name))

    def new_id(self) -> str:
        return str(next(self._serial))

    def upload(self, name: str, headers: Sequence[str], body: bytes) -> str:
        """Stores a file under a path that no cache has seen, and returns that."""
        path = f"/u/{self.new_id()}/{name}"
        self.store.add_file(path, headers, body)
        return path

    def open_page(self, page: str = "/page") -> None:
        self.browser.navigate(self.site.url + page)


def labelled(label: str | None) -> list[str]:
    return [f"Content-Type: {label}"] if label else []
