"""`explain URL` must not decode a body afresh for each chunk. This one is 120 KB of valid brotli."""

import os
import subprocess

from ..rig import BINARY, Origin, finish

SIZE = 16
# 60,000 empty metadata blocks and a metadata block of 60,000 bytes, then "<html>" stored, then the end.
BODY = (
    b"\x0c"
    + b"\x06" * 59_999
    + (0b100110 | 59_999 << 6).to_bytes(3, "little")
    + bytes(60_000)
    + (5 << 3 | 1 << 19).to_bytes(3, "little")
    + b"<html>\x03"
)


async def handle(path, head, reader, writer):
    size = int(path[1:])
    chunks = [BODY[at : at + size] for at in range(0, len(BODY), size)] + [b""]
    writer.write(
        b"HTTP/1.1 200 OK\r\nContent-Encoding: br\r\nTransfer-Encoding: chunked\r\n\r\n"
        + b"".join(b"%x\r\n%s\r\n" % (len(chunk), chunk) for chunk in chunks)
    )


def cpu_of_children():
    times = os.times()
    return times.children_user + times.children_system


def explain(chunk_size):
    """The CPU time that it takes to find the HTML."""
    before = cpu_of_children()
    url = f"http://{origin.address}/{chunk_size}"
    done = subprocess.run([BINARY, "explain", "--json", url], capture_output=True, text=True, timeout=30)
    if done.returncode or '"type":"text/html"' not in done.stdout:
        finish(False, f"no HTML found in {chunk_size}-byte chunks: {done.stderr.strip()}")
    return cpu_of_children() - before


origin = Origin(handle)
whole, cut = explain(1 << 20), explain(SIZE)
finish(cut < 2, f"one chunk: {whole:.2f} s of CPU; {SIZE}-byte chunks: {cut:.1f} s of CPU")
