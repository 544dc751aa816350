"""An HTTP origin on 127.0.0.1 that sends header lines exactly as given, however malformed."""

import contextlib
import socketserver
import threading
from collections.abc import Sequence
from typing import NamedTuple


class Response(NamedTuple):
    """`headers` are whole lines, sent as Latin-1. The origin adds Content-Length."""

    status: int
    headers: Sequence[str]
    body: bytes


class Origin(socketserver.ThreadingTCPServer):
    """Serves `responses` by path for the length of a `with` block, and 204 for any other path."""

    daemon_threads = True
    block_on_close = False
    request_queue_size = 128

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.responses: dict[str, Response] = {}
        self.requested: set[str] = set()
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()


class _Handler(socketserver.StreamRequestHandler):
    disable_nagle_algorithm = True
    server: Origin

    def handle(self) -> None:
        with contextlib.suppress(OSError):  # Browsers hang up on downloads and media.
            request_line = self.rfile.readline().decode("latin-1").split()
            while self.rfile.readline().strip():
                pass
            if len(request_line) == 3:
                self._answer(request_line[1])

    def _answer(self, path: str) -> None:
        self.server.requested.add(path)
        status, headers, body = self.server.responses.get(path, Response(204, [], b""))
        length = [] if status in (204, 304) else [f"Content-Length: {len(body)}"]
        lines = [f"HTTP/1.1 {status} Status", *headers, *length, "Connection: close", "", ""]
        self.wfile.write("\r\n".join(lines).encode("latin-1") + body)
