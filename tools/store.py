"""A real MinIO on loopback, and a relay in front of it that can hold, change or lose any exchange."""

import contextlib
import http.client
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

import boto3  # type: ignore[import-untyped]
from botocore.auth import S3SigV4Auth  # type: ignore[import-untyped]
from botocore.awsrequest import AWSRequest  # type: ignore[import-untyped]
from botocore.credentials import Credentials  # type: ignore[import-untyped]

from .lab import HOST, START_SECONDS, LabError, Server, free_port, program

KEY_ID, SECRET = "testkey", "testsecret123"
# All that sniffgate needs in its environment.
KEYS = {"AWS_ACCESS_KEY_ID": KEY_ID, "AWS_SECRET_ACCESS_KEY": SECRET}


@dataclass
class Answer:
    """Names are in lower case, and each character of a value stands for one byte."""

    status: int
    fields: dict[str, str]
    body: bytes = b""


@dataclass
class Request:
    method: str
    target: str
    fields: dict[str, str]
    body: bytes = b""

    @property
    def is_write(self) -> bool:
        """Whether it stores an object: as a copy, as an upload, or as the end of one in parts."""
        return (self.method, "uploadId=" in self.target) in [("PUT", False), ("POST", True)]

    @property
    def name(self) -> str:
        """The last segment of its path."""
        return self.target.partition("?")[0].rpartition("/")[2]


class Store:
    def __init__(self, address: str) -> None:
        self.address, self.url = address, f"http://{address}"
        keys = {name.lower(): value for name, value in KEYS.items()}
        self.client: Any = boto3.client("s3", endpoint_url=self.url, region_name="us-east-1", **keys)

    def send(self, request: Request) -> Answer:
        """Sends it just as it is. A signature holds as long as its `Host` does."""
        with contextlib.closing(http.client.HTTPConnection(self.address, timeout=60)) as connection:
            connection.request(request.method, request.target, request.body, request.fields)
            response = connection.getresponse()
            fields = {name.lower(): value for name, value in response.getheaders()}
            return Answer(response.status, fields, response.read())

    def ask(self, method: str, target: str, fields: Mapping[str, str] = {}, body: bytes = b"") -> Answer:
        """Signs and sends what boto3 would refuse or respell. Values go as UTF-8."""
        signed = AWSRequest(method, self.url + target, dict(fields), body)
        S3SigV4Auth(Credentials(KEY_ID, SECRET), "s3", "us-east-1").add_auth(signed)
        as_bytes = {name: value.encode().decode("latin-1") for name, value in signed.headers.items()}
        return self.send(Request(method, target, as_bytes, body))


@contextlib.contextmanager
def minio(settings: Mapping[str, str] = {}) -> Iterator[Store]:
    port = free_port()
    with tempfile.TemporaryDirectory(prefix="minio-") as home:
        argv = [
            program("minio"),
            "server",
            "--address",
            f"{HOST}:{port}",
            "--certs-dir",
            home,
            f"{home}/data",
        ]
        variables = {"HOME": home, "MINIO_ROOT_USER": KEY_ID, "MINIO_ROOT_PASSWORD": SECRET, **settings}
        variables |= dict.fromkeys(["MINIO_UPDATE", "MINIO_BROWSER", "MINIO_CALLHOME_ENABLE"], "off")
        with Server(argv, port, variables) as server:
            store, deadline = Store(server.address), time.monotonic() + START_SECONDS
            while store.ask("GET", "/").status != 200:
                if time.monotonic() > deadline:
                    raise LabError(f"MinIO did not get ready: {server.output()}")
                time.sleep(0.1)
            yield store


@contextlib.contextmanager
def relay(answer: Callable[[Request], Answer | None]) -> Iterator[str]:
    """Gives the URL of a server that sends what `answer` returns. For None it closes the connection."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def relay(self) -> None:
            fields = {name.lower(): value for name, value in self.headers.items()}
            body = self.rfile.read(int(fields.get("content-length", 0)))
            reply = answer(Request(self.command, self.path, fields, body))
            if reply is None:
                self.close_connection = True
                return
            reply.fields.pop("transfer-encoding", None)
            if self.command != "HEAD":
                reply.fields["content-length"] = str(len(reply.body))
            self.send_response_only(reply.status)
            for name, value in reply.fields.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(reply.body)

        def handle(self) -> None:
            with contextlib.suppress(ConnectionError):  # The client was killed.
                super().handle()

        do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = relay

    with ThreadingHTTPServer((HOST, 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://{HOST}:{server.server_port}"
        finally:
            server.shutdown()
