"""The origin reads the upload while it sends a large response; the client sends everything before it reads.

That works without a proxy. The upload must keep moving while the response is held up by the client.
"""

from ..rig import Origin, Proxy, finish, ok, request, response, zip_bytes

SIZE = 32 << 20
taken = 0


async def handle(path, head, reader, writer):
    global taken
    writer.write(ok(SIZE) + zip_bytes(SIZE))
    while taken < SIZE:
        taken += len(await reader.read(1 << 20) or await reader.readexactly(1))


proxy = Proxy(Origin(handle))
sock = proxy.connect(6)
try:
    sock.sendall(request("/", f"Content-Length: {SIZE}\r\n", "POST"))
    for _ in range(SIZE >> 20):
        sock.sendall(bytes(1 << 20))
    status = response(sock).status
except OSError as error:
    status = repr(error)
finish(status == 200, f"the origin got {taken >> 10} of {SIZE >> 10} KiB; client: {status}")
