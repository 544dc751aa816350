"""HTTP/2 with prior knowledge on the same port, relayed to an HTTP/1.1 origin (RFC 9113 8)."""

import asyncio

from ..rig.bodies import payload, random_cuts
from ..rig.check import MIB, case, check, expect, same, same_bytes
from ..rig.http1 import FRAMINGS
from ..rig.programs import h2_response, nghttp


@check()
async def bodies(bench):
    for framing in FRAMINGS:
        for size in (0, 1, 511, 512, 513, MIB):
            with case(f"{size} bytes, {framing}"):
                bench.origin.answer(payload(size), framing=framing, cuts=random_cuts(size, 0))
                expect((await h2_response(bench)).complete, "the stream did not end cleanly")
                same_bytes(await nghttp(bench), payload(size))


@check()
async def upload(bench):
    await nghttp(bench, "-d", "-", stdin=payload(MIB))
    expect(bench.origin.requests, "the upload did not reach the origin")
    same_bytes(bench.origin.requests[0].body, payload(MIB), "content at the origin")


@check()
async def request_is_translated(bench):
    """:authority becomes Host, and cookie crumbs are joined (8.3.1, 8.2.3)."""
    response = await h2_response(bench, "-H", "cookie: a=1", "-H", "cookie: b=2", target="/a%2Fb//c?d+e")
    same(response.status, 200, "status")
    request = bench.origin.requests[0]
    same(request.target, "/a%2Fb//c?d+e", "target at the origin")
    same(request.all("Host"), [bench.proxy.address], "Host at the origin")
    same(request.all("Cookie"), ["a=1; b=2"], "Cookie at the origin")
    same(request.framing(), None, "framing of a GET without content")


@check()
async def trailers(bench):
    bench.origin.answer(b"short", [("Trailer", "X-Sum")], framing="chunked", trailers=[("X-Sum", "abc")])
    same((await h2_response(bench, "-H", "te: trailers")).get("X-Sum"), "abc", "trailer")


@check(
    each={
        f"{framing},{offset}": (framing, offset)
        for framing in ("length", "chunked")
        for offset in (100, 5000)
    }
)
async def truncation_is_visible(bench, framing, offset):
    @bench.origin.handle
    async def _(exchange):
        await exchange.head(200, [], framing, 200000)
        await exchange.write(payload(offset))
        await asyncio.sleep(0.03)
        exchange.wire.close()

    response = await h2_response(bench)
    expect(bench.origin.requests, "the request did not reach the origin")
    expect(response.status == 502 or not response.complete, "the stream ended cleanly")
