"""What the fault cases share: an origin, the proxy, and bare clients. All end when the case does."""

import asyncio
import atexit
import contextlib
import os
import shutil
import socket
import struct
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, NoReturn

from tools import http2
from tools.http2 import Frame
from tools.lab import HOST, Server, free_port, prepare_process, program

BINARY = os.environ["SNIFFGATE"]
# The proxy's configuration is here, so a route's `root` is relative to it.
DIR = Path(tempfile.mkdtemp(prefix="fault-"))
atexit.register(shutil.rmtree, DIR, ignore_errors=True)
prepare_process()

# Answers a request, given its path and its whole head. A true result closes the connection.
Handler = Callable[[str, bytes, asyncio.StreamReader, asyncio.StreamWriter], Awaitable[bool | None]]


_programs: list[Server] = []


def finish(is_right: object, report: str) -> NoReturn:
    if panic := next(filter(None, map(Server.panic, _programs)), None):
        is_right, report = False, panic
    print(f"{'ok' if is_right else 'FAIL'}: {report}")
    sys.exit(0 if is_right else 1)


def zip_bytes(size: int) -> bytes:
    """A body whose type is settled by its first bytes."""
    return b"PK\3\4" * (size // 4)


def write_file(name: str, content: bytes) -> Path:
    path = DIR / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content)
    return path


def preloading(source: str) -> dict[str, str]:
    """The environment in which the functions of this C source replace those of the C library."""
    library = str(DIR / "preloaded.so")
    build = [program("cc"), "-shared", "-fPIC", "-o", library, "-x", "c", "-", "-ldl"]
    subprocess.run(build, input=source, text=True, check=True)
    return {"LD_PRELOAD": library}


def ok(length: int | None, label: str = "application/zip") -> bytes:
    """The head of a 200. Without a `length` it is chunked."""
    framing = "Transfer-Encoding: chunked" if length is None else f"Content-Length: {length}"
    return f"HTTP/1.1 200 OK\r\nContent-Type: {label}\r\n{framing}\r\n\r\n".encode()


async def _say_ok(_path: str, _head: bytes, _reader: object, writer: asyncio.StreamWriter) -> None:
    writer.write(ok(2) + b"ok")


class Origin:
    """Serves on a thread of its own, and counts its requests and its open connections."""

    def __init__(self, handle: Handler = _say_ok) -> None:
        self.open = self.requests = 0
        self._handle = handle
        loop = asyncio.new_event_loop()
        loop.set_exception_handler(lambda *_: None)  # A case ends with its handlers still running.
        server = loop.run_until_complete(
            asyncio.start_server(self._serve, HOST, 0, backlog=4096, limit=1 << 20)
        )
        self.port = server.sockets[0].getsockname()[1]
        self.address = f"{HOST}:{self.port}"
        threading.Thread(target=loop.run_forever, daemon=True).start()

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.open += 1
        with contextlib.suppress(OSError, asyncio.IncompleteReadError):
            while True:
                head = await reader.readuntil(b"\r\n\r\n")
                self.requests += 1
                if await self._handle(head.split()[1].decode(), head, reader, writer):
                    break
                await writer.drain()
        self.open -= 1
        writer.close()


class Program(Server):
    """`sniffgate serve` with these arguments, listening, and with at most 4 GiB of address space."""

    def __init__(
        self,
        arguments: Sequence[str],
        port: int,
        nofile: int | None = None,
        env: Mapping[str, str] | None = None,
    ) -> None:
        limits = [program("prlimit"), f"--as={4 << 30}", *([f"--nofile={nofile}"] if nofile else [])]
        super().__init__([*limits, BINARY, "serve", *arguments], port, env)
        atexit.register(self.stop)
        _programs.append(self)
        self.wait_until_listening()

    def connect(
        self, timeout: float = 5, rcvbuf: int | None = None, port: int | None = None
    ) -> socket.socket:
        client = socket.socket()
        if rcvbuf:
            client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, rcvbuf)
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        client.settimeout(timeout)
        client.connect((HOST, port or self.port))
        return client

    def timed_status(self, path: str, timeout: float, port: int | None = None) -> tuple[int, float]:
        """The status of one request on a new connection, and the seconds that it took."""
        with self.connect(timeout, port=port) as client:
            began = time.monotonic()
            client.sendall(request(path))
            return response(client).status, time.monotonic() - began


class Proxy(Program):
    """One worker, an admin port, and a route to `origin`. The configuration goes on with `toml`."""

    def __init__(
        self, origin: Origin, toml: str = "", nofile: int | None = None, env: Mapping[str, str] | None = None
    ) -> None:
        port, self.admin = free_port(), free_port()
        config = DIR / f"{port}.toml"
        config.write_text(
            f'workers = 1\nadmin = "{HOST}:{self.admin}"\n'
            f'[[listener]]\naddress = "{HOST}:{port}"\n'
            f'[[route]]\nupstream = "{origin.address}"\n{toml}\n'
        )
        super().__init__(["--config", str(config)], port, nofile, env)


