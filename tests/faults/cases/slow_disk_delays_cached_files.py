"""While a directory's cold files wait for a slow disk, its cached files must be served at once.

Needs `cc`, and the temporary directory on ext4, XFS or Btrfs. The cold files are dropped from the page cache,
and `read`, which is how the proxy waits for a disk, is made slow for them through LD_PRELOAD.
"""

import os
import time

from ..rig import Origin, Proxy, finish, preloading, request, response, write_file, zip_bytes

SLOW = r"""
#define _GNU_SOURCE
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>
ssize_t read(int fd, void *into, size_t count) {
    char link[32], path[4096] = "";
    sprintf(link, "/proc/self/fd/%d", fd);
    if (readlink(link, path, sizeof path - 1) > 0 && strstr(path, "/cold-")) sleep(60);
    return syscall(SYS_read, fd, into, count);
}
"""
# More files than the root has threads.
N, THREADS, SIZE = 64, 32, 1 << 20
for i in range(N):
    with write_file(f"files/cold-{i}.zip", zip_bytes(SIZE)).open("rb") as file:
        os.fsync(file.fileno())
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
write_file("files/warm.zip", zip_bytes(200_000))
proxy = Proxy(Origin(), '[[route]]\npath = "/files"\nroot = "files"', env=preloading(SLOW))
with proxy.connect(10) as first:
    first.sendall(request("/files/warm.zip"))
    assert response(first).status == 200
before, crowd = proxy.threads(), [proxy.connect(10) for _ in range(N)]
for i, sock in enumerate(crowd):
    sock.sendall(request(f"/files/cold-{i}.zip"))
time.sleep(2)
threads = proxy.threads()
assert threads >= before + THREADS - 2, f"the disk was not slow: {before} threads became {threads}"
statuses, times = zip(*(proxy.timed_status("/files/warm.zip", 5) for _ in range(10)), strict=True)
finish(
    set(statuses) == {200} and max(times) < 3 and threads <= before + THREADS,
    f"while {N} cold files waited on {threads} threads, "
    f"a cached one gave {set(statuses)} in at most {max(times) * 1000:.0f} ms",
)
