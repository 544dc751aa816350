"""256 silent connections to the admin port must not keep /healthz from answering."""

import time

from ..rig import Origin, Proxy, finish

proxy = Proxy(Origin())
time.sleep(0.3)
crowd = [proxy.connect(port=proxy.admin) for _ in range(256)]
status, took = proxy.timed_status("/healthz", 15, proxy.admin)
finish(status == 200 and took < 3, f"/healthz gave {status} after {took:.1f} s")
