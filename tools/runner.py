"""What the command lines of checks and benchmarks share: which proxy to try, and how a run ends."""

import argparse
import http.client
import shlex
import subprocess
import sys
from collections.abc import Callable, Sequence
from typing import NoReturn, TypeVar

from .lab import HOST, LabError, Server, free_port, prepare_process, sniffgate

T = TypeVar("T")


def arguments(description: str | None, *, any_proxy: bool = False) -> argparse.ArgumentParser:
    """With `any_proxy`, the check can also be given a whole command, for `proxy_command`."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    subject = parser.add_mutually_exclusive_group()
    subject.add_argument("--program", help="the sniffgate to try (default: build this checkout's)")
    if any_proxy:
        subject.add_argument(
            "--proxy-cmd",
            metavar="COMMAND",
            help="any proxy, in the foreground: {listen} and {upstream} become HOST:PORT, {mode} a mode",
        )
    return parser


def proxy_command(args: argparse.Namespace, flags: str = "") -> str:
    """The command that was given, or else `sniffgate serve` with these further flags."""
    if args.proxy_cmd:
        return str(args.proxy_cmd)
    return f"{shlex.quote(sniffgate(args.program))} serve --listen {{listen}} --upstream {{upstream}} {flags}"


def proxy_argv(command: str, port: int, upstream: str, mode: str = "guard") -> list[str]:
    for name, value in (("{listen}", f"{HOST}:{port}"), ("{upstream}", upstream), ("{mode}", mode)):
        command = command.replace(name, value)
    return shlex.split(command)


def start_proxy(command: str, upstream: str) -> Server:
    port = free_port()
    return Server(proxy_argv(command, port, upstream), port)


def call(main: Callable[[], T]) -> T:
    """Exits with a message, and no traceback, if a tool or a server fails."""
    prepare_process()
    try:
        return main()
    except LabError as error:
        sys.exit(f"error: {error}")
    except (OSError, EOFError, http.client.HTTPException, subprocess.SubprocessError) as error:
        sys.exit(f"error: {error!r}")


def run(main: Callable[[], Sequence[bool]]) -> NoReturn:
    """`main` says of each check whether it passed. A run that checked nothing fails."""
    results = call(main)
    print(f"{results.count(True)} passed, {results.count(False)} failed")
    sys.exit(0 if results and all(results) else 1)
