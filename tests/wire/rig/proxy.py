"""The proxy under test."""

import resource

from tools.lab import Server
from tools.runner import proxy_argv

from .check import eventually, expect
from .wire import bound_socket


class Proxy(Server):
    def __init__(self, command: str, upstream: str, mode: str) -> None:
        # Other checks are making connections meanwhile, and one of those could be given a port that is free.
        self._reservation = bound_socket()
        port = self._reservation.getsockname()[1]
        super().__init__(proxy_argv(command, port, upstream, mode), port)

    def stop(self) -> None:
        super().stop()
        self._reservation.close()

    def expect_alive(self) -> None:
        status, output = self.process.poll(), self.output()
        expect(status is None, f"the proxy exited with status {status}: {output[-300:]!a}")

    async def exit_status(self, seconds: float) -> int:
        await eventually(lambda: self.process.poll() is not None, seconds, "the proxy to exit")
        return self.process.wait()

    def limit_open_files(self, limit: int) -> None:
        for pid in self.pids():
            resource.prlimit(pid, resource.RLIMIT_NOFILE, (limit, limit))
