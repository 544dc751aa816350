"""Ten minutes of mixed traffic, with reloads and an origin that dies and returns.

Needs curl with HTTP/2, and openssl. Exits with 1 if a whole body has the wrong checksum, a request fails
while both origins are up, or the proxy ends with more descriptors or much more memory than after a warm-up.
"""

import argparse
import contextlib
import hashlib
import http.client
import http.server
import random
import signal
import socket
import struct
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tools.lab import HOST, LabError, Server, free_port, make_certificate, prepare_process, program, sniffgate

NOISE = random.Random(0).randbytes(8 << 20)
SIZES = [0, 300, 4000, 20_000, 70_000, 600_000, 5 << 20]
WARM_UP_SECONDS = 30
# What the allocator may keep, in KiB.
MEMORY_SLACK = 4 << 10
CONFIG = """
workers = 2
[[listener]]
address = "{host}:{plain}"
[[listener]]
address = "{host}:{tls}"
certificate = "certificate.pem"
key = "key.pem"
[[route]]
upstream = ["{host}:{origins[0]}", "{host}:{origins[1]}"]
upload = {{ max_size = "8MiB" }}
[timeouts]
idle = "20s"
"""


def some_path() -> str:
    return f"/{random.choice(['length', 'chunked'])}/{random.randrange(1 << 20)}/{random.choice(SIZES)}"


def content(path: str) -> bytes:
    """What a path stands for, so that one response's bytes in another show."""
    start, size = map(int, path.split("/")[2:])
    return NOISE[start : start + size]


def checksum(body: bytes) -> bytes:
    return hashlib.sha256(body).hexdigest().encode()


