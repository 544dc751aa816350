"""nginx on loopback, as operators put it in front of the guard."""

import contextlib
import getpass
import tempfile
from collections.abc import Iterator
from pathlib import Path

from .lab import HOST, Server, free_port, program

CONFIGURATION = """
daemon off;
user %(user)s;
pid nginx.pid;
events {}
http {
    access_log off;
    client_body_temp_path body; proxy_temp_path proxy;
    fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi; scgi_temp_path scgi;
    proxy_cache_path cache keys_zone=files:1m;
    types { text/html html; image/svg+xml svg; text/plain txt; image/png png; }
    server {
        listen %(address)s;
        %(locations)s
    }
}
"""


@contextlib.contextmanager
def nginx(locations: str) -> Iterator[str]:
    """Gives the address of a server with these `locations`. They may use the cache `files`."""
    with tempfile.TemporaryDirectory(prefix="nginx-") as folder:
        port = free_port()
        blanks = {"user": getpass.getuser(), "address": f"{HOST}:{port}", "locations": locations}
        Path(folder, "nginx.conf").write_text(CONFIGURATION % blanks)
        with Server([program("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "stderr"], port) as server:
            yield server.address
