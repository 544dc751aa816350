"""A node that accepts but never reads must be passed over once an upload has timed out, as after a GET."""

import socket
import threading

from tools.lab import HOST

from ..rig import Origin, Proxy, finish, offer, ok, request, response

SIZE, N = 16 << 20, 10


async def handle(path, head, reader, writer):
    if head.startswith(b"PUT"):
        await reader.readexactly(SIZE)
    writer.write(ok(2) + b"ok")


origin, frozen = Origin(handle), socket.create_server((HOST, 0), backlog=128)
route = f'[[route]]\npath = "/store"\nupstream = ["{HOST}:{frozen.getsockname()[1]}", "{origin.address}"]\n'
proxy = Proxy(origin, route + '[timeouts]\nbody = "2s"\norigin_head = "2s"\nconnect = "2s"')
upload = request("/store/a.zip", f"Content-Length: {SIZE}\r\n", "PUT") + bytes(SIZE)
statuses = []
for _ in range(N):
    sock = proxy.connect(10)
    threading.Thread(target=offer, args=(sock, upload), daemon=True).start()
    statuses.append(response(sock).status)
finish(
    statuses.count(200) >= N - 2,
    f"with one of two nodes frozen, {N - statuses.count(200)} of {N} uploads in a row failed: {statuses}",
)
