"""Replaces the proxy again and again with --take-over, under HTTP/1 and HTTP/2 load, with every core busy.

In every fifth upgrade the clients are also stopped for a second, as on a machine that is badly overloaded. No
client sends a request twice, unless a GOAWAY says that it was not looked at. Needs curl with HTTP/2, and
openssl. Exits with 1 if a request fails, or a replaced process does not exit with 0.
"""

import argparse
import contextlib
import http.client
import itertools
import os
import random
import select
import signal
import socket
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from tools import http2, runner
from tools.lab import HOST, LabError, Server, free_port, make_certificate, sniffgate

from .soak import origin
from .soak.clients import PATIENCE, Clients, curl
from .soak.content import checksum, content

STREAMS = 8
CONFIG = """
workers = 2
admin = "{host}:{admin}"
[[listener]]
address = "{host}:{plain}"
[[listener]]
address = "{host}:{tls}"
certificate = "certificate.pem"
key = "key.pem"
[[route]]
upstream = "{host}:{upstream}"
"""
# It ends with its parent, so that it cannot outlive a run that is killed.
SPIN = "import os\nparent = os.getppid()\nwhile os.getppid() == parent: pass"


class Request:
    def __init__(self, size: int = 4000) -> None:
        self.path = f"/length/{random.randrange(1 << 20)}/{size}"
        self.method = random.choice(["GET", "PUT"])
        self.body = content(self.path) if self.method == "PUT" else b""
        self.answer = checksum(self.body) if self.method == "PUT" else content(self.path)


def verify(path: str, body: bytes, expected: bytes) -> None:
    if body != expected:
        raise LabError(f"{path}: a whole body of {len(body)} bytes is wrong")


# Each load makes requests for ever, and says after each few how many. It raises if one fails.
Load = Callable[[Clients], Iterator[int]]


def http1(clients: Clients, *, keeps_alive: bool = True) -> Iterator[int]:
    connection = http.client.HTTPConnection(HOST, clients.plain, timeout=PATIENCE)
    while True:
        # As every pool does, it drops a connection that the server has closed.
        if connection.sock and (not keeps_alive or select.select([connection.sock], [], [], 0)[0]):
            connection.close()
        request = Request(random.choice([300, 70_000]))
        connection.request(request.method, request.path, request.body or None)
        verify(request.path, connection.getresponse().read(), request.answer)
        yield 1


def http2_by_hand(clients: Clients) -> Iterator[int]:
    waiting: list[Request] = []
    while True:
        with socket.create_connection((HOST, clients.plain), PATIENCE) as connection:
            connection.sendall(http2.preface(1 << 30, 1 << 30))
            yield from http2_connection(connection, waiting)


def http2_connection(connection: socket.socket, waiting: list[Request]) -> Iterator[int]:
    """Ends after a GOAWAY, and leaves in `waiting` the requests that came after its last stream."""
    reader, numbers, is_going_away = connection.makefile("rb"), itertools.count(1, 2), False
    while not is_going_away:
        waiting += [Request() for _ in range(STREAMS - len(waiting))]
        streams = {next(numbers): (request, bytearray()) for request in waiting}
        waiting.clear()
        frames = b""
        for stream, (request, _) in streams.items():
            fields = [("content-length", str(len(request.body)))]
            frames += http2.headers(stream, request.path, request.method, fields, end=not request.body)
            frames += http2.frame(http2.DATA, http2.END_STREAM, stream, request.body) if request.body else b""
        connection.sendall(frames)
        while streams:
            if not (frame := http2.read_frame(reader)):
                raise LabError(f"the connection closed with {len(streams)} streams open")
            kind, flags, stream, payload = frame
            if kind in (http2.SETTINGS, http2.PING) and not flags & http2.ACK:
                with contextlib.suppress(OSError):  # What has arrived is still read.
                    connection.sendall(http2.frame(kind, http2.ACK, 0, payload * (kind == http2.PING)))
            elif kind == http2.GOAWAY:
                is_going_away, last = True, int.from_bytes(payload[:4])
                waiting += [streams.pop(unseen)[0] for unseen in list(streams) if unseen > last]
            elif kind == http2.RST_STREAM and stream in streams:
                raise LabError("a stream was reset")
            elif kind == http2.DATA:
                request, body = streams[stream]
                body += payload
                if flags & http2.END_STREAM:
                    verify(request.path, bytes(streams.pop(stream)[1]), request.answer)
                    yield 1


