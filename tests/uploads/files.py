"""The rules that the tests set, and the files that keep and break them."""

import base64
import hashlib
import random
from dataclasses import dataclass, field

from tools.samples import sample

MIB = 1 << 20
RULES = {"allow": ["image/*", "application/pdf", "text/csv"], "max_size": MIB}

PNG, JPEG, PDF, SVG = (sample(f"red.{kind}") for kind in ("png", "jpg", "pdf", "svg"))
NOISE = b"\0\1\2\3" + random.Random(1).randbytes(11 * MIB)
PICTURE = PNG + NOISE[:200_000]
PAGE = b"<html><script>alert(1)</script>"


@dataclass(frozen=True)
class File:
    name: str
    label: str
    body: bytes = field(repr=False)
    status: int = 200  # Under `RULES`.

    def as_json(self):
        return {"name": self.name, "label": self.label, "body": base64.b64encode(self.body).decode()}


BAD = [
    File("page.png", "image/png", PAGE + b" " * 200_000, 415),
    File("page.html", "text/html", PAGE, 415),
    File("program.png", "image/png", b"\x7fELF\x02\x01\x01" + bytes(9000), 415),
    File("noise.png", "image/png", NOISE[:9000], 415),
    File("drawing.png", "image/png", SVG, 415),
    File("empty.png", "image/png", b"", 415),
    File("labelled-as-a-page.png", "text/html", PNG + b"label", 415),
    File("one-byte-too-large.png", "image/png", PNG + NOISE[: MIB + 1 - len(PNG)], 413),
    File("far-too-large.png", "image/png", PNG + NOISE[: 3 * MIB], 413),
]
GOOD = [
    File("tiny.png", "image/png", PNG),
    File("unlabelled", "application/octet-stream", PICTURE),
    File("largest.png", "image/png", PNG + NOISE[: MIB - len(PNG)]),
    File('Zoë\'s "best" 写真; 100%.jpg', "image/jpeg", JPEG),
    File("paper.pdf", "application/pdf", PDF),
    File("table.csv", "text/csv", b"name,size\r\nred,1\r\n"),
]
# The bad ones go first, so that a server has long been done with them when it is asked what it stored.
ALL = BAD + GOOD


def summary(bodies):
    """Stands for `bodies` in a comparison, in any order, and is short enough to read when that fails."""
    return sorted((body[:16], len(body), hashlib.sha256(body).hexdigest()[:16]) for body in bodies)


def assert_only_good_files_arrive(send, take_bodies):
    """`send` uploads a file and gives the status. `take_bodies` gives what the server has stored since."""
    statuses = {file.name: send(file) for file in ALL}
    assert summary(take_bodies()) == summary(file.body for file in GOOD)
    assert statuses == {file.name: file.status for file in ALL}


def assert_no_bad_file_arrives(send, take_bodies):
    statuses = {file.name: send(file) for file in ALL}
    assert set(summary(take_bodies())) <= set(summary(file.body for file in GOOD))
    assert [file.name for file in BAD if not 400 <= statuses[file.name] < 500] == []


def assert_every_file_arrives(send, take_bodies):
    """For a server without the check: it shows that the two above can fail."""
    for file in ALL:
        send(file)
    assert summary(take_bodies()) == summary(file.body for file in ALL)
