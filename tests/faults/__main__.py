"""Runs the fault cases, one after the other. Needs prlimit, a C compiler and about 4,000 open files."""

import os
import re
import subprocess
import sys
from pathlib import Path

from tools import runner
from tools.lab import ROOT, sniffgate

SECONDS = 90


def main() -> list[bool]:
    parser = runner.arguments(__doc__)
    parser.add_argument("--only", default="", metavar="REGEX", help="only the cases whose name matches")
    args = parser.parse_args()
    binary = sniffgate(args.program)
    names = sorted(path.stem for path in Path(__file__).with_name("cases").glob("[a-z]*.py"))
    return [run_case(binary, name) for name in names if re.search(args.only, name)]


def run_case(binary: str, name: str) -> bool:
    # Unlike the SIGKILL of Python's own timeout, this signal lets a case stop its servers.
    argv = ["timeout", str(SECONDS), sys.executable, "-m", f"{__package__}.cases.{name}"]
    env = {**os.environ, "SNIFFGATE": binary}
    done = subprocess.run(argv, cwd=ROOT, env=env, capture_output=True, text=True, check=False)
    report = done.stdout.strip() or f"FAIL: {done.stderr.strip() or f'no answer in {SECONDS} s'}"
    print(f"{name}: {report}", flush=True)
    # A case that ends without a verdict has checked nothing.
    return done.returncode == 0 and report.splitlines()[-1].startswith("ok: ")


runner.run(main)
