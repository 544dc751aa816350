"""Every way to put an object into MinIO, and the calls that store none."""

import gzip
import hashlib
import io
import json
import uuid
from functools import partial

import boto3
import pytest
import trustme
from boto3.s3.transfer import TransferConfig
from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.config import Config
from botocore.credentials import Credentials
from botocore.exceptions import ClientError

from tests.uploads import files, programs
from tests.uploads.files import MIB, NOISE, PAGE, PICTURE, PNG, RULES
from tests.uploads.programs import ACCESS_KEY, SECRET_KEY
from tests.uploads.senders import curl, outcome, requests_form, send_exactly

S3_RULES = {**RULES, "protocol": "s3"}
IN_PARTS = {**S3_RULES, "max_size": 5 * MIB, "in_parts": True}
SESSION = boto3.Session(ACCESS_KEY, SECRET_KEY, region_name="us-east-1")


class Bucket:
    """A bucket as seen from one endpoint: the store's own, or a proxy's."""

    def __init__(self, endpoint, name, authority=None):
        self.name, self.url, self.authority = name, f"{endpoint}/{name}", authority
        config = Config(
            signature_version="s3v4", s3={"addressing_style": "path"}, retries={"total_max_attempts": 1}
        )
        self.client = SESSION.client("s3", endpoint_url=endpoint, verify=authority, config=config)

    def call(self, operation, **options):
        return getattr(self.client, operation)(Bucket=self.name, **options)

    def status(self, operation, **options):
        try:
            self.call(operation, **options)
        except ClientError as error:
            return error.response["ResponseMetadata"]["HTTPStatusCode"]
        return 200

    def keys(self):
        return [entry["Key"] for entry in self.call("list_objects_v2").get("Contents", [])]

    def bodies(self):
        return [self.call("get_object", Key=key)["Body"].read() for key in self.keys()]

    def form(self, key, label=None):
        """The fields of a presigned form."""
        if label is None:
            return self.client.generate_presigned_post(self.name, key)["fields"]
        any_label = [["starts-with", "$Content-Type", ""]]
        return self.client.generate_presigned_post(self.name, key, {"Content-Type": label}, any_label)[
            "fields"
        ]

    def curl(self, url, body, *flags):
        return curl(url, body, *flags, *(["--cacert", self.authority] if self.authority else []))


@pytest.fixture(scope="module")
def minio():
    with programs.minio() as address:
        yield address


@pytest.fixture
def store(minio):
    """A new bucket that anyone may write to, without the check."""
    bucket = Bucket(f"http://{minio}", uuid.uuid4().hex)
    bucket.call("create_bucket")
    grant = {
        "Effect": "Allow",
        "Principal": "*",
        "Action": "s3:*",
        "Resource": f"arn:aws:s3:::{bucket.name}/*",
    }
    bucket.call("put_bucket_policy", Policy=json.dumps({"Version": "2012-10-17", "Statement": [grant]}))
    return bucket


@pytest.fixture
def checked(minio, store, proxy, tmp_path):
    """Gives that bucket behind a proxy. Only over TLS does boto3 send `aws-chunked` framing."""

    def start(rules=S3_RULES, tls=False):
        if not tls:
            return Bucket(proxy(minio, rules), store.name)
        authority, authority_file, pair = trustme.CA(), str(tmp_path / "ca.pem"), str(tmp_path / "proxy.pem")
        authority.cert_pem.write_to_path(authority_file)
        authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pair)
        return Bucket(proxy(minio, rules, certificate=pair, key=pair), store.name, authority_file)

    return start


# The ways to put a file under a key of its own. Each gives the status.


def boto3_put(bucket, file):
    return bucket.status("put_object", Key=file.name, Body=file.body, ContentType=file.label)


def curl_presigned(bucket, file, version="--http1.1"):
    url = bucket.client.generate_presigned_url("put_object", {"Bucket": bucket.name, "Key": file.name})
    return bucket.curl(url, file.body, version, "-T", "body", "-H", f"Content-Type: {file.label}")


def curl_presigned_http2(bucket, file):
    return curl_presigned(bucket, file, "--http2")


def curl_signed(bucket, file):
    flags = ["--aws-sigv4", "aws:amz:us-east-1:s3", "--user", f"{ACCESS_KEY}:{SECRET_KEY}"]
    flags += ["-H", f"x-amz-content-sha256: {hashlib.sha256(file.body).hexdigest()}"]
    flags += ["-H", f"Content-Type: {file.label}"]
    return bucket.curl(f"{bucket.url}/{uuid.uuid4()}", file.body, "--http1.1", "-T", "body", *flags)


