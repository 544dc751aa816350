#!/usr/bin/env python3
"""What slow and stalled clients cost, beside nginx in the same run.

Needs nginx and openssl. Memory is the growth of the resident set; the kernel's socket buffers come on top.
With --slow-link it instead reads 60 downloads over one HTTP/2 connection at 2 Mbit/s for five minutes, and
exits with 1 if any is reset.
"""

import argparse
import contextlib
import socket
import ssl
import struct
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from lab import HOST, BenchError, Server, prepare_process, release_build
from peers import Bench

DATA, HEADERS, RST_STREAM, SETTINGS, GOAWAY, WINDOW_UPDATE = 0, 1, 3, 4, 7, 8
# Chromium's windows.
STREAM_WINDOW, CONNECTION_WINDOW = 6 << 20, 15 << 20
LINK_BYTES_PER_SECOND = 250_000
LINK_SECONDS = 300


def connect(server: Server, protocol: str | None = None) -> socket.socket:
    """A connection with a small receive buffer. With a `protocol`, under TLS."""
    client = socket.socket()
    client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 64 << 10)
    client.settimeout(30)
    client.connect((HOST, server.port))
    if not protocol:
        return client
    context = ssl.create_default_context(cafile=server.log.parent / "certificate.pem")
    context.check_hostname = False
    context.set_alpn_protocols([protocol])
    return context.wrap_socket(client)


def frame(kind: int, flags: int, stream: int, payload: bytes = b"") -> bytes:
    return len(payload).to_bytes(3) + struct.pack(">BBI", kind, flags, stream) + payload


def grant(stream: int, size: int) -> bytes:
    return frame(WINDOW_UPDATE, 0, stream, size.to_bytes(4))


def http2_downloads(server: Server, path: bytes, count: int) -> socket.socket:
    client = connect(server, "h2")
    # GET, https, an authority, and the path.
    head = b"\x82\x87\x01\x01a\x04" + bytes([len(path)]) + path
    client.sendall(
        b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"
        + frame(SETTINGS, 0, 0, struct.pack(">HI", 4, STREAM_WINDOW))
        + grant(0, CONNECTION_WINDOW)
        + b"".join(frame(HEADERS, 5, 1 + 2 * index, head) for index in range(count))
    )
    return client


def http1_download(server: Server, protocol: str | None) -> socket.socket:
    client = connect(server, protocol)
    client.sendall(b"GET /16MiB HTTP/1.1\r\nHost: a\r\n\r\n")
    return client


def http1_upload(server: Server) -> socket.socket:
    client = connect(server)
    client.sendall(b"PUT /4MiB HTTP/1.1\r\nHost: a\r\nContent-Length: 4194304\r\n\r\n" + bytes(1 << 20))
    return client


# Whether the listener has TLS, how many clients, and how to make one.
CROWDS: dict[str, tuple[bool, int, Callable[[Server], socket.socket]]] = {
    "an idle HTTP/2 connection, TLS": (True, 1000, lambda server: http2_downloads(server, b"/1KiB", 1)),
    "a stalled download": (False, 1000, lambda server: http1_download(server, None)),
    "a stalled download, TLS": (True, 1000, lambda server: http1_download(server, "http/1.1")),
    "a stalled upload": (False, 500, http1_upload),
    "128 stalled HTTP/2 downloads": (True, 10, lambda server: http2_downloads(server, b"/16MiB", 128)),
}


def kib_for_each(bench: Bench, proxy: str, crowd: str) -> float:
    tls, count, make_client = CROWDS[crowd]
    with bench.start(proxy, tls=tls) as server, contextlib.ExitStack() as clients:
        before = server.memory_kib("VmRSS")
        for _ in range(count):
            clients.enter_context(make_client(server))
        time.sleep(3)
        return (server.memory_kib("VmRSS") - before) / count


def slow_link(bench: Bench) -> None:
    with bench.start("sniffgate", tls=True) as server, http2_downloads(server, b"/8MiB", 60) as client:
        link, began = client.makefile("rb"), time.monotonic()
        received = dict.fromkeys(range(1, 120, 2), 0)
        while (elapsed := time.monotonic() - began) < LINK_SECONDS:
            time.sleep(max(0, sum(received.values()) / LINK_BYTES_PER_SECOND - elapsed))
            head = link.read(9)
            if len(head) < 9 or head[3] in (RST_STREAM, GOAWAY):
                raise BenchError(f"a download was cut after {elapsed:.0f} s: {head!r}")
            kind, flags, stream = struct.unpack(">BBI", head[3:])
            length = len(link.read(int.from_bytes(head[:3])))
            if kind == SETTINGS and not flags:
                client.sendall(frame(SETTINGS, 1, 0))
            if kind == DATA and length:
                received[stream] += length
                client.sendall(grant(0, length) + grant(stream, length))
        least, most = min(received.values()) >> 10, max(received.values()) >> 10
        print(f"60 downloads, {LINK_SECONDS} s, no reset; each got from {least} to {most} KiB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", help="the sniffgate to measure (default: build this checkout's)")
    parser.add_argument("--slow-link", action="store_true")
    args = parser.parse_args()
    prepare_process()
    with contextlib.ExitStack() as stack:
        directory = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        bench = Bench(stack, directory, release_build(args.program))
        if args.slow_link:
            return slow_link(bench)
        for crowd in CROWDS:
            ours, theirs = (kib_for_each(bench, proxy, crowd) for proxy in ("sniffgate", "nginx"))
            print(f"{crowd:<32} {ours:.0f} KiB, {ours / theirs:.2f} of nginx's {theirs:.0f}", flush=True)


if __name__ == "__main__":
    try:
        main()
    except (BenchError, OSError) as error:
        sys.exit(f"error: {error}")
