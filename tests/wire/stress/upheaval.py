"""The origin dies, the proxy is told to stop, descriptors run out."""

import asyncio
import collections
import signal

from ..rig.bodies import payload, text
from ..rig.check import MIB, check, eventually, expect, same, same_bytes, together, within
from ..rig.wire import Truncated


@check(alone=True)
async def origin_killed_and_restarted(bench):
    """While it is down requests fail visibly; once it is back they all succeed."""
    tally, phase = collections.Counter(), "up"

    @bench.origin.handle
    async def _(exchange):
        body = text(2000, exchange.request.target)
        await exchange.reply(body, framing="chunked", cuts=(0, 100, 300, 600, 1500))

    async def user(name):
        while phase != "over":
            began_in = phase
            try:
                response = await bench.fetch(f"/{name}")
                outcome = response.status
            except Truncated:
                outcome = "cut"
            if outcome == 200:
                same_bytes(response.body, text(2000, f"/{name}"))
            else:
                expect(outcome in ("cut", 502, 503, 504), f"status {outcome}")
                expect(began_in != "recovered", f"{outcome} for a request made with the origin back")
            tally[outcome] += 1
            await asyncio.sleep(0.01)

    async def operator():
        nonlocal phase
        for _ in range(3):
            await asyncio.sleep(0.3)
            await bench.origin.kill()
            await asyncio.sleep(0.3)
            bench.origin.start()
        await asyncio.sleep(0.1)
        phase, served = "recovered", tally[200]
        await eventually(lambda: tally[200] > served + 200, 3, "service to resume")
        phase = "over"

    await together([operator(), *(user(name) for name in range(30))])
    return str(dict(tally))


@check(alone=True)
async def sigterm_drains(bench):
    """Responses are caught before the head, inside the first 512 bytes, mid-body and behind a full socket."""
    bench.proxy_may_exit = True
    idle = await bench.connect()
    await idle.fetch()
    release, small, large = asyncio.Event(), text(20000), payload(16 * MIB)

    @bench.origin.handle
    async def _(exchange):
        if exchange.request.target == "/large":
            return await exchange.reply(large)
        sent = int(exchange.request.target[1:])
        if not sent:
            await release.wait()
        await exchange.head(200, [], "chunked")
        await exchange.write(small[:sent])
        await release.wait()
        await exchange.write(small[sent:])
        await exchange.end()

    targets = ["/0", "/100", "/5000"] * 33 + ["/large"]
    clients = await together(bench.begin(target) for target in targets)
    await eventually(lambda: len(bench.origin.requests) > len(targets), 3, "the requests to reach the origin")
    bench.proxy.process.send_signal(signal.SIGTERM)
    await asyncio.sleep(1.3)
    release.set()
    for target, response in zip(
        targets, await together(client.response() for client in clients), strict=True
    ):
        same_bytes(response.body, large if target == "/large" else small, f"body of {target}")
    for client in clients:
        client.wire.close()
    same(await bench.proxy.exit_status(3), 0, "exit status")  # The idle connection is still open.


@check(alone=True)
async def sigterm_amid_traffic(bench):
    """A request may go unanswered once the signal is sent, but no response is cut off."""
    bench.proxy_may_exit = True
    bench.origin.answer(text(5000), framing="chunked", cuts=(0, 100, 300, 600, 1500, 3000))
    answered = 0

    async def user():
        nonlocal answered
        client = await bench.connect()
        while True:
            try:
                await client.send()
                response = await client.head()
            except (Truncated, ConnectionError):
                return
            same(response.status, 200, "status")
            same_bytes(await response.read_body(), text(5000))
            answered += 1

    async def operator():
        await eventually(lambda: answered > 300, 3, "traffic to flow")
        bench.proxy.process.send_signal(signal.SIGTERM)
        same(await bench.proxy.exit_status(3), 0, "exit status")

    await together([operator(), *(user() for _ in range(30))])
    same(answered, len(bench.origin.requests), "responses delivered against requests the origin served")


@check(alone=True)
async def out_of_descriptors(bench):
    await bench.fetch()
    bench.proxy.limit_open_files(bench.proxy.open_files() + 40)
    clients = await together(bench.connect() for _ in range(120))
    await asyncio.sleep(0.2)
    for client in clients[::4]:
        await client.offer(f"GET / HTTP/1.1\r\nHost: {client.host}\r\n\r\n".encode())
    cpu = bench.proxy.cpu_seconds()
    await asyncio.sleep(1)
    cpu = bench.proxy.cpu_seconds() - cpu
    expect(cpu < 0.3, f"{cpu:.2f} s of CPU in 1 s while unable to accept")
    bench.close_clients()
    async with within(4, "service to resume"):
        while (await bench.fetch()).status != 200:
            await asyncio.sleep(0.1)
    return f"{cpu:.2f} s of CPU while starved"
