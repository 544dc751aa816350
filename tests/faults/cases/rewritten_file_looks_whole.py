"""A download whose file is rewritten in place must be cut, or be all old bytes: never a whole mixture.

A file that is replaced by a rename has not changed, so its download must go on to the end.
"""

import os
import socket
import time

from ..rig import DIR, Origin, Proxy, finish, request, response, write_file

SIZE, PATH = 32 << 20, DIR / "files/a.txt"


def replace():
    write_file("new", b"n" * SIZE).rename(PATH)


def rewrite():
    with PATH.open("r+b") as file:
        file.write(b"n" * SIZE)


def download_during(change):
    """The status, and how many bytes are old and how many new."""
    PATH.write_bytes(b"o" * SIZE)
    os.utime(PATH, (time.time() - 60,) * 2)
    sock = proxy.connect(10, rcvbuf=64 << 10)
    sock.sendall(request("/files/a.txt"))
    assert sock.recv(12, socket.MSG_PEEK).endswith(b"200")
    time.sleep(0.5)
    change()
    status, body = response(sock)
    return status, body.count(b"o"), body.count(b"n")


PATH.parent.mkdir()
proxy = Proxy(Origin(), '[[route]]\npath = "/files"\nroot = "files"')
if download_during(replace) != (200, SIZE, 0):
    finish(False, "a download did not survive its file's replacement by a rename")
status, old, new = download_during(rewrite)
if not status:
    finish(True, "the download of a rewritten file was cut")
finish(old == SIZE, f"a file rewritten in place came as a complete {status} of {old} old and {new} new bytes")
