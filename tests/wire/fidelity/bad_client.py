"""Bad requests are refused or normalised, and never steer the proxy (RFC 9112 3, 5, 6).

The bench itself fails any check in which the origin is sent invalid HTTP or the decoy is contacted.
"""

import asyncio
import contextlib

from ..rig.check import MIB, check, expect, same, together
from ..rig.http1 import chunk, encode_head, last_chunk
from ..rig.wire import Truncated

# Field lines, and whether the inner request sits after the last chunk, inside a chunk, or bare.
AMBIGUOUS = {
    "length then chunked": ("Content-Length: {size}\r\nTransfer-Encoding: chunked", "after"),
    "chunked then length": ("Transfer-Encoding: chunked\r\nContent-Length: {size}", "after"),
    "short length and chunked": ("Content-Length: 4\r\nTransfer-Encoding: chunked", "inside"),
    "two lengths": ("Content-Length: 0\r\nContent-Length: {size}", "bare"),
    "two lengths reversed": ("Content-Length: {size}\r\nContent-Length: 0", "bare"),
    "length list": ("Content-Length: 0, {size}", "bare"),
    "signed length": ("Content-Length: +{size}", "bare"),
    "space before colon": ("Content-Length: {size}\r\nTransfer-Encoding : chunked", "after"),
    "chunked not last": ("Transfer-Encoding: chunked, identity", "after"),
    "length named in Connection": ("Connection: Content-Length\r\nContent-Length: {size}", "bare"),
    "chunked named in Connection": ("Connection: Transfer-Encoding\r\nTransfer-Encoding: chunked", "inside"),
}


async def attempt(bench, raw):
    """Sends raw bytes; the response, or None if the proxy just hung up."""
    client = await bench.connect()
    await client.offer(raw)
    with contextlib.suppress(Truncated):
        return await client.response(seconds=2)


@check(each=AMBIGUOUS)
async def ambiguous_framing(bench, lines, place):
    host = bench.proxy.address
    inner = encode_head("GET /second HTTP/1.1", [("Host", host)])
    body = {"after": last_chunk() + inner, "inside": chunk(inner) + last_chunk(), "bare": inner}[place]
    head = f"POST /first HTTP/1.1\r\nHost: {host}\r\n{lines.format(size=len(body))}\r\n\r\n"
    await attempt(bench, head.encode() + body)
    await asyncio.sleep(0.2)
    targets = [request.target for request in bench.origin.requests]
    expect(targets in ([], ["/first"]), f"the origin saw {targets}")
    same((await bench.fetch()).status, 200, "status of a good request afterwards")


@check(each=("one field", "many fields", "target"))
async def oversize_head(bench, part):
    """RFC 9110 5.4."""
    target = "/" + "a" * MIB * (part == "target")
    fields = {"one field": [("X-Big", "a" * MIB)], "many fields": [("X-Many", "a" * 90)] * 10000}.get(
        part, []
    )
    client = await bench.connect()
    raw = encode_head(f"GET {target} HTTP/1.1", [("Host", client.host), *fields])
    _, response = await together([client.offer(raw), client.response(seconds=2)])
    expect(400 <= response.status < 500, f"status {response.status} for a 1 MiB head")
    expect(not bench.origin.requests, "the request reached the origin")


@check(each={"none": ("HTTP/1.1", 0), "two": ("HTTP/1.1", 2), "none in HTTP/1.0": ("HTTP/1.0", 0)})
async def host_count(bench, version, count):
    """An HTTP/1.1 request goes upstream with exactly one Host or not at all (RFC 9112 3.2)."""
    hosts = [("Host", bench.proxy.address), ("Host", bench.decoy.address)][:count]
    response = await attempt(bench, encode_head(f"GET / {version}", hosts))
    allowed = (200,) if version == "HTTP/1.0" else (200, 400)
    expect(response and response.status in allowed, f"answered {response and response.status}")
    for request in bench.origin.requests:
        if request.version == "HTTP/1.1":
            same(len(request.all("Host")), 1, "Host lines at the origin")


@check(
    each={
        "absolute form": ("GET http://{}/x",),
        "CONNECT": ("CONNECT {}",),
        "two slashes": ("GET //{}/x",),
        "userinfo": ("GET @{}/x",),
    }
)
async def decoy_is_never_reached(bench, line):
    decoy = bench.decoy.address
    client = await bench.connect()
    await client.offer(encode_head(f"{line.format(decoy)} HTTP/1.1", [("Host", decoy)]))
    await asyncio.sleep(0.3)
    same((await bench.fetch()).status, 200, "status of a good request afterwards")
