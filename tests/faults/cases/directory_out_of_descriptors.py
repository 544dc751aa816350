"""Out of descriptors, idle origin connections must give way to a file that a `root` route opens."""

import asyncio
import time

from tools.http2 import HEADERS

from ..rig import H2, Origin, Proxy, finish, ok, request, write_file, zip_bytes

LIMIT, N = 160, 30


async def handle(path, head, reader, writer):
    while origin.requests < burst:
        await asyncio.sleep(0.05)
    writer.write(ok(2) + b"ok")


write_file("files/a.zip", zip_bytes(16 << 20))
origin = Origin(handle)
proxy = Proxy(origin, '[[route]]\npath = "/files"\nroot = "files"\n[limits]\nstreams = 256', nofile=LIMIT)
client, readers = H2(proxy), [proxy.connect(10, rcvbuf=8192) for _ in range(N)]
time.sleep(1)
burst = LIMIT - proxy.open_files() - 4
client.get("/", streams=burst)
answered, end = 0, time.monotonic() + 10
while answered < burst and time.monotonic() < end:
    answered += sum(kind == HEADERS for kind, *_ in client.frames(0.2))
idle, statuses = origin.open, []
assert idle == burst, "the pool did not fill"
for sock in readers:
    sock.sendall(request("/files/a.zip"))
    statuses.append(sock.recv(12)[9:].decode() or "a close")
others = ", ".join(sorted(set(statuses) - {"200"})) or "nothing else"
finish(
    statuses.count("200") == N,
    f"with {idle} of {LIMIT} descriptors idle in the pool, "
    f"{statuses.count('200')} of {N} downloads of a file got 200, the rest {others}",
)
