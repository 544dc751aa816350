"""The clients of this folder's scripts. `minio.rs` gives them the store's address and keys."""

import os
from contextlib import closing
from http.client import HTTPConnection, HTTPMessage
from typing import Any, NamedTuple

import boto3  # type: ignore[import-untyped]
from botocore.config import Config  # type: ignore[import-untyped]

STORE, KEY_ID, SECRET = (os.environ[name] for name in ("STORE", "MINIO_ROOT_USER", "MINIO_ROOT_PASSWORD"))


def session(secret: str = SECRET) -> Any:
    return boto3.Session(KEY_ID, secret, region_name="us-east-1")


def s3(server: str, secret: str = SECRET, **config: object) -> Any:
    path_style = Config(signature_version="s3v4", s3={"addressing_style": "path"}, **config)
    return session(secret).client("s3", endpoint_url=f"http://{server}", config=path_style)


class Reply(NamedTuple):
    status: int
    headers: HTTPMessage
    body: bytes


def ask(server: str, line: str, headers: dict[str, str] | None = None, body: bytes | None = None) -> Reply:
    """Sends a request as it is written, with no signature or Content-Type of its own."""
    method, target = line.split()
    with closing(HTTPConnection(server, timeout=30)) as connection:
        connection.request(method, target, body, headers or {})
        response = connection.getresponse()
        return Reply(response.status, response.headers, response.read())
