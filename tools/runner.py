"""What the command lines of the checks share: which proxy to try, and how a run ends."""

import argparse
import shlex
import sys
from collections.abc import Callable, Sequence
from typing import NoReturn

from .lab import HOST, LabError, Server, free_port, prepare_process, sniffgate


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


def run(main: Callable[[], Sequence[bool]]) -> NoReturn:
    """`main` says of each check whether it passed. A run that checked nothing fails."""
    prepare_process()
    try:
        results = main()
    except LabError as error:
        sys.exit(f"error: {error}")
    print(f"{results.count(True)} passed, {results.count(False)} failed")
    sys.exit(0 if results and all(results) else 1)
