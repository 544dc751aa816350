"""Firefox, driven over Marionette. Navigation is watched from the browser's own window."""

import base64
import json
import socket
import time
from pathlib import Path
from typing import Any

from .browser import LOAD_TIMEOUT, Browser, Visit

SWITCHED_OFF = [
    "app.normandy.enabled",
    "app.update.auto",
    "browser.aboutwelcome.enabled",
    "browser.download.alwaysOpenPanel",
    "browser.ml.enable",
    "browser.newtab.preload",
    "browser.newtabpage.enabled",
    "browser.preonboarding.enabled",
    "browser.region.update.enabled",
    "browser.safebrowsing.downloads.enabled",
    "browser.safebrowsing.malware.enabled",
    "browser.safebrowsing.phishing.enabled",
    "browser.safebrowsing.update.enabled",
    "browser.search.update",
    "browser.shell.checkDefaultBrowser",
    "browser.translations.enable",
    "datareporting.healthreport.uploadEnabled",
    "datareporting.policy.dataSubmissionEnabled",
    "datareporting.usage.uploadEnabled",
    "dom.push.connection.enabled",
    "extensions.getAddons.cache.enabled",
    "extensions.systemAddon.update.enabled",
    "extensions.update.enabled",
    "fission.bfcacheInParent",
    "media.gmp-manager.updateEnabled",
    "network.captive-portal-service.enabled",
    "network.connectivity-service.enabled",
    "places.history.enabled",
    "remote.prefs.recommended",
    "toolkit.telemetry.enabled",
]
PREFERENCES = {
    **dict.fromkeys(SWITCHED_OFF, False),
    "browser.download.folderList": 2,
    "browser.sessionhistory.max_entries": 2,
    "browser.sessionhistory.max_total_viewers": 0,
    "browser.startup.page": 0,
    "marionette.port": 0,
    "media.volume_scale": "0.0",
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "termsofuse.bypassNotification": True,
}
FLAGS = ["--headless", "--no-remote", "--marionette", "--remote-allow-system-access", "--window-size=640,560"]
NAVIGATE = Path(__file__).with_name("firefox_navigate.js").read_text()


class Firefox(Browser):
    """One headless tab that resolves no names."""

    def _start(self) -> None:
        profile = self.home / "profile"
        profile.mkdir()
        preferences = {**PREFERENCES, "browser.download.dir": str(self.home)}
        lines = (f'user_pref("{name}", {json.dumps(value)});\n' for name, value in preferences.items())
        (profile / "user.js").write_text("".join(lines))
        self._spawn(["firefox-esr", *FLAGS, "--profile", str(profile)], {"MOZ_CRASHREPORTER_DISABLE": "1"})

        port, deadline = profile / "MarionetteActivePort", time.monotonic() + 90
        while not (port.exists() and port.read_text().strip()):
            if time.monotonic() > deadline:
                raise RuntimeError("Firefox did not start")
            time.sleep(0.1)
        link = socket.create_connection(("127.0.0.1", int(port.read_text())), timeout=90)
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._stream = link.makefile("rwb")
        self._context = ""
        self._receive()  # The greeting.
        self.version = self._call("WebDriver:NewSession")["capabilities"]["browserVersion"]

    def navigate(self, url: str) -> Visit:
        arguments = [url, LOAD_TIMEOUT * 1000]
        for _ in range(3):
            result = self.call_in("chrome", "WebDriver:ExecuteAsyncScript", script=NAVIGATE, args=arguments)
            if isinstance(result, list):
                return Visit(*result)
            problem = result or self._last_error
            self._call("WebDriver:DismissAlert")  # An earlier download that failed reports it in a dialog.
        raise RuntimeError(f"Firefox could not navigate: {problem}")

    def evaluate(self, expression: str) -> Any:
        return self.call_in("content", "WebDriver:ExecuteScript", script=f"return ({expression})", args=[])

    def screenshot(self) -> bytes:
        return base64.b64decode(self.call_in("content", "WebDriver:TakeScreenshot", full=False))

    def call_in(self, context: str, command: str, **params: object) -> Any:
        """Sends a command to the page ("content") or to the browser's own window ("chrome")."""
        if context != self._context:
            self._call("Marionette:SetContext", value=context)
            self._context = context
        return self._call(command, **params).get("value")

    def _call(self, command: str, **params: object) -> Any:
        message = json.dumps([0, 1, command, params]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        _, _, self._last_error, result = self._receive()
        return result or {}

    def _receive(self) -> Any:
        size = b""
        while (byte := self._stream.read(1)) != b":":
            if not byte:
                raise RuntimeError("Firefox exited")
            size += byte
        return json.loads(self._stream.read(int(size)))
