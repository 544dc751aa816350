"""A one-window WebKitGTK browser that takes JSON commands on standard input.

WebKit leaves show-or-save to the application. This one saves attachments and the types that the engine
says it cannot show, and shows everything else.
"""

import ctypes
import json
import math
import select
import sys
import time
from collections.abc import Callable
from ctypes import c_char_p, c_int, c_ssize_t, c_void_p
from typing import Any

from .browser import LOAD_TIMEOUT, Visit

LIBRARY = ctypes.CDLL("libwebkit2gtk-4.1.so.0")
LOAD_STARTED, LOAD_COMMITTED, LOAD_FINISHED = 0, 2, 3
RESPONSE_DECISION = 2


class Host:
    """The window, and what its signals have said since the last command."""

    def __init__(self) -> None:
        self._callbacks: list[object] = []  # C holds no reference that Python can see.
        self._loads: set[int] = set()
        self._type: str | None = None
        self._saved = False

        call("gtk_init", None, None, None)
        self._view = call("webkit_web_view_new", c_void_p)
        window = call("gtk_window_new", c_void_p, c_int(0))
        call("gtk_window_set_default_size", None, window, c_int(640), c_int(480))
        call("gtk_container_add", None, window, self._view)
        call("gtk_widget_show_all", None, window)
        settings = call("webkit_web_view_get_settings", c_void_p, self._view)
        call("webkit_settings_set_enable_page_cache", None, settings, c_int(0))

        context = call("webkit_web_view_get_context", c_void_p, self._view)
        self._connect(context, "download-started", self._download_started, c_void_p)
        self._connect(self._view, "decide-policy", self._decide_policy, c_void_p, c_int)
        self._connect(self._view, "load-changed", self._load_changed, c_int)
        # No error page: a load that never commits is the error.
        self._connect(self._view, "load-failed", lambda *_: True, c_int, c_char_p, c_void_p)

    def version(self) -> str:
        return ".".join(
            str(call(f"webkit_get_{part}_version", c_int)) for part in ("major", "minor", "micro")
        )

    def navigate(self, url: str) -> Visit:
        self._loads, self._type, self._saved = set(), None, False
        call("webkit_web_view_load_uri", None, self._view, url)
        spin(lambda: LOAD_FINISHED in self._loads, LOAD_TIMEOUT)
        if LOAD_COMMITTED in self._loads:
            return Visit("shown", self._type)
        spin(lambda: self._saved, 1)
        return Visit("saved", self._type) if self._saved else Visit("error")

    def evaluate(self, expression: str) -> Any:
        values = []

        def finish(view: int, result: int, _: int) -> None:
            value = call(
                "webkit_web_view_call_async_javascript_function_finish", c_void_p, view, result, None
            )
            values.append(json.loads(call("jsc_value_to_string", c_char_p, value)) if value else None)

        self._callbacks.append(ctypes.CFUNCTYPE(None, c_void_p, c_void_p, c_void_p)(finish))
        body = f"return JSON.stringify((await ({expression})) ?? null)"
        arguments = (self._view, body, c_ssize_t(-1), None, None, None, None, self._callbacks[-1], None)
        call("webkit_web_view_call_async_javascript_function", None, *arguments)
        spin(lambda: values, 60)
        return values[0] if values else None

    def _decide_policy(self, decision: int, kind: int) -> bool:
        def ask(question: str, result: type = c_int) -> Any:
            return call(f"webkit_response_policy_decision_{question}", result, decision)

        if kind != RESPONSE_DECISION or not ask("is_main_frame_main_resource"):
            return False
        self._type = (
            call("webkit_uri_response_get_mime_type", c_char_p, ask("get_response", c_void_p)) or None
        )
        if ask("is_mime_type_supported"):
            return False  # The engine's default: save an attachment, show the rest.
        call("webkit_policy_decision_download", None, decision)
        return True

    def _load_changed(self, event: int) -> None:
        if event == LOAD_STARTED or LOAD_STARTED in self._loads:
            self._loads.add(event)

    def _download_started(self, download: int) -> None:
        self._saved = True
        call("webkit_download_cancel", None, download)

    def _connect(self, source: int, signal: str, handler: Callable[..., bool | None], *types: Any) -> None:
        prototype = ctypes.CFUNCTYPE(c_int, c_void_p, *types, c_void_p)
        self._callbacks.append(prototype(lambda *arguments: bool(handler(*arguments[1:-1]))))
        call("g_signal_connect_data", c_void_p, source, signal, self._callbacks[-1], None, None, c_int(0))


def call(name: str, result: type | None, *arguments: object) -> Any:
    """Calls a C function. A plain int goes as a pointer, and a str as a C string."""
    function = LIBRARY[name]
    function.restype = result
    value = function(
        *(c_void_p(a) if isinstance(a, int) else a.encode() if isinstance(a, str) else a for a in arguments)
    )
    return value.decode("latin-1") if isinstance(value, bytes) else value


def spin(done: Callable[[], object], timeout: float) -> None:
    """Runs the GLib main loop until `done` or the timeout."""
    deadline = time.monotonic() + timeout
    while not done() and time.monotonic() < deadline:
        if not call("g_main_context_iteration", c_int, None, c_int(0)):
            time.sleep(0.002)


def main() -> None:
    host = Host()
    while True:
        spin(lambda: select.select([sys.stdin], [], [], 0)[0], math.inf)
        if not (line := sys.stdin.readline()):
            return
        command, *arguments = json.loads(line)
        print(json.dumps(getattr(host, command)(*arguments)), flush=True)


if __name__ == "__main__":
    main()
