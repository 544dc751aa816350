"""Races, lost answers and kills lose nothing. The relay makes each happen at the worst moment."""

import itertools
import os
import pty
import signal
import threading

import pytest

from tools.store import Answer, relay

from .bucket import INERT, PAGE, error, finish


def test_an_upload_just_before_the_copy_wins(any_bucket):
    bucket = any_bucket
    uploads = {
        "bytes": lambda: bucket.put("bytes", PAGE + b"new"),
        "large": lambda: bucket.put("large", PAGE * 2000),
        "metadata": lambda: bucket.put("metadata", fields={"x-amz-meta-new": "1"}),
        "deleted": lambda: bucket.store.client.delete_object(Bucket=bucket.name, Key="deleted"),
    }
    uploaded = {}

    def racing(request):
        if request.is_copy:
            key = request.target.rpartition("/")[2]
            uploads[key]()
            uploaded[key] = bucket.snapshot().get(key)
        return bucket.store.send(request)

    for key in uploads:
        bucket.put(key, PAGE * 1000 if key == "large" else PAGE)
    with relay(racing) as url:
        run = bucket.fix(via=url)
    assert (run.status, run.outcomes) == (1, dict.fromkeys(uploads, "left"))
    assert all("replaced or deleted" in repair["note"] for repair in run.repairs.values())
    assert bucket.undo()[:2] == (0, {})
    assert bucket.snapshot() | {"deleted": None} == uploaded


def test_an_upload_after_the_audit_does_not_get_its_labels(bucket):
    def racing(request):
        if request.method == "HEAD":
            bucket.put("a", b"text", "text/plain")
        return bucket.store.send(request)

    bucket.put("a")
    with relay(racing) as url:
        assert bucket.fix(via=url).outcomes == {"a": "left"}
    assert bucket.labels("a") == ("text/plain", None)


def test_a_version_that_the_conditions_missed_is_named(bucket):
    def heedless(request):
        if not request.is_copy:
            return bucket.store.send(request)
        bucket.put("a", fields={"x-amz-meta-new": "1"})
        names = ("content-type", "content-disposition", "x-amz-copy-source", "x-amz-metadata-directive")
        return bucket.store.ask("PUT", request.target, {name: request.fields[name] for name in names})

    bucket.set_versioning("Enabled")
    bucket.put("a")
    with relay(heedless) as url:
        repair = bucket.fix(via=url).repairs["a"]
    _, covered, _ = bucket.store.client.list_object_versions(Bucket=bucket.name)["Versions"]
    assert repair["outcome"] == "failed" and covered["VersionId"] in repair["note"]


def test_passing_failures_are_tried_again_and_make_one_copy(bucket):
    def lose_answer(request):
        bucket.store.send(request)

    first_answers = {
        "slow": lambda _: error(503, "SlowDown"),
        "late-error": lambda _: Answer(200, {}, b"  \n" + error(200, "InternalError").body),
        "lost-request": lambda _: None,
        "lost-answer": lose_answer,
        "no-if-match": lambda _: error(501, "NotImplemented"),
    }
    keys = list(first_answers)

    def failing(request):
        key = request.target.rpartition("/")[2]
        if request.is_copy and key == "denied":
            return error(403, "AccessDenied")
        return (first_answers.pop(key, bucket.store.send) if request.is_copy else bucket.store.send)(request)

    bucket.set_versioning("Enabled")
    for key in [*keys, "denied"]:
        bucket.put(key)
    before = bucket.snapshot()
    with relay(failing) as url:
        assert bucket.fix(via=url).outcomes == dict.fromkeys(keys, "changed") | {"denied": "left"}
    assert len(bucket.store.client.list_object_versions(Bucket=bucket.name)["Versions"]) == 2 * len(keys) + 1
    assert (bucket.undo().status, bucket.snapshot()) == (0, before)


def stop_at_third_copy(bucket, args, number, *, is_copy_made):
    copies, started = itertools.count(1), threading.Event()

    def stopping(request):
        if not (request.is_copy and next(copies) == 3):
            return bucket.store.send(request)
        answer = bucket.store.send(request) if is_copy_made else None
        started.wait()
        process.send_signal(number)
        if number == signal.SIGKILL:
            process.wait()
        else:
            assert "Finishing" in process.stderr.readline() + process.stderr.readline()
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
    stop_at_third_copy(
        bucket, [f"s3://{bucket.name}", "--fix", "--yes"], signal.SIGKILL, is_copy_made=is_copy_made
    )
    assert '"change":{"key":"c"' in bucket.journals()[0].read_text().splitlines()[-1]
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
