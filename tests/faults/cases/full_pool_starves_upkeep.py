"""Out of descriptors, idle origin connections must give way to a name's lookup, a reload and a successor.

Needs `cc`: getaddrinfo is replaced through LD_PRELOAD, so no resolver is asked. Like a real one, it finds no
name if it can open no file.
"""

import asyncio
import atexit
import signal
import time

from tools.http2 import HEADERS
from tools.lab import Server

from ..rig import BINARY, DIR, H2, Origin, Proxy, finish, ok, preloading, request, response

RESOLVER = r"""
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <netdb.h>
#include <unistd.h>
int getaddrinfo(const char *name, const char *service,
                const struct addrinfo *hints, struct addrinfo **result) {
    if (close(open("/dev/null", O_RDONLY))) return EAI_NONAME;
    return ((__typeof__(getaddrinfo) *)dlsym(RTLD_NEXT, "getaddrinfo"))("127.0.0.1", service, hints, result);
}
"""
LIMIT = 100


async def handle(path, head, reader, writer):
    while origin.requests < awaited:
        await asyncio.sleep(0.05)
    writer.write(ok(2) + b"ok")


def happens(has_happened):
    end = time.monotonic() + 12
    while not has_happened() and time.monotonic() < end:
        time.sleep(0.05)
    return has_happened()


def with_full_pool():
    """A proxy with no descriptor left, and a client that it has accepted."""
    global awaited
    route = f'[[route]]\npath = "/named"\nupstream = "named.test:{Origin().port}"'
    proxy = Proxy(origin, route, nofile=LIMIT, env=environment)
    burst, client = H2(proxy), proxy.connect(10)
    # After this the worker has all that it keeps, and one idle connection.
    client.sendall(request("/"))
    assert response(client).status == 200
    time.sleep(0.5)
    streams = LIMIT - proxy.open_files() + 1
    awaited = origin.requests + streams
    burst.get("/", streams)
    answers = []
    happens(
        lambda: answers.extend(f for f in burst.frames(0.1) if f.kind == HEADERS) or len(answers) == streams
    )
    assert proxy.open_files() == LIMIT, "the pool did not fill"
    held.append((burst, client))
    return proxy, client


origin, environment, held, awaited = Origin(handle), preloading(RESOLVER), [], 0

proxy, client = with_full_pool()
client.sendall(request("/named"))
status = response(client).status

proxy, _ = with_full_pool()
proxy.process.send_signal(signal.SIGHUP)
is_reloaded = happens(lambda: "reloaded" in proxy.output()) and "not reloaded" not in proxy.output()

proxy, _ = with_full_pool()
successor = Server([BINARY, "serve", "--take-over", "--config", str(DIR / f"{proxy.port}.toml")], proxy.port)
atexit.register(successor.stop)
is_replaced = happens(lambda: "replaced" in proxy.output())

finish(
    status == 200 and is_reloaded and is_replaced,
    f"with every descriptor taken, a named origin gave {status}; "
    f"reloaded: {is_reloaded}; replaced: {is_replaced}",
)
