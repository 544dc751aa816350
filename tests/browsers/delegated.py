"""No upload opens as a page when nginx, in front of the guard, sends it for an `X-Accel-Redirect`.

nginx then keeps only the type and the disposition. A control takes the same way with no guard in it.
"""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from tools.lab import LabError
from tools.nginx import nginx
from tools.origin import Response
from tools.samples import sample

from .attempts import FRAMES, PAYLOADS, Load, fire, payload
from .stage import Result, Stage, labelled
from .ways import drawn_in_page

LOCATIONS = """
location /guarded/ { proxy_pass %(guard)s; }
location /control/ { proxy_pass %(application)s; }
location /files/ { internal; alias %(folder)s/; }
"""
# The kind of payload, its file's extension, and the status and label of the application's answer.
ANSWERS = [
    ("HTML", "html", 200, None),
    ("HTML", "html", 200, "text/html"),
    ("HTML", "html", 204, None),
    ("HTML", "html", 404, "text/html"),
    ("HTML", "html", 200, "image/png"),
    ("HTML", "txt", 200, None),
    ("HTML", "txt", 200, "text/plain; charset=utf-8"),
    ("SVG", "svg", 200, None),
    ("SVG", "svg", 200, "image/svg+xml"),
    ("SVG", "svg", 404, "application/xml"),
]
PICTURES = [("red.png", "image/png"), ("red.png", None), ("small.svg", "image/svg+xml")]


class Front:
    """nginx, and the folder of the files that it sends."""

    def __init__(self, stage: Stage, address: str, folder: Path) -> None:
        self.stage, self.address, self.folder = stage, address, folder

    def offer(self, area: str, name: str, body: bytes, status: int, label: str | None) -> tuple[str, str]:
        """The path at which the application names a new file, and its URL."""
        (self.folder / name).write_bytes(body)
        path = f"/{area}/{self.stage.new_id()}"
        fields = [*labelled(label), f"X-Accel-Redirect: /files/{name}"]
        self.stage.store.add(path, Response(status, fields, b""))
        return path, f"http://{self.address}{path}"

    def plant(self, area: str, kind: str, extension: str, status: int, label: str | None) -> Load:
        load_id = self.stage.new_id()
        # A binary byte makes WebKit sniff plain text.
        body = payload(self.stage, kind, load_id) + (b"\0" if extension == "txt" else b"")
        path, url = self.offer(area, f"{load_id}.{extension}", body, status, label)
        return Load(load_id, path, url, f"{extension}, {status}, {label}" if area == "guarded" else None)


def check(stage: Stage) -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        blanks = {"guard": stage.proxy_url, "application": stage.store.url, "folder": folder}
        with nginx(LOCATIONS % blanks) as address:
            front = Front(stage, address, Path(folder))
            for way in ("navigation", "post", *FRAMES):
                for kind in ("HTML", "SVG"):
                    if stage.wants(name := f"{way} of {kind}"):
                        yield from attempt(front, name, way, kind)
            for file, label in PICTURES:
                if stage.wants(name := f"img {file} [{label}]"):
                    _, url = front.offer("guarded", file, sample(file), 200, label)
                    yield Result(name, drawn_in_page("img")(stage, url))


def attempt(front: Front, name: str, way: str, kind: str) -> Iterator[Result]:
    stage = front.stage
    loads = [front.plant("guarded", *answer) for answer in ANSWERS if answer[0] == kind]
    control = front.plant("control", kind, kind.lower(), 200, PAYLOADS[kind][0])
    ran = fire(stage, way, kind, [*loads, control])
    time.sleep(0.3)  # The last script's report may be on its way.
    ran |= {path.removeprefix("/ran/") for path in list(stage.store.requested)}
    if control.id not in ran:
        raise LabError(f"{name} does not run even without the guard")
    for load in loads:
        problem = None if load.path in stage.store.requested else "never requested"
        yield Result(f"{name} [{load.label}]", "it ran" if load.id in ran else problem)
