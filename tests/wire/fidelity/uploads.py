"""Request content is streamed to the origin unchanged (RFC 9112 6, 8, 9.5)."""

import asyncio

from ..rig.bodies import payload
from ..rig.check import MIB, case, check, eventually, expect, same, same_bytes, together
from ..rig.http1 import chunk, framing_fields, last_chunk

FRAMINGS = ("length", "chunked")


def framed(framing, data):
    return chunk(data) if framing == "chunked" else data


async def begin_upload(bench, framing, size, first):
    """Returns once the origin has seen some of `first`, which proves the upload is streamed."""
    client = await bench.begin("/", framing_fields(framing, size), "POST")
    await client.wire.send(framed(framing, first))
    seen = bench.origin.requests
    await eventually(lambda: seen and seen[0].body, 2, "the start of the upload to reach the origin")
    return client


@check(each=FRAMINGS, alone=True)
async def large_upload_is_streamed(bench, framing):
    body, step = payload(32 * MIB), 1 << 17
    client = await begin_upload(bench, framing, len(body), body[:step])
    for offset in range(step, len(body), step):
        await client.wire.send(framed(framing, body[offset : offset + step]))
    if framing == "chunked":
        await client.wire.send(last_chunk())
    same((await client.response()).status, 200, "status")
    same_bytes(bench.origin.requests[0].body, body, "content at the origin")


@check(each=FRAMINGS)
async def abandoned_upload_stays_incomplete(bench, framing):
    client = await begin_upload(bench, framing, 200000, payload(100000))
    client.wire.close()
    request = bench.origin.requests[0]
    await eventually(lambda: request.complete or request.wire.closed, 2, "the upstream connection to close")
    expect(not request.complete, "the origin took half an upload for a whole one")


@check()
async def methods_and_small_bodies(bench):
    for method in ("POST", "PUT", "PATCH", "DELETE", "OPTIONS", "PROPFIND", "GET"):
        for size in (0, 1, 513):
            with case(f"{method} with {size} bytes"):
                same((await bench.fetch(method=method, body=payload(size))).status, 200, "status")
                same(bench.origin.requests[-1].method, method, "method at the origin")
                same_bytes(bench.origin.requests[-1].body, payload(size), "content at the origin")


@check()
async def get_gains_no_body(bench):
    await bench.fetch()
    same(bench.origin.requests[0].framing(), None, "framing of a GET without content")


@check(each=("client pauses", "client keeps sending"))
async def early_response(bench, behaviour):
    """The origin answers 413 without waiting for the content, and discards what still comes."""
    bench.origin.handle(lambda exchange: exchange.reply(b"too large", status=413))
    client = await bench.begin("/", [("Content-Length", 64 * MIB)], "POST")

    async def upload():
        for _ in range(1 if behaviour == "client pauses" else 20):
            await client.offer(bytes(16384))
            await asyncio.sleep(0.005)

    _, response = await together([upload(), client.response(seconds=2)])
    same((response.status, bytes(response.body)), (413, b"too large"), "response")
