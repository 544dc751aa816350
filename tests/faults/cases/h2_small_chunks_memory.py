"""An HTTP/2 connection that stops reading must hold under 32 MiB, with small chunks coming on 8 streams."""

import asyncio
import time

from tools.http2 import CHROMIUM_WINDOWS

from ..rig import H2, Origin, Proxy, finish, ok

SIZE = 1
CHUNKS = (b"%x\r\n%s\r\n" % (SIZE, b"x" * SIZE)) * (60000 // (SIZE + 5))


async def handle(path, head, reader, writer):
    writer.write(ok(None, "text/event-stream"))
    while True:
        writer.write(CHUNKS)
        await writer.drain()
        await asyncio.sleep(0)


origin = Origin(handle)
proxy = Proxy(origin)
before = proxy.rss_mib()
client = H2(proxy, *CHROMIUM_WINDOWS, rcvbuf=65536)
client.get("/", streams=8)
time.sleep(10)
assert origin.open == 8, f"{origin.open} of the 8 streams are open"
grown = proxy.rss_mib() - before
finish(
    grown < 32,
    "one stalled connection with 8 streams "
    f"of {SIZE}-byte chunks holds {grown:.0f} MiB; CPU {proxy.cpu_seconds():.1f} s",
)
