"""The proxy's CPU time per request and memory per idle connection, beside its peers in the same run.

Needs nginx, haproxy, wrk, h2load and openssl. Caddy is measured too, for memory, if it is installed.
The contestants take turns, and a ratio is the median over rounds: below 1, sniffgate is the cheaper.
"""

import contextlib
import http.client
import math
import os
import random
import re
import shutil
import signal
import ssl
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median, quantiles

from tools import runner
from tools.lab import HOST, LabError, Server, pinned, proc_figure, program, sniffgate

from .chart import bar_chart
from .peers import SIZES, UPLOAD, Bench

IDLE_CONNECTIONS = 5000
# Seconds. Turns are short, so that the contestants meet the same noise.
START, WARM_UP, TURN = 0.5, 0.06, 0.15
WRK_REPORT = """
function done(s)
  local e = s.errors
  io.write(string.format("RESULT %d %d %d\\n", s.requests, s.bytes, e.connect + e.read + e.write + e.status))
end
"""
WRK_UPLOAD = """
wrk.method = "PUT"
wrk.body = io.open("{file}", "rb"):read("*a")
"""


@dataclass(frozen=True)
class Run:
    """One proxy under one load."""

    proxy: str
    size: str
    connections: int
    tls: bool = False
    http2: bool = False
    routes: int = 0
    root: bool = False
    redirect: bool = False

    @property
    def path(self) -> str:
        if self.redirect:
            return f"/download/{self.size}"
        return f"/route0/{self.size}" if self.routes else f"/{self.size}"


def against(peers: str, ours: Run) -> list[Run]:
    return [ours, *(replace(ours, proxy=peer) for peer in peers.split())]


SMALL = Run("sniffgate", "1KiB", 64)
MEDIUM = Run("sniffgate", "64KiB", 32)
LARGE = Run("sniffgate", "16MiB", 4)
PUT = Run("sniffgate", UPLOAD, 4)
# The first run of each contest is divided by the cheapest of the others.
CONTESTS = {
    "1 KiB": against("nginx haproxy", SMALL),
    "64 KiB": against("nginx haproxy", MEDIUM),
    "16 MiB": against("nginx haproxy", LARGE),
    "1 KiB, TLS": against("nginx", replace(SMALL, tls=True)),
    "64 KiB, TLS": against("nginx", replace(MEDIUM, tls=True)),
    "1 KiB, HTTP/2": against("nginx", replace(SMALL, tls=True, http2=True)),
    "64 KiB, HTTP/2": against("nginx", replace(MEDIUM, tls=True, http2=True)),
    "640 connections": against("nginx", replace(SMALL, connections=640)),
    "4 MiB uploads": against("nginx", PUT),
    "1 KiB, same work": against("careful-nginx", SMALL),
    "1 KiB, directory": against("nginx", replace(SMALL, root=True)),
    "64 KiB, directory": against("nginx", replace(MEDIUM, root=True)),
    "512 KiB, directory": against("nginx", replace(MEDIUM, size="512KiB", root=True)),
    "16 MiB, directory": against("nginx", replace(LARGE, root=True)),
    "64 KiB, TLS, directory": against("nginx", replace(MEDIUM, tls=True, root=True)),
    "64 KiB, HTTP/2, directory": against("nginx", replace(MEDIUM, tls=True, http2=True, root=True)),
    "1 KiB, X-Accel-Redirect": against("nginx", replace(SMALL, redirect=True)),
    "64 KiB, X-Accel-Redirect": against("nginx", replace(MEDIUM, redirect=True)),
    "checked to unchecked": [replace(PUT, proxy="checking-sniffgate"), PUT],
    "1000 routes to 100": [replace(SMALL, routes=1000), replace(SMALL, routes=100)],
}


def fetch(bench: Bench, server: Server, run: Run) -> http.client.HTTPConnection:
    """Checks one response, and returns its open connection."""
    context = ssl.create_default_context(cafile=bench.directory / "certificate.pem")
    context.check_hostname = False
    connection = (
        http.client.HTTPSConnection(HOST, server.port, timeout=10, context=context)
        if run.tls
        else http.client.HTTPConnection(HOST, server.port, timeout=10)
    )
    content = (bench.directory / run.size).read_bytes()
    if run.size == UPLOAD:
        connection.request("PUT", run.path, content)
        content = (bench.directory / "1KiB").read_bytes()
    else:
        connection.request("GET", run.path)
    response = connection.getresponse()
    is_guarded = "action=relabel" in response.getheader("sniff-status", "")
    if response.read() != content or is_guarded != run.proxy.endswith("sniffgate"):
        raise LabError(f"{run}: not the response that was expected (status {response.status})")
    return connection


