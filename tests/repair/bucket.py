"""A bucket for one test: what is in it, and the program's runs on it."""

import json
import os
import re
import subprocess
from typing import NamedTuple
from urllib.parse import quote

from tools.lab import ROOT, sniffgate
from tools.samples import sample
from tools.store import KEYS, Answer

PROGRAM = sniffgate(os.environ.get("SNIFFGATE", str(ROOT / "target/debug/sniffgate")))
PAGE = b"<html><script>alert(1)</script>"
PICTURE = sample("red.png")
INERT = ("application/octet-stream", "attachment")
LABELS = ("content-type", "content-disposition")
KMS = {"x-amz-server-side-encryption": "aws:kms", "x-amz-server-side-encryption-aws-kms-key-id": "key1"}
# MinIO may unpack an upload that has this, so such an object is copied as a part, like a large one.
IN_PARTS = {"x-amz-meta-snowball-auto-extract": "false"}
# A copy is one part, and is encrypted and compressed anew.
OF_THE_STORAGE = ("etag", "x-minio-compressed")
# These describe the exchange, or the write that made the object. All other fields must stay.
NOT_OF_THE_OBJECT = (
    "date",
    "last-modified",
    "x-amz-id-2",
    "x-amz-request-id",
    "x-amz-version-id",
    "x-ratelimit",
)


class Run(NamedTuple):
    status: int
    # The `repair` of each line, or its `error`, by key.
    repairs: dict
    messages: str

    @property
    def outcomes(self):
        return {key: repair["outcome"] for key, repair in self.repairs.items()}


class Bucket:
    def __init__(self, store, name, directory, **options):
        self.store, self.name, self.directory = store, name, directory
        self.used = set()
        store.client.create_bucket(Bucket=name, **options)

    def set_versioning(self, status):
        self.store.client.put_bucket_versioning(Bucket=self.name, VersioningConfiguration={"Status": status})

    def path(self, key):
        return f"/{self.name}/{quote(key)}"

    def put(self, key, body=PAGE, label="text/html", fields={}, *, is_fresh=False):  # noqa: B006
        """A key's first object is dated back, since a repair waits until an object's second is over."""
        date = {} if is_fresh or key in self.used else {"x-minio-source-mtime": "2020-01-01T00:00:00Z"}
        self.used.add(key)
        answer = self.store.ask("PUT", self.path(key), {"content-type": label, **date, **fields}, body)
        assert answer.status == 200, answer

    def labels(self, key):
        fields = self.store.ask("HEAD", self.path(key)).fields
        return fields.get("content-type"), fields.get("content-disposition")

    def keys(self):
        return [
            each["Key"] for each in self.store.client.list_objects_v2(Bucket=self.name).get("Contents", [])
        ]

    def read(self, key, *without):
        """Its bytes, tags and fields, less those whose names start with one of `without`."""
        whole = self.store.ask("GET", self.path(key), {"x-amz-checksum-mode": "ENABLED"})
        if whole.status == 404:
            return None
        assert whole.status == 200, whole
        tags = re.findall(b"<Tag>.*?</Tag>", self.store.ask("GET", self.path(key) + "?tagging").body)
        left_out = (*NOT_OF_THE_OBJECT, *without)
        fields = {name: value for name, value in whole.fields.items() if not name.startswith(left_out)}
        return whole.body, sorted(tags), fields

    def snapshot(self, *without):
        return {key: self.read(key, *without) for key in self.keys()}

    def journals(self):
        return sorted(self.directory.glob("*.jsonl"))

    def start(self, *args, via=None, **options):
        command = [PROGRAM, "scan", "--endpoint", via or self.store.url, *args]
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        return subprocess.Popen(
            command, env=KEYS | {"TERM": "xterm"}, cwd=self.directory, text=True, **options
        )

    def run(self, *args, via=None):
        return finish(self.start("--json", *args, via=via))

    def scan(self, *args, via=None):
        return self.run(f"s3://{self.name}", *args, via=via)

    def fix(self, *args, via=None):
        return self.scan("--fix", "--yes", *args, via=via)

    def undo(self, via=None):
        return self.run("--undo", *self.journals(), via=via)


def finish(process):
    output, messages = process.communicate(timeout=120)
    lines = [json.loads(line) for line in output.splitlines()]
    repairs = {
        line["source"].removeprefix("s3://").partition("/")[2]: line.get("repair")
        or {"outcome": None, "note": line["error"]}
        for line in lines
    }
    return Run(process.returncode, repairs, messages)


def as_other_store(answer):
    """Hides that the store is MinIO, so that it is sent `CopyObject`."""

    def hiding(request):
        reply = error(501, "NotImplemented") if request.target.endswith("?acl=") else answer(request)
        if reply:
            reply.fields.pop("server", None)
        return reply

    return hiding


def error(status, code):
    return Answer(status, {}, f"<Error><Code>{code}</Code></Error>".encode())