def http2_by_curl(clients: Clients) -> Iterator[int]:
    """Over TLS, one request after another on one connection."""
    while True:
        paths = [Request().path for _ in range(5 * STREAMS)]
        done = curl("--fail", "--fail-early", *clients.curl_options(), *map(clients.url, paths))
        if done.returncode:
            raise LabError(done.stderr.decode(errors="replace"))
        verify(paths[0], done.stdout, b"".join(map(content, paths)))
        yield len(paths)


LOADS: dict[str, Load] = {
    "http1": http1,
    "http1-once": lambda clients: http1(clients, keeps_alive=False),
    "http2": http2_by_hand,
    "http2-curl": http2_by_curl,
}


def make_load(name: str, clients: Clients) -> None:
    """Prints a dot for each request that went well, and a line for each failure."""
    while True:
        try:
            for count in LOADS[name](clients):
                print("." * count, end="", flush=True)
        except (OSError, http.client.HTTPException, LabError) as error:
            print(f"\nFAILED {error!r}", flush=True)


def wait_for(what: str, has_happened: Callable[[], bool]) -> None:
    end = time.monotonic() + PATIENCE
    while not has_happened():
        if time.monotonic() > end:
            raise LabError(f"waited in vain for {what}")
        time.sleep(0.02)


class Run:
    def __init__(self, stack: contextlib.ExitStack, binary: str) -> None:
        self.stack = stack
        directory = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        plain, tls, admin, upstream = (free_port() for _ in range(4))
        make_certificate(directory)
        config = directory / "sniffgate.toml"
        config.write_text(CONFIG.format(host=HOST, plain=plain, tls=tls, admin=admin, upstream=upstream))
        self.serve = [binary, "serve", "--take-over", "--config", str(config)]
        stack.enter_context(Server(origin.command(upstream), upstream))
        self.proxies = [stack.enter_context(Server(self.serve, tls))]
        load = [sys.executable, "-m", "bench.upgrades", "--load"]
        self.loads = {name: self.start([*load, name, str(directory), str(plain), str(tls)]) for name in LOADS}

    def start(self, argv: list[str]) -> Server:
        server = Server(argv, 0)
        self.stack.callback(server.stop)
        return server

    def signal_loads(self, number: int) -> None:
        for load in self.loads.values():
            os.killpg(load.process.pid, number)

    def await_requests(self) -> None:
        before = {load: len(load.output()) for load in self.loads.values()}
        wait_for("requests", lambda: all(len(load.output()) > size for load, size in before.items()))

    def upgrade(self, *, stops_clients: bool) -> None:
        old = self.proxies[-1]
        if stops_clients:
            self.signal_loads(signal.SIGSTOP)
        self.proxies.append(self.start(self.serve))
        wait_for("a handover", lambda: "replaced" in old.output())
        if stops_clients:
            time.sleep(1)
            self.signal_loads(signal.SIGCONT)


def main() -> None:
    parser = runner.arguments(__doc__)
    parser.add_argument("--upgrades", type=int, default=100)
    parser.add_argument("--load", nargs=4, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.load:
        name, directory, plain, tls = args.load
        return make_load(name, Clients(Path(directory), int(plain), int(tls)))
    with contextlib.ExitStack() as stack:
        run = Run(stack, sniffgate(args.program))
        for _ in os.sched_getaffinity(0):
            run.start([sys.executable, "-c", SPIN])
        for number in range(args.upgrades):
            run.await_requests()
            # Otherwise each upgrade would find the slowest load between two connections.
            time.sleep(random.uniform(0, 0.3))
            run.upgrade(stops_clients=number % 5 == 4)
        statuses = {old.process.wait(PATIENCE) for old in run.proxies[:-1]}
        run.await_requests()
        if panic := next(filter(None, map(Server.panic, run.proxies)), None):
            raise LabError(panic)
        outputs = {name: load.output().splitlines() for name, load in run.loads.items()}
    failures = 0
    for name, lines in outputs.items():
        failed = [line for line in lines if line.strip(".")]
        done = sum(len(line) for line in lines if not line.strip("."))
        print(
            f"{name}: {done} requests went well, and there were {len(failed)} failures",
            *failed[:3],
            sep="\n  ",
        )
        failures += len(failed)
    print(f"{args.upgrades} upgrades, at a load average of {os.getloadavg()[0]:.1f}")
    if failures or statuses != {0}:
        raise LabError(f"{failures} failures; the replaced processes exited with {sorted(statuses)}")


if __name__ == "__main__":
    runner.call(main)