class Load:
    """A load generator that keeps its connections open, and is stopped between its turns."""

    def __init__(self, bench: Bench, server: Server, run: Run, seconds: int) -> None:
        url = f"http{'s' * run.tls}://{HOST}:{server.port}{run.path}"
        if run.http2:
            argv = [program("h2load"), f"-D{seconds}", "-c8", f"-m{run.connections // 8}", url]
            self.report = r"(\d+) succeeded, (?P<errors>\d+) failed.*?\((?P<bytes>\d+)\) data"
        else:
            script = str(bench.directory / ("upload.lua" if run.size == UPLOAD else "report.lua"))
            argv = [program("wrk"), "-t1", f"-d{seconds}s", f"-c{run.connections}", "-s", script, url]
            self.report = r"RESULT (\d+) (?P<bytes>\d+) (?P<errors>\d+)"
        self.server, self.run = server, run
        self.process = subprocess.Popen(pinned(bench.load_cpus, argv), stdout=subprocess.PIPE, text=True)
        self.seconds_per_byte: list[float] = []
        time.sleep(START)
        self.process.send_signal(signal.SIGSTOP)

    def bytes_moved(self) -> int:
        """What the generator has read, or for uploads written."""
        return proc_figure(self.process.pid, "io", "wchar" if self.run.size == UPLOAD else "rchar")

    def take_turn(self) -> None:
        self.process.send_signal(signal.SIGCONT)
        time.sleep(WARM_UP)
        spent, moved = self.server.cpu_seconds(), self.bytes_moved()
        time.sleep(TURN)
        spent, moved = self.server.cpu_seconds() - spent, self.bytes_moved() - moved
        self.process.send_signal(signal.SIGSTOP)
        if not moved:
            raise LabError(f"{self.run}: no response in a whole turn")
        self.seconds_per_byte.append(spent / moved)

    def finish(self) -> list[float]:
        """Microseconds of CPU per request in each turn, given how many bytes a request came to."""
        self.process.send_signal(signal.SIGCONT)
        os.waitid(os.P_PID, self.process.pid, os.WEXITED | os.WNOWAIT)
        moved, output = self.bytes_moved(), self.process.communicate()[0]
        result, size = re.search(self.report, output, re.DOTALL), SIZES[self.run.size]
        answer_size = SIZES["1KiB"] if self.run.size == UPLOAD else size
        if (
            not result
            or int(result["errors"])
            or not 0 < int(result[1]) * answer_size <= int(result["bytes"])
        ):
            raise LabError(f"{self.run}: failed or short responses:\n{output}")
        # Large bodies that are still in flight at the end count in proportion.
        bytes_per_request = size if size >= 1 << 20 else moved / int(result[1])
        return [cost * bytes_per_request * 1e6 for cost in self.seconds_per_byte]


def contest(bench: Bench, name: str, rounds: int) -> float:
    runs = CONTESTS[name]
    seconds = round(len(runs) * (START + rounds * (WARM_UP + TURN) * 1.05)) + 1
    with contextlib.ExitStack() as stack:
        loads = []
        for run in runs:
            server = stack.enter_context(
                bench.start(run.proxy, tls=run.tls, routes=run.routes, root=run.root, redirect=run.redirect)
            )
            fetch(bench, server, run).close()
            loads.append(Load(bench, server, run, seconds))
            stack.callback(loads[-1].process.kill)
        for _ in range(rounds):
            for load in random.sample(loads, len(loads)):
                load.take_turn()
        costs = {load.run: load.finish() for load in loads}
    best = min(runs[1:], key=lambda run: median(costs[run]))
    low, ratio, high = quantiles(
        [ours / theirs for ours, theirs in zip(costs[runs[0]], costs[best], strict=True)]
    )
    times = ", ".join(f"{run.proxy} {median(costs[run]):.1f}" for run in runs)
    print(
        f"{name:<22} {ratio:.2f} of {best.proxy} (quartiles {low:.2f} to {high:.2f}); µs: {times}", flush=True
    )
    return ratio


def idle_memory(bench: Bench, proxy: str) -> None:
    """Growth of the resident set for each connection that made one request and stayed open."""
    with bench.start(proxy) as server, contextlib.ExitStack() as stack:
        fetch(bench, server, replace(SMALL, proxy=proxy)).close()
        before = server.memory_kib()
        held = [http.client.HTTPConnection(HOST, server.port, timeout=10) for _ in range(IDLE_CONNECTIONS)]

        def use_each() -> None:
            for connection in held:
                connection.request("GET", SMALL.path)
                connection.getresponse().read()
                connection.auto_open = False

        for connection in held:
            stack.callback(connection.close)
        use_each()
        time.sleep(0.2)
        grown = server.memory_kib() - before
        use_each()  # Fails if any was closed.
    print(f"idle connection        {proxy}: {grown / IDLE_CONNECTIONS:.1f} KiB", flush=True)


def main() -> None:
    parser = runner.arguments(__doc__)
    parser.add_argument("--rounds", type=int, default=41, help="turns for each contestant; at least 3")
    parser.add_argument("--only", default="", metavar="REGEX", help=f"some of: {'; '.join(CONTESTS)}; idle")
    parser.add_argument("--chart", type=Path, metavar="SVG", help="also draw the ratios to peers")
    parser.add_argument("--max-ratio", type=float, help="fail if a ratio is above this, or none was measured")
    args = parser.parse_args()
    with contextlib.ExitStack() as stack:
        directory = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        (directory / "report.lua").write_text(WRK_REPORT)
        (directory / "upload.lua").write_text(WRK_REPORT + WRK_UPLOAD.format(file=directory / UPLOAD))
        bench = Bench(stack, directory, sniffgate(args.program, release=True))
        ratios = {
            name: contest(bench, name, max(args.rounds, 3)) for name in CONTESTS if re.search(args.only, name)
        }
        if re.search(args.only, "idle"):
            for proxy in ["sniffgate", "nginx", "haproxy"] + ["caddy"] * bool(shutil.which("caddy")):
                idle_memory(bench, proxy)
    if args.chart:
        to_peers = {name: ratio for name, ratio in ratios.items() if CONTESTS[name][1].proxy != "sniffgate"}
        args.chart.write_text(bar_chart("CPU time per request, as a ratio to the best peer", to_peers))
    if args.max_ratio is not None and max(ratios.values(), default=math.inf) > args.max_ratio:
        sys.exit(f"not every ratio is at most {args.max_ratio}")


if __name__ == "__main__":
    runner.call(main)