def signed_chunks(bucket, file):
    """Every chunk is signed, as the SDKs for Java and .NET do it. boto3 cannot."""
    headers = {
        "Content-Type": file.label,
        "Content-Encoding": "aws-chunked",
        "X-Amz-Content-SHA256": "STREAMING-AWS4-HMAC-SHA256-PAYLOAD",
        "X-Amz-Decoded-Content-Length": str(len(file.body)),
    }
    request = AWSRequest("PUT", f"{bucket.url}/{uuid.uuid4()}", headers)
    signer = SigV4Auth(Credentials(ACCESS_KEY, SECRET_KEY), "s3", "us-east-1")
    signer.add_auth(request)
    signature = request.headers["Authorization"].rpartition("=")[2]
    scope = [request.context["timestamp"], signer.credential_scope(request)]
    framed = io.BytesIO()
    for chunk in [*(file.body[at : at + 65536] for at in range(0, len(file.body), 65536)), b""]:
        hashes = [hashlib.sha256(data).hexdigest() for data in (b"", chunk)]
        signature = signer.signature(
            "\n".join(["AWS4-HMAC-SHA256-PAYLOAD", *scope, signature, *hashes]), request
        )
        framed.write(b"%x;chunk-signature=%s\r\n%s\r\n" % (len(chunk), signature.encode(), chunk))
    fields = [flag for name, value in request.headers.items() for flag in ("-H", f"{name}: {value}")]
    return bucket.curl(request.url, framed.getvalue(), "--http1.1", "-T", "body", *fields)


def posted(send_form, bucket, file):
    return send_form(bucket.url, "POST", bucket.form(str(uuid.uuid4()), file.label), file)


@pytest.mark.parametrize("put", [boto3_put, signed_chunks, partial(posted, requests_form)])
def test_without_the_check_every_file_is_stored(put, store):
    files.assert_every_file_arrives(partial(put, store), store.bodies)


@pytest.mark.parametrize("put", [boto3_put, curl_presigned, curl_presigned_http2, curl_signed, signed_chunks])
def test_only_good_files_are_put(put, store, checked):
    files.assert_only_good_files_arrive(partial(put, checked(tls=True)), store.bodies)


def test_only_good_files_are_posted(send_form, store, checked):
    files.assert_only_good_files_arrive(partial(posted, send_form, checked()), store.bodies)


def test_s3_is_the_default_protocol(store, checked):
    files.assert_only_good_files_arrive(partial(boto3_put, checked(RULES)), store.bodies)


def test_boto3_streams_with_a_trailing_checksum(checked):
    """Otherwise no test here would send that framing."""
    bucket, sent = checked(tls=True), {}
    bucket.client.meta.events.register("before-send", lambda request, **_: sent.update(request.headers))
    bucket.call("put_object", Key="a.png", Body=PNG)
    assert sent["X-Amz-Content-SHA256"] == b"STREAMING-UNSIGNED-PAYLOAD-TRAILER"


@pytest.mark.parametrize(
    ("body", "words"), [(PAGE, ["HTML", "image/*"]), (PNG + NOISE[:MIB], ["large"])], ids=["type", "size"]
)
def test_boto3_raises_the_cause(body, words, checked):
    with pytest.raises(ClientError) as raised:
        checked().call("put_object", Key="a.png", Body=body)
    error = raised.value.response["Error"]
    assert error["Code"].isalpha()
    assert [word for word in words if word not in error["Message"]] == []


@pytest.mark.parametrize("tls", [False, True], ids=["plain", "framed"])
def test_calls_that_store_no_object_work(tls, store, checked):
    bucket = checked(tls=tls)
    bucket.call("put_object", Key="folder/")
    for key in ("folder/a.png", "b.png", "c.html.png"):
        bucket.call("put_object", Key=key, Body=PNG)

    tags = [{"Key": "kind", "Value": "picture"}]
    bucket.call("put_object_tagging", Key="folder/a.png", Tagging={"TagSet": tags})
    bucket.call("put_bucket_tagging", Tagging={"TagSet": tags})
    assert store.call("get_object_tagging", Key="folder/a.png")["TagSet"] == tags
    assert store.call("get_bucket_tagging")["TagSet"] == tags

    grants = bucket.call("get_object_acl", Key="b.png")["Grants"]
    bucket.call("put_object_acl", Key="b.png", ACL="private")
    bucket.call("put_object_acl", Key="b.png", AccessControlPolicy={"Grants": grants})

    bucket.call("delete_object", Key="b.png")
    bucket.call("delete_objects", Delete={"Objects": [{"Key": "c.html.png"}]})
    assert bucket.keys() == ["folder/", "folder/a.png"]

    for options in ({}, {"CreateBucketConfiguration": {"LocationConstraint": "eu-west-1"}}):
        name = uuid.uuid4().hex
        bucket.client.create_bucket(Bucket=name, **options)
        store.client.head_bucket(Bucket=name)


