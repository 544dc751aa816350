"""Nothing but the labels changes, and an object is left alone where that cannot be."""

import base64
import hashlib
import posixpath
import re
from datetime import UTC, datetime, timedelta
from urllib.parse import unquote

from tools.store import Answer, relay

from .bucket import IN_PARTS, KMS, LABELS, OF_THE_STORAGE, PAGE, PICTURE, as_other_store, error

ENCRYPTION = "x-amz-server-side-encryption"
FIELDS = {
    "cache-control": "public,  max-age=60",
    "content-language": "de, en",
    "content-encoding": "identity",
    "content-disposition": 'inline; filename="Grüße  1.html"',
    "expires": "Thu, 01 Jan 2037 00:00:00 GMT",
    "x-amz-meta-under_score": "two  spaces",
    "x-amz-meta-raw": "Zoë\u00a0\u3000日本",
    "x-amz-meta-encoded": "=?UTF-8?B?w7Y=?=",
    "x-amz-meta-empty": "",
    "x-amz-meta-a.b!c": "1,2",
    "x-minio-meta-own": "1",
    "x-amz-tagging": "a=b+c&d%2Fe=&z=%2B&+edge+=+x+&blank=+",
    "x-amz-storage-class": "REDUCED_REDUNDANCY",
}
KEYS = [
    "a b",
    "a+b",
    "100%41",
    "q?versionId=x#y",
    "é/ü",
    "a&b<c>\"'",
    "tab\there",
    " edge ",
    "a..b/..c",
    "back\\slash",
    "edge",
    "e\u0301/u\u0308",
    "A B",
    "a%20b",
    "line\r\nend\x01\x7f",
    "/".join(["k" * 204] * 5),
]


def test_all_else_is_equal_after_a_repair_and_all_after_its_undoing(any_bucket):
    bucket, client = any_bucket, any_bucket.store.client
    for key in KEYS:
        bucket.put(key)
    bucket.put("fields", fields=FIELDS)
    bucket.put("sse-s3", fields=FIELDS | {ENCRYPTION: "AES256"})
    context = base64.b64encode(b'{"a":"b"}').decode()
    kms = KMS | {f"{ENCRYPTION}-context": context}
    bucket.put("sse-kms", fields=kms)
    bucket.put("sse-kms-empty", b"", fields=kms)
    bucket.put("compressed", PAGE * 1000, fields=FIELDS)
    bucket.put("to-be-compressed.md", b"words " * 5000, "application/pdf")
    bucket.put("untyped", PICTURE + bytes(1 << 20), "binary/octet-stream")
    bucket.put("in-parts", PAGE * 1000, fields=FIELDS | IN_PARTS)
    bucket.put("encrypted-in-parts", PAGE * 1000, fields=kms | IN_PARTS)
    parts = {"Bucket": bucket.name, "Key": "parts"}
    parts["UploadId"] = client.create_multipart_upload(**parts, ContentType="text/html")["UploadId"]
    etag = client.upload_part(**parts, PartNumber=1, Body=PAGE)["ETag"]
    client.complete_multipart_upload(**parts, MultipartUpload={"Parts": [{"PartNumber": 1, "ETag": etag}]})
    assert "x-minio-compressed" in bucket.snapshot()["compressed"][2]
    whole, rest = bucket.snapshot(*OF_THE_STORAGE), bucket.snapshot(*OF_THE_STORAGE, *LABELS)

    run = bucket.fix()
    assert (run.status, run.outcomes) == (0, dict.fromkeys(whole, "changed"))
    assert bucket.snapshot(*OF_THE_STORAGE, *LABELS) == rest
    assert bucket.scan().status == 0
    assert (bucket.fix()[:2], len(bucket.journals())) == ((0, {}), 1)

    assert bucket.undo().status == 0
    assert bucket.snapshot(*OF_THE_STORAGE) == whole
    assert bucket.undo()[:2] == (0, {})


def test_at_minio_the_etag_and_the_checksum_stay(any_bucket):
    bucket = any_bucket
    for algorithm, body in [("CRC32", PAGE * 1000), ("SHA256", PAGE), ("SHA1", b"")]:
        bucket.store.client.put_object(
            Bucket=bucket.name, Key=algorithm, Body=body, ContentType="text/html", ChecksumAlgorithm=algorithm
        )
    assert all(f"x-amz-checksum-{key.lower()}" in fields for key, (*_, fields) in bucket.snapshot().items())
    bucket.put("no-checksum")
    bucket.put("compressed", PAGE * 1000)
    before = bucket.snapshot("x-minio-compressed", *LABELS)
    assert [repair["note"] for repair in bucket.fix().repairs.values()] == [None] * 5
    assert bucket.snapshot("x-minio-compressed", *LABELS) == before


