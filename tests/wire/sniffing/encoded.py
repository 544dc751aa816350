"""Content codings: the verdict is about the decoded bytes, the client gets the encoded ones."""

import random
import time
import zlib

from ..rig.bodies import CODINGS, HTML, PNG, encode, random_cuts, text
from ..rig.check import MIB, PROMPT, case, check, expect, same, within
from ..rig.contract import (
    BINARY,
    expect_annotated,
    expect_cannot_run,
    expect_not_labelled,
    expect_verdict,
    relay,
    typed,
)

# Each encodes to well under 512 bytes, so the limit on held bytes plays no part.
SMALL = {"text/html": HTML[:80] * 30, "image/png": PNG[:80] * 30, "text/plain": b"plain words " * 200}


def coded(coding):
    return [("Content-Encoding", coding)]


@check(modes=("observe", "guard"), each=CODINGS)
async def small_body(bench, coding):
    for wanted, plain in SMALL.items():
        body = await encode(coding, plain)
        for cuts in ((), range(1, 20), random_cuts(len(body), 0)):
            with case(f"{wanted} cut at {cuts}"):
                response = await relay(
                    bench, body, coded(coding), framing="chunked" if cuts else "length", cuts=cuts
                )
                expect_verdict(
                    response, bench.mode, wanted, guarded=BINARY if wanted == "text/html" else None
                )
                same(response.get("Content-Encoding"), coding, "Content-Encoding")


@check(modes=("rewrite",), each=CODINGS)
async def ordinary_page(bench, coding):
    """50 KB of HTML. zstd yields nothing until its whole first block is in."""
    rng = random.Random(0)
    words = [text(rng.randint(2, 9), seed) for seed in range(500)]
    body = await encode(coding, HTML[:34] + b" ".join(rng.choices(words, k=8000)))
    whole, split = [await relay(bench, body, coded(coding), cuts=cuts) for cuts in ((), (512,))]
    same(split.get("Sniffed-Type"), whole.get("Sniffed-Type"), "verdict when split after 512 bytes")
    expect_verdict(whole, bench.mode, "text/html")


@check(modes=("rewrite",))
async def coding_names(bench):
    """Case does not matter, and x-gzip is gzip (RFC 9110 8.4.1)."""
    for name in ("GZip", "x-gzip"):
        with case(name):
            body = await encode("gzip", SMALL["image/png"])
            expect_verdict(await relay(bench, body, coded(name)), bench.mode, "image/png")


@check(modes=("rewrite",))
async def gzip_file_is_not_decoded(bench):
    expect_verdict(await relay(bench, await encode("gzip", HTML)), bench.mode, "application/x-gzip")


@check(modes=("rewrite",))
async def flushed_prefix_settles_it(bench):
    encoder = zlib.compressobj(wbits=31)

    @bench.origin.handle
    async def _(exchange):
        await exchange.head(200, coded("gzip"), "chunked")
        await exchange.write(encoder.compress(PNG[:8]) + encoder.flush(zlib.Z_SYNC_FLUSH))
        await exchange.wire.peer_closed()

    client = await bench.begin()
    async with within(PROMPT, "the head while the origin stalls"):
        expect_verdict(await client.head(), bench.mode, "image/png")


@check(modes=("guard",), each=CODINGS)
async def corrupt_body_is_forwarded(bench, coding):
    good = await encode(coding, SMALL["text/html"])
    bodies = {"empty": b"", "cut short": good[:7], "not encoded": HTML, "junk appended": good + PNG}
    bodies |= {f"byte {i} flipped": good[:i] + bytes([good[i] ^ 255]) + good[i + 1 :] for i in range(24)}
    for name, body in bodies.items():
        with case(name):
            expect_cannot_run(await relay(bench, body, coded(coding)))


@check(modes=("guard",))
async def html_out_of_reach_cannot_run(bench):
    """Encodings a browser undoes but a 512-byte window may not."""
    once = await encode("gzip", HTML)
    long_name = once[:3] + b"\x08" + once[4:10] + b"n" * 200000 + b"\0" + once[10:]
    for name, coding, body in (
        ("long gzip file name", "gzip", long_name),
        ("two codings", "gzip, br", await encode("br", once)),
        ("deflate without its wrapper", "deflate", zlib.compress(HTML, wbits=-15)),
        ("unknown coding, which browsers ignore", "mystery", HTML),
    ):
        with case(name):
            expect_cannot_run(await relay(bench, body, coded(coding)))


@check(modes=("rewrite",))
async def undecodable_bytes_are_no_evidence(bench):
    response = await relay(bench, PNG, [*typed("image/gif"), *coded("mystery")])
    expect_annotated(response)
    expect_not_labelled(response, "image/png")


@check(modes=("rewrite",), each=CODINGS, alone=True, seconds=12)
async def highly_compressed(bench, coding):
    """96 MiB once decoded. The allowance covers one 16 MiB brotli window, not the body."""
    body = await encode(coding, HTML[:34] + bytes(96 * MIB))
    await relay(bench, PNG)
    memory, began = bench.proxy.peak_rss_mib(), time.monotonic()
    for _ in range(5):
        expect_verdict(await relay(bench, body, coded(coding)), bench.mode, "text/html")
    grown, each = bench.proxy.peak_rss_mib() - memory, (time.monotonic() - began) / 5
    expect(grown < 48, f"peak memory grew by {grown:.0f} MiB")
    expect(each < PROMPT, f"{each:.2f} s per response")
    return f"{len(body)} bytes encoded, peak +{grown:.1f} MiB, {each * 1000:.0f} ms each"
