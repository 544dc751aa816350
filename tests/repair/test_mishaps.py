"""Races, lost answers and kills lose nothing. The relay makes each happen at the worst moment."""

import gzip
import itertools
import os
import pty
import resource
import signal
import threading
import time

import pytest

from tools.store import Answer, relay

from .bucket import IN_PARTS, INERT, KMS, LABELS, OF_THE_STORAGE, PAGE, as_other_store, error, finish


def is_download(request):
    return request.method == "GET" and "?" not in request.target and "range" not in request.fields


@pytest.mark.parametrize("is_minio", [True, False])
def test_an_upload_just_before_the_copy_wins(any_bucket, is_minio):
    bucket, client = any_bucket, any_bucket.store.client
    uploads = {
        "bytes": lambda: bucket.put("bytes", PAGE + b"new"),
        "large": lambda: bucket.put("large", PAGE * 2000),
        "parts": lambda: bucket.put("parts", PAGE + b"new"),
        "metadata": lambda: bucket.put("metadata", fields={"x-amz-meta-new": "1"}),
        "deleted": lambda: client.delete_object(Bucket=bucket.name, Key="deleted"),
    }
    # MinIO has no condition for these. Without versions, only the last look before the write can see them.
    is_versioned = "Status" in client.get_bucket_versioning(Bucket=bucket.name)
    earlier = ["metadata", "deleted"] if is_minio and not is_versioned else []
    uploaded = {}

    def upload(key):
        uploads[key]()
        uploaded[key] = bucket.read(key)

    def racing(request):
        if request.is_write:
            upload(request.name)
        answer = bucket.store.send(request)
        if is_download(request) and request.name in earlier:
            upload(request.name)
        return answer

    for key in uploads:
        fields = IN_PARTS if key == "parts" else {}
        bucket.put(key, PAGE * 1000 if key == "large" else PAGE, fields=fields, is_fresh=True)
    with relay(racing if is_minio else as_other_store(racing)) as url:
        run = bucket.fix(via=url)
    assert (run.status, run.outcomes) == (1, dict.fromkeys(uploads, "left"))
    assert all("replaced or deleted" in repair["note"] for repair in run.repairs.values())
    assert "--undo" not in run.messages
    assert bucket.undo()[:2] == (0, {})
    assert bucket.snapshot() | {"deleted": None} == uploaded
    assert "Uploads" not in client.list_multipart_uploads(Bucket=bucket.name)


def test_an_upload_at_the_same_time_as_the_copy_wins(any_bucket):
    """With `CopyObject`, MinIO loses about a third of these."""
    bucket, new = any_bucket, b"\0new" * 2000

    def racing(request):
        if not request.is_write:
            return bucket.store.send(request)
        upload = threading.Thread(target=bucket.put, args=[request.name, new, "a/b", {"x-amz-meta-new": "1"}])
        upload.start()
        time.sleep(int(request.name) / 1500)
        answer = bucket.store.send(request)
        upload.join()
        return answer

    for number in range(16):
        bucket.put(str(number), PAGE * [1, 1000][number % 2], fields={} if number % 3 else IN_PARTS)
    with relay(racing) as url:
        run = bucket.fix(via=url)
    assert len(run.outcomes) == 16 and "failed" not in run.outcomes.values()
    for body, _, fields in bucket.snapshot().values():
        assert (body, fields["content-type"], fields["x-amz-meta-new"]) == (new, "a/b", "1")


def test_tags_that_are_set_during_the_download_stay(bucket):
    tags = [{"Key": "scanned", "Value": "yes"}]

    def tagging(request):
        if is_download(request):
            bucket.store.client.put_object_tagging(Bucket=bucket.name, Key="a", Tagging={"TagSet": tags})
        return bucket.store.send(request)

    bucket.put("a")
    with relay(tagging) as url:
        assert bucket.fix(via=url).outcomes == {"a": "left"}
    assert bucket.store.client.get_object_tagging(Bucket=bucket.name, Key="a")["TagSet"] == tags


def test_a_download_that_is_changed_on_the_way_is_never_stored(bucket):
    def garbling(request):
        answer = bucket.store.send(request)
        if is_download(request):
            answer.body = answer.body[:-1] + b"!"
        return answer

    bucket.put("plain", label="image/png", body=PAGE * 1000)
    bucket.put("compressed", PAGE * 1000)
    bucket.put("sse-s3", PAGE * 1000, fields={"x-amz-server-side-encryption": "AES256"})
    bucket.put("sse-kms", PAGE * 1000, fields=KMS)
    bucket.store.client.put_object(
        Bucket=bucket.name, Key="summed", Body=PAGE * 1000, ContentType="text/html", ChecksumAlgorithm="CRC32"
    )
    with relay(garbling) as url:
        run = bucket.fix(via=url)
    assert [key for key, (body, *_) in bucket.snapshot().items() if body != PAGE * 1000] == []
    assert run.outcomes == dict.fromkeys(bucket.keys(), "changed") | {"summed": "left"}


