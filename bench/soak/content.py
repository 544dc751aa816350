"""The bytes that are sent. A path says which, so that one response's bytes in another show."""

import hashlib
import random

NOISE = random.Random(0).randbytes(8 << 20)
# The beginning of a file that no route with `allow` admits.
PAGE = b"<!DOCTYPE html><script>alert(1)</script>"


def content(path: str) -> bytes:
    """What a path stands for that ends in `/START/SIZE`."""
    start, size = map(int, path.split("/")[-2:])
    return NOISE[start : start + size]


def checksum(body: bytes) -> bytes:
    return hashlib.sha256(body).hexdigest().encode()
