"""Uploads to MinIO through `[route.upload]`. `checked_uploads.rs` names them in STORE and PROXY.

The proxy listens with TLS, because only then does boto3 stream a body in `aws-chunked` framing.
"""

import base64
import gzip
import hashlib
import io
import os
import random
import subprocess
import tempfile
import unittest
from pathlib import Path

import boto3
from boto3.s3.transfer import TransferConfig
from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.config import Config
from botocore.credentials import Credentials
from botocore.exceptions import ClientError

from tools.browsers.chromium import Chromium

MIB = 1 << 20
NOISE = b"\0\1\2\3" + random.Random(1).randbytes(6 * MIB)
PNG = (Path(__file__).parents[2] / "crates/sniffgate-engine/tests/samples/red.png").read_bytes()
PICTURE = PNG + NOISE[:200_000]
PAGE = b"<html><script>alert(1)</script>" + b" " * 200_000
BAD_FILES = {
    "page": (PAGE, 415),
    "program": (b"\x7fELF\x02\x01\x01" + bytes(9000), 415),
    "noise": (NOISE[:9000], 415),
    "drawing": (b'<svg xmlns="http://www.w3.org/2000/svg"/>', 415),
    "empty": (b"", 415),
    "one byte too large": ((PNG + NOISE)[: MIB + 1], 413),
    "far too large": (PNG + NOISE, 413),
}

# Both buckets allow `image/*`. The first takes 1 MiB, and the second 5 MiB in each part.
WHOLE, IN_PARTS = "whole", "in-parts"
STORE, PROXY = f"http://{os.environ['STORE']}", f"https://{os.environ['PROXY']}"
AUTHORITY = os.environ["AUTHORITY"]
KEYS = Credentials(os.environ["MINIO_ROOT_USER"], os.environ["MINIO_ROOT_PASSWORD"])


def client(endpoint):
    return boto3.client(
        "s3",
        endpoint_url=endpoint,
        verify=AUTHORITY,
        region_name="us-east-1",
        aws_access_key_id=KEYS.access_key,
        aws_secret_access_key=KEYS.secret_key,
        config=Config(
            signature_version="s3v4", s3={"addressing_style": "path"}, retries={"total_max_attempts": 1}
        ),
    )


checked, direct = client(PROXY), client(STORE)


def setUpModule():
    for bucket in (WHOLE, IN_PARTS):
        direct.create_bucket(Bucket=bucket)


def status_of(call, *arguments, **options):
    try:
        call(*arguments, **options)
    except ClientError as error:
        return error.response["ResponseMetadata"]["HTTPStatusCode"]
    return 200


def curl(url, body, *flags):
    """The status, with 204 as 200. `FILE` in a flag stands for a file that holds `body`."""
    with tempfile.NamedTemporaryFile() as file:
        Path(file.name).write_bytes(body)
        command = ["curl", "-sS", "--cacert", AUTHORITY, "-o", os.devnull, "-w", "%{http_code}", url]
        flags = [flag.replace("FILE", file.name) for flag in flags]
        status = int(subprocess.run([*command, *flags], stdout=subprocess.PIPE, timeout=60).stdout)
    return 200 if status == 204 else status


def presigned_form(bucket, key, label):
    conditions = [["starts-with", "$Content-Type", ""]]
    return checked.generate_presigned_post(bucket, key, {"Content-Type": label}, conditions)


# The ways to upload. Each gives the status.


def boto3_put(key, body, label):
    return status_of(checked.put_object, Bucket=WHOLE, Key=key, Body=body, ContentType=label)


def curl_presigned(key, body, label, version="--http1.1"):
    url = checked.generate_presigned_url("put_object", {"Bucket": WHOLE, "Key": key})
    return curl(url, body, version, "-T", "FILE", "-H", f"Content-Type: {label}")


def curl_presigned_http2(key, body, label):
    return curl_presigned(key, body, label, "--http2")


def curl_signed(key, body, label):
    signing = ["--aws-sigv4", "aws:amz:us-east-1:s3", "--user", f"{KEYS.access_key}:{KEYS.secret_key}"]
    fields = [
        "-H",
        f"x-amz-content-sha256: {hashlib.sha256(body).hexdigest()}",
        "-H",
        f"Content-Type: {label}",
    ]
    return curl(f"{PROXY}/{WHOLE}/{key}", body, "--http1.1", "-T", "FILE", *signing, *fields)


