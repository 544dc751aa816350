"""An HTTP origin on loopback that sends header lines exactly as given, however malformed."""

import contextlib
import re
import socketserver
import threading
from collections.abc import Callable, Sequence
from typing import NamedTuple

from .lab import HOST


class Response(NamedTuple):
    """`headers` are whole lines, sent as Latin-1. The origin adds Content-Length."""

    status: int
    headers: Sequence[str]
    body: bytes


# Answers a request, given its header fields by their names in lower case.
Route = Callable[[dict[str, str]], Response]


class Origin(socketserver.ThreadingTCPServer):
    """Serves `routes` by path for the length of a `with` block, and 204 for any other path."""

    daemon_threads = True
    block_on_close = False
    request_queue_size = 128

    def __init__(self) -> None:
        super().__init__((HOST, 0), _Handler)
        self.address = f"{HOST}:{self.server_address[1]}"
        self.url = f"http://{self.address}"
        self.routes: dict[str, Route] = {}
        self.requested: set[str] = set()
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def add(self, target: str, response: Response) -> None:
        """Gives this response whatever is asked."""
        self.routes[path_of(target)] = lambda _: response

    def add_file(self, target: str, headers: Sequence[str], body: bytes) -> None:
        """Serves `body` as a store does, single byte ranges included."""
        headers = [*headers, "Accept-Ranges: bytes"]

        def route(request: dict[str, str]) -> Response:
            wanted = re.fullmatch(r"bytes=(\d+)-(\d*)", request.get("range", ""))
            if not wanted:
                return Response(200, headers, body)
            first, last = int(wanted[1]), min(int(wanted[2] or len(body)), len(body) - 1)
            if first > last:
                return Response(416, [f"Content-Range: bytes */{len(body)}"], b"")
            content_range = f"Content-Range: bytes {first}-{last}/{len(body)}"
            return Response(206, [*headers, content_range], body[first : last + 1])

        self.routes[path_of(target)] = route


def path_of(target: str) -> str:
    return target.partition("?")[0]


class _Handler(socketserver.StreamRequestHandler):
    disable_nagle_algorithm = True
    server: Origin

    def handle(self) -> None:
        with contextlib.suppress(OSError):  # Browsers hang up on downloads and media.
            request_line, fields = self.rfile.readline().decode("latin-1").split(), {}
            while line := self.rfile.readline().strip():
                name, _, value = line.decode("latin-1").partition(":")
                fields[name.lower()] = value.strip()
            if len(request_line) == 3:
                self._answer(request_line[0], path_of(request_line[1]), fields)

    def _answer(self, method: str, path: str, fields: dict[str, str]) -> None:
        self.server.requested.add(path)
        route = self.server.routes.get(path)
        status, headers, body = route(fields) if route else Response(204, [], b"")
        length = [] if status in (204, 304) else [f"Content-Length: {len(body)}"]
        lines = [f"HTTP/1.1 {status} Status", *headers, *length, "Connection: close", "", ""]
        self.wfile.write("\r\n".join(lines).encode("latin-1") + (b"" if method == "HEAD" else body))
