"""rclone copies a store's bucket through the guard. `neighbours.rs` names the two in STORE and PROXY."""

import os
import subprocess
import unittest

from tests.real.clients import KEY_ID, SECRET, STORE, s3
from tools.samples import sample

PROXY = os.environ["PROXY"]
FIELDS = ("ContentType", "ContentDisposition", "CacheControl", "ContentLanguage", "ETag")
OBJECTS = {
    "untyped": (sample("red.png"), {}),
    "wrong.jpg": (
        sample("red.png"),
        {"ContentType": "image/jpeg", "ContentDisposition": "inline;filename=a"},
    ),
    "page.html": (b"<html>", {"ContentType": "text/html", "CacheControl": "public, max-age=60"}),
    "notes.md": (b"# Notes", {"ContentType": "text/markdown; variant=GFM", "ContentLanguage": "en"}),
    "plain.txt": (b"words", {"ContentType": "text/plain"}),
    "app.js": (b"alert(1)", {"ContentType": "text/javascript"}),
    "site.css": (b"p { }", {"ContentDisposition": 'attachment; filename="a b.css"'}),
    "empty": (b"", {}),
}


def remote(name: str, server: str) -> dict[str, str]:
    settings = {"TYPE": "s3", "PROVIDER": "Minio", "ENDPOINT": f"http://{server}"}
    settings |= {"ACCESS_KEY_ID": KEY_ID, "SECRET_ACCESS_KEY": SECRET}
    return {f"RCLONE_CONFIG_{name}_{key}": value for key, value in settings.items()}


class Sync(unittest.TestCase):
    def test_every_label_and_disposition_arrives_as_it_was_stored(self) -> None:
        store = s3(STORE)
        for bucket in ("source", "copy"):
            store.create_bucket(Bucket=bucket)
        for key, (body, fields) in OBJECTS.items():
            store.put_object(Bucket="source", Key=key, Body=body, **fields)

        variables = {"PATH": os.environ["PATH"], "HOME": os.environ["HOME"]}
        variables |= remote("GUARDED", PROXY) | remote("DIRECT", STORE)
        command = ["rclone", "sync", "--metadata", "--retries=1", "guarded:source", "direct:copy"]
        subprocess.run(command, env=variables, check=True, timeout=60)

        for key in OBJECTS:
            source, copy = (store.head_object(Bucket=bucket, Key=key) for bucket in ("source", "copy"))
            with self.subTest(key):
                self.assertEqual([copy.get(name) for name in FIELDS], [source.get(name) for name in FIELDS])


if __name__ == "__main__":
    unittest.main()
