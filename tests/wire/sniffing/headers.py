"""What each mode does to the origin's headers, tidy or not."""

from ..rig.bodies import HTML, PNG
from ..rig.check import MODES, case, check, expect, same
from ..rig.contract import (
    BINARY,
    control,
    expect_defused,
    expect_verdict,
    is_attachment,
    policies,
    relay,
    typed,
)

TRANSPORT = {"date", "connection", "keep-alive", "transfer-encoding", "content-length"}
FORGED = [("Sniffed-Type", "x/forged"), ("sniffed-type", "y/forged"), ("SNIFF-STATUS", "forged=?1")]


@check(modes=MODES)
async def nothing_else_changes(bench):
    allowed = {"sniffed-type", "sniff-status"}
    if bench.mode != "observe":
        allowed |= {"content-type", "x-content-type-options"}
    if bench.mode == "guard":
        allowed |= {"content-disposition", "content-security-policy"}
    sent = [("cache-control", "max-age=60"), ("content-type", "*/*"), ("server", "mock"), ("vary", "Accept")]
    response = await relay(bench, HTML, sent)
    expect_verdict(response, bench.mode, "text/html", ["*/*"], BINARY)

    def others(fields):
        return sorted(field for field in fields if field[0] not in allowed | TRANSPORT | {"etag"})

    if bench.mode == "guard":  # Markup could be XSLT.
        sent[-1] = ("vary", "Accept, Sec-Fetch-Dest")
    same(others(response.fields), others(sent), "other headers")


@check(modes=("guard",))
async def passive_content_stays_inline(bench):
    for supplied, body, wanted in (([], PNG, "image/png"), (["text/css"], b"a{}", "text/css")):
        response = await relay(bench, body, typed(*supplied))
        expect_verdict(response, bench.mode, wanted)
        expect(not is_attachment(response), f"{wanted} was made an attachment")


@check(modes=("guard",))
async def active_types_are_defused(bench):
    for supplied in ("text/html", "application/xhtml+xml", "image/svg+xml", "text/xml", "application/xml"):
        for extra in ([], [("X-Content-Type-Options", "nosniff")]):
            with case(f"{supplied} {extra}"):
                expect_verdict(await relay(bench, b"x", [*typed(supplied), *extra]), bench.mode, supplied)


@check(modes=("rewrite", "guard"))
async def supplied_parameters_are_kept(bench):
    """Where the supplied type stands, the computed type is all of it."""
    response = await relay(bench, HTML, typed("text/html; charset=shift_jis"))
    expect_verdict(response, bench.mode, "text/html")
    expect(
        "charset=shift_jis" in response.get("Content-Type"), f"Content-Type {response.get('Content-Type')}"
    )


@check(modes=MODES)
async def several_content_types(bench):
    """Read as browsers do (Fetch, "extract a MIME type"): the last usable value wins."""
    for supplied, wanted in (
        (["image/png", "text/html"], "text/html"),
        (["text/html", "image/png"], "image/png"),
        (["image/png, text/html"], "text/html"),
        (["image/png;a=b, text/html"], "text/html"),
        (['image/png;a=",text/html"'], "image/png"),
        (["text/html, */*"], "text/html"),
        (["text/html, nonsense"], "text/html"),
    ):
        with case(supplied):
            expect_verdict(
                await relay(bench, b"words " * 100, typed(*supplied)), bench.mode, wanted, supplied
            )


@check(modes=MODES)
async def odd_content_type(bench):
    """None of these may leak into Sniff-Status unescaped."""
    for supplied, wanted in (
        ("", "image/png"),
        ("caf\xe9/\xff", "image/png"),
        ('a"b\\/c', "image/png"),
        ("image/gif; a=\xff\xfe", "image/png"),
        ('image/gif; a="x\\"y"; forged=?1', "image/png"),
        ("image/gif;\ta=b\tc", "image/png"),
        ("image/gif; a=" + "b" * 3000, "image/png"),
        ("3d/x", "3d/x"),
        ("!#$%&'*+-.^_`|~/x", "!#$%&'*+-.^_`|~/x"),
    ):
        # The guard repairs an unknown label on a PNG, and keeps it on bytes that prove nothing.
        body = PNG if wanted == "image/png" else b"\1\2\3\4" * 200
        with case(ascii(supplied[:40])):
            expect_verdict(await relay(bench, body, typed(supplied)), bench.mode, wanted, [supplied])


@check(modes=MODES)
async def forged_annotations(bench):
    middle = [("Content-Range", f"bytes 5-{len(HTML) + 4}/9999")]
    for status, method, extra in (
        (200, "GET", []),
        (200, "GET", typed("application/json")),
        (200, "GET", [("Content-Encoding", "mystery")]),
        (200, "HEAD", []),
        (204, "GET", []),
        (304, "GET", []),
        (206, "GET", middle),
    ):
        with case(f"{status} to {method} {extra}"):
            response = await relay(bench, HTML, FORGED + extra, status, method)
            same([field for field in response.fields if "forged" in field[1]], [], "forged headers")
    await control(bench)


@check(modes=("guard",))
async def connection_cannot_name_ours(bench):
    names = (
        "Sniffed-Type, Sniff-Status, Content-Type, X-Content-Type-Options, "
        "Content-Disposition, Content-Security-Policy"
    )
    expect_verdict(await relay(bench, HTML, [("Connection", names)]), bench.mode, "text/html", guarded=BINARY)


@check(modes=("rewrite",))
async def useless_nosniff_is_replaced(bench):
    for value in ("off", "", "off, nosniff"):
        with case(repr(value)):
            response = await relay(bench, PNG, [*typed("image/gif"), ("X-Content-Type-Options", value)])
            expect_verdict(response, bench.mode, "image/png")


@check(modes=("guard",))
async def filename_is_kept(bench):
    for values, kept in (
        (['inline; filename="a b.html"'], '"a b.html"'),
        (['attachment; filename="x;y.html"'], '"x;y.html"'),
        (["INLINE; filename*=UTF-8''caf%C3%A9.html"], "filename*=UTF-8''caf%C3%A9.html"),
        (['inline; filename="caf\xe9.html"'], "caf\xe9.html"),
        (['inline; filename="attachment"'], "filename="),
        (["inline", "inline"], ""),
        ([""], ""),
    ):
        with case(ascii(values)):
            response = await relay(bench, HTML, [("Content-Disposition", value) for value in values])
            expect_defused(response)
            expect(
                kept in response.get("Content-Disposition"), f"became {response.get('Content-Disposition')!a}"
            )


@check(modes=("guard",))
async def upstream_csp_is_not_loosened(bench):
    sent = ("frame-ancestors 'none'; img-src 'none'", "sandbox allow-scripts; form-action 'none'")
    response = await relay(bench, HTML, [("Content-Security-Policy", policy) for policy in sent])
    expect_defused(response)
    for directive in ("frame-ancestors", "img-src", "form-action"):
        expect(
            any(p.get(directive) == ["'none'"] for p in policies(response)), f"{directive} 'none' was lost"
        )


@check(modes=MODES)
async def upstream_down_is_502(bench):
    await control(bench)
    await bench.origin.kill()
    same((await bench.fetch()).status, 502, "status")