class Origin(http.server.BaseHTTPRequestHandler):
    """Answers a GET with the path's content, and a PUT with the checksum of what came."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        body = content(self.path)
        if self.path.startswith("/length"):
            return self.answer(body)
        self.wfile.write(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n")
        for chunk in (body[start : start + 30_000] for start in range(0, len(body), 30_000)):
            self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
        self.wfile.write(b"0\r\n\r\n")

    def do_PUT(self) -> None:
        self.answer(checksum(self.rfile.read(int(self.headers["Content-Length"]))))

    def answer(self, body: bytes) -> None:
        self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body))


class Clients:
    """Each method is one visit. It raises `OSError` or `HTTPException` if a request fails."""

    def __init__(self, directory: Path, plain: int, tls: int) -> None:
        self.directory, self.plain, self.tls = directory, plain, tls
        self.whole_bodies: list[int] = []

    def verify(self, path: str, body: bytes, expected: bytes) -> None:
        if body != expected:
            raise LabError(f"{path}: a whole body of {len(body)} bytes has the wrong checksum")
        self.whole_bodies.append(len(body))

    def http1(self, *, pause: float = 0) -> None:
        with contextlib.closing(http.client.HTTPConnection(HOST, self.plain, timeout=60)) as connection:
            for _ in range(5):
                path, is_upload = some_path(), random.random() < 0.3
                connection.request("PUT" if is_upload else "GET", path, content(path) if is_upload else None)
                response, body = connection.getresponse(), b""
                if response.status != 200:
                    raise http.client.HTTPException(f"status {response.status}")
                while piece := response.read(200_000):
                    body += piece
                    time.sleep(pause)
                if response.length:
                    raise http.client.IncompleteRead(b"", response.length)
                self.verify(path, body, checksum(content(path)) if is_upload else content(path))
                # Sometimes for long enough to be parked.
                time.sleep(random.choice([0, 0, 0.1]))

    def slow_http1(self) -> None:
        self.http1(pause=0.05)

    def curl(self, *arguments: str, stdin: bytes = b"") -> bytes:
        argv = [program("curl"), "-q", "--noproxy", "*", "--http2", "--fail", "--fail-early", "-sS"]
        argv += ["--cacert", str(self.directory / "certificate.pem"), *arguments]
        argv += ["--resolve", f"localhost:{self.tls}:{HOST}"]
        done = subprocess.run(argv, input=stdin, capture_output=True, check=False)
        if done.returncode:
            raise http.client.HTTPException(done.stderr.decode(errors="replace"))
        return done.stdout

    def url(self, path: str) -> str:
        return f"https://localhost:{self.tls}{path}"

    def http2(self) -> None:
        paths = [some_path() for _ in range(6)]
        with tempfile.TemporaryDirectory() as folder:
            pairs = [("-o", f"{folder}/{index}", self.url(path)) for index, path in enumerate(paths)]
            rate = random.choice(["0", "2M"])
            self.curl("--parallel", "--limit-rate", rate, *(word for pair in pairs for word in pair))
            for index, path in enumerate(paths):
                self.verify(path, Path(folder, str(index)).read_bytes(), content(path))
        answer = self.curl("-X", "PUT", "--data-binary", "@-", self.url(paths[0]), stdin=content(paths[0]))
        self.verify(paths[0], answer, checksum(content(paths[0])))

    def vanishing(self) -> None:
        """Leaves in the middle of a head, a download or an upload, by a close or a reset."""
        large = f"/length/0/{SIZES[-1]}"
        requests = [
            "GET /length",
            f"GET {large} HTTP/1.1\r\nHost: a\r\n\r\n",
            f"PUT {large} HTTP/1.1\r\nHost: a\r\nContent-Length: {SIZES[-1]}\r\n\r\n{'a' * 90_000}",
        ]
        for request in requests:
            with socket.create_connection((HOST, self.plain), 60) as client:
                client.sendall(request.encode())
                time.sleep(random.random() / 5)
                client.setsockopt(
                    socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", random.randrange(2), 0)
                )
        with contextlib.suppress(http.client.HTTPException):
            self.curl("--limit-rate", "100K", "--max-time", "0.5", self.url(large))


class Soak:
    def __init__(self, stack: contextlib.ExitStack, directory: Path, binary: str) -> None:
        self.stack = stack
        self.outages: list[tuple[float, float]] = []
        self.counts: Counter[str] = Counter()
        plain, tls, *self.origin_ports = (free_port() for _ in range(4))
        self.clients = Clients(directory, plain, tls)
        self.mortal_origin = [self.start_origin(port) for port in self.origin_ports][-1]
        make_certificate(directory)
        config = directory / "sniffgate.toml"
        config.write_text(CONFIG.format(host=HOST, plain=plain, tls=tls, origins=self.origin_ports))
        self.proxy = stack.enter_context(Server([binary, "serve", "--config", str(config)], tls))

    def start_origin(self, port: int) -> Server:
        argv = [sys.executable, "-m", "bench.soak", "--origin", str(port)]
        return self.stack.enter_context(Server(argv, port))

    def visit_until(self, end: float, visit: Callable[[], None]) -> None:
        while (began := time.monotonic()) < end:
            try:
                visit()
            except (OSError, http.client.HTTPException) as error:
                if not any(down <= time.monotonic() and began <= up for down, up in self.outages):
                    raise LabError(f"{visit.__name__} failed with both origins up: {error}") from error
                self.counts["visits cut by the origin's death"] += 1

    def disturb_until(self, end: float) -> None:
        while time.monotonic() + 10 < end:
            time.sleep(4)
            self.proxy.process.send_signal(signal.SIGHUP)
            time.sleep(4)
            self.outages.append((time.monotonic(), time.monotonic() + 2))
            self.mortal_origin.process.kill()
            time.sleep(2)
            self.mortal_origin = self.start_origin(self.origin_ports[-1])
            self.counts.update(["reloads", "deaths"])

    def run(self, seconds: int) -> tuple[int, int]:
        """The proxy's resident KiB and its descriptors, once it has come to rest again."""
        end, clients = time.monotonic() + seconds, self.clients
        visits = [clients.http1, clients.http2, clients.vanishing] * 2 + [clients.slow_http1] * 20
        with ThreadPoolExecutor(len(visits) + 1) as pool:
            work = [pool.submit(self.visit_until, end, visit) for visit in visits]
            for job in [*work, pool.submit(self.disturb_until, end)]:
                job.result()
        time.sleep(25)
        return self.proxy.memory_kib(), self.proxy.open_files()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", help="the sniffgate to try (default: build this checkout's)")
    parser.add_argument("--seconds", type=int, default=600)
    parser.add_argument("--origin", type=int, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.origin:
        http.server.ThreadingHTTPServer.request_queue_size = 128
        return http.server.ThreadingHTTPServer((HOST, args.origin), Origin).serve_forever()
    prepare_process()
    with contextlib.ExitStack() as stack:
        soak = Soak(
            stack,
            Path(stack.enter_context(tempfile.TemporaryDirectory())),
            sniffgate(args.program, release=True),
        )
        before, after = soak.run(WARM_UP_SECONDS), soak.run(args.seconds)
    bodies = soak.clients.whole_bodies
    print(f"{len(bodies)} whole bodies, {sum(bodies) >> 20} MiB, all right; {dict(soak.counts)}")
    print(f"memory {before[0]} -> {after[0]} KiB; descriptors {before[1]} -> {after[1]}")
    if after[0] > before[0] + MEMORY_SLACK or after[1] > before[1]:
        raise LabError("the proxy did not end where it began")


if __name__ == "__main__":
    try:
        main()
    except (LabError, OSError) as error:
        sys.exit(f"error: {error}")
