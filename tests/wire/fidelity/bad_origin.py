"""An origin's failure is never passed off as success (RFC 9112 6.3, 8, 9.3.1)."""

import asyncio
import contextlib

from ..rig.bodies import payload
from ..rig.check import Fail, case, check, expect, same, same_bytes
from ..rig.http1 import FRAMINGS
from ..rig.wire import Truncated


async def expect_visible_failure(bench):
    try:
        response = await bench.fetch()
    except Truncated:
        return
    if response.status not in (502, 503, 504):
        raise Fail(f"the client saw a complete {response.status} with {len(response.body)} bytes")


def send_raw(bench, data):
    bench.origin.handle(lambda exchange: exchange.wire.send(data))


@check(
    each={
        f"{framing},{ending},{where}": (framing, ending, offsets)
        for framing in FRAMINGS
        for ending in ("close", "reset")
        if framing != ending  # Closing is how a close-delimited body ends properly.
        for where, offsets in (("first 512", (0, 1, 100, 511)), ("later", (512, 513, 100000)))
    }
)
async def truncation_is_visible(bench, framing, ending, offsets):
    for offset in offsets:

        @bench.origin.handle
        async def _(exchange, offset=offset):
            await exchange.head(200, [], framing, 200000)
            await exchange.write(payload(offset))
            await asyncio.sleep(0.03)
            getattr(exchange.wire, ending)()

        with case(f"cut after {offset} bytes"):
            await expect_visible_failure(bench)


@check(
    each={
        "not HTTP": (b"HTTP/1.1 two hundred\r\n\r\n",),
        "two lengths": (b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\nContent-Length: 5\r\n\r\nhello",),
        "negative length": (b"HTTP/1.1 200 OK\r\nContent-Length: -5\r\n\r\nhello",),
        "bad chunk size": (
            b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nhi\r\nzz\r\nxx\r\n0\r\n\r\n",
        ),
    }
)
async def invalid_response_is_visible(bench, raw):
    send_raw(bench, raw)
    await expect_visible_failure(bench)


@check()
async def chunked_overrides_length(bench):
    """Either a 502, or the chunked reading with the Content-Length removed."""
    send_raw(
        bench,
        b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\nTransfer-Encoding: chunked\r\n\r\n5\r\nhello\r\n0\r\n\r\n",
    )
    response = await bench.fetch()
    if response.status != 502:
        same_bytes(response.body, b"hello")


@check()
async def surplus_bytes_are_no_response(bench):
    one = b"HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\n"
    send_raw(bench, one + b"first" + one + b"extra")
    client = await bench.connect()
    same_bytes((await client.fetch()).body, b"first")
    bench.origin.answer(b"fresh")
    same(bytes((await client.fetch()).body), b"fresh", "the next response")


@check(each=("close", "reset"))
async def idle_connection_dropped(bench, ending):
    """The origin drops each connection just after answering, without announcing it."""

    @bench.origin.handle
    async def _(exchange):
        await exchange.reply(b"hello")
        await asyncio.sleep(0.02)
        getattr(exchange.wire, ending)()

    client = await bench.connect()
    for number in range(30):
        with case(f"request {number}"):
            same((await client.fetch()).status, 200, "status")
        await asyncio.sleep(0.016 + number % 10 / 1000)


def drop_on_reuse(bench):
    """The idle-timeout race, made certain: the close crosses the second request on a connection."""

    @bench.origin.handle
    async def _(exchange):
        await exchange.request.read_body()
        if exchange.turn:
            exchange.wire.close()
        else:
            await exchange.reply(b"hello")


@check()
async def get_survives_idle_close_race(bench):
    drop_on_reuse(bench)
    client = await bench.connect()
    for number in range(6):
        with case(f"request {number}"):
            same((await client.fetch()).status, 200, "status")


@check()
async def post_is_never_replayed(bench):
    """RFC 9110 9.2.2."""
    drop_on_reuse(bench)
    client = await bench.connect()
    await client.fetch()
    with contextlib.suppress(Truncated):
        await client.fetch(method="POST", body=b"pay")
    posts = sum(request.method == "POST" for request in bench.origin.requests)
    expect(posts == 1, f"the origin saw the POST {posts} times")