def document(root):
    return f'<{root}><script xmlns="http://www.w3.org/1999/xhtml">alert(1)</script></{root}>'.encode()


@pytest.mark.parametrize(
    ("query", "root"),
    [
        ("delete", "Delete"),
        ("cors", "CORSConfiguration"),
        ("restore", "RestoreRequest"),
        ("versioning", "VersioningConfiguration"),
        ("", "CreateBucketConfiguration"),
        ("Tagging", "Tagging"),
        ("tagging=%0a", "Tagging"),
        ("uploadId=1", "CompleteMultipartUpload"),
        ("partNumber=2", "html"),
        ("partNumber=2&uploadid=1", "html"),
        ("partNumber=2&uploadId=%0a", "html"),
    ],
)
def test_an_object_cannot_pass_for_a_call(query, root, store, checked):
    def put(bucket):
        return outcome(send_exactly("PUT", f"{bucket.url}/a?{query}", [], document(root)).status)

    assert put(checked(IN_PARTS)) in (400, 415)
    assert store.keys() == []
    assert (put(store), store.bodies()) == (200, [document(root)])


def labelled_put(target, *labels):
    headers = [("Content-Type", label) for label in labels]
    return lambda bucket: send_exactly("PUT", f"{bucket.url}/{target}", headers, PNG).status


def labelled_post(key, label, name="a.png"):
    return lambda bucket: requests_form(
        bucket.url, "POST", bucket.form(key, label), files.File(name, "image/png", PNG)
    )


LABELS = {
    "empty": labelled_put("a.html", ""),
    "empty, and an escaped key": labelled_put("a%2eHTML", ""),
    "empty, and a key that is all extension": labelled_put(".html", ""),
    "empty, and a rare extension": labelled_put("a.xsd", ""),
    "empty in the query": labelled_put("a.html?content-type="),
    "empty before the query's": labelled_put("a.svg?content-type=image/png", ""),
    "in the query": labelled_put("a.png?CONTENT-TYPE=text/html"),
    "twice": labelled_put("a.png", "image/png", "text/html"),
    "absent from a form": labelled_post("a.html", None),
    "empty in a form": labelled_post("a.html", ""),
    "from a form's file name": labelled_post("${filename}", None, "a.html"),
}


@pytest.mark.parametrize("label", LABELS)
def test_a_picture_is_not_stored_as_a_page(label, store, checked):
    assert LABELS[label](checked()) in (400, 415)
    assert store.keys() == []

    LABELS[label](store)
    assert store.call("head_object", Key=store.keys()[0])["ContentType"].endswith(("html", "xml"))


def put_with(target, headers):
    return lambda bucket, body: send_exactly("PUT", f"{bucket.url}/{target}", headers.items(), body).status


def post_as_text(bucket, body):
    return requests_form(bucket.url, "POST", bucket.form("a"), files.File("a.txt", "text/plain", body))


SAID_TO_BE_TEXT = {
    "by a label in quotes": put_with("a.txt", {"Content-Type": '"text/plain"'}),
    "by a label that does not parse": put_with("a.txt", {"Content-Type": "text/plain x"}),
    "by another store's field": put_with(
        "a.txt", {"Content-Type": "x", "X-Upload-Content-Type": "text/plain"}
    ),
    "by an extension that MinIO takes for XML": put_with("a.rs", {"Content-Type": ""}),
    "by the part's label": post_as_text,
}


@pytest.mark.parametrize("way", SAID_TO_BE_TEXT)
def test_markup_is_text_only_if_it_is_stored_as_text(way, store, checked):
    bucket, body = checked({"allow": ["text/plain"]}), document("x") if "XML" in way else PAGE
    assert SAID_TO_BE_TEXT[way](bucket, body) in (400, 415)
    assert store.keys() == []

    SAID_TO_BE_TEXT[way](store, body)
    assert store.call("head_object", Key=store.keys()[0])["ContentType"] != "text/plain"
    assert bucket.status("put_object", Key="b.txt", Body=body, ContentType="text/plain") == 200


def test_a_bad_file_after_the_object_keeps_the_object_out_too(store, checked):
    bucket = checked()
    fields = [flag for field in bucket.form("a.png").items() for flag in ("--form-string", "=".join(field))]
    assert curl(bucket.url, PICTURE, *fields, "-F", "file=@body", "-F", "more=text;filename=a.png") == 415
    assert store.keys() == []


def test_a_compressed_file_is_judged_by_what_it_holds(store, checked):
    put = partial(checked(tls=True).status, "put_object", ContentEncoding="gzip")
    page, picture = gzip.compress(PAGE), gzip.compress(PICTURE)
    assert [put(Key="page", Body=page), put(Key="picture", Body=picture)] == [415, 200]
    assert files.summary(store.bodies()) == files.summary([picture])


