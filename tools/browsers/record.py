"""Opens each case as a top-level page in real browsers, and writes what happened back into its file.

recordings.py describes the files.
"""

import argparse
import json
import time
from pathlib import Path

from tools.origin import Origin, Response, path_of

from . import BROWSERS, recordings
from .browser import Browser, Visit
from .recordings import Case

VERSIONS = Path(__file__).with_name("versions.json")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("files", nargs="*", type=Path, help="files of cases (default: all in cases/)")
    parser.add_argument("--browser", action="append", choices=BROWSERS, help="default: all, one at a time")
    parser.add_argument("--new", action="store_true", help="only the cases that have no answer yet")
    options = parser.parse_args()

    files = {path: recordings.read(path) for path in options.files or recordings.FILES}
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
            origin.add(path, recordings.response(case))
        origin.add("/blank", Response(200, ["Content-Type: text/html"], b"<p>"))
        visits: dict[str, Visit] = {}
        for number, path in enumerate(paths):
            visit = browser.visit(origin.url + path)
            if path_of(path) not in origin.requested:
                if not visits:
                    raise SystemExit(f"the browser never asked for {json.dumps(cases[number])}")
                print(f"the browser hung after {json.dumps(cases[number - 1])}", flush=True)
                if number > 1:
                    visits.popitem()  # That case gets another try, as the first of a fresh browser.
                break
            visits[path] = visit
            # WebKit saves nothing while a sandboxed page is open.
            if "sandbox" in str(recordings.response(cases[number])).lower():
                browser.navigate(origin.url + "/blank")
        time.sleep(0.5)  # The last script's report may be on its way.
    # A script also reports to its origin, in case its document is no longer the current one.
    return [
        visit._replace(script=visit.script or f"/ran{path_of(path)}" in origin.requested)
        for path, visit in visits.items()
    ]


if __name__ == "__main__":
    main()
