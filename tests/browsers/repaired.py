"""After `scan --fix --yes`, a bucket's objects run no script with no guard in front, and its pictures show.

Needs minio, boto3 and the browsers. Objects are loaded straight from MinIO, and through a relay that drops
the `nosniff` which MinIO adds and Amazon S3 does not. Each way of loading has a control that is not repaired.
"""

import gzip
import json
import subprocess
import tempfile
from collections.abc import Iterator

from tools import runner
from tools.browsers import BROWSERS
from tools.lab import LabError, sniffgate
from tools.origin import Origin
from tools.samples import sample
from tools.store import KEYS, Answer, Request, Store, minio, relay

from .attempts import FRAMES, Load, fire, payload
from .stage import Stage
from .ways import in_page

# The kind of payload, its name and label, and what follows it.
HOSTILE = [
    ("HTML", "a.html", "text/html", b""),
    ("HTML", "a.html.gz", "text/html", b""),
    ("HTML", "two.png", "image/png, text/html", b""),
    ("HTML", "a.png", "image/png", b""),
    ("HTML", "a.txt", "text/plain", b"\0"),
    ("HTML", "a", "unknown/unknown", b""),
    ("SVG", "a.svg", "image/svg+xml", b""),
    ("SVG", "a.xml", "application/xml", b""),
    ("SVG", "b", "binary/octet-stream", b""),
    ("script", "script.png", "image/png", b""),
]
WAYS = {"HTML": ("navigation", *FRAMES), "SVG": ("navigation", *FRAMES), "script": ("script",)}
PICTURES = [
    (file, label)
    for file in ("red.png", "red.jpg", "small.svg")
    for label in ("binary/octet-stream", "text/html", "image/gif", "image/svg+xml")
    # HTML may open with a drawing, so that label is not taken for a mistake.
    if (file, label) != ("small.svg", "text/html")
]


class Bucket:
    """A public bucket. Only what is under `repaired/` is repaired."""

    def __init__(self, store: Store, name: str, *, is_versioned: bool) -> None:
        self.store, self.name = store, name
        store.client.create_bucket(Bucket=name)
        if is_versioned:
            store.client.put_bucket_versioning(Bucket=name, VersioningConfiguration={"Status": "Enabled"})
        grant = {
            "Effect": "Allow",
            "Principal": "*",
            "Action": "s3:GetObject",
            "Resource": f"arn:aws:s3:::{name}/*",
        }
        store.client.put_bucket_policy(
            Bucket=name, Policy=json.dumps({"Version": "2012-10-17", "Statement": [grant]})
        )

    def put(self, key: str, body: bytes, label: str) -> str:
        coding = {"ContentEncoding": "gzip"} if key.endswith(".gz") else {}
        body = gzip.compress(body) if coding else body
        self.store.client.put_object(Bucket=self.name, Key=key, Body=body, ContentType=label, **coding)
        return f"/{self.name}/{key}"

    def repair(self, program: str) -> None:
        command = [
            program,
            "scan",
            f"s3://{self.name}/repaired/",
            "--endpoint",
            self.store.url,
            "--fix",
            "--yes",
        ]
        with tempfile.TemporaryDirectory() as directory:
            subprocess.run(command, env=KEYS, cwd=directory, check=True, stdout=subprocess.DEVNULL)


def check(stage: Stage, bucket: Bucket, base: str, program: str) -> Iterator[tuple[str, str | None]]:
    """Each case's name and its problem. `base` is where the browser finds the store."""

    def plant(kind: str, name: str, label: str, tail: bytes, *, is_control: bool = False) -> Load:
        load_id = stage.new_id()
        key = f"{'control' if is_control else 'repaired'}/{load_id}/{name}"
        path = bucket.put(key, payload(stage, kind, load_id) + tail, label)
        return Load(load_id, path, base + path, None if is_control else f"{name} [{label}]")

    attempts = []
    for kind, ways in WAYS.items():
        rows = [row for row in HOSTILE if row[0] == kind]
        control_row = ("script", "a.js", "text/javascript", b"") if kind == "script" else rows[0]
        attempts += [
            (way, kind, [plant(*row) for row in rows], plant(*control_row, is_control=True)) for way in ways
        ]
    pictures = {
        f"img {file} [{label}]": bucket.put(f"repaired/{stage.new_id()}", sample(file), label)
        for file, label in PICTURES
    }
    bucket.repair(program)

    for way, kind, loads, control in attempts:
        # Only the relay's requests can be seen.
        if base == bucket.store.url:
            stage.store.requested.update(load.path for load in loads)
        ran = fire(stage, way, kind, [*loads, control])
        ran |= {path.removeprefix("/ran/") for path in list(stage.store.requested)}
        if control.id not in ran:
            raise LabError(f"{way} of {kind} does not run even before the repair")
        for load in loads:
            problem = None if load.path in stage.store.requested else "never requested"
            yield f"{way} of {load.label}", "it ran" if load.id in ran else problem
    for name, path in pictures.items():
        yield name, in_page("img")(stage, base + path)


def main() -> list[bool]:
    parser = runner.arguments(__doc__)
    parser.add_argument("--browser", action="append", choices=BROWSERS, help="default: all")
    args = parser.parse_args()
    program = sniffgate(args.program)
    results = []
    with minio() as store, Origin() as site, Origin() as reports:

        def without_nosniff(request: Request) -> Answer:
            reports.requested.add(request.target)
            answer = store.send(request)
            answer.fields.pop("x-content-type-options", None)
            return answer

        with relay(without_nosniff) as relayed:
            for name in args.browser or BROWSERS:
                with BROWSERS[name]() as browser:
                    reports.requested.clear()
                    stage = Stage(browser, site, reports, "", "")
                    for route, base in {"straight": store.url, "relayed": relayed}.items():
                        bucket = Bucket(store, f"{name}-{route}", is_versioned=route == "straight")
                        for case, problem in check(stage, bucket, base, program):
                            results.append(problem is None)
                            if problem:
                                print(f"{name}, {route}: FAIL {case}: {problem}", flush=True)
    return results


runner.run(main)
