"""`scan --jobs 256`, the most that it accepts, must work under the usual soft limit of 1024 descriptors."""

import asyncio
import subprocess

from ..rig import BINARY, Origin, finish, ok


async def handle(path, head, reader, writer):
    await asyncio.sleep(1)
    writer.write(ok(5, "text/plain") + b"hello")


origin = Origin(handle)
urls = "".join(f"http://{origin.address}/{i}\n" for i in range(600))
done = subprocess.run(
    ["sh", "-c", 'ulimit -S -n 1024; exec "$@"', "sh", BINARY, "scan", "--jobs", "256", "--urls", "-"],
    input=urls,
    capture_output=True,
    text=True,
    timeout=35,
)
finish(
    done.returncode == 0,
    f"{done.stdout.splitlines()[-1]}; {done.stdout.count('Too many open files')} for want of descriptors",
)
