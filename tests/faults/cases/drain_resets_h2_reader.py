"""A drain must not reset an HTTP/2 client that is still reading a tail out of the kernel's buffers.

Each client reads steadily and grants window once a second. A real one gives the download up when such a write
fails. The sizes are a little more than a client's own buffer holds, so the proxy can see that the tail has
yet to be delivered.
"""

import threading
import time

from tools.http2 import CHROMIUM_WINDOWS, grant, headers

from ..rig import H2, Origin, Proxy, finish, ok, zip_bytes

SIZES = range(170_000, 250_000, 10_000)


async def handle(path, head, reader, writer):
    writer.write(ok(int(path[1:])) + zip_bytes(int(path[1:])))


def read(client, size):
    got, granted, granted_at = 0, 0, time.monotonic()
    try:
        client.socket.settimeout(5)
        while got < size:
            time.sleep(0.1)
            if not (data := client.socket.recv(2000)):
                return failures.append(f"{got} of {size} bytes, then a close")
            client.buffer += data
            got += len(client.data(0))
            if granted < got < size and time.monotonic() - granted_at >= 1:
                client.socket.sendall(grant(0, got - granted) + grant(1, got - granted))
                granted, granted_at = got, time.monotonic()
    except OSError as error:
        failures.append(f"{got} of {size} bytes, then {error}")


proxy, failures = Proxy(Origin(handle)), []
clients = [H2(proxy, *CHROMIUM_WINDOWS, rcvbuf=64 << 10) for _ in SIZES]
readers = [threading.Thread(target=read, args=pair) for pair in zip(clients, SIZES, strict=True)]
for client, size, reader in zip(clients, SIZES, readers, strict=True):
    client.send(headers(1, f"/{size}"))
    reader.start()
time.sleep(1.5)
proxy.process.terminate()
for reader in readers:
    reader.join()
finish(
    not failures,
    f"{len(failures)} of {len(SIZES)} steady readers were cut off in a drain"
    + "".join(f"; one got {first}" for first in failures[:1]),
)
