"""An HTTP/2 connection with 128 downloads that reads 256 MiB and then stops must hold under 48 MiB."""

import sys
import time

from ..rig import H2, Origin, Proxy, finish, ok, zip_bytes

BODY = zip_bytes(1 << 20)


async def handle(path, head, reader, writer):
    writer.write(ok(64 << 20))
    for _ in range(64):
        writer.write(BODY)
        await writer.drain()


proxy = Proxy(Origin(handle))
before, client, got = proxy.rss_mib(), H2(proxy, 1 << 30, 1 << 30), 0
client.get("/", streams=128)
while got < 256 << 20:
    got += len(client.socket.recv(1 << 20) or sys.exit("the proxy closed the connection"))
time.sleep(2)
grown = proxy.rss_mib() - before
finish(grown < 48, f"one stalled HTTP/2 connection with 128 downloads holds {grown:.0f} MiB")
