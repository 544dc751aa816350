"""Repeatable test bodies."""

import random
import zlib

from tools.samples import sample

from .programs import run

_LETTERS = bytes(b"abcdefghijklmnopqrstuvwxyz"[i % 26] for i in range(256))


def text(size: int, seed: object = 0) -> bytes:
    """Random letters. Sent untyped, they keep a sniffer undecided for as long as possible."""
    return random.Random(f"{size}/{seed}").randbytes(size).translate(_LETTERS)


def payload(size: int, seed: object = 0) -> bytes:
    """Like `text` at first, then every byte value."""
    start = min(size, 2048)
    return text(start, seed) + random.Random(f"{size}/{seed}").randbytes(size - start)


def random_cuts(size: int, seed: object) -> list[int]:
    """Offsets to split a body at, most of them in and around the first 512 bytes."""
    rng = random.Random(f"{size}/{seed}")
    return sorted({rng.randint(0, min(size, reach)) for reach in (8, 8, 64, 512, 512, 520, 520, size, size)})


PNG = sample("red.png") + random.Random(1).randbytes(2000)
HTML = b"<!DOCTYPE html><title>t</title><p>" + text(2000)
CODINGS = ("gzip", "deflate", "br", "zstd")


async def encode(coding: str, data: bytes) -> bytes:
    if coding in ("gzip", "deflate"):
        return zlib.compress(data, wbits=31 if coding == "gzip" else 15)
    return await run(*{"br": ("brotli", "-c", "-q", "5"), "zstd": ("zstd", "-cq")}[coding], stdin=data)
