"""What the proxy serves: its routes, its files, and a request of each kind with the answer that is right."""

import hmac
import itertools
import random
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from tools.samples import sample

from .clients import Request
from .content import PAGE, checksum, content

SPLICED_FROM = 1 << 20
SIZES = [0, 300, 4000, 20_000, 70_000, 600_000, SPLICED_FROM - 1, SPLICED_FROM + 1, 5 << 20]
# Where the content of the files that never change begins.
STARTS = [0, 1000, 2000]
KEY = b"the key that signs the soak's links"
PICTURE = sample("red.png")
ROUTES = """
[[route]]
upstream = {origins}
upload = {{ max_size = "8MiB" }}
[[route]]
path = "/checked"
upstream = {origins}
upload = {{ protocol = "http", allow = ["image/png"] }}
[[route]]
path = "/files"
root = "public"
[[route]]
path = "/internal"
root = "private"
internal = true
[[route]]
path = "/links"
root = "private"
links = {{ key_file = "link.keys" }}
"""


def some_path(folder: str, size: int) -> str:
    return f"{folder}/{random.randrange(1 << 20)}/{size}"


def some_file(folder: str, size: int) -> str:
    return f"{folder}/{random.choice(STARTS)}/{size}"


def download(path: str, *, needs_origin: bool = False) -> Request:
    return Request(path, {checksum(content(path))}, needs_origin=needs_origin)


def byte_range(size: int) -> Request:
    path = some_file("/files", size or SIZES[1])
    file = content(path)
    first, last = sorted(random.choices(range(len(file)), k=2))
    return Request(path, {checksum(file[first : last + 1])}, 206, fields={"Range": f"bytes={first}-{last}"})


def link(size: int, key: bytes) -> Request:
    path, expires = some_file("/links", size), int(time.time()) + 600
    signature = hmac.digest(key, f"{expires}\n{path}\n".encode(), "sha256").hex()
    return replace(download(path), target=f"{path}?expires={expires}&signature={signature}")


def upload(path: str, body: bytes, method: str = "PUT", label: str = "image/png") -> Request:
    answer = checksum(body)
    return Request(path, {checksum(answer)}, 200, method, {"Content-Type": label}, body, needs_origin=True)


def raw(size: int, beginning: bytes) -> Request:
    return upload("/checked/a.png", beginning + content(some_path("", size)))


def form(size: int, beginning: bytes) -> Request:
    """A picture comes first, so that the origin has had a part of the form when the second file is judged."""
    head = b'--boundary\r\nContent-Disposition: form-data; name="file"; filename="a.png"\r\n\r\n'
    parts = [head + start + content(some_path("", size // 2)) + b"\r\n" for start in (PICTURE, beginning)]
    body = b"".join(parts) + b"--boundary--\r\n"
    return upload("/checked", body, "POST", "multipart/form-data; boundary=boundary")


def refused(status: int, request: Request) -> Request:
    return replace(request, status=status, checksums=None)


class Site:
    """Writes the files that `ROUTES` names. Each of `kinds` makes a request for about so many bytes."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.versions: defaultdict[str, set[bytes]] = defaultdict(set)
        (directory / "link.keys").write_bytes(KEY)
        for root, start, size in itertools.product(["public", "private"], STARTS, SIZES):
            self.publish(f"{root}/{start}/{size}", content(f"/{start}/{size}"))
        for name, size in itertools.product(["replaced", "rewritten"], SIZES):
            self.publish(f"public/{name}/{size}", self.new_version(name, size))
        self.kinds: dict[str, Callable[[int], Request]] = {
            "download with a length": lambda size: download(some_path("/length", size), needs_origin=True),
            "download in chunks": lambda size: download(some_path("/chunked", size), needs_origin=True),
            "copied file": lambda size: download(some_file("/files", min(size, SPLICED_FROM - 1))),
            "spliced file": lambda size: download(some_file("/files", max(size, SPLICED_FROM + 1))),
            "range of a file": byte_range,
            "replaced file": lambda size: self.any_version("replaced", size),
            "rewritten file": lambda size: replace(self.any_version("rewritten", size), may_be_cut=True),
            "redirect": lambda size: download(some_file("/redirect", size), needs_origin=True),
            "internal route, refused": lambda size: refused(404, download(some_file("/internal", size))),
            "link": lambda size: link(size, KEY),
            "wrong link, refused": lambda size: refused(403, link(size, KEY.upper())),
            "upload under max_size": lambda size: upload("/a.png", content(some_path("", size))),
            "raw upload": lambda size: raw(size, PICTURE),
            "raw upload, refused": lambda size: refused(415, raw(size, PAGE)),
            "form": lambda size: form(size, PICTURE),
            "form, refused": lambda size: refused(415, form(size, PAGE)),
        }

    def any_version(self, name: str, size: int) -> Request:
        """It holds the very set that versions are added to, so those that are yet to come count too."""
        return Request(f"/files/{name}/{size}", self.versions[f"{name}/{size}"])

    def new_version(self, name: str, size: int) -> bytes:
        version = content(some_path("", size))
        self.versions[f"{name}/{size}"].add(checksum(version))
        return version

    def publish(self, path: str, body: bytes) -> None:
        draft, file = self.directory / "draft", self.directory / path
        file.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(body)
        draft.rename(file)

    def change_files(self) -> None:
        for size in SIZES:
            self.publish(f"public/replaced/{size}", self.new_version("replaced", size))
            # While it is rewritten, a file really is a mixture. So new downloads get a stand-in meanwhile.
            path, aside = f"public/rewritten/{size}", self.directory / "aside"
            version = self.new_version("rewritten", size)
            aside.hardlink_to(self.directory / path)
            self.publish(path, version)
            with aside.open("r+b") as file:
                file.write(version)
            aside.rename(self.directory / path)
