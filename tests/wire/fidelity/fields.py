"""Header fields and request targets (RFC 9110 5, 7.2, 7.6.1, 7.7)."""

from ..rig.check import case, check, expect, same

TARGETS = (
    "/a%2Fb/%2f", "//double//slash/", "/a/../b/./c", "/a/%2e%2e/b", "/a+b?q=a+b%20c", "/?", "/p?a=1&a=2&&b",
    "/%7Euser/%41", "/caf%C3%A9/%FF", "/a;v=1/b:c@d,e", "/p?next=/x?y=%2F", "/p?a[]=1", "/" + "x" * 4000,
)  # fmt: skip


async def both_ways(bench, fields):
    bench.origin.answer(b"hello", fields)
    response = await bench.fetch(fields=fields)
    same(response.status, 200, "status")
    return ("request", bench.origin.requests[-1]), ("response", response)


@check()
async def set_cookie_stays_separate(bench):
    cookies = ["a=1; Expires=Wed, 21 Oct 2099 07:28:00 GMT", "b=2; HttpOnly", "a=3"]
    bench.origin.answer(b"hello", [("Set-Cookie", cookie) for cookie in cookies])
    same((await bench.fetch()).all("Set-Cookie"), cookies, "Set-Cookie lines")


@check(
    each={
        "not UTF-8": ([("X-Name", "caf\xe9 \xff\xfe\x80")],),
        "empty": ([("X-Name", "")],),
        "tabs and quotes": ([("X-Name", 'a\tb  "c\\"d"')],),
        "6 KB": ([("X-Name", "v" * 6000)],),
        "repeated": ([("X-Name", "1"), ("X-Other", "x"), ("X-Name", "2"), ("X-Name", "3")],),
    }
)
async def values_survive(bench, fields):
    wanted = ", ".join(value for name, value in fields if name == "X-Name")
    for side, message in await both_ways(bench, fields):
        same(message.get("X-Name"), wanted, f"X-Name in the {side}")


@check()
async def hop_by_hop_removed(bench):
    fields = [("Connection", "keep-alive"), ("Keep-Alive", "timeout=77"), ("Proxy-Connection", "keep-alive")]
    messages = await both_ways(bench, fields)
    same(messages[0][1].get("Proxy-Connection"), None, "Proxy-Connection in the request")
    for side, message in messages:
        expect("77" not in (message.get("Keep-Alive") or ""), f"Keep-Alive forwarded in the {side}")


@check(each={"request": (0,), "response": (1,)})
async def connection_named_removed(bench, index):
    fields = [
        ("Connection", "x-a , X-B"),
        ("Connection", "x-c"),
        ("X-A", 1),
        ("X-B", 1),
        ("X-C", 1),
        ("X-D", 1),
    ]
    _, message = (await both_ways(bench, fields))[index]
    same([name for name in ("X-A", "X-B", "X-C", "X-D") if message.get(name)], ["X-D"], "fields forwarded")


@check()
async def host_is_passed_on(bench):
    await bench.fetch(host=bench.decoy.address)
    same(bench.origin.requests[0].all("Host"), [bench.decoy.address], "Host at the origin")


@check(
    each={"forged": ([],), "named in Connection": ([("Connection", "X-Forwarded-For, X-Forwarded-Host")],)}
)
async def forwarded_fields_are_the_proxys(bench, extra):
    """Convention rather than RFC: the client cannot choose or remove these."""
    wanted = {
        "X-Forwarded-For": "127.0.0.1",
        "X-Forwarded-Proto": "http",
        "X-Forwarded-Host": bench.proxy.address,
    }
    forged = list(zip(wanted, ("forged", "https", bench.decoy.address), strict=True))
    await bench.fetch(fields=[*forged, *forged, *extra])
    same({name: bench.origin.requests[0].get(name) for name in wanted}, wanted, "fields at the origin")


@check()
async def raw_targets(bench):
    for target in TARGETS:
        with case(target[:40]):
            same((await bench.fetch(target)).status, 200, "status")
            same(bench.origin.requests[-1].target, target, "target at the origin")
