"""One upload whose origin is not reading must not starve the other uploads on the same HTTP/2 connection."""

import asyncio
import time

from tools.http2 import DATA, END_STREAM, frame, headers

from ..rig import H2, Origin, Proxy, finish, ok


async def handle(path, head, reader, writer):
    if path == "/busy":
        writer.transport.pause_reading()
        await asyncio.sleep(60)
    await reader.readexactly(1000)
    writer.write(ok(2) + b"ok")


proxy = Proxy(Origin(handle))
client = H2(proxy)
client.send(headers(1, "/busy", "POST", [("content-length", str(1 << 30))], end=False))
moved = time.monotonic()
while time.monotonic() - moved < 1:
    if client.upload(1, 1 << 20):
        moved = time.monotonic()
    client.read_for(0.005)
client.send(headers(3, "/small", "POST", [("content-length", "1000")], end=False))
began, left, is_answered = time.monotonic(), 1000, False
while time.monotonic() - began < 8 and not is_answered:
    if left and not (left := left - client.upload(3, left)):
        client.send(frame(DATA, END_STREAM, 3))
    is_answered = client.data(0.05) == b"ok"
finish(
    is_answered,
    f"a 1000-byte POST beside a stalled upload: "
    f"answered {is_answered} after {time.monotonic() - began:.1f} s, "
    f"{left} bytes unsendable, connection window {client.credit[0]}",
)
