"""Sends each case of uploads.jsonl through the upload check to a mock origin, and checks what arrives.

An accepted upload gets the origin's 200 and arrives byte for byte. A refused one gets a 4xx and never
arrives whole.

A case has `rules` (the keys of `[route.upload]`), `method`, `path`, `headers`, `body_b64` and `accepted`.
`source` is the report that inspired it, or "own"; the bodies are our own.
"""

import base64
import contextlib
import http.client
import http.server
import json
import tempfile
import threading
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from tools import runner
from tools.lab import HOST, LabError, Server, free_port, sniffgate

Case = dict[str, Any]


class Answer(NamedTuple):
    """The status is 0 if there was no response."""

    status: int
    text: str


class Store(http.server.BaseHTTPRequestHandler):
    """Keeps each body that arrives whole, under its case's id."""

    kept: ClassVar[dict[str, bytes]] = {}

    def keep(self) -> None:
        with contextlib.suppress(EOFError, ValueError, OSError):
            body = self.exactly(int(self.headers["Content-Length"] or 0))
            while self.headers["Transfer-Encoding"] and (size := int(self.rfile.readline(), 16)):
                body += self.exactly(size + 2)[:-2]
            self.kept[self.headers["Case"]] = body
            self.send_response(200)
            self.send_header("Content-Length", "0")
            self.end_headers()

    do_GET = do_HEAD = do_PUT = do_POST = do_PATCH = do_DELETE = do_OPTIONS = keep

    def exactly(self, size: int) -> bytes:
        if len(data := self.rfile.read(size)) < size:
            raise EOFError
        return data

    def log_message(self, *_: object) -> None:
        pass


def main() -> list[bool]:
    parser = runner.arguments(__doc__)
    parser.add_argument("cases", nargs="?", type=Path, default=Path(__file__).with_suffix(".jsonl"))
    args = parser.parse_args()
    binary = sniffgate(args.program)
    cases = [json.loads(line) for line in args.cases.read_text().splitlines()]
    by_rules = defaultdict(list)
    for case in cases:
        by_rules[toml(case["rules"])].append(case)

    answers: dict[str, Answer] = {}
    with http.server.ThreadingHTTPServer((HOST, 0), Store) as store:
        store.daemon_threads = False  # Closing then waits for whatever is still arriving.
        threading.Thread(target=store.serve_forever, args=(0.05,), daemon=True).start()
        for rules, group in by_rules.items():
            try:
                with start_proxy(binary, store.server_port, rules) as proxy:
                    answers |= {case["id"]: send(proxy, case) for case in group}
            except LabError as error:
                answers |= {case["id"]: Answer(0, str(error)) for case in group}
        store.shutdown()

    results = []
    for case in cases:
        answer = answers[case["id"]]
        if found := fault(case, answer.status):
            print(f"{case['id']}: {found}: {answer.text}")
        results.append(not found)
    return results


def toml(value: object) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{json.dumps(key)} = {toml(item)}" for key, item in value.items()) + " }"
    return json.dumps(value)


@contextlib.contextmanager
def start_proxy(binary: str, upstream: int, rules: str) -> Iterator[Server]:
    """Each set of rules has a process, not a route: S3 gives meaning to both the host and the path."""
    with tempfile.NamedTemporaryFile("w", suffix=".toml") as config:
        print(f'[[route]]\nupstream = "{HOST}:{upstream}"\nupload = {rules}', file=config, flush=True)
        port = free_port()
        with Server([binary, "serve", "--config", config.name, "--listen", f"{HOST}:{port}"], port) as proxy:
            yield proxy


def send(proxy: Server, case: Case) -> Answer:
    body, headers = base64.b64decode(case["body_b64"]), {**dict(case["headers"]), "Case": case["id"]}
    is_chunked = "Transfer-Encoding" in headers
    pieces = [body[at : at + 100] for at in range(0, len(body), 100)] if is_chunked else body or None
    with contextlib.closing(http.client.HTTPConnection(proxy.address, timeout=10)) as client:
        try:
            with contextlib.suppress(BrokenPipeError, ConnectionResetError):  # A refusal may come early.
                client.request(case["method"], case["path"], pieces, headers, encode_chunked=is_chunked)
            response = client.getresponse()
            text = " ".join(response.read().decode(errors="replace").split())
        except (OSError, http.client.HTTPException) as error:
            return Answer(0, f"no answer: {error!r}")
    return Answer(response.status, f"{response.status} {text[:150]}")


def fault(case: Case, status: int) -> str | None:
    kept = Store.kept.get(case["id"])
    if case["accepted"]:
        if status != 200:
            return "a good upload was refused"
        return None if kept == base64.b64decode(case["body_b64"]) else "a good upload did not arrive as sent"
    if kept is not None:
        return "a bad upload was admitted"
    return None if 400 <= status < 500 else "a bad upload got no refusal"


if __name__ == "__main__":
    runner.run(main)
