"""An HTTP/2 client that reads steadily must not be cut by timeouts.body ("a body that makes no progress").

It takes 16 KiB every 0.25 s, with body = 3s. Scaled to the default 60 s, that is 3.2 KiB/s on a stream.
"""

import time

from tools.http2 import DATA, RST_STREAM, grant

from ..rig import H2, Origin, Proxy, finish, ok, zip_bytes


async def handle(path, head, reader, writer):
    writer.write(ok(8 << 20) + zip_bytes(8 << 20))


proxy = Proxy(Origin(handle), '[timeouts]\nbody = "3s"')
client = H2(proxy, 65535, 1 << 30)
client.get("/")
began, got, cut, last = time.monotonic(), 0, None, 0
while time.monotonic() - began < 16 and not cut:
    for kind, _, _, payload in client.frames(0.25):
        if kind == DATA:
            got, last = got + len(payload), time.monotonic()
        if kind == RST_STREAM:
            cut = f"reset with code {payload[-1]}"
    cut = cut or (client.is_closed and "closed")
    client.send(grant(1, 16384))
finish(
    not cut and time.monotonic() - last < 3,
    f"stream {cut or 'open'} after {time.monotonic() - began:.1f} s and {got} bytes, "
    f"{time.monotonic() - last:.2f} s after its last DATA (body = 3s)",
)
