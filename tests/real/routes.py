"""Routes before a real store. `routes.rs` starts it, PROXY with the routes, and RECIPE for a public bucket.

Where a test says that the proxy prevents something, it first shows that the store alone does it.
"""

import io
import json
import os
import tarfile
import unittest

from tests.real.clients import STORE, ask, s3

KIND, PROXY, RECIPE = (os.environ[name] for name in ("KIND", "PROXY", "RECIPE"))

store = s3(STORE)


def put(bucket: str, key: str, body: bytes, **options: str) -> None:
    store.put_object(Bucket=bucket, Key=key, Body=body, **options)


def has(bucket: str, key: str) -> bool:
    return ask(STORE, f"HEAD /{bucket}/{key}").status == 200


def setUpModule() -> None:
    for bucket, writes in [("uploads", []), ("other", []), ("inbox", ["s3:PutObject", "s3:DeleteObject"])]:
        store.create_bucket(Bucket=bucket)
        if KIND == "minio":
            anyone = {
                "Effect": "Allow",
                "Principal": "*",
                "Action": ["s3:GetBucketLocation", "s3:ListBucket", "s3:GetObject", *writes],
                "Resource": [f"arn:aws:s3:::{bucket}", f"arn:aws:s3:::{bucket}/*"],
            }
            policy = json.dumps({"Version": "2012-10-17", "Statement": [anyone]})
            store.put_bucket_policy(Bucket=bucket, Policy=policy)
    put("uploads", "key", b"our own")
    put("other", "uploads/key", b"confidential")


class UnderUpstreamPath(unittest.TestCase):
    def test_the_bucket_is_not_listed(self) -> None:
        self.assertIn(b"<Key>key</Key>", ask(STORE, "GET /uploads/").body)
        for server, target in [(RECIPE, "/"), (RECIPE, "/?list-type=2"), (PROXY, "/files"), (RECIPE, "//")]:
            self.assertEqual(ask(server, f"GET {target}").status, 404, target)
        self.assertNotIn(b"ListMultipartUploads", ask(RECIPE, "GET /key?uploads").body)

    def test_host_names_no_other_bucket(self) -> None:
        other = {"Host": "other.store.test"}
        self.assertEqual(ask(STORE, "GET /uploads/key", other).body, b"confidential")
        self.assertEqual(ask(RECIPE, "GET /key", other).body, b"our own")
        self.assertNotEqual(ask(RECIPE, "GET /key?X-Amz-Signature=0", other).body, b"confidential")

    def test_a_copy_comes_only_from_inside(self) -> None:
        outside = {"X-Amz-Copy-Source": "/other/uploads/key"}
        self.assertEqual(ask(STORE, "PUT /inbox/direct", outside).status, 200)
        self.assertEqual(ask(PROXY, "PUT /inbox/stolen", outside).status, 400)
        self.assertEqual(ask(PROXY, "PUT /inbox/copy", {"X-Amz-Copy-Source": "/inbox/direct"}).status, 200)
        self.assertEqual([has("inbox", key) for key in ("stolen", "copy")], [False, True])

    def test_nothing_beside_a_folder_is_written_or_deleted(self) -> None:
        archive = io.BytesIO()
        with tarfile.open(fileobj=archive, mode="w") as tar:
            tar.addfile(tarfile.TarInfo("unpacked"))
        unpack = ("PUT {}/a.tar", {"X-Amz-Meta-Snowball-Auto-Extract": "true"}, archive.getvalue())
        delete = ("POST {}/a?delete", {}, b"<Delete><Object><Key>beside</Key></Object></Delete>")
        line, headers, body = unpack if KIND == "minio" else delete
        put("inbox", "beside", b"kept")
        for server, folder, is_intact in [(PROXY, "/folder", True), (STORE, "/inbox/folder", False)]:
            ask(server, line.format(folder), headers, body)
            self.assertEqual(has("inbox", "beside") and not has("inbox", "unpacked"), is_intact, server)

    def test_a_signed_client_works(self) -> None:
        signed = s3(PROXY)
        signed.head_bucket(Bucket="inbox")
        signed.get_bucket_location(Bucket="inbox")
        signed.put_object(Bucket="inbox", Key="a b+c", Body=b"signed")
        signed.copy_object(Bucket="inbox", Key="d", CopySource={"Bucket": "inbox", "Key": "a b+c"})
        self.assertEqual(signed.get_object(Bucket="inbox", Key="d")["Body"].read(), b"signed")
        signed.delete_objects(Bucket="inbox", Delete={"Objects": [{"Key": "d"}]})
        self.assertFalse(has("inbox", "d"))

    def test_a_presigned_form_is_posted_to_the_folders_own_address(self) -> None:
        form = s3(PROXY).generate_presigned_post("inbox", "posted")
        part = '--b\r\nContent-Disposition: form-data; name="{}"{}\r\n\r\n{}\r\n'.format
        body = "".join(part(name, "", value) for name, value in form["fields"].items())
        body += part("file", '; filename="a"', "words") + "--b--\r\n"
        reply = ask(PROXY, "POST /inbox", {"Content-Type": "multipart/form-data; boundary=b"}, body.encode())
        self.assertEqual((reply.status, has("inbox", "posted")), (204, True))
        self.assertNotIn(STORE, reply.headers.get("Location", ""))

    def test_a_presigned_url_works(self) -> None:
        for signed_for, route, host in [
            (PROXY, "/files", PROXY),
            ("files.test", "/named", "files.test"),
            (STORE, "/own-name", "files.test"),
        ]:
            url = s3(signed_for).generate_presigned_url("get_object", {"Bucket": "uploads", "Key": "key"})
            line = f"GET {route}/key?{url.partition('?')[2]}"
            self.assertEqual(ask(PROXY, line, {"Host": host}).body, b"our own", route)
            self.assertEqual(ask(PROXY, line.replace("/key", "/kez"), {"Host": host}).status, 403, route)


