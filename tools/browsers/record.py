#!/usr/bin/env python3
"""Opens each case as a top-level page in real browsers, and writes what happened back into its file.

A case is one line of JSON: `body`, and optionally `status`, `headers` (whole lines) and `ext` (the end of
the URL). In `body`, %XX is a byte, {N*XX} is N of them, and {name} is the file samples/name. Each browser's
answer is "OUTCOME TYPE", then " +script" if the body's script ran.
"""

import argparse
import json
import re
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from browser import Browser, Visit
from chromium import Chromium
from firefox import Firefox
from origin import Origin, Response
from webkit import WebKit

Case = dict[str, Any]

HERE = Path(__file__).parent
VERSIONS = HERE / "versions.json"
BROWSERS: dict[str, Callable[[], Browser]] = {"chromium": Chromium, "firefox": Firefox, "webkit": WebKit}
NOTATION = re.compile(rb"%([0-9A-F]{2})|\{(\d+)\*([0-9A-F]{2})\}|\{([a-z][\w.-]*)\}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("files", nargs="*", type=Path, help="files of cases (default: all in cases/)")
    parser.add_argument("--browser", action="append", choices=BROWSERS, help="default: all, one at a time")
    parser.add_argument("--new", action="store_true", help="only the cases that have no answer yet")
    options = parser.parse_args()

    paths = options.files or sorted(HERE.glob("cases/*.jsonl"))
    files = {path: [json.loads(line) for line in path.read_text().splitlines()] for path in paths}
    for name in options.browser or BROWSERS:
        wanted = [case for cases in files.values() for case in cases if not (options.new and name in case)]
        if not wanted:
            continue
        visits: list[Visit] = []
        while len(visits) < len(wanted):
            with BROWSERS[name]() as browser:
                visits += record(browser, wanted[len(visits) :])
        for case, visit in zip(wanted, visits, strict=True):
            case[name] = f"{visit.outcome} {visit.type or '-'}{' +script' * visit.script}"
        for path, cases in files.items():
            path.write_text("".join(json.dumps(case) + "\n" for case in cases))
        versions = {**json.loads(VERSIONS.read_text()), name: browser.version}
        VERSIONS.write_text(json.dumps(versions, indent=2) + "\n")
        print(f"{name} {browser.version}: {len(wanted)} cases", flush=True)


def record(browser: Browser, cases: list[Case]) -> list[Visit]:
    """Visits the cases in order, stopping short if the browser hangs."""
    with Origin() as origin:
        paths = [f"/case/{number}{case.get('ext', '')}" for number, case in enumerate(cases)]
        for path, case in zip(paths, cases, strict=True):
            origin.responses[path] = Response(case.get("status", 200), case.get("headers", []), body(case))
        origin.responses["/blank"] = Response(200, ["Content-Type: text/html"], b"<p>")
        visits: dict[str, Visit] = {}
        for number, path in enumerate(paths):
            visit = browser.visit(origin.url + path)
            if path not in origin.requested:
                if not visits:
                    raise SystemExit(f"the browser never asked for {json.dumps(cases[number])}")
                print(f"the browser hung after {json.dumps(cases[number - 1])}", flush=True)
                if number > 1:
                    visits.popitem()  # That case gets another try, as the first of a fresh browser.
                break
            visits[path] = visit
            if "sandbox" in str(origin.responses[path]).lower():
                browser.navigate(
                    origin.url + "/blank"
                )  # WebKit saves nothing while a sandboxed page is open.
        time.sleep(0.5)  # The last script's report may be on its way.
    # A script also reports to its origin, in case its document is no longer the current one.
    return [
        visit._replace(script=visit.script or f"/ran{path}" in origin.requested)
        for path, visit in visits.items()
    ]


def body(case: Case) -> bytes:
    def expand(match: re.Match[bytes]) -> bytes:
        byte, count, repeated, sample = match.groups()
        if sample:
            return (HERE / "samples" / sample.decode()).read_bytes()
        return bytes([int(byte or repeated, 16)]) * int(count or 1)

    return NOTATION.sub(expand, case["body"].encode("ascii"))


if __name__ == "__main__":
    main()
