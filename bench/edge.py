"""CPU time per request of Envoy and of workerd, with the guard and without it, in the same run.

Needs nginx, h2load, openssl, and what tests/edge/build makes. The two copies of a host take short turns, and
the ratio is the median over rounds.
"""

import argparse
import contextlib
import random
import re
import subprocess
import tempfile
from pathlib import Path
from statistics import median, quantiles

from tools import runner
from tools.lab import HOST, ROOT, LabError, Server, free_port, pinned, program

from .peers import SIZES, Bench
from .proxy import Run, fetch

BARE_WORKER = "export default { fetch: (request) => fetch(request) };"
# Both hosts compile their hot code while they run, so the first rounds do not count.
WARM_UP_ROUNDS = 10
REQUESTS = 400


def without_guard(host: str, directory: Path) -> dict[str, str]:
    """The variable that makes tests/edge's script start `host` with no guard."""
    path = directory / f"bare-{host}"
    if host == "workerd":
        path.write_text(BARE_WORKER)
        return {"EDGE_WORKER": str(path)}
    config = (ROOT / "deploy/envoy.yaml").read_text()
    path.write_text(re.sub(r"- name: sniffgate\n.*?(?=- name: )", "", config, count=1, flags=re.DOTALL))
    return {"EDGE_CONFIG": str(path)}


def take_turn(bench: Bench, server: Server, size: str) -> float:
    """The host's CPU time per request, in µs. A turn is a count, so load cannot cut it short."""
    argv = [program("h2load"), "--h1", f"-n{REQUESTS}", "-c4", f"http://{HOST}:{server.port}/{size}"]
    before = server.cpu_seconds()
    report = subprocess.run(pinned(bench.load_cpus, argv), capture_output=True, text=True, check=True).stdout
    spent = server.cpu_seconds() - before
    if f"{REQUESTS} 2xx" not in report or f"({REQUESTS * SIZES[size]}) data" not in report:
        raise LabError(f"failed or short responses:\n{report}")
    return spent / REQUESTS * 1e6


def start(bench: Bench, host: str, env: dict[str, str] | None = None) -> Server:
    port = free_port()
    argv = [str(ROOT / "tests/edge" / host), f"{HOST}:{port}", bench.upstream]
    return Server(pinned(bench.proxy_cpus, argv), port, env)


def contest(bench: Bench, host: str, rounds: int) -> None:
    with start(bench, host) as guarded, start(bench, host, without_guard(host, bench.directory)) as bare:
        for size in "1KiB", "64KiB":
            # `fetch` checks the body, and that only sniffgate's response is relabelled.
            fetch(bench, guarded, Run("sniffgate", size, 1)).close()
            fetch(bench, bare, Run(host, size, 1)).close()
            turns: dict[Server, list[float]] = {guarded: [], bare: []}
            for _ in range(WARM_UP_ROUNDS + rounds):
                for server in random.sample([guarded, bare], 2):
                    turns[server].append(take_turn(bench, server, size))
            ours, theirs = turns[guarded][WARM_UP_ROUNDS:], turns[bare][WARM_UP_ROUNDS:]
            low, ratio, high = quantiles([one / other for one, other in zip(ours, theirs, strict=True)])
            print(
                f"{host:<8}{size:>6}  {ratio:.2f} (quartiles {low:.2f} to {high:.2f}); "
                f"µs: guarded {median(ours):.0f}, bare {median(theirs):.0f}",
                flush=True,
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=20)
    parser.add_argument("--host", choices=["envoy", "workerd"], action="append", help="default: both")
    arguments = parser.parse_args()
    with contextlib.ExitStack() as stack:
        directory = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        bench = Bench(stack, directory, sniffgate="")
        for host in arguments.host or ["envoy", "workerd"]:
            contest(bench, host, arguments.rounds)


if __name__ == "__main__":
    runner.call(main)
