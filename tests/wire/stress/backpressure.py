"""A slow reader slows the writer down; the proxy does not store the difference."""

import asyncio

from ..rig.bodies import payload
from ..rig.check import MIB, check, expect, same, same_bytes, together

READERS, SIZE, ALLOWANCE_MIB = 24, 32 * MIB, 96


def expect_bounded(bench, before):
    grown = bench.proxy.peak_rss_mib() - before
    expect(grown < ALLOWANCE_MIB, f"peak memory grew by {grown:.0f} MiB for {READERS} slow transfers")
    return f"peak +{grown:.1f} MiB"


@check(each=("length", "chunked"), alone=True)
async def slow_clients(bench, framing):
    await bench.fetch()
    before, body = bench.proxy.peak_rss_mib(), payload(SIZE)
    bench.origin.answer(body, framing=framing)

    async def sip():
        response = await (await bench.begin()).head()
        for step in range(1, 16):
            await response.read_body(step * 4096)
            await asyncio.sleep(0.1)
        return response

    responses = await together(sip() for _ in range(READERS))
    bench.origin.answer(b"hello")
    same((await bench.fetch(seconds=1)).status, 200, "status of a new request beside the slow ones")
    same_bytes(await responses[0].read_body(), body)
    return expect_bounded(bench, before)


@check(alone=True)
async def slow_origin(bench):
    await bench.fetch()
    before, body = bench.proxy.peak_rss_mib(), memoryview(bytes(SIZE))
    bench.origin.handle(lambda exchange: asyncio.sleep(60))
    clients = await together(bench.begin("/", [("Content-Length", SIZE)], "PUT") for _ in range(READERS))
    try:
        async with asyncio.timeout(1.5):
            await together(client.wire.send(body) for client in clients)
    except TimeoutError:
        pass
    same(len(bench.origin.requests), 1 + READERS, "requests at the origin")
    return expect_bounded(bench, before)
