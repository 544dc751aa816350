"""Harm that following the standard to the letter would do."""

from ..rig.bodies import PNG
from ..rig.check import check, expect, same
from ..rig.contract import control, expect_not_labelled, expect_verdict, is_sandboxed, relay, typed


@check(modes=("rewrite",))
async def text_keeps_its_charset(bench):
    """This exact value is sniffed, and the standard's answer is a bare text/plain."""
    response = await relay(bench, "caf\xe9".encode(), typed("text/plain; charset=UTF-8"))
    expect_verdict(response, bench.mode, "text/plain")
    expect("charset=utf-8" in response.get("Content-Type").lower(), "the charset was dropped")


@check(modes=("rewrite",))
async def two_byte_probe_is_not_text(bench):
    """Media players probe with bytes=0-1; the end of that range is not the end of the resource."""
    await control(bench)
    expect_not_labelled(await relay(bench, PNG[:2], [("Content-Range", "bytes 0-1/9999")], 206), "text/plain")


@check(modes=("guard",))
async def bare_304_adds_nothing_to_the_cache(bench):
    """Caches merge a 304 into what they hold (RFC 9111 3.2), and most 304s carry no Content-Type."""
    await control(bench)
    response = await relay(bench, b"", status=304)
    same(
        [response.get(name) for name in ("Content-Type", "Content-Disposition")],
        [None, None],
        "type and disposition",
    )


@check(modes=("guard",))
async def revalidation_keeps_the_sandbox(bench):
    """A CSP on a bare 304 replaces the stored one, sandbox and all, so it must bring a sandbox or go."""
    await control(bench)
    response = await relay(bench, b"", [("Content-Security-Policy", "img-src 'none'")], 304)
    policy = response.get("Content-Security-Policy")
    expect(policy is None or is_sandboxed(response), f"the 304 carries only {policy!a}")
