"""The origin, as a process of its own so that it can be killed. Its argument is its port."""

import http.server
import sys

from tools.lab import HOST

from .content import PAGE, checksum, content

ALARM = "a forbidden upload reached the origin whole"


class Handler(http.server.BaseHTTPRequestHandler):
    """Answers a GET with the path's content or a redirect, and an upload with the checksum of what came."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        if self.path.startswith("/redirect"):
            return self.answer(b"", f"X-Accel-Redirect: {self.path.replace('redirect', 'internal')}\r\n")
        body = content(self.path)
        if self.path.startswith("/length"):
            return self.answer(body)
        self.wfile.write(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n")
        for chunk in (body[start : start + 30_000] for start in range(0, len(body), 30_000)):
            self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
        self.wfile.write(b"0\r\n\r\n")

    def do_PUT(self) -> None:
        length = int(self.headers["Content-Length"])
        body = self.rfile.read(length)
        if len(body) == length and PAGE in body:
            print(ALARM, flush=True)
        self.answer(checksum(body))

    do_POST = do_PUT

    def answer(self, body: bytes, fields: str = "") -> None:
        self.wfile.write(f"HTTP/1.1 200 OK\r\n{fields}Content-Length: {len(body)}\r\n\r\n".encode() + body)


def command(port: int) -> list[str]:
    return [sys.executable, "-m", __name__, str(port)]


if __name__ == "__main__":
    http.server.ThreadingHTTPServer.request_queue_size = 128
    http.server.ThreadingHTTPServer((HOST, int(sys.argv[1])), Handler).serve_forever()
