"""Checks a reverse proxy from outside. Every check gets a proxy and mock origins of its own.

Needs brotli, zstd, nghttp, h2load and about 4,500 open files. The proxy must bind with SO_REUSEADDR.
Any check also fails if the proxy exits or panics, sends invalid HTTP, or contacts the decoy origin.
"""

import argparse
import asyncio
import importlib
import re
import time
from pathlib import Path

from tools import runner

from .rig.bench import Bench
from .rig.check import CHECKS, MODES, Check, reason, within

SUITES = ("fidelity", "sniffing", "stress")
AT_ONCE = 4


def main() -> list[bool]:
    parser = runner.arguments(__doc__, any_proxy=True)
    parser.add_argument("--suite", action="append", choices=SUITES, help="default: all")
    parser.add_argument("--mode", choices=MODES, default="rewrite", help="for the checks that name no mode")
    parser.add_argument("--only", default="", metavar="REGEX", help="only the checks whose name matches")
    parser.add_argument("-v", "--verbose", action="store_true", help="print passes and measurements too")
    args = parser.parse_args()
    command = runner.proxy_command(args, "--mode {mode}")

    results = []
    for suite in args.suite or SUITES:
        began = time.monotonic()
        checks = [check for check in load(suite) if re.search(args.only, check.name)]
        passed = asyncio.run(run_suite(checks, command, args))
        print(f"{suite}: {sum(passed)} of {len(passed)} in {time.monotonic() - began:.1f} s", flush=True)
        results += passed
    return results


def load(suite: str) -> list[Check]:
    for path in sorted(Path(__file__).with_name(suite).glob("[a-z]*.py")):
        importlib.import_module(f".{suite}.{path.stem}", __package__)
    return [check for check in CHECKS if check.name.startswith(f"{suite}.")]


async def run_suite(checks: list[Check], command: str, args: argparse.Namespace) -> list[bool]:
    slots = asyncio.Semaphore(AT_ONCE)

    async def in_slot(check: Check) -> bool:
        async with slots:
            return await run_check(check, command, args)

    results = await asyncio.gather(*(in_slot(check) for check in checks if not check.alone))
    return results + [await in_slot(check) for check in checks if check.alone]


async def run_check(check: Check, command: str, args: argparse.Namespace) -> bool:
    began = time.monotonic()
    try:
        async with (
            within(check.seconds, "the check to finish"),
            Bench(command, check.mode or args.mode) as bench,
        ):
            measured = await check.run(bench, *check.args)
    except Exception as error:
        print(f"FAIL {check.name}: {reason(error)}", flush=True)
        return False
    if args.verbose:
        print(f"ok   {check.name} ({time.monotonic() - began:.1f} s) {measured or ''}", flush=True)
    return True


runner.run(main)
