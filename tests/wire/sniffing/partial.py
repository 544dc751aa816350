"""Responses that do not carry the start of the resource: 206, HEAD, 204, 304."""

from ..rig.bodies import HTML, PNG
from ..rig.check import MODES, case, check, same
from ..rig.contract import control, expect_defused, expect_not_labelled, expect_verdict, relay, typed


def span(start, body):
    return [("Content-Range", f"bytes {start}-{start + len(body) - 1}/99999")]


@check(modes=MODES)
async def middle_of_file_is_no_evidence(bench):
    await control(bench)
    for start in (1, 1000):
        for supplied, body, unwanted in (
            ([], HTML, "text/html"),
            (["application/unknown"], HTML, "text/html"),
            (["image/gif"], PNG, "image/png"),
            (["text/plain"], PNG, "application/octet-stream"),
        ):
            with case(f"{body[:5]} at {start} as {supplied}"):
                response = await relay(bench, body, [*typed(*supplied), *span(start, body)], 206)
                expect_not_labelled(response, unwanted)
                same(response.get("Content-Range"), span(start, body)[0][1], "Content-Range")


@check(modes=MODES)
async def range_from_zero_is_sniffed(bench):
    expect_verdict(await relay(bench, PNG, span(0, PNG), 206), bench.mode, "image/png")


@check(modes=("rewrite",))
async def multipart_keeps_its_boundary(bench):
    await control(bench)
    supplied = "multipart/byteranges; boundary=Sep"
    body = b"--Sep\r\nContent-Range: bytes 0-5/99\r\n\r\n<html>\r\n--Sep--\r\n"
    response = await relay(bench, body, typed(supplied), 206)
    same(response.get("Content-Type").replace(" ", ""), supplied.replace(" ", ""), "Content-Type")


@check(modes=("observe", "rewrite"), each={"HEAD": (200, "HEAD"), "204": (204, "GET"), "304": (304, "GET")})
async def absent_body_is_no_evidence(bench, status, method):
    """Sniffing the absent body as an empty one would give text/plain."""
    await control(bench)
    expect_not_labelled(await relay(bench, PNG, [], status, method), "text/plain")
    response = await relay(bench, PNG, typed("image/png"), status, method)
    dropped = (bench.mode, status) == ("rewrite", 304)  # A cache would merge it over a corrected label.
    same(response.get("Content-Type"), None if dropped else "image/png", "Content-Type")


@check(modes=("guard",), each={"206": (206, "GET"), "HEAD": (200, "HEAD"), "304": (304, "GET")})
async def active_type_is_still_defused(bench, status, method):
    for supplied in ("text/html", "image/svg+xml"):
        with case(supplied):
            fields = [*typed(supplied), *(span(1000, HTML) if status == 206 else ())]
            expect_defused(await relay(bench, HTML, fields, status, method))


@check(modes=("guard",))
async def untyped_middle_is_defused(bench):
    expect_defused(await relay(bench, HTML, span(1000, HTML), 206))
