"""An origin refuses a large upload with 413 and closes. The client must get that 413.

It is already in the proxy's socket when the write fails.
"""

import threading

from ..rig import Origin, Proxy, finish, offer, request, response


async def handle(path, head, reader, writer):
    await reader.readexactly(300_000)
    writer.write(b"HTTP/1.1 413 Too Large\r\nContent-Length: 3\r\nConnection: close\r\n\r\nbig")
    return True


upload = request("/", f"Content-Length: {8 << 20}\r\n", "POST") + bytes(8 << 20)
proxy, statuses = Proxy(Origin(handle)), []
for _ in range(150):
    with proxy.connect() as sock:
        sender = threading.Thread(target=offer, args=(sock, upload))
        sender.start()
        statuses.append(response(sock).status)
        sender.join()
finish(
    statuses.count(413) >= 147,
    f"of 150 refused uploads, {statuses.count(413)} got the origin's 413, "
    f"{statuses.count(502)} got 502, {statuses.count(0)} nothing",
)
