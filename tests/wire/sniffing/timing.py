"""How long the head is held back while the origin stalls."""

import asyncio
import time

from ..rig.bodies import PNG, text
from ..rig.check import MODES, PROMPT, check, expect, same_bytes, within
from ..rig.contract import expect_annotated, expect_cannot_run, expect_verdict, typed

REST = b"ml><script>1</script>" + text(1000)


async def stall(bench, first, seconds, fields=(), framing="chunked", rest=REST):
    """The origin sends `first`, and `rest` only once the client has the head and `first`."""
    resume = asyncio.Event()

    @bench.origin.handle
    async def _(exchange):
        await exchange.head(200, fields, framing, len(first + rest))
        await exchange.write(first)
        await resume.wait()
        await exchange.write(rest)
        await exchange.end()

    began = time.monotonic()
    client = await bench.begin()
    async with within(seconds, f"the head and {len(first)} bytes while the origin stalls"):
        response = await client.head()
        await response.read_body(len(first))
    waited = time.monotonic() - began
    resume.set()
    same_bytes(await response.read_body(), first + rest)
    return response, waited


@check(
    modes=("rewrite",),
    each={
        "PNG signature": ([], PNG[:8], "image/png"),
        "PNG signature as GIF": (["image/gif"], PNG[:8], "image/png"),
        "HTML tag": ([], b"<html>", "text/html"),
        "PDF signature": ([], b"%PDF-", "application/pdf"),
        "NUL in text/plain": (["text/plain"], b"abcd\0", "application/octet-stream"),
        "no image starts so": (["image/png"], b"hello", "image/png"),
        "512 bytes of text": ([], text(512), "text/plain"),
        "512 spaces": ([], b" " * 512, "text/plain"),
    },
)
async def bytes_settle_it(bench, supplied, first, wanted):
    for framing in ("length", "chunked"):
        response, _ = await stall(bench, first, PROMPT, typed(*supplied), framing)
        expect_verdict(response, bench.mode, wanted, supplied)


@check(modes=("observe", "rewrite"), each=("text/event-stream", "application/json", "text/html"))
async def headers_settle_it(bench, supplied):
    response, _ = await stall(bench, b"", PROMPT, typed(supplied))
    expect_verdict(response, bench.mode, supplied, [supplied])


@check(modes=("observe", "rewrite"))
async def nosniff_settles_it(bench):
    response, _ = await stall(
        bench, b"", PROMPT, [*typed("image/gif"), ("X-Content-Type-Options", "nosniff")]
    )
    expect_verdict(response, bench.mode, "image/gif", ["image/gif"])


@check(modes=("observe",), each=("length", "chunked", "close"))
async def end_of_body_settles_it(bench, framing):
    bench.origin.answer(b"<ht", framing=framing)
    expect_verdict(await bench.fetch(seconds=PROMPT), bench.mode, "text/plain")


@check(modes=("observe",), each={"no bytes": (0,), "half a signature": (4,)})
async def short_stall_is_waited_out(bench, sent):
    @bench.origin.handle
    async def _(exchange):
        await exchange.head(200, [], "chunked")
        await exchange.write(PNG[:sent])
        await asyncio.sleep(0.5)
        await exchange.write(PNG[sent:])
        await exchange.end()

    expect_verdict(await bench.fetch(), bench.mode, "image/png")


@check(modes=("observe",))
async def slow_head_does_not_use_up_the_wait(bench):
    @bench.origin.handle
    async def _(exchange):
        await asyncio.sleep(1.2)
        await exchange.reply(PNG, cuts=(0, 0, 0, 2, 4, 6))

    expect_verdict(await bench.fetch(), bench.mode, "image/png")


@check(modes=MODES, each={"no bytes": (b"", b"<ht" + REST), "half a tag": (b"<ht", REST)})
async def long_stall_times_out(bench, first, rest):
    """In guard mode, stalling must not be a way to get HTML through."""
    response, waited = await stall(bench, first, 1 + PROMPT, rest=rest)
    expect(waited > 0.9, f"the head was released after {waited:.2f} s with the type still open")
    expect_annotated(response)
    if bench.mode == "guard":
        expect_cannot_run(response)


@check(modes=("observe",))
async def trickle_does_not_extend_the_wait(bench):
    @bench.origin.handle
    async def _(exchange):
        await exchange.head(200, [], "chunked")
        while True:
            await exchange.write(b" ")
            await asyncio.sleep(0.2)

    client = await bench.begin()
    async with within(1 + PROMPT, "the head while the origin trickles"):
        expect_annotated(await client.head())
