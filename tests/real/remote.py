"""Lends the Chromium driver to the Rust tests: one JSON request a line in, one JSON answer a line out."""

import json
import sys
from typing import Any

from tools.browsers.chromium import Chromium


def answer(browser: Chromium, method: str, params: dict[str, Any]) -> object:
    if method == "visit":
        return browser.visit(params["url"])
    if method == "evaluate":
        return browser.evaluate(params["expression"])
    return browser.call(method, **params)


def main() -> None:
    with Chromium() as browser:
        for line in sys.stdin:
            print(json.dumps(answer(browser, *json.loads(line))), flush=True)


if __name__ == "__main__":
    main()