@pytest.mark.parametrize(
    ("rules", "tls", "status"),
    [(RULES, False, 413), (RULES, True, 200), (S3_RULES, False, 200)],
    ids=["presumed", "presumed and framed", "stated"],
)
def test_a_compressed_file_counts_unpacked_where_a_server_might_unpack_it(rules, tls, status, store, checked):
    put = partial(checked(rules, tls).status, "put_object", ContentEncoding="gzip")
    small, large = gzip.compress(PICTURE), gzip.compress(PNG + bytes(MIB))
    assert [put(Key="a", Body=small), put(Key="b", Body=large)] == [200, status]
    assert files.summary(store.bodies()) == files.summary([small, large] if status == 200 else [small])


def test_a_copy_within_the_store_is_refused(store, checked):
    store.call("put_object", Key="original", Body=PAGE)
    assert checked().status("copy_object", Key="copy", CopySource=f"{store.name}/original") == 415
    assert store.keys() == ["original"]


@pytest.mark.parametrize(
    ("rules", "start", "label", "part_size", "status"),
    [
        pytest.param(IN_PARTS, PNG, "image/png", 5 * MIB, 200, id="picture"),
        pytest.param(IN_PARTS, PAGE, "image/png", 5 * MIB, 415, id="page"),
        pytest.param(IN_PARTS, PNG, "text/html", 5 * MIB, 415, id="labelled as a page"),
        pytest.param(IN_PARTS, PNG, "image/png", 6 * MIB, 413, id="parts over max_size"),
        pytest.param({"allow": ["image/*"]}, PNG, "image/png", 5 * MIB, 415, id="allow alone"),
        pytest.param({"max_size": 10 * MIB}, PNG, "image/png", 5 * MIB, 415, id="max_size alone"),
    ],
)
def test_a_large_file_in_parts(rules, start, label, part_size, status, store, checked):
    bucket, body = checked(rules, tls=True), start + NOISE
    config = TransferConfig(multipart_chunksize=part_size, use_threads=False)
    options = {"Key": "a.png", "ExtraArgs": {"ContentType": label}, "Config": config}
    assert bucket.status("upload_fileobj", Fileobj=io.BytesIO(body), **options) == status
    assert files.summary(store.bodies()) == files.summary([body] if status == 200 else [])


@pytest.mark.parametrize(("rules", "status"), [(S3_RULES, 415), (IN_PARTS, 200)], ids=["whole", "in_parts"])
def test_a_later_part_cannot_become_the_file(rules, status, store, checked):
    bucket = checked(rules | {"allow": ["image/*", "text/plain"]})
    upload = {"Key": "a", "UploadId": store.call("create_multipart_upload", Key="a")["UploadId"]}
    store.call("upload_part", **upload, PartNumber=1, Body=PICTURE)
    assert bucket.status("upload_part", **upload, PartNumber=2, Body=PAGE) == status
    tag = hashlib.md5(PAGE).hexdigest()
    only_second = {"Parts": [{"PartNumber": 2, "ETag": tag}]}
    assert bucket.status("complete_multipart_upload", **upload, MultipartUpload=only_second) == 415

    # MinIO skips the text before a list, which can so pass for a text file.
    part = f"<Part><PartNumber>2</PartNumber><ETag>{tag}</ETag></Part>"
    disguised = f"x<CompleteMultipartUpload>{part}</CompleteMultipartUpload>".encode()
    for more in ("", "&uploads", "&UPLOADS"):
        url = f"{bucket.url}/a?uploadId={upload['UploadId']}{more}"
        assert send_exactly("POST", url, [], disguised).status in (400, 415)
    assert store.keys() == []


@pytest.mark.parametrize(
    ("query", "preamble"),
    [
        ("uploadId=1", "<CompleteMultipartUpload><Part><PartNumber>1</PartNumber></Part>"),
        ("delete", "<Delete>"),
    ],
)
def test_a_form_cannot_pass_for_a_call(query, preamble, store, checked):
    parts = store.form("a", "text/html") | {"file": PAGE.decode()}
    head = '\r\n--B\r\nContent-Disposition: form-data; name="{}"\r\n\r\n'
    body = preamble + "".join(head.format(name) + value for name, value in parts.items()) + "\r\n--B--\r\n"

    def post(bucket):
        label = ("Content-Type", "multipart/form-data; boundary=B")
        return outcome(send_exactly("POST", f"{bucket.url}?{query}", [label], body.encode()).status)

    assert post(checked(IN_PARTS)) in (400, 415)
    assert store.keys() == []
    assert (post(store), store.bodies()) == (200, [PAGE])
