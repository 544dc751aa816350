"""The product's header contract, as assertions on a response."""

import re
from collections.abc import Sequence
from typing import Any

from .bench import Bench
from .bodies import PNG
from .check import expect, same, same_bytes
from .http1 import Fields, Response
from .sfv import is_dictionary

BINARY = "application/octet-stream"
UNKNOWN = ("unknown/unknown", "application/unknown", "*/*")


def typed(*values: str) -> Fields:
    return [("Content-Type", value) for value in values]


def essence(value: str | None) -> str:
    return (value or "").partition(";")[0].strip().lower()


def is_active(mime: str) -> bool:
    return mime in ("", "text/html", "text/xml", "application/xml", *UNKNOWN) or mime.endswith("+xml")


def has_nosniff(response: Response) -> bool:
    """Browsers read only the first value."""
    return (response.get("X-Content-Type-Options") or "").split(",")[0].strip().lower() == "nosniff"


def is_attachment(response: Response) -> bool:
    values = response.all("Content-Disposition")
    return len(values) == 1 and essence(values[0]) == "attachment"


def policies(response: Response) -> list[dict[str, list[str]]]:
    """Each enforced CSP as {directive: sources}. Of a repeated directive the first counts."""
    return [
        {words[0].lower(): words[1:] for part in reversed(policy.split(";")) if (words := part.split())}
        for policy in (response.get("Content-Security-Policy") or "").split(",")
    ]


def is_sandboxed(response: Response) -> bool:
    return any(
        "sandbox" in policy and "allow-scripts" not in policy["sandbox"] for policy in policies(response)
    )


def expect_defused(response: Response) -> None:
    """An error page is shown, anything else is saved; both are sandboxed."""
    saved = response.status < 400
    expect(
        is_attachment(response) == saved,
        f"status {response.status} with Content-Disposition {response.all('Content-Disposition')!a}",
    )
    expect(
        is_sandboxed(response), f"no sandbox without scripts: CSP {response.all('Content-Security-Policy')!a}"
    )


def expect_annotated(response: Response) -> None:
    status = response.all("Sniff-Status")
    expect(status, "no Sniff-Status header")
    expect(len(status) == 1 and is_dictionary(status[0]), f"Sniff-Status is not one dictionary: {status!a}")
    sniffed = response.all("Sniffed-Type")
    expect(
        len(sniffed) < 2 and all(re.fullmatch(r"[^\s;,A-Z]+/[^\s;,A-Z]+", v) for v in sniffed),
        f"Sniffed-Type {sniffed!a}",
    )


def expect_verdict(
    response: Response, mode: str, wanted: str, supplied: Sequence[str] = (), guarded: str | None = None
) -> None:
    """What the contract says about a response whose computed type is `wanted`.

    `guarded` is the type that the guard serves, where that is another.
    """
    same(response.all("Sniffed-Type"), [wanted], "Sniffed-Type")
    expect_annotated(response)
    if mode == "observe":
        same(response.get("Content-Type"), ", ".join(supplied) if supplied else None, "Content-Type")
        return
    served = guarded if mode == "guard" and guarded else wanted
    same([essence(value) for value in response.all("Content-Type")], [served], "Content-Type")
    expect(has_nosniff(response), "no nosniff")
    if mode == "guard" and (is_active(served) or served == BINARY):
        expect_defused(response)


def expect_cannot_run(response: Response) -> None:
    """For guard mode when the bytes are out of reach: defused, or pinned to an inert type."""
    expect_annotated(response)
    if is_active(essence(response.get("Content-Type"))) or not has_nosniff(response):
        expect_defused(response)


def expect_not_labelled(response: Response, *unwanted: str) -> None:
    for name in ("Sniffed-Type", "Content-Type"):
        expect(not set(map(essence, response.all(name))) & set(unwanted), f"{name}: {response.get(name)}")


async def relay(
    bench: Bench, body: bytes, fields: Fields = (), status: int = 200, method: str = "GET", **reply: Any
) -> Response:
    """Has the origin give this response, and checks what must never change on the way."""
    bench.origin.answer(body, [*fields, ("ETag", '"v1"')], status, **reply)
    response = await bench.fetch(method=method)
    same((response.status, response.get("ETag")), (status, '"v1"'), "status and ETag")
    same_bytes(response.body, b"" if response.bodiless else body)
    if reply.get("framing", "length") == "length" and status not in (204, 304):
        same(response.get("Content-Length"), str(len(body)), "Content-Length")
    return response


async def control(bench: Bench) -> None:
    """Keeps a check that only forbids things from passing on a proxy that sniffs nothing."""
    same(
        (await relay(bench, PNG)).get("Sniffed-Type"), "image/png", "Sniffed-Type of an untyped PNG (control)"
    )
