"""Serves each case of ordinary.jsonl from a mock store, through a guard, and checks what the client gets.

`request` is what the client sends. `headers` and `body_b64` are the stored object, also for a HEAD. `guard`
is what the client must get: `content_type` (an essence) and `inline`, either of which may be null for any,
and `charset` (a name, or "not utf-8"). `also` is text that a field must contain. `source` is the report
that inspired the case; the bodies are our own.

reports.jsonl has the same form, but is the origin's very answer, and every attachment in it must be
sandboxed. tests/proxy/reports.rs and tests/cli/recorded.rs run it.
"""

import base64
import contextlib
import http.client
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tools import runner
from tools.origin import Origin


def main() -> list[bool]:
    parser = runner.arguments(__doc__, any_proxy=True)
    parser.add_argument("cases", nargs="?", type=Path, default=Path(__file__).with_suffix(".jsonl"))
    args = parser.parse_args()
    results = []
    with Origin() as origin, runner.start_proxy(runner.proxy_command(args), origin.address) as proxy:
        for case in map(json.loads, args.cases.read_text().splitlines()):
            own_fields = ("Content-Length", "Accept-Ranges")
            stored = [f"{name}: {value}" for name, value in case["headers"] if name not in own_fields]
            origin.add_file(case["request"]["path"], stored, base64.b64decode(case["body_b64"]))
            if found := "; ".join(faults(case, proxy.address)):
                print(f"{case['id']}: {found}")
            results.append(not found)
    return results


def faults(case: dict[str, Any], address: str) -> Iterator[str]:
    request, wanted = case["request"], case["guard"]
    with contextlib.closing(http.client.HTTPConnection(address, timeout=5)) as client:
        client.request(request["method"], request["path"], headers=dict(request["headers"]))
        response = client.getresponse()
        body = response.read()
    label = response.getheader("Content-Type", "")
    essence, charset = label.partition(";")[0], label.lower().partition("charset=")[2]
    is_inline = not response.getheader("Content-Disposition", "").startswith("attachment")
    is_sandboxed = "sandbox" in response.getheader("Content-Security-Policy", "")

    if response.status != case["status"]:
        yield f"status {response.status}"
    if body != (b"" if request["method"] == "HEAD" else base64.b64decode(case["body_b64"])):
        yield "the body changed"
    if wanted["content_type"] not in (None, essence):
        yield f"{essence}, not {wanted['content_type']}"
    if wanted["inline"] not in (None, is_inline):
        yield "inline" if is_inline else "an attachment"
    if "charset" in wanted and not charset_fits(charset, wanted["charset"]):
        yield f"charset {charset!r}, wanted {wanted['charset']}"
    if re.search(r"html|[/+]xml$|xsl", essence) and (is_inline or not is_sandboxed):
        yield f"{essence} is not a sandboxed download"
    if re.search("(java|ecma)script", essence) or response.getheader("X-Content-Type-Options") != "nosniff":
        yield "it can be loaded as a script"
    for name, text in case.get("also", {}).items():
        if text not in response.getheader(name, ""):
            yield f"{name} lacks {text!r}"


def charset_fits(charset: str, wanted: str) -> bool:
    return charset != "utf-8" if wanted == "not utf-8" else charset == wanted


if __name__ == "__main__":
    runner.run(main)
