"""One upstream name whose lookups hang must not take down a route whose name resolves at once.

Needs `cc`: getaddrinfo is replaced through LD_PRELOAD, so no resolver is asked. That holds only while the
proxy uses the system's.
"""

import time

from ..rig import Origin, Proxy, finish, preloading, request

HANGING = r"""
#define _GNU_SOURCE
#include <dlfcn.h>
#include <netdb.h>
#include <string.h>
#include <unistd.h>
int getaddrinfo(const char *name, const char *service,
                const struct addrinfo *hints, struct addrinfo **result) {
    if (!strcmp(name, "dead.test")) { sleep(10); return EAI_AGAIN; } /* glibc's 2 tries of 5 s */
    return ((__typeof__(getaddrinfo) *)dlsym(RTLD_NEXT, "getaddrinfo"))("127.0.0.1", service, hints, result);
}
"""

origin = Origin()
routes = "".join(
    f'[[route]]\npath = "/{name}"\nupstream = "{name}.test:{origin.port}"\n' for name in ("dead", "good")
)
proxy = Proxy(origin, routes, env=preloading(HANGING))
crowd = [proxy.connect() for _ in range(1100)]
for sock in crowd:
    sock.sendall(request("/dead"))
time.sleep(1)
for sock in crowd:
    sock.close()
threads = proxy.threads()
status, took = proxy.timed_status("/good", 20)
finish(
    status == 200 and took < 3,
    "after 1100 requests for a name that hangs, "
    f"the healthy route gave {status} in {took:.1f} s; {threads} threads",
)
