"""Of two successors that start at once with --take-over, exactly one must stay, and it must serve.

The old process is paused while they start, so that both ask before either has its answer.
"""

import signal
import time

from tools.lab import free_port

from ..rig import Origin, Program, finish

port = free_port()
arguments = ["--workers", "1", "--listen", str(port), "--upstream", Origin().address]
proxy = Program(arguments, port)
time.sleep(0.5)
proxy.process.send_signal(signal.SIGSTOP)
twins = [Program([*arguments, "--take-over"], port) for _ in range(2)]
time.sleep(2)
proxy.process.send_signal(signal.SIGCONT)


def running():
    return [program.process.poll() is None for program in (proxy, *twins)]


end = time.monotonic() + 15
while sum(running()) > 1 and time.monotonic() < end:
    time.sleep(0.2)
time.sleep(1)
old, *new = running()
try:
    status, _ = proxy.timed_status("/", 5)
except OSError:
    status = 0
finish(
    not old and sum(new) == 1 and status == 200,
    f"{sum(new)} of 2 successors stayed; the old process stayed: {old}; "
    f"a request got {status or 'no answer'}",
)
