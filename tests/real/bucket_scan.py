"""`scan s3://` against MinIO. `store.rs` starts it, and names it in STORE and the program in SNIFFGATE."""

import gzip
import json
import os
import subprocess
import unittest
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from tests.real.clients import KEY_ID, SECRET, STORE, s3
from tools.samples import sample

PICTURE, DRAWING = sample("red.png"), sample("red.svg")
PAGE = b"<html><script>alert(1)</script>"
KEYS = {"AWS_ACCESS_KEY_ID": KEY_ID, "AWS_SECRET_ACCESS_KEY": SECRET}

store = s3(STORE)


def scan(address: str, variables: dict[str, str] = KEYS) -> tuple[int, dict[str, Any]]:
    """The exit status, and the entries by their keys."""
    command = [os.environ["SNIFFGATE"], "scan", address, "--endpoint", f"http://{STORE}", "--json", "--all"]
    result = subprocess.run(command, env=variables, capture_output=True, check=False)
    entries = [json.loads(line) for line in result.stdout.splitlines()]
    by_key = {entry["source"].removeprefix("s3://").partition("/")[2]: entry for entry in entries}
    assert len(by_key) == len(entries), "an object was reported twice"
    return result.returncode, by_key


def fill(bucket: str, objects: dict[str, tuple[bytes, str]]) -> None:
    def put(key: str) -> None:
        body, label = objects[key]
        coding = {"ContentEncoding": "gzip"} if body.startswith(b"\x1f\x8b") else {}
        store.put_object(Bucket=bucket, Key=key, Body=body, ContentType=label, **coding)

    store.create_bucket(Bucket=bucket)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(put, objects))


class BucketScan(unittest.TestCase):
    def test_findings_and_their_safe_labels(self) -> None:
        objects = {
            "clean.png": (PICTURE + bytes(1 << 20), "image/png"),
            "empty": (b"", "text/plain"),
            "folder/": (b"", "text/html"),
            "page.html": (PAGE, "text/html"),
            "page.png": (PAGE, "image/png"),
            "coded.png": (gzip.compress(PAGE), "image/png"),
            "drawing.svg": (DRAWING, "image/svg+xml"),
            "drawing.jpg": (DRAWING, "image/jpeg"),
            "untyped": (PICTURE, "binary/octet-stream"),
            "wrong.gif": (PICTURE, "image/gif"),
        }
        fill("mixed", objects)
        status, entries = scan("s3://mixed")
        inert = "application/octet-stream"
        self.assertEqual(status, 1)
        self.assertEqual(
            {
                key: ("script" in it["findings"], it["mismatch"], it["safe_label"])
                for key, it in entries.items()
            },
            {
                "clean.png": (False, None, None),
                "empty": (False, None, None),
                "page.html": (True, None, inert),
                "page.png": (False, "disguised", inert),
                "coded.png": (False, "disguised", inert),
                "drawing.svg": (True, None, inert),
                "drawing.jpg": (False, "disguised", inert),
                "untyped": (False, "untyped", "image/png"),
                "wrong.gif": (False, "wrong", "image/png"),
            },
        )

        fill(
            "repaired",
            {key: (objects[key][0], it["safe_label"] or it["label"]) for key, it in entries.items()},
        )
        _, repaired = scan("s3://repaired")
        self.assertEqual([key for key, it in repaired.items() if "script" in it["findings"]], [])
        self.assertEqual(repaired["untyped"]["findings"] + repaired["wrong.gif"]["findings"], [])

    def test_odd_keys_on_several_pages(self) -> None:
        odd = ["a b", "a+b", "é/ü.txt", "100%41", "a&b<c>", "q?x#y", "tab\there", " edge ", "*~'\"=;"]
        keys = [f"p +/{name}" for name in odd + [f"{number} +" for number in range(1000)]]
        fill("paged", dict.fromkeys([*keys, "p/other"], (b"text", "text/plain")))
        status, entries = scan("s3://paged/p +/")
        self.assertEqual((status, sorted(entries)), (0, sorted(keys)))

    def test_a_public_bucket_needs_no_credentials_and_other_failures_are_named(self) -> None:
        fill("public", {"a b+é": (PICTURE, "image/png")})
        for address, variables, cause in [
            ("s3://public", {}, "set AWS_ACCESS_KEY_ID"),
            ("s3://public", KEYS | {"AWS_SECRET_ACCESS_KEY": "wrong"}, "check AWS_SECRET_ACCESS_KEY"),
            ("s3://public/b", KEYS, "no key starts with this prefix"),
            ("s3://missing", KEYS, "NoSuchBucket"),
        ]:
            status, entries = scan(address, variables)
            self.assertEqual(status, 2)
            self.assertIn(cause, entries.popitem()[1]["error"])

        statement = {
            "Effect": "Allow",
            "Principal": "*",
            "Action": ["s3:ListBucket", "s3:GetObject"],
            "Resource": ["arn:aws:s3:::public", "arn:aws:s3:::public/*"],
        }
        policy = json.dumps({"Version": "2012-10-17", "Statement": [statement]})
        store.put_bucket_policy(Bucket="public", Policy=policy)
        status, entries = scan("s3://public", {})
        self.assertEqual((status, list(entries)), (0, ["a b+é"]))


if __name__ == "__main__":
    unittest.main()
