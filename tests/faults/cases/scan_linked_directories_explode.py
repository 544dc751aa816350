"""`scan` must end on one file in 25 directories, each with two links to the next. There is no loop."""

import subprocess

from ..rig import BINARY, DIR, finish, write_file

for level in range(25):
    (DIR / f"{level}").mkdir()
for level in range(24):
    for name in "ab":
        (DIR / f"{level}/{name}").symlink_to(f"../{level + 1}")
write_file("24/notes.txt", b"hello")
try:
    done = subprocess.run([BINARY, "scan", f"{DIR}/0"], capture_output=True, text=True, timeout=10)
except subprocess.TimeoutExpired:
    finish(False, "one file behind 48 links: still walking after 10 s (2^24 paths)")
finish(done.returncode == 0 and "Scanned 1:" in done.stdout, f"ended: {done.stdout.splitlines()[-1:]}")
