"""Runs the outside programs the checks lean on."""

import asyncio
import re
import subprocess

from .bench import Bench
from .check import expect
from .http1 import Head


class H2Response(Head):
    """Header and trailer fields together. `complete` says whether the stream ended cleanly."""

    def __init__(self, fields: list[tuple[str, str]], complete: bool) -> None:
        super().__init__(fields)
        self.status, self.complete = int(dict(fields).get(":status", 0)), complete


async def run(*argv: str, stdin: bytes = b"") -> bytes:
    done = await asyncio.to_thread(subprocess.run, argv, input=stdin, capture_output=True, timeout=8)
    expect(done.returncode == 0, f"{argv[0]} exited with status {done.returncode}: {done.stderr[-200:]!r}")
    return done.stdout


async def nghttp(bench: Bench, *options: str, target: str = "/", stdin: bytes = b"") -> bytes:
    """One h2c request with prior knowledge; returns what nghttp printed."""
    return await run("nghttp", "-t", "3", *options, f"http://{bench.proxy.address}{target}", stdin=stdin)


async def h2_response(bench: Bench, *options: str, target: str = "/") -> H2Response:
    log = (await nghttp(bench, "-nv", *options, target=target)).decode("latin-1")
    expect("recv SETTINGS" in log, "the proxy did not answer the h2c preface")
    fields = re.findall(r"recv \(stream_id=\d+(?:, sensitive)?\) (:?[^:]+): (.*)", log)
    ended = re.search(r"recv (DATA|HEADERS) frame <[^>]*>\s+; END_STREAM", log)
    return H2Response(fields, bool(ended) and "send RST_STREAM" not in log)
