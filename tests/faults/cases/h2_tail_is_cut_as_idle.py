"""timeouts.idle must not close an HTTP/2 connection that is still delivering a response.

The last piece of a body may be queued in h2 long before it is sent.
"""

import time

from tools.http2 import grant

from ..rig import H2, Origin, Proxy, finish, ok, zip_bytes

SIZE = 100_000


async def handle(path, head, reader, writer):
    writer.write(ok(SIZE) + zip_bytes(SIZE))


proxy = Proxy(Origin(handle), '[timeouts]\nidle = "1s"')
client = H2(proxy, 2048, 1 << 30)
client.get("/")
began, got = time.monotonic(), 0
while time.monotonic() - began < 25 and got < SIZE and not client.is_closed:
    got += len(client.data(0.25))
    client.send(grant(1, 2048))
finish(
    got == SIZE,
    f"a steady reader got {got} of {SIZE} bytes in {time.monotonic() - began:.1f} s; "
    f"connection closed: {client.is_closed} (idle = 1s, body = 60s)",
)
