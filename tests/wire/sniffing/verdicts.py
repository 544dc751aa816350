"""The computed type, as in WHATWG MIME Sniffing section 7, however the bytes arrive."""

from tools.samples import sample

from ..rig.bodies import HTML, PNG, random_cuts, text
from ..rig.check import MODES, case, check, same
from ..rig.contract import BINARY, expect_defused, expect_verdict, relay, typed
from ..rig.http1 import FRAMINGS
from ..rig.programs import h2_response

MP4, WEBM = sample("red.mp4"), sample("red.webm")

# Name: (Content-Type from the origin, body, computed essence).
SAMPLES = {
    "HTML": (None, HTML, "text/html"),
    "HTML after whitespace": (None, b" \t\r\n" * 100 + b"<ScRiPt>x</script>", "text/html"),
    "tag without terminator": (None, b"<htmlx>" + text(600), "text/plain"),
    "XML": (None, b'<?xml version="1.0"?><a/>', "text/xml"),
    "PDF": (None, sample("red.pdf"), "application/pdf"),
    "PNG": (None, PNG, "image/png"),
    "GIF that mentions HTML": (None, sample("red.gif") + HTML, "image/gif"),
    "JPEG": (None, sample("red.jpg"), "image/jpeg"),
    "WebP": (None, sample("red.webp"), "image/webp"),
    "WAVE": (None, sample("silence.wav"), "audio/wave"),
    "MP4": (None, MP4, "video/mp4"),
    "WebM": (None, WEBM, "video/webm"),
    "ZIP": (None, sample("hello.zip"), "application/zip"),
    "BOM before HTML": (None, b"\xef\xbb\xbf" + HTML, "text/plain"),
    "UTF-16": (None, b"\xff\xfeh\0i\0", "text/plain"),
    "text": (None, text(2000), "text/plain"),
    "one letter": (None, b"a", "text/plain"),
    "NUL as byte 512": (None, text(511) + b"\0" + text(100), BINARY),
    "unknown/unknown": ("unknown/unknown", HTML, "text/html"),
    "application/unknown": ("application/unknown", PNG, "image/png"),
    "*/*": ("*/*", PNG, "image/png"),
    "unparsable type": ("nonsense", PNG, "image/png"),
    "PNG as GIF": ("image/gif", PNG, "image/png"),
    "HTML as PNG": ("image/png", HTML, "image/png"),
    "MP4 as WebM": ("video/webm", MP4, "video/mp4"),
    "PNG as SVG": ("image/svg+xml", PNG, "image/svg+xml"),
    "PNG as HTML": ("TEXT/HTML; charset=utf-8", PNG, "text/html"),
    "HTML as text": ("text/plain", HTML, "text/plain"),
    "binary as Apache's default": ("text/plain; charset=ISO-8859-1", b"ab\0\1" * 200, BINARY),
    "binary as deliberate text": ("text/plain;charset=utf-8", b"ab\0\1" * 200, "text/plain"),
    "HTML as JSON": ("application/json", HTML, "application/json"),
    "HTML as binary": (BINARY, HTML, BINARY),
}
# Where the guard serves another type than the computed one.
GUARDED = {
    **dict.fromkeys(("HTML", "HTML after whitespace", "XML", "unknown/unknown"), BINARY),
    **dict.fromkeys(("PNG as SVG", "PNG as HTML"), "image/png"),
    "WAVE": "audio/wav",
}


async def judge(bench, name, **reply):
    supplied, body, wanted = SAMPLES[name]
    supplied = [supplied] if supplied else []
    with case(f"{name} {reply or ''}".strip()):
        expect_verdict(
            await relay(bench, body, typed(*supplied), **reply),
            bench.mode,
            wanted,
            supplied,
            GUARDED.get(name),
        )


@check(modes=MODES)
async def table(bench):
    for name in SAMPLES:
        await judge(bench, name)


@check(modes=("observe",), each=FRAMINGS)
async def random_fragments(bench, framing):
    for name, (_, body, _) in SAMPLES.items():
        for seed in range(2):
            await judge(bench, name, framing=framing, cuts=random_cuts(len(body), seed))


@check(modes=("guard",), each=("HTML", "XML", "PNG", "WebP", "MP4", "WebM", "tag without terminator"))
async def every_early_split(bench, name):
    for cut in range(1, 26):
        await judge(bench, name, framing="chunked", cuts=[cut])
    await judge(bench, name, cuts=range(1, 26))


@check(modes=("observe",), each={"NUL": (text(512) + b"\0" * 99,), "tag": (b" " * 512 + HTML,)})
async def byte_513_never_counts(bench, body):
    """A large first read must not see further than a slow one."""
    for cuts in ((), (512,), (511, 520)):
        with case(f"cut at {cuts}"):
            expect_verdict(await relay(bench, body, cuts=cuts), bench.mode, "text/plain")


@check(modes=("observe", "rewrite"), each=FRAMINGS)
async def empty_body(bench, framing):
    expect_verdict(await relay(bench, b"", framing=framing), bench.mode, "text/plain")


@check(modes=("observe", "rewrite"))
async def upstream_nosniff(bench):
    for supplied, body, wanted in (
        (["image/gif"], PNG, "image/gif"),
        ([], HTML, "text/plain"),
        ([], PNG, "image/png"),
    ):
        with case(f"{body[:5]} as {supplied}"):
            response = await relay(bench, body, [*typed(*supplied), ("X-Content-Type-Options", "nosniff")])
            expect_verdict(response, bench.mode, wanted, supplied)


@check(modes=("guard",))
async def any_status_or_method(bench):
    for status, method, guarded in (
        (201, "POST", BINARY),
        (404, "GET", "text/plain"),
        (500, "GET", "text/plain"),
    ):
        with case(f"{status} to {method}"):
            response = await relay(bench, HTML, status=status, method=method)
            expect_verdict(response, bench.mode, "text/html", guarded=guarded)
            expect_defused(response)
            expect_verdict(
                await relay(bench, HTML, typed("text/html"), status, method), bench.mode, "text/html"
            )


@check(modes=MODES)
async def over_h2c(bench):
    bench.origin.answer(HTML, framing="chunked", cuts=(1, 5))
    response = await h2_response(bench)
    same((response.status, response.complete), (200, True), "status and completeness")
    expect_verdict(response, bench.mode, "text/html", guarded=BINARY)
