"""Ten minutes of every kind of request, with reloads, files that change, and an origin that dies and returns.

Needs curl with HTTP/2, and openssl. Exits with 1 if a status or a whole body is wrong, a request fails
without a cause, a forbidden upload reaches the origin, something that the summary counts never happened, or
the proxy ends with more descriptors or much more memory than after a warm-up.
"""

import contextlib
import itertools
import random
import signal
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from tools import runner
from tools.lab import HOST, Server, free_port, make_certificate, sniffgate

from . import origin
from .clients import Answer, Clients, Request
from .content import checksum
from .site import ROUTES, SIZES, Site

WARM_UP_SECONDS = 30
# What the allocator may keep, in KiB.
MEMORY_SLACK = 4 << 10
# It shares no factor with the number of kinds, so that each has many neighbours on a connection.
REQUESTS_IN_A_VISIT = 5
CONFIG = """
workers = 2
[[listener]]
address = "{host}:{plain}"
[[listener]]
address = "{host}:{tls}"
certificate = "certificate.pem"
key = "key.pem"
[timeouts]
idle = "20s"
"""
WAYS = HTTP1, HTTP2, VANISHED1, VANISHED2 = "HTTP/1", "HTTP/2", "vanished/1", "vanished/2"
CUT_BY_REWRITE, CUT_BY_DEATH = "downloads cut by a rewrite", "requests cut by a death"


class Soak:
    def __init__(self, stack: contextlib.ExitStack, binary: str) -> None:
        self.stack = stack
        # A request that began before this may have met an origin's death.
        self.outage_end = 0.0
        # Lists, since threads can append to them without a lock.
        self.done: list[tuple[str, str]] = []
        self.cuts: list[str] = []
        self.faults: list[str] = []
        directory = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        plain, tls = free_port(), free_port()
        self.site, self.clients = Site(directory), Clients(directory, plain, tls)
        self.turns = {way: itertools.cycle(self.site.kinds) for way in WAYS}
        self.origins = [self.start_origin(free_port()) for _ in range(2)]
        make_certificate(directory)
        config = directory / "sniffgate.toml"
        routes = ROUTES.format(origins=[server.address for server in self.origins])
        config.write_text(CONFIG.format(host=HOST, plain=plain, tls=tls) + routes)
        self.proxy = stack.enter_context(Server([binary, "serve", "--config", str(config)], tls))

    def start_origin(self, port: int) -> Server:
        return self.stack.enter_context(Server(origin.command(port), port))

    def next_kinds(self, way: str) -> list[str]:
        """Each kind has its turn, so that a short run misses none."""
        kinds = list(itertools.islice(self.turns[way], REQUESTS_IN_A_VISIT))
        random.shuffle(kinds)
        return kinds

    def visit(self, way: str, send: Callable[[Sequence[Request]], Iterator[Answer]]) -> None:
        kinds = self.next_kinds(way)
        requests = [self.site.kinds[kind](random.choice(SIZES)) for kind in kinds]
        began = time.monotonic()
        for kind, request, answer in zip(kinds, requests, send(requests), strict=True):
            has_failed = answer.error or answer.status == 502
            is_right_body = request.checksums is None or checksum(answer.body) in request.checksums
            if not has_failed and answer.status == request.status and is_right_body:
                self.done.append((kind, way))
            elif has_failed and request.may_be_cut:
                self.cuts.append(CUT_BY_REWRITE)
            elif has_failed and request.needs_origin and began <= self.outage_end:
                self.cuts.append(CUT_BY_DEATH)
            else:
                outcome = f"status {answer.status}, {len(answer.body)} bytes, {answer.error or 'whole'}"
                self.faults.append(f"{kind} over {way}: {request.method} {request.target}: {outcome}")

    def vanish(self, way: str, send: Callable[[Sequence[Request]], None]) -> None:
        kinds = self.next_kinds(way)
        send([self.site.kinds[kind](SIZES[-1]) for kind in kinds])
        self.done += [(kind, way) for kind in kinds]

    def change_files(self) -> None:
        time.sleep(1)
        self.site.change_files()

    def disturb(self) -> None:
        time.sleep(4)
        self.proxy.process.send_signal(signal.SIGHUP)
        time.sleep(4)
        self.outage_end = time.monotonic() + 2
        self.origins[-1].process.kill()
        time.sleep(2)
        self.origins.append(self.start_origin(self.origins[-1].port))

    def run(self, seconds: int) -> tuple[int, int]:
        """The proxy's resident KiB and its descriptors, once it has come to rest again."""
        end, clients = time.monotonic() + seconds, self.clients

        def repeat(job: Callable[[], None]) -> None:
            while time.monotonic() < end:
                job()

        jobs: list[Callable[[], None]] = [
            *[partial(self.visit, HTTP1, clients.http1)] * 2,
            *[partial(self.visit, HTTP1, partial(clients.http1, pause=0.05))] * 20,
            partial(self.visit, HTTP2, clients.http2),
            partial(self.visit, HTTP2, lambda requests: clients.http2(requests, "--limit-rate", "2M")),
            partial(self.vanish, VANISHED1, clients.vanish_http1),
            partial(self.vanish, VANISHED2, clients.vanish_http2),
            self.change_files,
            self.disturb,
        ]
        with ThreadPoolExecutor(len(jobs)) as pool:
            list(pool.map(repeat, jobs))
        time.sleep(25)
        return self.proxy.memory_kib(), self.proxy.open_files()

    def summarize(self) -> dict[str, bool]:
        """Prints what happened, and says what holds."""
        done, cuts = Counter(self.done), Counter(self.cuts)
        print(" " * 24, *(f"{way:>10}" for way in WAYS))
        for kind in self.site.kinds:
            print(f"{kind:24}", *(f"{done[kind, way]:10}" for way in WAYS))
        log = self.proxy.output()
        events = {"reloads": log.count("reloaded"), "deaths": len(self.origins) - 2}
        events |= {cause: cuts[cause] for cause in (CUT_BY_REWRITE, CUT_BY_DEATH)}
        print(*(f"{count} {event}" for event, count in events.items()), sep=", ")
        print(f"{len(self.faults)} wrong answers", *self.faults[:20], sep="\n  ")
        return {
            "every answer is right": not self.faults,
            "no forbidden upload arrives": not any(origin.ALARM in each.output() for each in self.origins),
            "every reload succeeds": "not reloaded" not in log,
            "every kind ran in every way": len(done) == len(self.site.kinds) * len(WAYS),
            "every disturbance happened": all(events.values()),
        }


def main() -> list[bool]:
    parser = runner.arguments(__doc__)
    parser.add_argument("--seconds", type=int, default=600)
    args = parser.parse_args()
    with contextlib.ExitStack() as stack:
        soak = Soak(stack, sniffgate(args.program, release=True))
        before, after = soak.run(WARM_UP_SECONDS), soak.run(args.seconds)
        checks = soak.summarize()
    print(f"memory {before[0]} -> {after[0]} KiB; descriptors {before[1]} -> {after[1]}")
    checks["memory ends where it began"] = after[0] <= before[0] + MEMORY_SLACK
    checks["no descriptor is left open"] = after[1] <= before[1]
    for claim, holds in checks.items():
        print("ok  " if holds else "FAIL", claim)
    return list(checks.values())


if __name__ == "__main__":
    runner.run(main)
