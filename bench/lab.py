"""Servers on loopback, and what they cost. Linux only: the figures come from /proc."""

import contextlib
import os
import resource
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

HOST = "127.0.0.1"
ROOT = Path(__file__).resolve().parents[1]


class BenchError(Exception):
    """The measurement could not be made, or cannot be trusted."""


def program(name: str) -> str:
    path = shutil.which(name) or shutil.which(name, path="/usr/sbin:/usr/local/sbin")
    if not path:
        raise BenchError(f"{name} is not installed")
    return path


def release_build(given: str | None) -> str:
    """The program to measure: the one given, or else this checkout's, built now."""
    if given:
        return str(Path(given).resolve())
    subprocess.run(["cargo", "build", "--quiet", "--release", "-p", "sniffgate"], cwd=ROOT, check=True)
    return str(ROOT / "target/release/sniffgate")


def free_port() -> int:
    with socket.create_server((HOST, 0)) as probe:
        return int(probe.getsockname()[1])


def make_certificate(directory: Path) -> None:
    """Writes `certificate.pem` and `key.pem`, for localhost."""
    command = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost"
    command += " -addext subjectAltName=DNS:localhost -keyout key.pem -out certificate.pem"
    subprocess.run([program("openssl"), *command.split()], cwd=directory, check=True, capture_output=True)


def prepare_process() -> None:
    """Allows as many descriptors as we may have, and has SIGTERM unwind, so that servers get stopped."""
    _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(2))


def pinned(cpus: Sequence[int], argv: Sequence[str]) -> list[str]:
    return [program("taskset"), "-c", ",".join(map(str, cpus)), *argv]


class Server:
    """A process and its children, listening on `port`."""

    def __init__(self, argv: Sequence[str], port: int, directory: Path) -> None:
        self.port, self.log = port, directory / f"{port}.log"
        environment = dict(
            os.environ, GOMAXPROCS="1", XDG_DATA_HOME=str(directory), XDG_CONFIG_HOME=str(directory)
        )
        with self.log.open("wb") as log:
            self.process = subprocess.Popen(
                argv,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=environment,
                start_new_session=True,
            )

    def __enter__(self) -> "Server":
        deadline = time.monotonic() + 60
        while self.process.poll() is None and time.monotonic() < deadline:
            with contextlib.suppress(OSError), socket.create_connection((HOST, self.port), 1):
                return self
            time.sleep(0.03)
        self.__exit__()
        raise BenchError(f"a server did not start:\n{self.log.read_text(errors='replace')}")

    def __exit__(self, *_: object) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def family(self, pid: int | None = None) -> Iterator[Path]:
        folder = Path(f"/proc/{pid or self.process.pid}")
        yield folder
        for children in folder.glob("task/*/children"):
            for child in children.read_text().split():
                yield from self.family(int(child))

    def cpu_seconds(self) -> float:
        """User and system time together, to the nanosecond."""
        threads = (thread for folder in self.family() for thread in folder.glob("task/*/schedstat"))
        return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9

    def memory_kib(self, key: str) -> int:
        """`VmRSS` for now, `VmHWM` for the peak."""
        if self.process.poll() is not None:
            raise BenchError(f"a server ended:\n{self.log.read_text(errors='replace')[-2000:]}")
        return sum(
            int((folder / "status").read_text().split(f"{key}:")[1].split()[0]) for folder in self.family()
        )
