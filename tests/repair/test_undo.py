"""The journal, and what `--undo` makes of it."""

import base64
import hashlib
import json
import subprocess

from tools.store import KEY_ID, KEYS, SECRET, relay

from .bucket import INERT, PAGE, PICTURE, PROGRAM


def test_objects_that_were_replaced_since_are_left_alone(any_bucket):
    bucket = any_bucket
    for key in ["bytes", "same", "relabelled", "deleted", "tagged"]:
        bucket.put(key)
    bucket.fix()
    attached = {"content-disposition": INERT[1]}
    bucket.put("bytes", PAGE + b"new", INERT[0], attached)
    bucket.put("same", PAGE, INERT[0], attached | {"x-amz-meta-new": "1"})
    bucket.put("relabelled", PAGE, "text/plain")
    bucket.store.client.delete_object(Bucket=bucket.name, Key="deleted")
    tags = {"TagSet": [{"Key": "new", "Value": "1"}]}
    bucket.store.client.put_object_tagging(Bucket=bucket.name, Key="tagged", Tagging=tags)
    expected = bucket.snapshot()
    expected["tagged"][2]["content-type"] = "text/html"
    del expected["tagged"][2]["content-disposition"]

    run = bucket.undo()
    assert run.outcomes == dict.fromkeys(["bytes", "same", "relabelled", "deleted"], "left") | {
        "tagged": "changed"
    }
    assert (run.status, bucket.snapshot()) == (1, expected)


def test_journals_are_undone_from_the_latest_back_however_they_are_given(any_bucket):
    """The later run changes what the earlier one wrote, as a release that knows more formats may."""
    bucket = any_bucket

    def misreading(request):
        answer = bucket.store.send(request)
        if "range" in request.fields:
            answer.fields["content-encoding"] = "unknown"
        return answer

    bucket.put("a", PICTURE, fields={"x-amz-meta-a": "1"})
    before = bucket.snapshot()
    with relay(misreading) as url:
        bucket.fix(via=url)
    (first,) = bucket.journals()
    assert bucket.labels("a") == INERT
    bucket.fix()
    assert bucket.labels("a") == ("image/png", "attachment")

    assert "undo that one first" in bucket.run("--undo", first).repairs["a"]["note"]
    assert (bucket.undo().status, bucket.snapshot()) == (0, before)


def test_the_summary_names_the_buckets_earlier_journals(bucket, new_bucket):
    other = new_bucket()
    for each in (bucket, other):
        each.put("a")
        assert "earlier" not in each.fix().messages
    (first,) = bucket.directory.glob(f"sniffgate-{bucket.name}-*")
    bucket.put("b")
    assert bucket.fix().messages.endswith(f"earlier runs too, add: {first.name}\n")


def test_a_journal_is_read_however_it_was_saved_or_cut(bucket):
    bucket.put("é\u2028\x1b")
    bucket.fix()
    (journal,) = bucket.journals()
    text = journal.read_text()
    assert text.replace("\n", "").isprintable() and KEY_ID not in text and SECRET not in text
    assert journal.stat().st_mode & 0o077 == 0
    bucket.undo()
    torn = text + '{"change":{"key":"é'
    for saved in [
        text.replace("\n", "\r\n").encode("utf-8-sig"),
        text.encode("utf-16"),
        (text + "\n\n").encode(),
        torn.encode()[:-1],
        (torn + "\r\n").encode(),
        text.encode()[:-9] + bytes(100),
    ]:
        journal.write_bytes(saved)
        assert bucket.run("--all", "--undo", journal).outcomes == {"é\u2028\x1b": "unchanged"}, saved


def test_a_journal_of_version_1_names_its_store_and_restores_any_bytes(bucket):
    bucket.put("a", PAGE, INERT[0], {"content-disposition": INERT[1]})
    disposition = b"inline; filename=caf\xe9"
    change = {
        "key": "a",
        "before": {"content_type": None, "content_disposition": list(disposition)},
        "after": {"content_type": INERT[0], "content_disposition": INERT[1]},
        "original": {"etag": f'"{hashlib.md5(PAGE).hexdigest()}"', "last_modified": "", "version_id": None},
        "size": len(PAGE),
        "first_bytes_sha256": base64.b64encode(hashlib.sha256(PAGE).digest()).decode(),
        "kept": {},
    }
    heading = {
        "sniffgate_journal": 1,
        "bucket": bucket.name,
        "endpoint": bucket.store.url,
        "region": "us-east-1",
    }
    journal = bucket.directory / "old.jsonl"
    journal.write_text(f"{json.dumps(heading)}\n{json.dumps({'change': change})}\n")
    mistyped = bucket.run("--undo", journal, f"s3://{bucket.name}/b")
    assert mistyped[:2] == (2, {})
    assert "no key in the journal starts with `b`" in mistyped.messages
    for only, summary in [([f"s3://{bucket.name}/a"], "1 restored."), ([], "1 as before.")]:
        printed = subprocess.check_output([PROGRAM, "scan", "--undo", journal, *only], env=KEYS, text=True)
        assert printed.splitlines()[-1] == summary
    assert bucket.labels("a") == ("binary/octet-stream", disposition.decode("latin-1"))
