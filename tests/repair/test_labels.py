"""What is stored."""

import gzip
import zipfile
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

from tools.samples import sample

from .bucket import INERT, PAGE, PICTURE

DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
DRAWING = sample("red.svg")
SCRIPT = b"alert(1)"


def document():
    """As python-docx writes it: the first entries do not tell it from other Office files."""
    archive = BytesIO()
    with zipfile.ZipFile(archive, "w") as entries:
        entries.writestr("[Content_Types].xml", "<Types/>" * 200)
        entries.writestr("word/document.xml", "<document/>")
    return archive.getvalue()


def test_each_object_gets_labels_that_are_right_and_harmless(bucket):
    named = "inline; filename=\"a b.html\"; filename*=UTF-8''%C3%A9.html"
    vague, coded, attached = (
        "binary/octet-stream",
        {"content-encoding": "gzip"},
        {"content-disposition": "attachment"},
    )
    rows = [
        ("page.html", PAGE, "text/html", {}, INERT),
        ("page.png", PAGE, "image/png", {}, INERT),
        ("page", PAGE, vague, {}, INERT),
        ("empty.html", b"", "text/html", {}, INERT),
        ("folder/", b"", "text/html", {}, ("text/html", None)),
        ("named", PAGE, "text/html", {"content-disposition": named}, (INERT[0], "attachment" + named[6:])),
        # WebKit shows this one.
        ("twice", PAGE, "text/html", {"content-disposition": "attachment, attachment"}, INERT),
        ("saved", PAGE, "text/html", attached, ("text/html", "attachment")),
        # WebKit sniffs this one, unless it has the nosniff that only MinIO adds.
        ("sniffed.txt", PAGE + b"\0", "text/plain", {}, INERT),
        ("drawing.svg", DRAWING, "image/svg+xml", {}, ("image/svg+xml", "attachment")),
        ("drawing", DRAWING, vague, {}, ("image/svg+xml", "attachment")),
        ("photo.gif", PICTURE, "image/gif", {}, ("image/png", None)),
        ("photo.html", PICTURE, "text/html", {"content-disposition": named}, ("image/png", named)),
        ("photo", PICTURE, vague, attached, ("image/png", "attachment")),
        ("coded", gzip.compress(PICTURE), vague, coded, ("image/png", None)),
        ("coded.html", gzip.compress(PAGE), "text/html", coded, INERT),
        ("notes.txt", "Grüße".encode(), "application/pdf", {}, ("text/plain; charset=utf-8", None)),
        ("a.docx", document(), "application/zip", {}, (DOCX, "attachment")),
        ("office", document(), "application/zip", {}, ("application/zip", None)),
        # `<script src>` refuses a picture's label, and would take a true one.
        ("script.png", SCRIPT, "image/png", {}, ("image/png", "attachment")),
        ("script.js", SCRIPT, "image/png", {}, ("image/png", "attachment")),
        ("both.png", b"<!--\n" + SCRIPT, "image/png", {}, ("image/png", "attachment")),
    ]
    for key, body, label, fields, _ in rows:
        bucket.put(key, body, label, fields)
    assert bucket.fix().status == 0
    assert {row[0]: bucket.labels(row[0]) for row in rows} == {row[0]: row[4] for row in rows}


def test_whatever_the_bytes_name_and_label_one_run_leaves_nothing_to_find(bucket):
    files = [
        "red.svg",
        "red.tiff",
        "red.pdf",
        "hello.zip",
        "untagged.mp3",
        "small.wasm",
        "xhtml-script",
        "rss",
    ]
    bodies = [*map(sample, files), PAGE, PICTURE, SCRIPT, b"", b"\0\1", b"#EXTM3U\n#EXT-X-VERSION:3\n"]
    labels = ["text/html", "text/plain", "image/png", "image/svg+xml", "binary/octet-stream", "nonsense"]
    labels += ["audio/mpeg", "multipart/x-mixed-replace; boundary=a"]
    names = ["a", "a.jpg", "a.txt"]
    objects = [
        (f"{row}/{column}/{name}", body, label)
        for row, body in enumerate(bodies)
        for column, label in enumerate(labels)
        for name in names
    ]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda each: bucket.put(*each), objects))
    assert set(bucket.fix().outcomes.values()) == {"changed"}
    assert bucket.scan()[:2] == (0, {})


def test_alone_it_shows_the_plan_and_writes_nothing(bucket):
    bucket.set_versioning("Enabled")
    bucket.put("a\x1b[2J.html")
    bucket.put("b.png", PICTURE, "image/png")
    process = bucket.start(f"s3://{bucket.name}", "--fix")
    assert process.communicate()[0].splitlines() == [
        f"s3://{bucket.name}/a\\u{{1b}}[2J.html",
        "  script        can run in chromium, firefox, webkit",
        "  to repair     application/octet-stream, attachment",
        "",
        "Scanned 2: 1 clean, 1 can run script",
        "1 to repair. Nothing was changed: --yes carries it out.",
    ]
    assert (process.returncode, bucket.journals()) == (1, [])
    assert len(bucket.store.client.list_object_versions(Bucket=bucket.name)["Versions"]) == 2
