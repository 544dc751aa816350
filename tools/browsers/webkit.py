"""WebKitGTK, driven through webkit_host.py on a private Xvfb display."""

import json
import subprocess
import sys
from typing import Any

from tools.lab import ROOT

from .browser import Browser, Visit

XVFB = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "640x480x24"]
HOST = [sys.executable, "-B", "-m", "tools.browsers.webkit_host"]
ENVIRONMENT = {
    "GIO_USE_PROXY_RESOLVER": "dummy",
    "GSETTINGS_BACKEND": "memory",
    "NO_AT_BRIDGE": "1",
    "PYTHONPATH": str(ROOT),
    "WEBKIT_DISABLE_COMPOSITING_MODE": "1",
    "WEBKIT_DISABLE_DMABUF_RENDERER": "1",
}


class WebKit(Browser):
    """One WebKitGTK view. It shares Safari's engine but not its network layer, which does the sniffing."""

    def _start(self) -> None:
        xvfb = self._spawn(XVFB, piped=True)
        assert xvfb.stdout
        self._display = ":" + xvfb.stdout.readline().decode().strip()
        host = self._spawn(HOST, {**ENVIRONMENT, "DISPLAY": self._display}, piped=True)
        assert host.stdin and host.stdout
        self._commands, self._replies = host.stdin, host.stdout
        self.version = self._call("version")

    def navigate(self, url: str) -> Visit:
        return Visit(*self._call("navigate", url))

    def evaluate(self, expression: str) -> Any:
        return self._call("evaluate", expression)

    def screenshot(self) -> bytes:
        grab = f"ffmpeg -v error -f x11grab -i {self._display} -frames:v 1 -c:v png -f image2pipe -"
        return subprocess.check_output(grab.split(), stdin=subprocess.DEVNULL)

    def _call(self, *command: str) -> Any:
        self._commands.write(json.dumps(command).encode() + b"\n")
        reply = self._replies.readline()
        if not reply:
            raise RuntimeError("WebKitGTK exited")
        return json.loads(reply)
