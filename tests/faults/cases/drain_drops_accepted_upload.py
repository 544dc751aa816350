"""A drain must wait until the origin has all of an upload that it accepted early, even with no client.

The origin answers 200 at once and reads the body 3 s later. The client sends all that the proxy will take,
ends it, and leaves.
"""

import asyncio
import threading
import time

from tools.http2 import DATA, END_STREAM, frame, headers

from ..rig import H2, Origin, Proxy, finish, ok

stored, is_over = 0, False
reads = threading.Event()


async def handle(path, head, reader, writer):
    global stored, is_over
    writer.write(ok(2) + b"ok")
    while not reads.is_set():
        await asyncio.sleep(0.05)
    try:
        while size := int(await reader.readuntil(b"\r\n"), 16):
            stored += len(await reader.readexactly(size + 2)) - 2
    finally:
        is_over = True
    return True


proxy = Proxy(Origin(handle))
client = H2(proxy)
client.send(headers(1, "/a.zip", "PUT", end=False))
sent, answer, moved_at = 0, b"", time.monotonic()
while time.monotonic() - moved_at < 2 and sent < 64 << 20:
    answer += client.data(0.02)
    if size := client.upload(1, 1 << 20):
        sent, moved_at = sent + size, time.monotonic()
assert answer == b"ok", "the early answer did not arrive"
client.send(frame(DATA, END_STREAM, 1))
client.read_for(0.5)
proxy.process.terminate()
client.read_for(1)
client.socket.close()
time.sleep(2)
has_exited = proxy.process.poll() is not None
reads.set()
end = time.monotonic() + 10
while not is_over and time.monotonic() < end:
    time.sleep(0.1)
finish(
    stored == sent,
    f"the client sent {sent} bytes and got 200; the origin got {stored}; "
    f"the proxy had exited 3 s into the drain: {has_exited} (drain = 25s)",
)
