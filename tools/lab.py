"""Servers on loopback, and what they cost. Linux only: the figures come from /proc."""

import contextlib
import ctypes
import os
import resource
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Self

HOST = "127.0.0.1"
ROOT = Path(__file__).resolve().parents[1]
START_SECONDS = 60

_ports_given: set[int] = set()


class LabError(Exception):
    """A check or a measurement could not be made, or cannot be trusted."""


def program(name: str) -> str:
    path = shutil.which(name) or shutil.which(name, path="/usr/sbin:/usr/local/sbin")
    if not path:
        raise LabError(f"{name} is not installed")
    return path


def sniffgate(given: str | None, *, release: bool = False) -> str:
    """The program to try: the one given, or else this checkout's, built now."""
    if given:
        return str(Path(program(given)).resolve())
    target, flags = ROOT / "target", ["--release"] if release else []
    build = [program("cargo"), "build", "--quiet", "-p", "sniffgate", "--target-dir", str(target), *flags]
    subprocess.run(build, cwd=ROOT, check=True)
    return str(target / ("release" if release else "debug") / "sniffgate")


def free_port() -> int:
    """Never the same one twice, since a port stays free until its server has started."""
    while True:
        with socket.create_server((HOST, 0)) as probe:
            port = int(probe.getsockname()[1])
        if port not in _ports_given:
            _ports_given.add(port)
            return port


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
    """A process and its children. A `with` block waits until they listen on `port`, and ends them."""

    def __init__(self, argv: Sequence[str], port: int, env: Mapping[str, str] | None = None) -> None:
        self.port, self.address = port, f"{HOST}:{port}"
        self._scratch = tempfile.TemporaryDirectory(prefix="server-")
        self._log = Path(self._scratch.name, "log")
        # A forward proxy in the environment would take requests off loopback.
        inherited = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                argv,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env={**inherited, "TMPDIR": self._scratch.name, **(env or {})},
                start_new_session=True,
            )

    def __enter__(self) -> Self:
        try:
            self.wait_until_listening()
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        panic = self.panic()
        self.stop()
        if panic:
            raise LabError(panic)

    def wait_until_listening(self, seconds: float = START_SECONDS) -> None:
        deadline = time.monotonic() + seconds
        while self.process.poll() is None and time.monotonic() < deadline:
            with contextlib.suppress(OSError), socket.create_connection((HOST, self.port), 1):
                return
            time.sleep(0.01)
        raise LabError(f"a server did not start: {self.output().strip()}")

    def stop(self) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        self._scratch.cleanup()

    def output(self) -> str:
        return self._log.read_text(errors="replace")

    def panic(self) -> str | None:
        """A task that panics takes only its own connection with it, which a check may never miss."""
        _, found, message = self.output().partition("panicked at")
        return f"a server panicked at{message[:300]!a}" if found else None

    def pids(self) -> list[int]:
        if self.process.poll() is not None:
            raise LabError(f"a server ended:\n{self.output()[-2000:]}")
        return list(_family(self.process.pid))

    def cpu_seconds(self) -> float:
        """User and system time together, to the nanosecond."""
        return sum(time.clock_gettime(_cpu_clock(pid)) for pid in self.pids())

    def memory_kib(self, key: str = "VmRSS") -> int:
        """`VmRSS` for now, `VmHWM` for the peak."""
        return sum(proc_figure(pid, "status", key) for pid in self.pids())

    def rss_mib(self) -> float:
        return self.memory_kib() / 1024

    def peak_rss_mib(self) -> float:
        return self.memory_kib("VmHWM") / 1024

    def threads(self) -> int:
        return sum(proc_figure(pid, "status", "Threads") for pid in self.pids())

    def open_files(self) -> int:
        return sum(1 for pid in self.pids() for _ in Path(f"/proc/{pid}/fd").iterdir())


def proc_figure(pid: int, file: str, key: str) -> int:
    """The number after `key:` in one of a process's files in /proc."""
    return int(Path(f"/proc/{pid}/{file}").read_text().split(f"{key}:")[1].split()[0])


def _family(pid: int) -> Iterator[int]:
    yield pid
    for children in Path(f"/proc/{pid}/task").glob("*/children"):
        with contextlib.suppress(OSError):  # The thread has ended meanwhile.
            for child in children.read_text().split():
                yield from _family(int(child))


def _cpu_clock(pid: int) -> int:
    clock = ctypes.c_int()
    if error := ctypes.CDLL(None).clock_getcpuclockid(pid, ctypes.byref(clock)):
        raise OSError(error, os.strerror(error))
    return clock.value
