"""Chromium, driven over the DevTools protocol on a pipe."""

import base64
import json
import os
import select
import time
from collections.abc import Callable
from typing import Any

from .browser import LOAD_TIMEOUT, Browser, Visit

Message = dict[str, Any]

FLAGS = [
    "--headless",
    "--disable-background-networking",
    "--disable-breakpad",
    "--disable-component-update",
    "--disable-default-apps",
    "--disable-dev-shm-usage",
    "--disable-features=BackForwardCache,RenderDocument,Translate,OptimizationHints,MediaRouter",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--mute-audio",
    "--no-first-run",
    "--no-pings",
    "--no-proxy-server",
    "--password-store=basic",
    "--remote-debugging-pipe",
    "--window-size=640,480",
]
# The protocol's pipes are descriptors 3 and 4.
LAUNCHER = 'exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null'
ABORTED = "net::ERR_ABORTED"


class Chromium(Browser):
    """One headless tab that reaches only 127.0.0.1. `call` and `wait` give the whole DevTools protocol."""

    def _start(self) -> None:
        flags = [*FLAGS, f"--user-data-dir={self.home}/profile"]
        if os.geteuid() == 0:
            flags.append("--no-sandbox")
        process = self._spawn(["sh", "-c", LAUNCHER, "sh", *flags, "about:blank"], piped=True)
        assert process.stdin and process.stdout
        self._commands, self._replies = process.stdin, process.stdout
        self._unfinished = b""
        self._messages: list[Message] = []
        self._serial = 0
        self._session: str | None = None

        self.version = self.call("Browser.getVersion")["product"].partition("/")[2]
        self.call("Browser.setDownloadBehavior", behavior="deny")
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self._session = self.call("Target.attachToTarget", targetId=target, flatten=True)["sessionId"]
        self.call("Page.enable")
        self.call("Page.setLifecycleEventsEnabled", enabled=True)
        self.call("Network.enable")

    def call(self, method: str, **params: object) -> Message:
        """Sends one command to the tab. The result is empty if Chromium refuses it."""
        self._serial += 1
        command = {"id": self._serial, "method": method, "params": params}
        if self._session:
            command["sessionId"] = self._session
        self._commands.write(json.dumps(command).encode() + b"\0")
        reply = self.wait(lambda message: message.get("id") == self._serial, 60)
        if not reply:
            raise RuntimeError(f"Chromium did not answer {method}")
        return dict(reply.get("result", {}))

    def wait(self, wanted: Callable[[Message], bool], timeout: float) -> Message | None:
        """The first message since the last navigation that satisfies `wanted`, or None on timeout."""
        deadline, seen = time.monotonic() + timeout, 0
        while True:
            if message := next(filter(wanted, self._messages[seen:]), None):
                return message
            seen = len(self._messages)
            if not select.select([self._replies], [], [], max(0, deadline - time.monotonic()))[0]:
                return None
            data = self._replies.read(1 << 20)
            if not data:
                raise RuntimeError("Chromium exited")
            *whole, self._unfinished = (self._unfinished + data).split(b"\0")
            self._messages += map(json.loads, whole)

    def navigate(self, url: str) -> Visit:
        self._messages.clear()
        result = self.call("Page.navigate", url=url)
        loader, error = result.get("loaderId"), result.get("errorText")
        if error == ABORTED and result.get("isDownload"):
            received = self._event("Network.responseReceived", 5, loaderId=loader)
            return Visit("saved", (received and received["params"]["response"]["mimeType"]) or None)
        if error != ABORTED:  # Something was committed, if only an error page.
            self._event("Page.lifecycleEvent", LOAD_TIMEOUT, loaderId=loader, name="init")
            deadline = time.monotonic() + LOAD_TIMEOUT
            # Polled, since a sandboxed document runs no timers or listeners.
            while not self.evaluate('document.readyState == "complete"') and time.monotonic() < deadline:
                if self._event("Network.loadingFailed", 0.01, requestId=loader, canceled=False):
                    break  # An undecodable body leaves the document loading for ever.
        return Visit("error" if error else "shown")

    def evaluate(self, expression: str) -> Any:
        reply = self.call("Runtime.evaluate", expression=expression, awaitPromise=True, returnByValue=True)
        return None if "exceptionDetails" in reply else reply.get("result", {}).get("value")

    def screenshot(self) -> bytes:
        return base64.b64decode(self.call("Page.captureScreenshot")["data"])

    def _event(self, method: str, timeout: float, **params: object) -> Message | None:
        return self.wait(
            lambda message: message.get("method") == method and params.items() <= message["params"].items(),
            timeout,
        )
