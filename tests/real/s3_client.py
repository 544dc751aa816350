"""boto3 against MinIO through the guard. `store.rs` starts both, and names them in STORE and PROXY.

ROLLOUT is a second guard, with `revalidate = false`.
"""

import json
import os
import random
import unittest
from functools import partial
from http.client import HTTPMessage
from pathlib import Path

from botocore.exceptions import ClientError  # type: ignore[import-untyped]

from tests.real.clients import STORE, Reply, ask, s3

SAMPLES = Path(__file__).parents[2] / "crates/sniffgate/src/commands/demo/samples"
PICTURE = (SAMPLES / "photo.png").read_bytes()
VIDEO = (SAMPLES / "clip.mp4").read_bytes()
MIDDLE = {"Range": "bytes=1000-1999"}
BUCKET = "uploads"
PROXY, ROLLOUT = os.environ["PROXY"], os.environ["ROLLOUT"]

# A second attempt would hide a failure of the first.
client = partial(s3, retries={"total_max_attempts": 1})
guarded, direct = client(PROXY), client(STORE)


def fetch(
    url: str, method: str = "GET", headers: dict[str, str] | None = None, body: bytes | None = None
) -> Reply:
    server, _, target = url.removeprefix("http://").partition("/")
    return ask(server, f"{method} /{target}", headers, body)


def put(key: str, body: bytes, **options: object) -> str:
    """Uploads through the proxy, and gives the object's address there."""
    guarded.put_object(Bucket=BUCKET, Key=key, Body=body, **options)
    return f"http://{PROXY}/{BUCKET}/{key}"


def presign(operation: str, key: str, **options: str) -> str:
    return str(guarded.generate_presigned_url(operation, {"Bucket": BUCKET, "Key": key, **options}))


def setUpModule() -> None:
    guarded.create_bucket(Bucket=BUCKET)
    public = {
        "Effect": "Allow",
        "Principal": "*",
        "Action": "s3:GetObject",
        "Resource": f"arn:aws:s3:::{BUCKET}/public/*",
    }
    guarded.put_bucket_policy(
        Bucket=BUCKET, Policy=json.dumps({"Version": "2012-10-17", "Statement": [public]})
    )


