"""After a reload, timeouts.idle must still close origin connections, even if an older stream stays open."""

import asyncio
import signal
import time

from ..rig import Origin, Proxy, finish, ok, request, response


async def handle(path, head, reader, writer):
    if path == "/events":
        writer.write(ok(None, "text/event-stream") + b"3\r\n:\n\n\r\n")
    elif path == "/socket":
        writer.write(b"HTTP/1.1 101 Switching Protocols\r\nConnection: upgrade\r\nUpgrade: websocket\r\n\r\n")
    else:
        await asyncio.sleep(0.3)
        writer.write(ok(2) + b"ok")


origin = Origin(handle)
proxy = Proxy(origin, '[timeouts]\nidle = "2s"')
before, streams = proxy.open_files(), []
for turn in range(6):
    streams.append(proxy.connect())
    streams[-1].sendall(
        request("/socket", "Connection: upgrade\r\nUpgrade: websocket\r\n")
        if turn % 2
        else request("/events")
    )
    streams[-1].recv(4096)
    crowd = [proxy.connect() for _ in range(200)]
    for sock in crowd:
        sock.sendall(request("/"))
    assert all(response(sock).status == 200 for sock in crowd)
    for sock in crowd:
        sock.close()
    proxy.process.send_signal(signal.SIGHUP)
    time.sleep(0.3)
time.sleep(7)
log = proxy.output()
assert "reloaded" in log and "not reloaded" not in log, log
assert origin.open >= len(streams), "a reload closed a stream"
stranded = proxy.open_files() - before - 2 * len(streams)
finish(
    stranded < 20,
    f"{stranded} idle origin connections still open 7 s "
    "after the last of 6 reloads (idle = 2s), with 3 event streams and 3 WebSockets open",
)
