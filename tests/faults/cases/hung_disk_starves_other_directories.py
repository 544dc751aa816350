"""One directory whose file system hangs must not take down a `root` route on a healthy one.

Needs `cc`: realpath is replaced through LD_PRELOAD, and hangs below one root. If the proxy stops calling it,
hang what it calls instead.
"""

import time

from ..rig import Origin, Proxy, finish, preloading, request, response, write_file

HANGING = r"""
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
char *realpath(const char *path, char *resolved) {
    if (strstr(path, "/hung/")) sleep(60);
    char *found = ((char *(*)(const char *))dlsym(RTLD_NEXT, "canonicalize_file_name"))(path);
    if (!found || !resolved) return found;
    strcpy(resolved, found);
    free(found);
    return resolved;
}
"""
N = 700
for name in ["good/a", *(f"hung/{i}" for i in range(N))]:
    write_file(f"{name}.txt", b"hello")
routes = "".join(f'[[route]]\npath = "/{name}"\nroot = "{name}"\n' for name in ("hung", "good"))
proxy = Proxy(Origin(), routes + '[timeouts]\norigin_head = "4s"', env=preloading(HANGING))
crowd = [proxy.connect(10) for _ in range(N)]
for i, sock in enumerate(crowd):
    sock.sendall(request(f"/hung/{i}.txt"))
assert response(crowd[0]).status != 200, "the directory did not hang: the proxy no longer calls realpath"
for sock in crowd:
    sock.close()
time.sleep(1)
threads = proxy.threads()
status, took = proxy.timed_status("/good/a.txt", 10)
finish(
    status == 200 and took < 3,
    f"after {N} requests to a directory that hangs, "
    f"the healthy one gave {status} in {took:.1f} s; {threads} threads",
)
