"""In a drain, an HTTP/2 connection that is idle must not keep the process from exiting.

The client has had its response and sits in a pool without reading.
"""

import time

from ..rig import H2, Origin, Proxy, finish

proxy = Proxy(Origin(), '[timeouts]\ndrain = "10s"')
client = H2(proxy)
client.get("/")
assert client.data(1) == b"ok"
began = time.monotonic()
proxy.process.terminate()
proxy.process.wait(30)
took = time.monotonic() - began
finish(took < 4, f"with one idle HTTP/2 connection, SIGTERM took {took:.1f} s (drain = 10s)")