def curl_form(key, body, label, *more_parts):
    form = presigned_form(WHOLE, key, label)
    fields = [flag for name, value in form["fields"].items() for flag in ("--form-string", f"{name}={value}")]
    return curl(form["url"], body, *fields, "-F", "file=@FILE;filename=a.png;type=image/png", *more_parts)


def streaming_signed(key, body, label):
    """Every chunk is signed, as the SDKs for Java and .NET do it. boto3 cannot."""
    headers = {
        "Content-Type": label,
        "Content-Encoding": "aws-chunked",
        "X-Amz-Content-SHA256": "STREAMING-AWS4-HMAC-SHA256-PAYLOAD",
        "X-Amz-Decoded-Content-Length": str(len(body)),
    }
    request = AWSRequest("PUT", f"{PROXY}/{WHOLE}/{key}", headers)
    signer = SigV4Auth(KEYS, "s3", "us-east-1")
    signer.add_auth(request)
    signature = request.headers["Authorization"].rpartition("=")[2]
    framed = io.BytesIO()
    for chunk in [*(body[at : at + 65536] for at in range(0, len(body), 65536)), b""]:
        hashes = [hashlib.sha256(data).hexdigest() for data in (b"", chunk)]
        scope = [request.context["timestamp"], signer.credential_scope(request)]
        signature = signer.signature(
            "\n".join(["AWS4-HMAC-SHA256-PAYLOAD", *scope, signature, *hashes]), request
        )
        framed.write(b"%x;chunk-signature=%s\r\n%s\r\n" % (len(chunk), signature.encode(), chunk))
    fields = [flag for name, value in request.headers.items() for flag in ("-H", f"{name}: {value}")]
    return curl(request.url, framed.getvalue(), "--http1.1", "-T", "FILE", *fields)