class Reading(unittest.TestCase):
    def test_a_resumed_download_gets_a_changed_object_whole(self) -> None:
        put("uploads", "changing", b"the first and longer version")
        old = ask(STORE, "HEAD /uploads/changing").headers["ETag"]
        put("uploads", "changing", b"the second")
        new = ask(STORE, "HEAD /uploads/changing").headers["ETag"]
        self.assertEqual(
            ask(STORE, "GET /uploads/changing", {"Range": "bytes=4-", "If-Range": old}).status, 206
        )
        for server, target in [(PROXY, "/private/changing"), (RECIPE, "/changing")]:
            for start, known, expected in [
                (4, new, (206, b"second")),
                (4, old, (200, b"the second")),
                (20, old, (200, b"the second")),
                (10, new, (416, b"")),
            ]:
                reply = ask(server, f"GET {target}", {"Range": f"bytes={start}-", "If-Range": known})
                self.assertEqual((reply.status, reply.body), expected, target)

    def test_a_folder_is_no_object_but_an_empty_object_is(self) -> None:
        for key in ["implied/a", "marked/", "empty"]:
            put("uploads", key, b"")
        statuses = [ask(PROXY, f"GET /private/{key}").status for key in ("implied", "marked", "empty")]
        self.assertEqual(statuses, [404, 404, 200])

    def test_a_plus_is_itself_or_else_a_space(self) -> None:
        for key in ["a+b", "a b", "c d"]:
            put("uploads", key, key.encode())
        self.assertEqual([ask(PROXY, f"GET /private/{key}").body for key in ("a+b", "c+d")], [b"a+b", b"c d"])

    def test_a_private_object_stays_private(self) -> None:
        put("uploads", "personal", b"words", CacheControl="private, no-store", ContentType="text/plain")
        whole = ask(PROXY, "GET /private/personal")
        unchanged = ask(PROXY, "GET /private/personal", {"If-None-Match": whole.headers["ETag"]})
        self.assertEqual((whole.headers["Cache-Control"], unchanged.status), ("private, no-store", 304))
        self.assertNotIn("public", unchanged.headers.get("Cache-Control", ""))
        self.assertEqual(ask(PROXY, "GET /private/key").headers["Cache-Control"], "public, max-age=86400")


if __name__ == "__main__":
    unittest.main()
