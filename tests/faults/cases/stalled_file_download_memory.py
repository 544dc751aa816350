"""Stalled downloads from a directory must fit the manual's 86 KiB each, and 24 MiB for the worker."""

import time

from ..rig import Origin, Proxy, finish, request, write_file, zip_bytes

N = 1500
write_file("files/a.zip", zip_bytes(16 << 20))
proxy = Proxy(Origin(), '[[route]]\npath = "/files"\nroot = "files"')
before, crowd = proxy.rss_mib(), []
for _ in range(N):
    crowd.append(proxy.connect(10, rcvbuf=8192))
    crowd[-1].sendall(request("/files/a.zip"))
    assert crowd[-1].recv(12).endswith(b"200")
time.sleep(3)
grown, allowed = proxy.rss_mib() - before, 24 + N * 86 / 1024
finish(
    grown <= allowed,
    f"{N} stalled downloads of a file hold {grown:.0f} MiB, "
    f"{grown * 1024 / N:.0f} KiB each; the manual allows {allowed:.0f} MiB",
)
