"""Responses without content, interim responses and plain status relay (RFC 9110 15)."""

from ..rig.bodies import payload
from ..rig.check import PROMPT, case, check, expect, same, same_bytes, within
from ..rig.http1 import Response

HINT = "</a.css>; rel=preload"


@check(
    each={
        "HEAD with length": ("HEAD", 200, [("Content-Length", "1234")]),
        "HEAD chunked": ("HEAD", 200, [("Transfer-Encoding", "chunked")]),
        "204": ("GET", 204, []),
        "304": ("GET", 304, []),
        "304 with length": ("GET", 304, [("Content-Length", "1234")]),
    }
)
async def no_content(bench, method, status, fields):
    """No wait for a body, no invented length, connection still usable (RFC 9112 6.3, RFC 9110 8.6)."""
    bench.origin.handle(lambda exchange: exchange.head(status, [("ETag", '"v1"'), *fields]))
    client = await bench.connect()
    response = await client.fetch(method=method, seconds=PROMPT)
    same((response.status, response.get("ETag")), (status, '"v1"'), "status and ETag")
    length = dict(fields).get("Content-Length")
    if method == "HEAD" or response.get("Content-Length") is not None:
        same(response.get("Content-Length"), length, "Content-Length")
    bench.origin.answer(b"next")
    same_bytes((await client.fetch()).body, b"next", "next response on the connection")


@check()
async def statuses_are_relayed(bench):
    """Redirects are passed on, not followed; errors keep the origin's content."""
    location = f"http://{bench.decoy.address}/moved"
    for status in (201, 301, 302, 307, 401, 404, 416, 429, 500, 503):
        with case(status):
            bench.origin.answer(payload(600), [("Location", location)], status)
            response = await bench.fetch()
            same((response.status, response.get("Location")), (status, location), "status and Location")
            same_bytes(response.body, payload(600))


@check()
async def range_is_relayed(bench):
    bench.origin.answer(payload(100), [("Content-Range", "bytes 600-699/5000")], 206)
    response = await bench.fetch(fields=[("Range", "bytes=600-699")])
    same(bench.origin.requests[0].get("Range"), "bytes=600-699", "Range at the origin")
    same((response.status, response.get("Content-Range")), (206, "bytes 600-699/5000"), "status and range")
    same_bytes(response.body, payload(100))


async def after_interim(bench, status):
    @bench.origin.handle
    async def _(exchange):
        await exchange.head(status, [("Link", HINT)])
        await exchange.reply(b"final")

    return await bench.fetch(seconds=2)


@check(each=("100", "102", "103"))
async def final_response_follows_1xx(bench, status):
    response = await after_interim(bench, int(status))
    same((response.status, bytes(response.body)), (200, b"final"), "final response")


@check()
async def expect_continue(bench):
    """RFC 9110 10.1.1."""
    body = payload(5000)

    @bench.origin.handle
    async def _(exchange):
        if exchange.request.get("Expect"):
            await exchange.head(100)
        await exchange.reply(bytes(await exchange.request.read_body()))

    client = await bench.begin("/", [("Expect", "100-continue"), ("Content-Length", len(body))], "PUT")
    async with within(2, "100 Continue"):
        same((await Response.read(client.wire)).status, 100, "first status")
    await client.wire.send(body)
    same_bytes((await client.response()).body, body)


@check()
async def expect_refused(bench):
    """The origin's refusal arrives although the client never sends the content."""
    bench.origin.handle(lambda exchange: exchange.reply(b"who are you", status=401))
    client = await bench.begin("/", [("Expect", "100-continue"), ("Content-Length", 5000)], "PUT")
    same((await client.response(seconds=2)).status, 401, "status")


@check()
async def upstream_down(bench):
    await bench.origin.kill()
    status = (await bench.fetch()).status
    expect(status in (502, 503, 504), f"status {status} with the origin down")
    bench.origin.start()
    same((await bench.fetch()).status, 200, "status with the origin back")