def test_a_server_in_front_is_asked_not_to_decode(bucket):
    def decoding(request):
        """As Go's HTTP client does, and so a proxy that is made of it."""
        answer = bucket.store.send(request)
        if is_download(request) and "accept-encoding" not in request.fields:
            answer.body = gzip.decompress(answer.body)
            del answer.fields["content-encoding"]
        return answer

    bucket.put("a", gzip.compress(PAGE), fields={"content-encoding": "gzip"})
    before = bucket.snapshot(*LABELS)
    with relay(decoding) as url:
        assert bucket.fix(via=url).outcomes == {"a": "changed"}
    assert bucket.snapshot(*LABELS) == before


def test_an_upload_after_the_audit_does_not_get_its_labels(bucket):
    def racing(request):
        if request.method == "HEAD":
            bucket.put("a", b"text", "text/plain")
        return bucket.store.send(request)

    bucket.put("a")
    with relay(racing) as url:
        assert bucket.fix(via=url).outcomes == {"a": "left"}
    assert bucket.labels("a") == ("text/plain", None)


def test_a_covered_version_is_named_if_the_copy_may_not_be_deleted(bucket):
    def heedless(request):
        if request.is_write:
            bucket.put("a", fields={"x-amz-meta-new": "1"})
        return error(403, "AccessDenied") if request.method == "DELETE" else bucket.store.send(request)

    bucket.set_versioning("Enabled")
    bucket.put("a")
    with relay(heedless) as url:
        repair = bucket.fix(via=url).repairs["a"]
    _, covered, _ = bucket.store.client.list_object_versions(Bucket=bucket.name)["Versions"]
    assert repair["outcome"] == "failed" and covered["VersionId"] in repair["note"]


def test_a_copy_stays_if_its_original_has_been_purged(bucket):
    def purging(request):
        answer = bucket.store.send(request)
        if request.is_write:
            bucket.store.client.delete_object(Bucket=bucket.name, Key="a", VersionId=original)
        return answer

    bucket.set_versioning("Enabled")
    bucket.put("a", b"older")
    bucket.put("a")
    original = bucket.store.client.head_object(Bucket=bucket.name, Key="a")["VersionId"]
    with relay(purging) as url:
        bucket.fix(via=url)
    assert (bucket.read("a")[0], bucket.labels("a")) == (PAGE, INERT)


def test_a_version_that_the_store_changes_in_place_is_not_deleted(bucket):
    def in_place(request):
        """MinIO does so if the request names the version."""
        if not request.is_write:
            return bucket.store.send(request)
        passed = {name: request.fields[name] for name in (*LABELS, "x-amz-metadata-directive")}
        version = f"{request.target}?versionId={original}"
        return bucket.store.ask("PUT", version, passed | {"x-amz-copy-source": version})

    bucket.set_versioning("Enabled")
    bucket.put("a", b"older")
    bucket.put("a")
    original = bucket.store.client.head_object(Bucket=bucket.name, Key="a")["VersionId"]
    with relay(as_other_store(in_place)) as url:
        run = bucket.fix(via=url)
    assert (bucket.read("a")[0], bucket.labels("a"), run.outcomes) == (PAGE, INERT, {"a": "changed"})


def test_a_write_that_arrives_after_its_timeout_can_be_undone(bucket):
    held = []

    def gateway(request):
        if request.is_write and not held:
            held.append(request)
            return Answer(504, {})
        if request.is_write:
            bucket.store.send(held[0])
        return bucket.store.send(request)

    bucket.set_versioning("Enabled")
    bucket.put("a")
    before = bucket.snapshot()
    with relay(gateway) as url:
        assert bucket.fix(via=url).outcomes == {"a": "changed"}
    assert len(bucket.store.client.list_object_versions(Bucket=bucket.name)["Versions"]) == 2
    assert (bucket.undo().outcomes, bucket.snapshot()) == ({"a": "changed"}, before)


def test_a_write_that_arrives_after_its_retry_was_refused_can_be_undone(bucket):
    held = []

    def gateway(request):
        if not request.is_write:
            return bucket.store.send(request)
        held.append(request)
        return Answer(504, {}) if len(held) == 1 else error(400, "RequestTimeout")

    bucket.put("a")
    before = bucket.snapshot()
    with relay(gateway) as url:
        assert bucket.fix(via=url).outcomes == {"a": "failed"}
    assert bucket.store.send(held[0]).status == 200
    assert (bucket.undo().outcomes, bucket.snapshot()) == ({"a": "changed"}, before)


