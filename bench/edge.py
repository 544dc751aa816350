#!/usr/bin/env python3
"""CPU time per request of Envoy and of workerd, with the guard and without it, in the same run.

Needs nginx, wrk, openssl, and what tests/edge/build makes. The two copies of a host take short turns, and
the ratio is the median over rounds.
"""

import argparse
import contextlib
import random
import re
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from statistics import median, quantiles

from lab import HOST, ROOT, BenchError, Server, free_port, pinned, prepare_process
from peers import Bench
from proxy import MEDIUM, SMALL, START, TURN, WARM_UP, WRK_REPORT, Load, Run, fetch

BARE_WORKER = "export default { fetch: (request) => fetch(request) };"
# Both hosts compile their hot code while they run, so the first rounds do not count.
WARM_UP_ROUNDS = 20


def without_guard(host: str, directory: Path) -> str:
    """The variable that makes tests/edge's script start `host` with no guard."""
    path = directory / f"bare-{host}"
    if host == "workerd":
        path.write_text(BARE_WORKER)
        return f"EDGE_WORKER={path}"
    config = (ROOT / "deploy/envoy.yaml").read_text()
    path.write_text(re.sub(r"- name: sniffgate\n.*?(?=- name: )", "", config, count=1, flags=re.DOTALL))
    return f"EDGE_CONFIG={path}"


def contest(bench: Bench, host: str, guarded: Run, rounds: int) -> None:
    seconds = round(2 * (START + (WARM_UP_ROUNDS + rounds) * (WARM_UP + TURN) * 1.2)) + 1
    contestants = {guarded: [], replace(guarded, proxy=host): [without_guard(host, bench.directory)]}
    with contextlib.ExitStack() as stack:
        servers = {}
        for run, variables in contestants.items():
            port = free_port()
            argv = ["env", *variables, str(ROOT / "tests/edge" / host), f"{HOST}:{port}", bench.upstream]
            servers[run] = stack.enter_context(Server(pinned(bench.proxy_cpus, argv), port, bench.directory))
            fetch(bench, servers[run], run).close()
        loads = [Load(bench, server, run, seconds) for run, server in servers.items()]
        for load in loads:
            stack.callback(load.process.kill)
        for _ in range(WARM_UP_ROUNDS + rounds):
            for load in random.sample(loads, len(loads)):
                load.take_turn()
        ours, bare = (load.finish()[WARM_UP_ROUNDS:] for load in loads)
    low, ratio, high = quantiles([one / other for one, other in zip(ours, bare, strict=True)])
    print(
        f"{host:<8}{guarded.size:>6}  {ratio:.2f} (quartiles {low:.2f} to {high:.2f}); "
        f"µs: guarded {median(ours):.0f}, bare {median(bare):.0f}",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=40)
    parser.add_argument("--host", choices=["envoy", "workerd"], action="append", help="default: both")
    arguments = parser.parse_args()
    prepare_process()
    with contextlib.ExitStack() as stack:
        directory = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        (directory / "report.lua").write_text(WRK_REPORT)
        bench = Bench(stack, directory, sniffgate="")
        for host in arguments.host or ["envoy", "workerd"]:
            for run in SMALL, MEDIUM:
                contest(bench, host, replace(run, connections=8), arguments.rounds)


if __name__ == "__main__":
    try:
        main()
    except BenchError as error:
        sys.exit(f"error: {error}")
