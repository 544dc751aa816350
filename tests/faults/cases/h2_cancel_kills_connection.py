"""A download must survive when its client cancels 50 other streams at once (fewer than limits.streams)."""

import asyncio

from tools.http2 import DATA, GOAWAY, RST_STREAM, frame, headers

from ..rig import H2, Origin, Proxy, finish, ok, zip_bytes

N = 50
CANCEL = (8).to_bytes(4)


async def handle(path, head, reader, writer):
    writer.write(ok(20000))
    for _ in range(20):
        writer.write(zip_bytes(1000))
        await writer.drain()
        await asyncio.sleep(0.1)


proxy = Proxy(Origin(handle))
client = H2(proxy)
client.send(headers(1, "/download"))
seen = client.read_for(0.5)
tiles = range(3, 3 + 2 * N, 2)
client.send(
    b"".join(headers(tile, "/tile") for tile in tiles)
    + b"".join(frame(RST_STREAM, 0, tile, CANCEL) for tile in tiles)
)
seen += client.frames(3)
got = sum(len(payload) for kind, _, stream, payload in seen if kind == DATA and stream == 1)
goaway = [(payload[7], payload[8:]) for kind, _, _, payload in seen if kind == GOAWAY]
finish(
    got == 20000, f"after {N} cancelled streams the other download got {got} of 20000 bytes; GOAWAY {goaway}"
)
