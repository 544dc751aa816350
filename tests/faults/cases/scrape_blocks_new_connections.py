"""New connections must be served while /metrics is rendered, however many routes there are.

A wait is judged against the scrape's own time, and the best of five scrapes counts, so a busy machine does
not fail this.
"""

import threading
import time

from ..rig import Origin, Proxy, finish, request

ROUTES = 3000

origin = Origin()
proxy = Proxy(
    origin,
    "".join(f'[[route]]\nhost = "tenant{i}.test"\nupstream = "{origin.address}"\n' for i in range(ROUTES)),
)


def fetch(path, port=None):
    began = time.monotonic()
    with proxy.connect(20, port=port) as sock:
        sock.sendall(request(path))
        assert sock.recv(12).endswith(b"200")
    return time.monotonic() - began


def scrape_beside_requests():
    """The longest wait of a new connection, and the scrape's own time."""
    took, waits = [], []
    scrape = threading.Thread(target=lambda: took.append(fetch("/metrics", proxy.admin)))
    scrape.start()
    while scrape.is_alive() or not waits:
        waits.append(fetch("/"))
        time.sleep(0.01)
    time.sleep(0.3)
    return max(waits), took[0]


fetch("/")
rounds = [scrape_beside_requests() for _ in range(5)]
wait, took = min(rounds, key=lambda times: times[0] / times[1])
finish(
    wait < max(took / 3, 0.05),
    f"with {ROUTES} routes, a new connection waited {wait * 1000:.0f} ms "
    f"during a scrape of {took * 1000:.0f} ms",
)