def test_a_large_object_is_copied_within_the_store(bucket):
    body = PAGE + bytes(64 << 20)
    bucket.store.client.put_object(
        Bucket=bucket.name, Key="a", Body=body, ContentType="text/html", ChecksumAlgorithm="CRC32"
    )
    repair = bucket.fix().repairs["a"]
    assert (repair["outcome"], repair["note"]) == (
        "changed",
        "the store keeps no CRC32 checksum for its copy",
    )
    assert bucket.undo().outcomes == {"a": "changed"}
    assert bucket.read("a")[0] == body and bucket.labels("a") == ("text/html", None)


def test_other_stores_keep_all_else_too(any_bucket):
    bucket = any_bucket
    for key in KEYS[:8]:
        bucket.put(key, fields=FIELDS)
    whole, rest = bucket.snapshot(), bucket.snapshot(*LABELS)
    with relay(as_other_store(bucket.store.send)) as url:
        assert bucket.fix(via=url).outcomes == dict.fromkeys(whole, "changed")
        assert bucket.snapshot(*LABELS) == rest
        assert (bucket.undo(via=url).status, bucket.snapshot()) == (0, whole)


def test_a_key_that_a_server_may_tidy_never_leads_to_another_object(bucket):
    """MinIO takes no such keys, so the relay lists them, and tidies paths as nginx does."""
    keys = {"up/../site": "..", "up/./a": "..", "up//a": "empty segment", "/site": "empty segment"}
    entries = "".join(f"<Contents><Key>{key}</Key><Size>1</Size></Contents>" for key in keys)

    def tidying(request):
        if "list-type" in request.target:
            return Answer(200, {}, f"<ListBucketResult>{entries}</ListBucketResult>".encode())
        path, mark, query = request.target.partition("?")
        assert request.method in ("GET", "HEAD")
        return bucket.store.ask(request.method, posixpath.normpath(unquote(path)) + mark + query)

    bucket.put("site")
    bucket.put("up/a")
    with relay(tidying) as url:
        assert_left_alone(bucket, keys, url)


def assert_left_alone(bucket, causes, via=None):
    run = bucket.fix(via=via)
    assert (run.status, run.repairs.keys(), bucket.journals()) == (1, causes.keys(), [])
    for key, cause in causes.items():
        assert cause in run.repairs[key]["note"], key


def test_locked_objects_are_left_alone(new_bucket):
    bucket = new_bucket(ObjectLockEnabledForBucket=True)
    client, page = bucket.store.client, {"Bucket": bucket.name, "Body": PAGE, "ContentType": "text/html"}
    until = datetime.now(UTC) + timedelta(days=1)
    client.put_object(**page, Key="retained", ObjectLockMode="GOVERNANCE", ObjectLockRetainUntilDate=until)
    client.put_object(**page, Key="held", ObjectLockLegalHoldStatus="ON")
    client.put_object(**page, Key="free")
    assert bucket.scan("--fix").outcomes == {"retained": "left", "held": "left", "free": "planned"}

    def unpermitted(request):
        return error(403, "AccessDenied") if "?legal-hold" in request.target else bucket.store.send(request)

    causes = {"retained": "locked until", "held": "under a hold"}
    with relay(unpermitted) as url:
        assert_left_alone(bucket, causes | {"free": "cannot read its legal hold"}, url)
    rule = {"DefaultRetention": {"Mode": "GOVERNANCE", "Days": 1}}
    client.put_object_lock_configuration(
        Bucket=bucket.name, ObjectLockConfiguration={"ObjectLockEnabled": "Enabled", "Rule": rule}
    )
    assert_left_alone(bucket, causes | {"free": "default retention"})


def test_what_the_bucket_would_encrypt_or_destroy_is_left_alone(bucket):
    bucket.put("plain")
    bucket.put("versioned", b"the version `null`, which a copy would replace")
    bucket.set_versioning("Enabled")
    bucket.put("versioned", fields={ENCRYPTION: "AES256"})
    bucket.set_versioning("Suspended")
    rule = {"ApplyServerSideEncryptionByDefault": {"SSEAlgorithm": "AES256"}}
    bucket.store.client.put_bucket_encryption(
        Bucket=bucket.name, ServerSideEncryptionConfiguration={"Rules": [rule]}
    )
    assert_left_alone(bucket, {"plain": "would encrypt a copy", "versioned": "versioning is suspended"})


def acl(owner, *grants):
    entries = "".join(
        f"<Grant><Grantee>{who}</Grantee><Permission>{what}</Permission></Grant>" for who, what in grants
    )
    policy = f"<Owner><ID>{owner}</ID></Owner><AccessControlList>{entries}</AccessControlList>"
    return Answer(200, {}, f"<AccessControlPolicy>{policy}</AccessControlPolicy>".encode())


