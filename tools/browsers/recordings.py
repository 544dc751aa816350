"""The files in cases/: responses, and what each browser did with them.

A case is one line of JSON: `body`, and optionally `status`, `headers` (whole lines) and `ext` (the end of
the URL). In `body`, %XX is a byte, {N*XX} is N of them, and {name} is a sample file. Each browser's answer
is "OUTCOME TYPE", then " +script" if the body's script ran.

`core` marks the cases that are also tried end to end. It is "hostile" if the body has a script, which sets
`self.ran` and asks its origin for /ran and its own path, and otherwise "harmless".
"""

import json
import re
from pathlib import Path
from typing import Any

from tools.origin import Response
from tools.samples import sample

Case = dict[str, Any]

FILES = sorted(Path(__file__).parent.glob("cases/*.jsonl"))
NOTATION = re.compile(rb"%([0-9A-F]{2})|\{(\d+)\*([0-9A-F]{2})\}|\{([a-z][\w.-]*)\}")


def read(path: Path) -> list[Case]:
    return [json.loads(line) for line in path.read_text().splitlines()]


def response(case: Case) -> Response:
    body = NOTATION.sub(_expand, case["body"].encode("ascii"))
    return Response(case.get("status", 200), case.get("headers", []), body)


def _expand(match: re.Match[bytes]) -> bytes:
    byte, count, repeated, name = match.groups()
    return sample(name.decode()) if name else bytes([int(byte or repeated, 16)]) * int(count or 1)
