"""Many connections at once: right bytes to the right client, and nothing left behind."""

import asyncio
import contextlib
import re

from ..rig.bodies import text
from ..rig.check import Fail, check, eventually, expect, same, same_bytes, together
from ..rig.http1 import FRAMINGS
from ..rig.programs import run


async def slow_crowd(bench, count, pause):
    """`count` responses all in flight and stalled at byte 100; returns the proxy's memory then."""
    arrived, release = [], asyncio.Event()

    @bench.origin.handle
    async def _(exchange):
        body = text(3000, exchange.request.target)
        await exchange.head(200, [], "chunked")
        await exchange.write(body[:100])
        arrived.append(exchange)
        await release.wait()
        await exchange.write(body[100:])
        await exchange.end()

    clients = []
    while len(clients) < count:  # In batches that fit the smallest usual listen backlog.
        clients.extend(await together(bench.begin(f"/{len(clients) + n}") for n in range(100)))
        await eventually(
            lambda: len(arrived) >= len(clients), 3, f"{len(clients)} requests to reach the origin"
        )
    await asyncio.sleep(pause)
    memory = bench.proxy.rss_mib()
    bench.origin.answer(b"hello")
    same((await bench.fetch(seconds=1)).status, 200, "status of a new request beside the crowd")
    release.set()
    for number, response in enumerate(await together(client.response(seconds=6) for client in clients)):
        same_bytes(response.body, text(3000, f"/{number}"), f"body {number}")
    return memory


async def abandoning_crowd(bench, count):
    """Clients that leave before the head, inside the first 512 bytes, or mid-body."""

    @bench.origin.handle
    async def _(exchange):
        if sent := int(exchange.request.target[1:]):
            await exchange.head(200, [], "chunked")
            await exchange.write(text(sent))
        await exchange.wire.peer_closed()

    seen = bench.origin.requests
    for _ in range(count // 100):
        seen.clear()
        clients = await together(bench.begin(f"/{(0, 100, 5000)[n % 3]}") for n in range(100))
        await eventually(lambda: len(seen) >= 100, 3, "100 requests to reach the origin")
        for client in clients:
            client.wire.reset()
        await eventually(
            lambda: all(r.wire.closed for r in seen), 3, "abandoned upstream connections to close"
        )


async def settle(bench, baseline):
    """Closes both sides, as idle pooled connections are no leak, and waits for the descriptors."""
    bench.close_clients()
    await bench.origin.hang_up()
    with contextlib.suppress(Fail):
        await eventually(lambda: bench.proxy.open_files() <= baseline + 2, 3, "files to close")
    files = bench.proxy.open_files()
    expect(files <= baseline + 2, f"{files} open files with no connections left, {baseline} before")


@check(alone=True, seconds=15)
async def two_thousand_slow_responses(bench):
    await bench.fetch()
    files, memory = bench.proxy.open_files(), bench.proxy.rss_mib()
    grown = await slow_crowd(bench, 2000, pause=1.3) - memory
    expect(grown < 250, f"memory grew by {grown:.0f} MiB, over 128 KiB per response")
    await settle(bench, files)
    return f"+{grown:.0f} MiB in flight, +{bench.proxy.rss_mib() - memory:.0f} MiB afterwards"


@check(alone=True, seconds=20)
async def back_to_baseline(bench):
    """Allocators keep what they once needed, so the memory baseline is taken after two warm-up waves."""
    await bench.fetch()
    files, memory = bench.proxy.open_files(), []
    for _ in range(8):
        await slow_crowd(bench, 400, pause=0)
        await abandoning_crowd(bench, 400)
        await settle(bench, files)
        memory.append(round(bench.proxy.rss_mib(), 1))
    expect(min(memory[-2:]) < max(memory[:2]) * 1.1 + 4, f"MiB after each wave: {memory}")
    return f"MiB after each wave: {memory}"


@check(alone=True)
async def no_crosstalk(bench):
    @bench.origin.handle
    async def _(exchange):
        number = int(exchange.request.target[1:])
        await exchange.reply(text(number % 1100, number), framing=FRAMINGS[number % 2])

    async def user(first):
        client = await bench.connect()
        for number in range(first, first + 100):
            same_bytes((await client.fetch(f"/{number}")).body, text(number % 1100, number), f"body {number}")

    await together(user(first) for first in range(0, 3200, 100))


@check(alone=True)
async def h2c_streams(bench):
    bench.origin.answer(text(700), framing="chunked", cuts=(100,))
    output = await run(
        "h2load", "-n", "3000", "-c", "4", "-m", "25", "-T", "6", f"http://{bench.proxy.address}/"
    )
    counts = re.search(rb"(\d+) succeeded.*?(\d+) 2xx.*?\((\d+)\) data", output, re.S)
    same(
        counts and tuple(map(int, counts.groups())), (3000, 3000, 3000 * 700), "streams done, 2xx, body bytes"
    )