@pytest.mark.parametrize("is_minio", [True, False])
def test_passing_failures_are_tried_again_and_make_one_copy(bucket, is_minio):
    def lose_answer(request):
        bucket.store.send(request)

    first_answers = {
        "slow": lambda _: error(503, "SlowDown"),
        "late-error": lambda _: Answer(200, {}, b"  \n" + error(200, "InternalError").body),
        "lost-request": lambda _: None,
        "lost-answer": lose_answer,
        "empty": lose_answer,
        "parts": lose_answer,
    }
    if not is_minio:
        first_answers["no-if-match"] = lambda _: error(501, "NotImplemented")
    keys = list(first_answers)

    def failing(request):
        key = request.name
        if request.is_write and key == "denied":
            return error(403, "AccessDenied")
        return (first_answers.pop(key, bucket.store.send) if request.is_write else bucket.store.send)(request)

    bucket.set_versioning("Enabled")
    for key in [*keys, "denied"]:
        bucket.put(key, b"" if key == "empty" else PAGE, fields=IN_PARTS if key == "parts" else {})
    before = bucket.snapshot(*OF_THE_STORAGE)
    with relay(failing if is_minio else as_other_store(failing)) as url:
        assert bucket.fix(via=url).outcomes == dict.fromkeys(keys, "changed") | {"denied": "left"}
    assert len(bucket.store.client.list_object_versions(Bucket=bucket.name)["Versions"]) == 2 * len(keys) + 1
    assert (bucket.undo().status, bucket.snapshot(*OF_THE_STORAGE)) == (0, before)


def stop_at_third_copy(bucket, args, number, *, is_copy_made):
    copies, started = itertools.count(1), threading.Event()

    def stopping(request):
        if not (request.is_write and next(copies) == 3):
            return bucket.store.send(request)
        answer = bucket.store.send(request) if is_copy_made else None
        started.wait()
        process.send_signal(number)
        if number == signal.SIGKILL:
            process.wait()
        else:
            assert any("Finishing" in line for line in iter(process.stderr.readline, ""))
        return answer

    with relay(stopping) as url:
        process = bucket.start("--json", "--jobs=1", *args, via=url)
        started.set()
        process.wait(120)
        return finish(process)


@pytest.mark.parametrize("is_copy_made", [False, True])
def test_a_kill_loses_nothing_in_a_repair_or_its_undoing(any_bucket, is_copy_made):
    bucket = any_bucket
    for key in "abcde":
        # An encrypted copy has another ETag.
        bucket.put(key, fields={"x-amz-meta-key": key, "x-amz-server-side-encryption": "AES256"})
    before = bucket.snapshot("etag")
    killed = stop_at_third_copy(
        bucket, [f"s3://{bucket.name}", "--fix", "--yes"], signal.SIGKILL, is_copy_made=is_copy_made
    )
    (first,) = bucket.journals()
    assert f"Writing the journal {first}" in killed.messages
    assert '"change":{"key":"c"' in first.read_text().splitlines()[-1]
    assert list(bucket.fix().outcomes) == list("de" if is_copy_made else "cde")
    assert (bucket.scan().status, len(bucket.journals())) == (0, 2)

    stop_at_third_copy(bucket, ["--undo", *bucket.journals()], signal.SIGKILL, is_copy_made=is_copy_made)
    assert (bucket.undo().status, bucket.snapshot("etag")) == (0, before)


def test_ctrl_c_finishes_the_copy_under_way_and_names_the_journal(bucket):
    for key in "abcde":
        bucket.put(key)
    run = stop_at_third_copy(
        bucket, [f"s3://{bucket.name}", "--fix", "--yes"], signal.SIGINT, is_copy_made=True
    )
    assert (run.status, run.outcomes) == (130, dict.fromkeys("abc", "changed"))
    assert f"--undo {bucket.journals()[0].name}" in run.messages
    assert [bucket.labels(key) for key in "cd"] == [INERT, ("text/html", None)]


def test_nothing_changes_without_a_journal(bucket):
    def removing(request):
        if "list-type" in request.target:
            bucket.directory.rmdir()
        return bucket.store.send(request)

    bucket.put("a")
    with relay(removing) as url:
        run = bucket.fix(via=url)
    assert run.status == 2 and "cannot write the journal" in run.messages
    assert bucket.labels("a") == ("text/html", None)


@pytest.mark.parametrize("room", [20, 1200])
def test_a_full_disk_stops_the_run_and_what_it_did_can_be_undone(bucket, room):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    for key in "abcde":
        bucket.put(key)
    before = bucket.snapshot()
    run = finish(bucket.start("--json", f"s3://{bucket.name}", "--fix", "--yes", preexec_fn=limit_files))
    assert run.status == 2 and "cannot write the journal" in run.messages
    assert bool(run.repairs) == bool(bucket.journals()) == (room > 20)
    assert not bucket.journals() or bucket.undo().status == 0
    assert bucket.snapshot() == before


def test_a_terminal_shows_progress(bucket):
    bucket.put("a")
    ours, theirs = pty.openpty()
    process = bucket.start(f"s3://{bucket.name}", "--fix", "--yes", stderr=theirs)
    os.close(theirs)
    drawn = b""
    with os.fdopen(ours, "rb", buffering=0) as terminal, pytest.raises(OSError):
        while True:
            drawn += terminal.read(4096)
    assert "1 repaired" in process.communicate()[0] and b" of 1 objects" in drawn
