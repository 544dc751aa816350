"""What the three drivers share: a throwaway profile, and no process left behind.

from tools.browsers.chromium import Chromium

with Chromium() as browser:
    browser.visit("http://127.0.0.1:8080/photo")  # Visit(outcome="shown", type="image/png", script=False)
    browser.evaluate("document.images.length")
"""

import abc
import contextlib
import os
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

LOAD_TIMEOUT = 10

Outcome = Literal["shown", "saved", "error"]


class Visit(NamedTuple):
    """What became of a top-level navigation. `type` is the browser's own report, oddities included."""

    outcome: Outcome
    type: str | None = None
    script: bool = False


class Browser(abc.ABC):
    """A browser that runs for the length of a `with` block."""

    version: str

    def __enter__(self) -> Self:
        self.home = Path(tempfile.mkdtemp(prefix="browser-"))
        self._children: list[subprocess.Popen[bytes]] = []
        try:
            self._start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        for child in reversed(self._children):
            _stop_group(child)
        shutil.rmtree(self.home, ignore_errors=True)

    def visit(self, url: str) -> Visit:
        """Navigates, then asks the document for its type and whether a script has set `self.ran = 1`."""
        visit = self.navigate(url)
        if visit.outcome == "shown":
            state = self.evaluate("[location.href, document.contentType, window.ran === 1]")
            if state and state[0] == url:
                return Visit("shown", state[1] or None, state[2])
        return visit

    @abc.abstractmethod
    def navigate(self, url: str) -> Visit:
        """Opens `url` as a top-level page and waits for it to load."""

    @abc.abstractmethod
    def evaluate(self, expression: str) -> Any:
        """The value of a JavaScript expression in the current document, awaited. None if it throws."""

    @abc.abstractmethod
    def screenshot(self) -> bytes:
        """The window as a PNG."""

    @abc.abstractmethod
    def _start(self) -> None:
        """Launches the browser and sets `version`."""

    def _spawn(
        self, argv: Sequence[str], env: Mapping[str, str] | None = None, *, piped: bool = False
    ) -> subprocess.Popen[bytes]:
        home = str(self.home)
        stream = subprocess.PIPE if piped else subprocess.DEVNULL
        child = subprocess.Popen(
            argv,
            env={"PATH": os.environ["PATH"], "HOME": home, "TMPDIR": home, "LANG": "C.UTF-8", **(env or {})},
            stdin=stream,
            stdout=stream,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            start_new_session=True,
        )
        self._children.append(child)
        return child


def _stop_group(leader: subprocess.Popen[bytes]) -> None:
    for number in (signal.SIGTERM, signal.SIGKILL):
        with contextlib.suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(leader.pid, number)
            leader.wait(3)
