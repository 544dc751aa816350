"""The ways to send requests: HTTP/1 in the clear, and HTTP/2 over TLS, by clients that stay or vanish."""

import contextlib
import http.client
import json
import random
import socket
import struct
import subprocess
import tempfile
import time
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from tools.lab import HOST, program

PATIENCE = 60


@dataclass
class Request:
    """`status` is the right one, and `checksums` are those of the right bodies, or `None` if any will do."""

    target: str
    checksums: Container[bytes] | None
    status: int = 200
    method: str = "GET"
    fields: Mapping[str, str] = field(default_factory=dict)
    body: bytes = b""
    needs_origin: bool = False
    may_be_cut: bool = False


class Answer(NamedTuple):
    """`error` says why it is not whole. `status` is 0 if no head came."""

    status: int
    body: bytes = b""
    error: str | None = None


class Clients:
    """Each way sends its requests on one connection, for as long as the proxy keeps that open."""

    def __init__(self, directory: Path, plain: int, tls: int) -> None:
        self.directory, self.plain, self.tls = directory, plain, tls

    def http1(self, requests: Sequence[Request], *, pause: float = 0) -> Iterator[Answer]:
        with contextlib.closing(http.client.HTTPConnection(HOST, self.plain, timeout=PATIENCE)) as connection:
            for request in requests:
                status, body, error = 0, bytearray(), None
                try:
                    connection.request(request.method, request.target, request.body or None, request.fields)
                    response = connection.getresponse()
                    status = response.status
                    while piece := response.read(200_000):
                        body += piece
                        time.sleep(pause)
                    if response.length:
                        raise http.client.IncompleteRead(b"", response.length)
                except (OSError, http.client.HTTPException) as cause:
                    error = repr(cause)
                    connection.close()
                yield Answer(status, bytes(body), error)
                # Sometimes for long enough to be parked.
                time.sleep(random.choice([0, 0, 0.1]))

    def http2(self, requests: Sequence[Request], *options: str) -> Iterator[Answer]:
        """All at once. `options` are further ones for curl."""
        with tempfile.TemporaryDirectory() as folder:
            argv = ["--parallel"]
            for number, request in enumerate(requests):
                file = Path(folder, str(number))
                file.touch()
                argv += [*self.curl_options(), *options, "--write-out", "%{json}\n", "--output", str(file)]
                argv += [f"-H{name}: {value}" for name, value in request.fields.items()]
                if request.method != "GET":
                    file.with_suffix(".sent").write_bytes(request.body)
                    argv += ["--request", request.method, "--data-binary", f"@{file}.sent"]
                argv += [self.url(request.target), "--next"]
            reports = map(json.loads, curl(*argv[:-1]).stdout.splitlines())
            for report in sorted(reports, key=lambda report: report["urlnum"]):
                body = Path(folder, str(report["urlnum"])).read_bytes()
                yield Answer(report["response_code"], body, report["errormsg"])

    def vanish_http1(self, requests: Sequence[Request]) -> None:
        """Leaves each in the middle of its head, its upload or its download, by a close or a reset."""
        for request in requests:
            fields = {"Host": "localhost", "Content-Length": len(request.body), **request.fields}
            lines = "".join(f"{name}: {value}\r\n" for name, value in fields.items())
            head = f"{request.method} {request.target} HTTP/1.1\r\n{lines}\r\n".encode()
            with socket.create_connection((HOST, self.plain), PATIENCE) as client:
                client.sendall(head[:20] if random.random() < 0.1 else head + request.body[:90_000])
                time.sleep(random.random() / 5)
                linger = struct.pack("ii", random.randrange(2), 0)
                client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, linger)

    def vanish_http2(self, requests: Sequence[Request]) -> None:
        list(self.http2(requests, "--limit-rate", "100K", "--max-time", "0.5"))

    def curl_options(self) -> list[str]:
        """What each transfer needs, since `--next` forgets it."""
        trust = ["--cacert", str(self.directory / "certificate.pem")]
        address = ["--noproxy", "*", "--resolve", f"localhost:{self.tls}:{HOST}"]
        return ["--http2", "--max-time", str(PATIENCE), *trust, *address]

    def url(self, target: str) -> str:
        return f"https://localhost:{self.tls}{target}"


def curl(*arguments: str) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run([program("curl"), "-q", "-sS", *arguments], capture_output=True, check=False)
