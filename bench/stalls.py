"""What slow and stalled clients cost, beside nginx in the same run.

Needs nginx and openssl. Memory is the growth of the resident set; the kernel's socket buffers come on top.
With --slow-link it instead reads 60 downloads over one HTTP/2 connection at 2 Mbit/s for five minutes, and
exits with 1 if any is reset.
"""

import contextlib
import socket
import ssl
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from tools import runner
from tools.http2 import (
    ACK,
    CHROMIUM_WINDOWS,
    DATA,
    GOAWAY,
    RST_STREAM,
    SETTINGS,
    frame,
    grant,
    headers,
    preface,
    read_frame,
)
from tools.lab import HOST, LabError, Server, sniffgate

from .peers import Bench

LINK_BYTES_PER_SECOND = 250_000
LINK_SECONDS = 300


def connect(bench: Bench, server: Server, protocol: str | None = None) -> socket.socket:
    """A connection with a small receive buffer. With a `protocol`, under TLS."""
    client = socket.socket()
    client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 64 << 10)
    client.settimeout(30)
    client.connect((HOST, server.port))
    if not protocol:
        return client
    context = ssl.create_default_context(cafile=bench.directory / "certificate.pem")
    context.check_hostname = False
    context.set_alpn_protocols([protocol])
    return context.wrap_socket(client)


def http2_downloads(bench: Bench, server: Server, path: str, count: int) -> socket.socket:
    client = connect(bench, server, "h2")
    requests = b"".join(headers(1 + 2 * index, path, scheme="https") for index in range(count))
    client.sendall(preface(*CHROMIUM_WINDOWS) + requests)
    return client


def http1_download(bench: Bench, server: Server, protocol: str | None) -> socket.socket:
    client = connect(bench, server, protocol)
    client.sendall(b"GET /16MiB HTTP/1.1\r\nHost: a\r\n\r\n")
    return client


def http1_upload(bench: Bench, server: Server) -> socket.socket:
    client = connect(bench, server)
    client.sendall(b"PUT /4MiB HTTP/1.1\r\nHost: a\r\nContent-Length: 4194304\r\n\r\n" + bytes(1 << 20))
    return client


# Whether the listener has TLS, how many clients, and how to make one.
CROWDS: dict[str, tuple[bool, int, Callable[[Bench, Server], socket.socket]]] = {
    "an idle HTTP/2 connection, TLS": (True, 1000, partial(http2_downloads, path="/1KiB", count=1)),
    "a stalled download": (False, 1000, partial(http1_download, protocol=None)),
    "a stalled download, TLS": (True, 1000, partial(http1_download, protocol="http/1.1")),
    "a stalled upload": (False, 500, http1_upload),
    "128 stalled HTTP/2 downloads": (True, 10, partial(http2_downloads, path="/16MiB", count=128)),
}


def kib_for_each(bench: Bench, proxy: str, crowd: str) -> float:
    tls, count, make_client = CROWDS[crowd]
    with bench.start(proxy, tls=tls) as server, contextlib.ExitStack() as clients:
        before = server.memory_kib()
        for _ in range(count):
            clients.enter_context(make_client(bench, server))
        time.sleep(3)
        return (server.memory_kib() - before) / count


def slow_link(bench: Bench) -> None:
    with bench.start("sniffgate", tls=True) as server, http2_downloads(bench, server, "/8MiB", 60) as client:
        link, began = client.makefile("rb"), time.monotonic()
        received = dict.fromkeys(range(1, 120, 2), 0)
        while (elapsed := time.monotonic() - began) < LINK_SECONDS:
            time.sleep(max(0, sum(received.values()) / LINK_BYTES_PER_SECOND - elapsed))
            arrived = read_frame(link)
            if not arrived or arrived.kind in (RST_STREAM, GOAWAY):
                raise LabError(f"a download was cut after {elapsed:.0f} s: {arrived or 'a close'}")
            kind, flags, stream, payload = arrived
            if kind == SETTINGS and not flags:
                client.sendall(frame(SETTINGS, ACK, 0))
            if kind == DATA and (length := len(payload)):
                received[stream] += length
                client.sendall(grant(0, length) + grant(stream, length))
        least, most = min(received.values()) >> 10, max(received.values()) >> 10
        print(f"60 downloads, {LINK_SECONDS} s, no reset; each got from {least} to {most} KiB")


def main() -> None:
    parser = runner.arguments(__doc__)
    parser.add_argument("--slow-link", action="store_true")
    args = parser.parse_args()
    with contextlib.ExitStack() as stack:
        directory = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        bench = Bench(stack, directory, sniffgate(args.program, release=True))
        if args.slow_link:
            return slow_link(bench)
        for crowd in CROWDS:
            ours, theirs = (kib_for_each(bench, proxy, crowd) for proxy in ("sniffgate", "nginx"))
            print(f"{crowd:<32} {ours:.0f} KiB, {ours / theirs:.2f} of nginx's {theirs:.0f}", flush=True)


if __name__ == "__main__":
    runner.call(main)
