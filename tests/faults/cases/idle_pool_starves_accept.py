"""Out of descriptors, idle origin connections must give way. One HTTP/2 burst fills the pool."""

import asyncio
import time

from ..rig import H2, Origin, Proxy, finish, ok

LIMIT, N = 1024, 30


async def handle(path, head, reader, writer):
    await asyncio.sleep(2 if path == "/slow" else 0)
    writer.write(ok(2) + b"ok")


origin = Origin(handle)
proxy = Proxy(origin, nofile=LIMIT)
burst = [H2(proxy) for _ in range(8)]
for client in burst:
    client.get("/slow", streams=128)
time.sleep(4)
for client in burst:
    client.socket.close()
time.sleep(1)
idle, free = origin.open, LIMIT - proxy.open_files()
assert free < N, f"the pool did not fill: {free} descriptors are free"
crowd = [H2(proxy) for _ in range(N)]
for client in crowd:
    client.get("/")
time.sleep(3)
served = sum(client.data(0.05) == b"ok" for client in crowd)
health, _ = proxy.timed_status("/healthz", 3, proxy.admin)
finish(
    served == N and health == 200,
    f"after the burst, with {idle} idle origin connections, "
    f"{served} of {N} new keep-alive clients were served; /healthz gave {health or 'no answer'}",
)
