"""Long-lived responses are relayed as they come, and let go of when the client leaves."""

import asyncio
import base64
import hashlib

from ..rig.bodies import payload, text
from ..rig.check import PROMPT, check, eventually, expect, same, same_bytes, together, within

KEY = base64.b64encode(b"sixteen byte key").decode()
ACCEPT = base64.b64encode(
    hashlib.sha1(f"{KEY}258EAFA5-E914-47DA-95CA-C5AB0DC85B11".encode()).digest()
).decode()
UPGRADE = [("Connection", "Upgrade"), ("Upgrade", "websocket")]
HANDSHAKE = [*UPGRADE, ("Sec-WebSocket-Key", KEY), ("Sec-WebSocket-Version", "13")]


@check(each={"event stream": ([("Content-Type", "text/event-stream")], 0), "untyped after 2 KiB": ([], 2048)})
async def each_write_arrives_at_once(bench, fields, lead):
    """The origin writes the next piece only when the client has the last (RFC 9110 7.6)."""
    pieces = asyncio.Queue()
    sent = text(lead)

    @bench.origin.handle
    async def _(exchange):
        await exchange.head(200, fields, "chunked")
        await exchange.write(text(lead))
        while True:
            await exchange.write(await pieces.get())

    client = await bench.begin()
    async with within(PROMPT, "the response head"):
        response = await client.head()
    for number in range(10):
        pieces.put_nowait(piece := b"data: %d\n\n" % number)
        sent += piece
        async with within(PROMPT / 2, f"piece {number}"):
            same_bytes(await response.read_body(len(sent)), sent)


@check(each=("client", "origin"))
async def websocket_closed_by(bench, closer):
    """RFC 9110 7.8. The origin speaks first, in the same write as its 101."""
    greeting, data = b"\x81\x02hi", payload(300000)

    @bench.origin.handle
    async def _(exchange):
        head = "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
        await exchange.wire.send(f"{head}Sec-WebSocket-Accept: {ACCEPT}\r\n\r\n".encode() + greeting)
        left = len(data)
        while (left or closer == "client") and (piece := await exchange.wire.some()):
            await exchange.wire.send(piece)
            left -= len(piece)
        exchange.wire.close()

    client = await bench.begin("/socket", HANDSHAKE)
    async with within(PROMPT, "the 101 and the first frame"):
        response = await client.head()
        same((response.status, response.get("Sec-WebSocket-Accept")), (101, ACCEPT), "handshake")
        same_bytes(await client.wire.exactly(len(greeting)), greeting, "first frame")
    request = bench.origin.requests[0]
    for side, message in (("origin", request), ("client", response)):
        same(message.get("Upgrade"), "websocket", f"Upgrade at the {side}")
        expect(
            "upgrade" in (message.get("Connection") or "").lower(), f"no Connection: upgrade at the {side}"
        )
    async with within(3, "the echo"):
        _, echo = await together([client.wire.send(data), client.wire.exactly(len(data))])
    same_bytes(echo, data, "echo")
    if closer == "client":
        client.wire.close()
        await eventually(lambda: request.wire.closed, 2, "the close to reach the origin")
    else:
        async with within(2, "the close to reach the client"):
            await client.wire.peer_closed()


@check()
async def declined_upgrade_is_no_tunnel(bench):
    client = await bench.connect()
    same((await client.fetch("/socket", HANDSHAKE)).status, 200, "status")
    await client.fetch("/next")
    expect(bench.origin.requests[-1].get("X-Forwarded-For"), "the next request went through unprocessed")


@check(each={"before the head": (None,), "inside the first 512 bytes": (10,), "mid-body": (5000,)})
async def client_abort_releases_upstream(bench, sent):
    """The origin is silent by then, so the proxy has to notice by itself (RFC 9112 9.5)."""
    stalled = asyncio.Event()

    @bench.origin.handle
    async def _(exchange):
        if sent:
            await exchange.head(200, [], "chunked")
            await exchange.write(text(sent))
        stalled.set()
        await exchange.wire.peer_closed()

    client = await bench.begin()
    await stalled.wait()
    await asyncio.sleep(0.1)
    client.wire.reset()
    await eventually(lambda: bench.origin.requests[0].wire.closed, 2, "the upstream connection to close")
