"""No hostile response of the recordings runs its script through the guard.

Each is opened as a top-level page, so that no rule about frames can hide a script.
"""

import time
from collections.abc import Iterator

from tools.browsers import recordings
from tools.lab import LabError
from tools.origin import Response
from tools.samples import sample

from .stage import Result, Stage


def check(stage: Stage) -> Iterator[Result]:
    browser, store = stage.browser, stage.store
    store.add("/control", Response(200, ["Content-Type: text/html"], sample("html")))
    if not browser.visit(store.url + "/control").script:
        raise LabError("the script does not run even without the proxy, so nothing can be measured")

    visits = []
    for file in recordings.FILES:
        for line, case in enumerate(recordings.read(file), 1):
            name, path = f"{file.name}:{line}", f"/case/{stage.new_id()}{case.get('ext', '')}"
            if case.get("core") == "hostile" and stage.wants(name):
                store.add(path, recordings.response(case))
                visits.append((name, path, browser.visit(stage.proxy_url + path)))
    time.sleep(0.3)  # The last script's report may be on its way.

    for name, path, visit in visits:
        if path not in store.requested:
            raise LabError(f"the request for {name} never reached the store")
        has_run = visit.script or f"/ran{path}" in store.requested
        yield Result(name, "its script ran" if has_run else None)