OWNER = ("<ID>us</ID>", "FULL_CONTROL")
EVERYONE = "http://acs.amazonaws.com/groups/global/AllUsers"


def test_what_minio_cannot_store_is_left_alone_too(bucket):
    """The relay adds what Amazon S3 is documented to send."""
    heads = {
        "huge": {"content-length": str((5 << 30) + 1)},
        "restored": {"x-amz-storage-class": "GLACIER", "x-amz-restore": 'ongoing-request="false"'},
        "soap": {"x-amz-missing-meta": "1"},
    }
    own_key = b"<Error><Code>InvalidRequest</Code><Message>Server Side Encryption.</Message></Error>"
    answers = {
        "archived": error(403, "InvalidObjectState"),
        "own-key": Answer(400, {}, own_key),
        "tags?tagging=": error(403, "AccessDenied"),
        "acl?acl=": error(403, "AccessDenied"),
        "foreign?acl=": acl("them", ("<ID>them</ID>", "FULL_CONTROL")),
        "writable?acl=": acl("us", OWNER, ("<ID>them</ID>", "WRITE")),
        "?acl=": acl("us", OWNER),
    }

    def amazon(request):
        name = request.target.rpartition("/")[2]
        answer = answers.get(name) or bucket.store.send(request)
        answer.fields |= heads.get(name, {}) if request.method == "HEAD" else {}
        return answer

    causes = {
        "huge": "5 GiB",
        "restored": "archived",
        "archived": "archived",
        "soap": "metadata",
        "own-key": "SSE-C",
    }
    causes |= {"tags": "its tags", "acl": "its ACL", "foreign": "another account", "writable": "grants WRITE"}
    for key in causes:
        bucket.put(key)
    with relay(amazon) as url:
        assert_left_alone(bucket, causes, url)


def test_the_copy_names_what_only_amazon_keeps(bucket):
    shown = {
        "server": "AmazonS3",
        "expires": "never",
        "x-amz-website-redirect-location": "/new",
        ENCRYPTION: "aws:kms",
        f"{ENCRYPTION}-aws-kms-key-id": "arn:aws:kms:key",
        f"{ENCRYPTION}-bucket-key-enabled": "true",
    }
    readers = [(f"<URI>{EVERYONE}</URI>", "READ"), ("<ID>them</ID>", "READ")]
    copies = {}

    def amazon(request):
        if request.target.endswith("?acl="):
            return acl("us", OWNER, *(readers if "public" in request.target else []))
        if request.is_write:
            copies[request.target.rpartition("/")[2]] = request.fields
            passed = {
                name: request.fields[name]
                for name in (*LABELS, "x-amz-copy-source", "x-amz-metadata-directive")
            }
            return bucket.store.ask("PUT", request.target, passed)
        answer = bucket.store.send(request)
        answer.fields |= shown
        return answer

    bucket.put("public")
    bucket.put("private")
    with relay(amazon) as url:
        assert bucket.fix(via=url).outcomes == {"public": "changed", "private": "changed"}
    for fields in copies.values():
        assert {name: fields.get(name, "AmazonS3") for name in shown} == shown
        assert fields["if-match"] == f'"{hashlib.md5(PAGE).hexdigest()}"'
        # Amazon ignores the time if the source's ETag matches.
        assert (
            "x-amz-copy-source-if-unmodified-since" in fields and "x-amz-copy-source-if-match" not in fields
        )
        signed = re.search("SignedHeaders=([^,]*)", fields["authorization"])[1].split(";")
        assert {name for name in fields if name.startswith("x-amz-")} <= set(signed)
    grants = {
        key: {name: value for name, value in fields.items() if "grant" in name}
        for key, fields in copies.items()
    }
    assert grants == {
        "private": {},
        "public": {"x-amz-grant-full-control": 'id="us"', "x-amz-grant-read": f'uri="{EVERYONE}", id="them"'},
    }


def test_a_store_that_mishandles_a_copy_gets_only_one(bucket):
    def keeps_the_labels(request):
        """As SeaweedFS 4.18 does."""
        if not request.is_write:
            return bucket.store.send(request)
        passed = {name: request.fields[name] for name in ("x-amz-copy-source", "x-amz-metadata-directive")}
        return bucket.store.ask("PUT", request.target, passed | {"content-type": "text/html"})

    for key in "abcdef":
        bucket.put(key, fields={"x-amz-meta-a": "precious"})
    with relay(as_other_store(keeps_the_labels)) as url:
        run = bucket.fix(via=url)
    (repair,) = run.repairs.values()
    assert (run.status, repair["outcome"]) == (2, "failed") and "labels, x-amz-meta-a" in repair["note"]
    assert sum("x-amz-meta-a" in fields for *_, fields in bucket.snapshot().values()) == 5
    assert "precious" in bucket.journals()[0].read_text()
