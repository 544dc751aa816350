"""The proxy's peak memory under hostile loads, with its data segment capped.

Needs brotli, zstd, prlimit and 20,000 descriptors. Exits with 1 if a file leaves unguarded, a bystander's
request fails, or the proxy dies.
"""

import asyncio
import random
import re
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

from tools import runner
from tools.lab import HOST, LabError, Server, free_port, program, sniffgate

CAP = 512 << 20
HUGE = 10 << 30
MEBIBYTE = bytes(1 << 20)
PICTURE_START = b"\x89PNG\r\n\x1a\n"
PAGE = b"<html><script>alert(1)</script>"

Connection = tuple[asyncio.StreamReader, asyncio.StreamWriter]


class Trial:
    """An origin whose every response is an unlabelled page, and the clients of the proxy before it."""

    def __init__(self) -> None:
        self.port = free_port()
        self.bodies = {"": PAGE, "checked": PAGE}
        self.stalled = 0
        self.release = asyncio.Event()
        self.writers: list[asyncio.StreamWriter] = []

    async def origin(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        """Serves /huge, /checked, and /CODING?N, which stalls after N bytes until it is released."""
        self.writers.append(writer)
        while line := await reader.readline():
            head = await reader.readuntil(b"\r\n\r\n")
            name, _, stall = line.split()[1].decode()[1:].partition("?")
            await discard(reader, length_of(head))
            if name == "huge":
                writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n" % HUGE)
                await pour(writer)
                continue
            body = self.bodies[name]
            cut = int(stall or len(body))
            coding = "" if name == "checked" else name
            fields = f"Content-Encoding: {coding}\r\nContent-Length: {len(body)}"
            writer.write(f"HTTP/1.1 200 OK\r\n{fields}\r\n\r\n".encode() + body[:cut])
            if stall:
                self.stalled += 1
                await self.release.wait()
                writer.write(body[cut:])

    async def begin(self, target: str, fields: str = "", method: str = "GET") -> Connection:
        reader, writer = await asyncio.open_connection(HOST, self.port, limit=1 << 20)
        self.writers.append(writer)
        writer.write(f"{method} {target} HTTP/1.1\r\nHost: a\r\n{fields}\r\n".encode())
        return reader, writer

    async def finish(self, connection: Connection) -> str:
        """Reads a response, checks that it is guarded, and says what was skipped."""
        head = await connection[0].readuntil(b"\r\n\r\n")
        await discard(connection[0], length_of(head))
        if not all(part in head for part in (b" 200 ", b"; sandbox\r\n", b"attachment", b"nosniff")):
            raise LabError(f"not a guarded file: {head!r}")
        skipped = re.search(rb"skipped=(\w+)", head)
        return f"skipped={skipped[1].decode()}" if skipped else "sniffed"

    async def bystander(self) -> str:
        began = time.monotonic()
        await self.finish(await self.begin("/"))
        return f"a bystander waited {(time.monotonic() - began) * 1000:.0f} ms"

    async def crowd(self, targets: list[str]) -> str:
        """Has all of these stall at once, then lets them finish."""
        connections: list[Connection] = []
        for start in range(0, len(targets), 500):
            connections += await asyncio.gather(*map(self.begin, targets[start : start + 500]))
            while self.stalled < len(connections):
                await asyncio.sleep(0.01)
        await asyncio.sleep(0.5)
        meanwhile = await self.bystander()
        self.release.set()
        return f"{dict(Counter(await asyncio.gather(*map(self.finish, connections))))}; {meanwhile}"


def length_of(head: bytes) -> int:
    found = re.search(rb"(?i)content-length: (\d+)", head)
    return int(found[1]) if found else 0


async def discard(reader: asyncio.StreamReader, length: int) -> None:
    while length:
        length -= len(await reader.readexactly(min(length, len(MEBIBYTE))))


async def pour(writer: asyncio.StreamWriter, length: int = HUGE, piece: bytes = MEBIBYTE) -> None:
    """Writes `piece` once for each mebibyte of `length`."""
    for _ in range(length // len(MEBIBYTE)):
        writer.write(piece)
        await writer.drain()


async def huge(trial: Trial) -> str:
    connection = await trial.begin("/huge", f"Content-Length: {HUGE}\r\n", "PUT")
    await pour(connection[1])
    return await trial.finish(connection)


async def checked(length: int, trial: Trial) -> str:
    """Sends a picture through the upload check in each of its framings."""
    picture = PICTURE_START + random.Random(1).randbytes(len(MEBIBYTE) - len(PICTURE_START))
    form = "Content-Type: multipart/form-data; boundary=BOUNDARY\r\n"
    part = b"--BOUNDARY\r\nContent-Disposition: form-data; name=file\r\n\r\n"
    chunk = b"%x\r\n%s\r\n" % (len(picture), picture)
    for method, fields, start, piece, end in [
        ("PUT", "", b"", picture, b""),
        ("PUT", "Content-Encoding: aws-chunked\r\n", b"", chunk, b"0\r\n\r\n"),
        ("POST", form, part, picture, b"\r\n--BOUNDARY--\r\n"),
    ]:
        total = len(start) + length // len(MEBIBYTE) * len(piece) + len(end)
        reader, writer = await trial.begin("/checked", f"{fields}Content-Length: {total}\r\n", method)
        writer.write(start)
        await pour(writer, length, piece)
        writer.write(end)
        await trial.finish((reader, writer))
    return "passed raw, in aws-chunked framing and in a form"


async def idle(trial: Trial) -> str:
    for _ in range(100):
        await asyncio.gather(
            *map(trial.finish, await asyncio.gather(*(trial.begin("/") for _ in range(100))))
        )
    return await trial.bystander()


async def stalled(trial: Trial) -> str:
    return await trial.crowd(["/?3"] * 5000)


async def compressed(trial: Trial) -> str:
    """256 MiB each, asking for the longest history. Half stall while their decoder waits, half after it."""
    for coding, command in {"br": "brotli -c -q 5 -w 24", "zstd": "zstd -c --zstd=wlog=23"}.items():
        name, *flags = command.split()
        plain = PAGE + MEBIBYTE * 256
        trial.bodies[coding] = subprocess.run(
            [program(name), *flags], input=plain, capture_output=True, check=True
        ).stdout
    return await trial.crowd(["/br?12", "/zstd?12", "/br?100", "/zstd?100"] * 250)


LOADS: dict[str, Callable[[Trial], Awaitable[str]]] = {
    "10 GiB up, then down": huge,
    "10 MiB through the upload check": partial(checked, 10 << 20),
    "10 GiB through the upload check": partial(checked, HUGE),
    "10,000 idle connections": idle,
    "5,000 origins stalled in the window": stalled,
    "1,000 highly compressed bodies": compressed,
}


async def measure(name: str, binary: str, directory: Path) -> None:
    trial = Trial()
    origin = await asyncio.start_server(trial.origin, HOST, 0, backlog=4096, limit=1 << 20)
    # The wait is long, so that every response is held back at the same time.
    config = directory / "sniffgate.toml"
    route = f"[[route]]\nupstream = '{HOST}:{origin.sockets[0].getsockname()[1]}'\nwait = '60s'\n"
    config.write_text(f"{route}{route}path = '/checked'\nupload.allow = ['image/*']")
    serve = [binary, "serve", "--workers", "2", "--listen", str(trial.port), "--config", str(config)]
    with Server([program("prlimit"), f"--data={CAP}", *serve], trial.port) as server:
        async with asyncio.timeout(900):
            outcome = await LOADS[name](trial)
        print(f"{name}: peak {server.peak_rss_mib():.1f} MiB; {outcome}", flush=True)
        origin.close()
        for writer in trial.writers:
            writer.close()
        await asyncio.sleep(0.5)


def main() -> None:
    parser = runner.arguments(__doc__)
    parser.add_argument("--only", default="", metavar="REGEX", help=f"some of: {'; '.join(LOADS)}")
    args = parser.parse_args()
    binary = sniffgate(args.program, release=True)
    with tempfile.TemporaryDirectory() as directory:
        for name in filter(lambda name: re.search(args.only, name), LOADS):
            asyncio.run(measure(name, binary, Path(directory)))


if __name__ == "__main__":
    runner.call(main)
