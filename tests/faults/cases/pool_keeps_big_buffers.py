"""After 400 downloads of 4 MiB at once, memory must fall back under 64 MiB when the clients have left."""

import asyncio
import socket
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from ..rig import Origin, Proxy, finish, ok, request, response, zip_bytes

BODY, N = zip_bytes(4 << 20), 400
arrived = 0


async def handle(path, head, reader, writer):
    global arrived
    arrived += 1
    # Unlimited, the origin's queues pass the kernel's limit on memory for TCP (tcp_mem). The kernel then
    # drops packets on any connection, and their retransmission can take longer than a client waits.
    writer.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 256 << 10)
    while arrived < N:
        await asyncio.sleep(0.05)
    writer.write(ok(len(BODY)))
    for _ in range(4):
        writer.write(BODY[: 1 << 20])
        await writer.drain()


def read_and_leave(sock):
    with sock:
        return response(sock).status


origin = Origin(handle)
proxy = Proxy(origin)
crowd = [proxy.connect(20) for _ in range(N)]
for sock in crowd:
    sock.sendall(request("/"))
time.sleep(3)
stalled = proxy.rss_mib()
with ThreadPoolExecutor(32) as readers:
    statuses = Counter(readers.map(read_and_leave, crowd))
assert statuses == {200: N}, statuses
time.sleep(4)
finish(
    proxy.rss_mib() < 64,
    f"RSS {stalled:.0f} MiB with {N} slow HTTP/1.1 readers, {proxy.rss_mib():.0f} MiB "
    f"4 s after all had left, with {origin.open} idle origin connections",
)