class ThroughTheGuard(unittest.TestCase):
    def assert_holds(self, key: str, body: bytes, served_as: str) -> None:
        """The store has `body` untyped, and so has a tool behind the guard. A browser gets `served_as`."""
        stored, served = (each.get_object(Bucket=BUCKET, Key=key) for each in (direct, guarded))
        self.assertEqual({stored["ContentType"], served["ContentType"]}, {"binary/octet-stream"})
        self.assertEqual(stored["ETag"], served["ETag"])
        self.assertTrue(stored["Body"].read() == served["Body"].read() == body)
        reply = fetch(presign("get_object", key))
        self.assertEqual((reply.headers["Content-Type"], reply.body), (served_as, body))

    def test_an_upload_with_no_type_is_served_as_what_it_is(self) -> None:
        put("untyped", PICTURE)
        self.assert_holds("untyped", PICTURE, "image/png")

    def test_signatures_hold_for_odd_keys_and_metadata(self) -> None:
        for key in ["a b+c%2F&d=e?#", "żółć/写真;1", "it's (1)*~[x]"]:
            with self.subTest(key):
                put(key, PICTURE, Metadata={"with_underscore": "two  spaces"})
                self.assert_holds(key, PICTURE, "image/png")
                metadata = guarded.head_object(Bucket=BUCKET, Key=key)["Metadata"]
                self.assertEqual(metadata, {"with_underscore": "two  spaces"})

    def test_presigned_put_and_get(self) -> None:
        self.assertEqual(fetch(presign("put_object", "presigned"), "PUT", body=VIDEO).status, 200)
        self.assert_holds("presigned", VIDEO, "video/mp4")

    def test_multipart_upload(self) -> None:
        pieces = [VIDEO + random.Random(1).randbytes(5 << 20), b"the last part"]
        upload = {"Bucket": BUCKET, "Key": "multipart"}
        upload["UploadId"] = guarded.create_multipart_upload(**upload)["UploadId"]
        parts = [
            {
                "PartNumber": number,
                "ETag": guarded.upload_part(**upload, PartNumber=number, Body=piece)["ETag"],
            }
            for number, piece in enumerate(pieces, 1)
        ]
        guarded.complete_multipart_upload(**upload, MultipartUpload={"Parts": parts})
        self.assert_holds("multipart", b"".join(pieces), "video/mp4")

    def test_the_middle_of_an_untyped_video_gets_its_type_from_a_probe(self) -> None:
        anonymous = put("public/video", VIDEO, CacheControl="max-age=60")
        put("private/video", VIDEO, CacheControl="max-age=60")
        for url in (anonymous, presign("get_object", "private/video")):
            with self.subTest(url):
                status, headers, body = fetch(url, "GET", MIDDLE)
                self.assertEqual((status, body), (206, VIDEO[1000:2000]))
                self.assertEqual(headers["Content-Range"], f"bytes 1000-1999/{len(VIDEO)}")
                self.assertEqual(
                    (headers["Content-Type"], headers["Cache-Control"]), ("video/mp4", "max-age=60")
                )

    def test_a_tool_gets_the_stored_fields_with_a_range_and_with_a_head(self) -> None:
        put("signed-range", VIDEO, CacheControl="max-age=60")
        part = guarded.get_object(Bucket=BUCKET, Key="signed-range", **MIDDLE)
        self.assertEqual(part["Body"].read(), VIDEO[1000:2000])
        for answer in (part, guarded.head_object(Bucket=BUCKET, Key="signed-range")):
            fields = (answer["ContentType"], answer["CacheControl"], answer.get("ContentDisposition"))
            self.assertEqual(fields, ("binary/octet-stream", "max-age=60", None))

    def test_a_presigned_head_cannot_be_probed_so_it_is_uncached_without_a_type(self) -> None:
        for options, expected in [
            ({}, ("application/octet-stream", "no-store")),
            ({"ContentType": "image/png"}, ("image/png", "max-age=60")),
        ]:
            put("head", PICTURE, CacheControl="max-age=60", **options)
            headers = fetch(presign("head_object", "head"), "HEAD").headers
            self.assertEqual((headers["Content-Type"], headers["Cache-Control"]), expected)
            self.assertEqual(headers["Content-Length"], str(len(PICTURE)))

    def test_an_anonymous_head_gets_the_type_of_a_get(self) -> None:
        headers = fetch(put("public/preview", PICTURE, CacheControl="max-age=60"), "HEAD").headers
        self.assertEqual((headers["Content-Type"], headers["Cache-Control"]), ("image/png", "max-age=60"))

    def test_a_rollout_drops_only_conditions_that_are_not_signed(self) -> None:
        url = put("public/rollout", PICTURE).replace(PROXY, ROLLOUT)
        tag = fetch(url).headers["ETag"]
        self.assertEqual(fetch(url, "GET", {"If-None-Match": tag}).status, 200)
        with self.assertRaisesRegex(ClientError, "304"):
            client(ROLLOUT).get_object(Bucket=BUCKET, Key="public/rollout", IfNoneMatch=tag)

    def test_a_conditional_get_brings_no_label_to_merge(self) -> None:
        url = put("public/conditional", PICTURE)
        tag = fetch(url).headers["ETag"]
        status, headers, _ = fetch(url, "GET", {"If-None-Match": tag})
        self.assertEqual((status, headers["ETag"], headers["Content-Type"]), (304, tag, None))
        with self.assertRaisesRegex(ClientError, "304"):
            guarded.get_object(Bucket=BUCKET, Key="public/conditional", IfNoneMatch=tag)

    def test_listing(self) -> None:
        keys = ["listed/a b", "listed/c&d", "listed/é"]
        for key in keys:
            put(key, b"text")
        pages = guarded.get_paginator("list_objects_v2").paginate(Bucket=BUCKET, Prefix="listed/", MaxKeys=2)
        self.assertEqual([entry["Key"] for page in pages for entry in page["Contents"]], keys)

    def test_a_403_stays_readable(self) -> None:
        status, headers, body = fetch(put("private/secret", PICTURE))
        self.assertEqual((status, headers["Content-Disposition"]), (403, None))
        self.assertTrue(headers["Content-Security-Policy"].endswith("; sandbox"))
        self.assertIn(b"<Code>AccessDenied</Code>", body)
        with self.assertRaisesRegex(ClientError, "SignatureDoesNotMatch"):
            client(PROXY, "not-the-secret").get_object(Bucket=BUCKET, Key="private/secret")

    def relabelled(self, key: str, body: bytes) -> list[HTTPMessage]:
        """The guard's headers when anyone, and then a signer, has the store call `body` HTML."""
        url = put(key, body) + "?response-content-type=text/html"
        self.assertEqual(fetch(url.replace(PROXY, STORE)).headers["Content-Type"], "text/html")
        replies = [fetch(url), fetch(presign("get_object", key, ResponseContentType="text/html"))]
        self.assertEqual([(reply.status, reply.body) for reply in replies], [(200, body)] * 2)
        return [reply.headers for reply in replies]

    def test_a_picture_relabelled_as_html_stays_a_picture(self) -> None:
        for headers in self.relabelled("public/picture", PICTURE + b"<script>alert(1)</script>"):
            self.assertEqual((headers["Content-Type"], headers["Content-Disposition"]), ("image/png", None))
            self.assertEqual(headers.get_all("X-Content-Type-Options"), ["nosniff"])

    def test_text_relabelled_as_html_is_a_sandboxed_download(self) -> None:
        for headers in self.relabelled("public/text", b"Notes <script>alert(1)</script>"):
            self.assertEqual(headers["Content-Disposition"], "attachment")
            self.assertTrue(headers["Content-Security-Policy"].endswith("; sandbox"))


if __name__ == "__main__":
    unittest.main()
