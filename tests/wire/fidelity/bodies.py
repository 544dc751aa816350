"""Response content arrives byte for byte (RFC 9110 7.7, RFC 9112 6 and 7)."""

from ..rig.bodies import HTML, encode, payload, random_cuts
from ..rig.check import MIB, case, check, expect, same, same_bytes
from ..rig.http1 import FRAMINGS, encode_head

SIZES = (0, 1, 2, 511, 512, 513, 1024, 1445, 4096, 16384, 65535, 65536, 65537, MIB)


async def relay(bench, body, framing, cuts=(), seconds=4):
    bench.origin.answer(body, [("ETag", '"v1"')], framing=framing, cuts=cuts)
    response = await bench.fetch(seconds=seconds)
    same(response.status, 200, "status")
    same_bytes(response.body, body)
    same(response.get("ETag"), '"v1"', "ETag")
    if framing == "length":
        same(response.get("Content-Length"), str(len(body)), "Content-Length")


@check(each=FRAMINGS)
async def sizes(bench, framing):
    for size in SIZES:
        with case(f"{size} bytes"):
            await relay(bench, payload(size), framing)


@check(each=FRAMINGS)
async def fragmented(bench, framing):
    for size in SIZES:
        for seed in range(3):
            cuts = random_cuts(size, seed)
            with case(f"{size} bytes cut at {cuts}"):
                await relay(bench, payload(size, seed), framing, cuts)


@check(each=FRAMINGS)
async def byte_by_byte(bench, framing):
    await relay(bench, payload(530), framing, range(1, 530), seconds=8)


@check(each=FRAMINGS, alone=True)
async def huge(bench, framing):
    await relay(bench, payload(64 * MIB), framing, seconds=8)


@check()
async def chunk_syntax_split_anywhere(bench):
    """Chunk extensions, upper-case and padded sizes (RFC 9112 7.1)."""
    raw = b'A;x=1\r\n0123456789\r\n003;q="a b"\r\nabc\r\n0\r\n\r\n'

    @bench.origin.handle
    async def _(exchange):
        await exchange.reply(raw, [("Transfer-Encoding", "chunked")], framing=None, cuts=range(1, len(raw)))

    same_bytes((await bench.fetch()).body, b"0123456789abc")


@check()
async def content_coding_untouched(bench):
    body = await encode("gzip", HTML)
    bench.origin.answer(body, [("Content-Encoding", "gzip")])
    response = await bench.fetch(fields=[("Accept-Encoding", "gzip")])
    same_bytes(response.body, body)
    same(response.get("Content-Encoding"), "gzip", "Content-Encoding")
    same(bench.origin.requests[0].get("Accept-Encoding"), "gzip", "Accept-Encoding at the origin")


@check(each={f"{size} bytes": (size,) for size in (0, 100, 512, 5000)})
async def trailers(bench, size):
    """Announced by the origin and asked for by the client (RFC 9110 6.5, 10.1.4)."""
    body = payload(size)
    bench.origin.answer(body, [("Trailer", "X-Sum")], framing="chunked", trailers=[("X-Sum", "abc")])
    response = await bench.fetch(fields=[("TE", "trailers"), ("Connection", "TE")])
    same_bytes(response.body, body)
    same(response.trailers, [("x-sum", "abc")], "trailers")


@check()
async def unasked_trailers_are_not_merged(bench):
    """They may be dropped, but never promoted to headers (RFC 9112 7.1.2)."""
    bench.origin.answer(b"short", framing="chunked", trailers=[("X-Sum", "abc")])
    response = await bench.fetch()
    same_bytes(response.body, b"short")
    same(response.get("X-Sum"), None, "X-Sum header")


@check()
async def pipelined_in_order(bench):
    """RFC 9112 9.3.2."""
    sizes = (700, 0, 3, 512, 70000, 511)

    @bench.origin.handle
    async def _(exchange):
        size = int(exchange.request.target[1:])
        await exchange.reply(payload(size), framing=FRAMINGS[size % 2])

    client = await bench.connect()
    await client.wire.send(
        b"".join(encode_head(f"GET /{n} HTTP/1.1", [("Host", client.host)]) for n in sizes)
    )
    for size in sizes:
        same_bytes((await client.response()).body, payload(size))


@check(each=FRAMINGS)
async def http10_client(bench, framing):
    """Never chunked, and closed afterwards (RFC 9112 6.1, 9.3)."""
    for size in (0, 100, 70000):
        bench.origin.answer(payload(size), framing=framing)
        response = await bench.fetch(version="HTTP/1.0")
        expect(not response.get("Transfer-Encoding"), "Transfer-Encoding sent to an HTTP/1.0 client")
        same(response.status, 200, "status")
        same_bytes(response.body, payload(size))


@check()
async def http10_origin(bench):
    @bench.origin.handle
    async def _(exchange):
        await exchange.wire.send(b"HTTP/1.0 200 OK\r\n\r\n" + payload(700))
        exchange.wire.close()

    same_bytes((await bench.fetch()).body, payload(700))
