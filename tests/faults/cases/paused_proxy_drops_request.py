"""A request that came while the proxy was not running must be answered, even if a timeout passed meanwhile.

A stop by signal stands for an overloaded or a suspended machine. The same holds for the grace of a drain.
"""

import signal
import time

from ..rig import Origin, Proxy, finish, request, response

proxy = Proxy(Origin(), '[timeouts]\nidle = "4s"')
client = proxy.connect(10)
client.sendall(request("/"))
assert response(client).status == 200
time.sleep(0.3)
proxy.process.send_signal(signal.SIGSTOP)
time.sleep(0.3)
client.sendall(request("/"))
time.sleep(4)
proxy.process.send_signal(signal.SIGCONT)
status = response(client).status
finish(status == 200, f"a request that waited in the kernel past timeouts.idle got {status or 'a close'}")