def request(path: str, lines: str = "", method: str = "GET") -> bytes:
    return f"{method} {path} HTTP/1.1\r\nHost: test\r\n{lines}\r\n".encode()


def offer(client: socket.socket, data: bytes) -> None:
    """Sends bytes that the proxy is entitled to stop reading."""
    with contextlib.suppress(OSError):
        client.sendall(data)


class Response(NamedTuple):
    """The status is 0 if the connection closed or timed out before the end."""

    status: int
    body: bytes = b""


def response(client: socket.socket) -> Response:
    """Reads a response whose body, if it has one, has a Content-Length."""

    def more() -> bytes:
        if data := client.recv(1 << 20):
            return data
        raise ConnectionError

    try:
        data = b""
        while b"\r\n\r\n" not in data:
            data += more()
        head, _, start = data.partition(b"\r\n\r\n")
        _, has_length, rest = head.lower().partition(b"content-length:")
        length, body = int(rest.split()[0]) if has_length else 0, bytearray(start)
        while len(body) < length:
            body += more()
    except OSError:
        return Response(0)
    return Response(int(head.split()[1]), bytes(body))


class H2:
    """An HTTP/2 client by prior knowledge. It answers SETTINGS and PING whenever it reads."""

    def __init__(
        self,
        proxy: Program,
        window: int = http2.DEFAULT_WINDOW,
        connection_grant: int = 0,
        rcvbuf: int | None = None,
    ) -> None:
        self.socket, self.buffer, self.is_closed = proxy.connect(rcvbuf=rcvbuf), bytearray(), False
        # What it may still send on each stream. Stream 0 is the connection.
        self.credit = {0: http2.DEFAULT_WINDOW}
        self._initial_credit = http2.DEFAULT_WINDOW
        self.send(http2.preface(window, connection_grant))
        self.read_for(0.1)

    def send(self, data: bytes) -> None:
        self.socket.settimeout(10)
        offer(self.socket, data)

    def get(self, path: str, streams: int = 1) -> None:
        """Asks for `path` on the first so many streams."""
        self.send(b"".join(http2.headers(1 + 2 * index, path) for index in range(streams)))

    def upload(self, stream: int, size: int) -> int:
        """Sends as much of `size` as flow control allows, and says how much that was."""
        size = min(size, self.credit[0], self.credit.setdefault(stream, self._initial_credit))
        lengths = (min(http2.MAX_FRAME_SIZE, size - at) for at in range(0, size, http2.MAX_FRAME_SIZE))
        self.send(b"".join(http2.frame(http2.DATA, 0, stream, b"u" * length) for length in lengths))
        self.credit[0] -= size
        self.credit[stream] -= size
        return size

    def read_for(self, seconds: float) -> list[Frame]:
        return list(self.frames(seconds))

    def data(self, seconds: float) -> bytes:
        """The content that arrives in that time."""
        return b"".join(frame.payload for frame in self.frames(seconds) if frame.kind == http2.DATA)

    def frames(self, seconds: float) -> Iterator[Frame]:
        """What is in `buffer`, and what arrives in that time."""
        end = time.monotonic() + seconds
        while True:
            while len(self.buffer) >= 9 + (size := int.from_bytes(self.buffer[:3])):
                kind, flags, stream = struct.unpack(">BBI", self.buffer[3:9])
                frame = Frame(kind, flags, stream, bytes(self.buffer[9 : 9 + size]))
                del self.buffer[: 9 + size]
                self._note(frame)
                yield frame
            if self.is_closed or time.monotonic() >= end:
                return
            try:
                self.socket.settimeout(max(end - time.monotonic(), 0.001))
                data = self.socket.recv(1 << 18)
            except TimeoutError:
                return
            except OSError:
                data = b""
            self.buffer += data
            self.is_closed = not data

    def _note(self, frame: Frame) -> None:
        kind, flags, stream, payload = frame
        if kind == http2.PING and not flags & http2.ACK:
            self.send(http2.frame(kind, http2.ACK, 0, payload))
        elif kind == http2.SETTINGS and not flags & http2.ACK:
            self.send(http2.frame(kind, http2.ACK, 0))
            settings = dict(struct.iter_unpack(">HI", payload))
            self._initial_credit = settings.get(http2.INITIAL_WINDOW_SIZE, self._initial_credit)
        elif kind == http2.WINDOW_UPDATE:
            self.credit[stream] = self.credit.get(stream, self._initial_credit) + int.from_bytes(payload)