class CheckedUploads(unittest.TestCase):
    def assert_holds(self, bucket, key, body):
        self.assertTrue(direct.get_object(Bucket=bucket, Key=key)["Body"].read() == body)

    def assert_lacks(self, bucket, key):
        self.assertEqual(status_of(direct.head_object, Bucket=bucket, Key=key), 404)

    def assert_only_pictures_arrive(self, upload):
        """Each file claims to be a PNG, but for one picture that claims to be a page."""
        cases = {name: (body, "image/png", status) for name, (body, status) in BAD_FILES.items()}
        cases["picture as a page"] = (PICTURE, "text/html", 415)
        for name, body in {"tiny": PNG, "picture": PICTURE, "largest": (PNG + NOISE)[:MIB]}.items():
            cases[name] = (body, "image/png", 200)
        for name, (body, label, status) in cases.items():
            key = f"{upload.__name__}/{name.replace(' ', '-')}.png"
            with self.subTest(key):
                self.assertEqual(upload(key, body, label), status)
                if status == 200:
                    self.assert_holds(WHOLE, key, body)
                else:
                    self.assert_lacks(WHOLE, key)

    def test_boto3_which_streams_with_a_trailing_checksum(self):
        framings = set()

        def note_framing(request, **_):
            framings.add(request.headers["X-Amz-Content-SHA256"])

        checked.meta.events.register("before-send.s3.PutObject", note_framing)
        self.assert_only_pictures_arrive(boto3_put)
        self.assertEqual(framings, {b"STREAMING-UNSIGNED-PAYLOAD-TRAILER"})

    def test_plain_put(self):
        self.assert_only_pictures_arrive(curl_signed)

    def test_presigned_put(self):
        self.assert_only_pictures_arrive(curl_presigned)
        self.assert_only_pictures_arrive(curl_presigned_http2)

    def test_signed_chunks(self):
        self.assert_only_pictures_arrive(streaming_signed)

    def test_form_from_curl(self):
        self.assert_only_pictures_arrive(curl_form)

    def test_form_from_a_browser(self):
        def browser_form(key, body, label):
            form = presigned_form(WHOLE, key, label)
            inputs = "".join(
                f'<input name="{name}" value="{value}">' for name, value in form["fields"].items()
            )
            page = f'<form action="{form["url"]}" method=post enctype=multipart/form-data>'
            page += f"{inputs}<input type=file name=file></form>"
            browser.visit(f"data:text/html;base64,{base64.b64encode(page.encode()).decode()}")
            with tempfile.NamedTemporaryFile(suffix=".png") as file:
                Path(file.name).write_bytes(body)
                chooser = browser.call("Runtime.evaluate", expression="document.forms[0].file")["result"]
                browser.call("DOM.setFileInputFiles", files=[file.name], objectId=chooser["objectId"])
                browser.evaluate("document.forms[0].submit()")
                answer = browser.wait(is_answer_to_form, 30)
            status = answer["params"]["response"]["status"]
            return 200 if status == 204 else status

        def is_answer_to_form(event):
            is_answer = event.get("method") == "Network.responseReceived"
            return is_answer and event["params"]["response"]["url"] == f"{PROXY}/{WHOLE}"

        with Chromium() as browser:
            browser.call("Security.setIgnoreCertificateErrors", ignore=True)
            self.assert_only_pictures_arrive(browser_form)

    def test_a_bad_file_after_the_object_keeps_the_object_out_too(self):
        self.assertEqual(curl_form("late", PICTURE, "image/png", "-F", "more=text;filename=a"), 415)
        self.assert_lacks(WHOLE, "late")

    def test_a_compressed_file_is_judged_by_what_it_holds(self):
        for key, body, status in [("zipped-picture", PICTURE, 200), ("zipped-page", PAGE, 415)]:
            options = {"Bucket": WHOLE, "Key": key, "ContentEncoding": "gzip"}
            self.assertEqual(
                status_of(checked.put_object, Body=gzip.compress(body, mtime=0), **options), status
            )
        self.assert_holds(WHOLE, "zipped-picture", gzip.compress(PICTURE, mtime=0))
        self.assert_lacks(WHOLE, "zipped-page")

    def test_a_copy_within_the_store_is_refused(self):
        direct.put_object(Bucket=IN_PARTS, Key="original", Body=PAGE)
        copy = {"Bucket": WHOLE, "Key": "copy", "CopySource": f"{IN_PARTS}/original"}
        self.assertEqual(status_of(checked.copy_object, **copy), 415)
        self.assert_lacks(WHOLE, "copy")

    def test_multipart_uploads(self):
        in_parts = TransferConfig(multipart_threshold=1, multipart_chunksize=5 * MIB, use_threads=False)
        in_large_parts = TransferConfig(multipart_threshold=1, multipart_chunksize=6 * MIB, use_threads=False)
        for bucket, key, body, label, config, status in [
            (IN_PARTS, "picture", PNG + NOISE, "image/png", in_parts, 200),
            (IN_PARTS, "page", PAGE + NOISE, "image/png", in_parts, 415),
            (IN_PARTS, "picture-as-a-page", PNG + NOISE, "text/html", in_parts, 415),
            (IN_PARTS, "large-parts", PNG + NOISE, "image/png", in_large_parts, 413),
            (WHOLE, "one-part", PICTURE, "image/png", in_parts, 415),
        ]:
            with self.subTest(key):
                file, options = io.BytesIO(body), {"ContentType": label}
                self.assertEqual(
                    status_of(checked.upload_fileobj, file, bucket, key, options, Config=config), status
                )
                if status == 200:
                    self.assert_holds(bucket, key, body)
                else:
                    self.assert_lacks(bucket, key)

    def test_a_later_part_cannot_become_the_file(self):
        for bucket in (WHOLE, IN_PARTS):
            upload = {"Bucket": bucket, "Key": "second-part"}
            upload["UploadId"] = checked.create_multipart_upload(**upload)["UploadId"]
            checked.upload_part(**upload, PartNumber=1, Body=PICTURE)
            status = status_of(checked.upload_part, **upload, PartNumber=2, Body=PAGE)
            self.assertEqual(status, 200 if bucket == IN_PARTS else 415)
            only_second = {"Parts": [{"PartNumber": 2, "ETag": hashlib.md5(PAGE).hexdigest()}]}
            self.assertEqual(
                status_of(checked.complete_multipart_upload, **upload, MultipartUpload=only_second), 415
            )
            self.assert_lacks(bucket, "second-part")

    def test_a_form_cannot_pass_for_the_list_of_parts(self):
        form = presigned_form(IN_PARTS, "behind-a-list", "text/html")
        head = '\r\n--B\r\nContent-Disposition: form-data; name="{}"\r\n\r\n'
        body = "<CompleteMultipartUpload><Part><PartNumber>1</PartNumber></Part>"
        body += "".join(head.format(name) + value for name, value in form["fields"].items())
        body += head.format("file") + "<html><script>alert(1)</script>\r\n--B--\r\n"
        label = "Content-Type: multipart/form-data; boundary=B"
        status = curl(form["url"] + "?uploadId=1", body.encode(), "--data-binary", "@FILE", "-H", label)
        self.assert_lacks(IN_PARTS, "behind-a-list")
        self.assertEqual(status, 415)


if __name__ == "__main__":
    unittest.main()
