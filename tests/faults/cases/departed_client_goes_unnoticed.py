"""The origin must be let go when a client closes.

Each client has sent a stray CRLF, or a pipelined request, behind its request.
"""

import time

from ..rig import Origin, Proxy, finish, ok, request


async def handle(path, head, reader, writer):
    writer.write(ok(None, "text/event-stream") + b"3\r\n:\n\n\r\n")
    await reader.read()
    return True


origin = Origin(handle)
proxy = Proxy(origin)
for i in range(100):
    with proxy.connect() as sock:
        sock.sendall(request("/") + (request("/") if i % 2 else b"\r\n"))
        data = b""
        while b":\n\n" not in data:
            data += sock.recv(4096)
time.sleep(8)
finish(
    origin.open == 0,
    "8 s after 100 clients closed, "
    f"{origin.open} origin connections are open and the proxy has {proxy.open_files()} descriptors",
)
