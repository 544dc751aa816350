"""Django with django-sendfile2, whose files are in a directory or in a private MinIO bucket."""

import random
from typing import NamedTuple
from urllib.parse import quote

import boto3
import pytest
import requests

from tests.private import guide
from tests.uploads import programs
from tools.browsers.chromium import Chromium
from tools.samples import sample

PAGE = b"<html><script>alert(1)</script></html>"
NAME = "Résumé 100% a+b #1?;.pdf"
DOCUMENT = sample("red.pdf") + random.Random(1).randbytes(100_000)

# A minute of noise, so that it is too large for a browser to read at once.
VIDEO = "ffmpeg -v error -f lavfi -i color=s=160x120:r=10:d=60,noise=alls=99:allf=t"
CODING = "-c:v libx264 -preset ultrafast -g 10 -qp 40"
SEEK = """(async () => {
  const video = Object.assign(document.createElement("video"), { src: "%s", preload: "metadata" });
  const on = (event) => new Promise((done, fail) => { video[event] = done; video.onerror = fail; });
  await on("onloadedmetadata");
  video.currentTime = 50;
  await on("onseeked");
  return [video.currentTime, video.seekable.end(0), video.videoWidth];
})()"""


class Files(NamedTuple):
    site: str
    folder: str
    """Ann's, at the application."""


@pytest.fixture(scope="module")
def contents(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("video")
    guide.run(scratch, *VIDEO.split(), *CODING.split(), "video.mp4")
    video = (scratch / "video.mp4").read_bytes()
    return {NAME: DOCUMENT, "page.html": PAGE, "photo": sample("red.png"), "video.mp4": video}


@pytest.fixture(scope="module", params=["directory", "bucket"])
def files(request, home, config, site, contents):
    if request.param == "directory":
        for name, content in contents.items():
            (home / "private/1" / name).write_bytes(content)
        yield Files(site, f"{site}/download/1")
        for name in contents:
            (home / "private/1" / name).unlink()
        return
    with programs.minio() as store:
        keys = {"aws_access_key_id": programs.ACCESS_KEY, "aws_secret_access_key": programs.SECRET_KEY}
        (home / "credentials").write_text("".join(f"{name} = {key}\n" for name, key in keys.items()))
        client = boto3.client("s3", endpoint_url=f"http://{store}", region_name="us-east-1", **keys)
        client.create_bucket(Bucket="invoices")
        for name, content in contents.items():
            client.put_object(
                Bucket="invoices", Key=f"1/{name}", Body=content, CacheControl="public, max-age=999"
            )
        assert requests.get(f"http://{store}/invoices/1/photo").status_code == 403
        application = config.split("\n\n")[0]
        with guide.proxy(
            home, f"{application}\n{guide.BUCKET_ROUTE.replace('127.0.0.1:9000', store)}"
        ) as site:
            yield Files(site, f"{site}/download/1")


def test_the_owner_gets_the_file_with_its_name(files, ann):
    url = f"{files.folder}/{quote(NAME)}"
    whole, head = ann.get(url), ann.head(url)
    assert (whole.content, head.content) == (DOCUMENT, b"")
    for response in (whole, head):
        assert response.status_code == 200
        assert response.headers["Content-Type"] == "application/pdf"
        assert response.headers["Content-Length"] == str(len(DOCUMENT))
        assert response.headers["Content-Disposition"].endswith(f"filename*=UTF-8''{quote(NAME)}")
        assert response.headers["Cache-Control"] == "private"
        assert "X-Accel-Redirect" not in response.headers


def test_ranges_and_conditions_apply_to_the_file(files, ann):
    url = f"{files.folder}/{quote(NAME)}"
    part = ann.get(url, headers={"Range": "bytes=5000-5999"})
    assert (part.status_code, part.content) == (206, DOCUMENT[5000:6000])
    assert ann.get(url, headers={"Range": "bytes=5000-", "If-Range": '"older"'}).content == DOCUMENT
    known = ann.get(url, headers={"If-None-Match": part.headers["ETag"]})
    assert (known.status_code, known.headers["Cache-Control"]) == (304, "private")
    assert ann.get(url, headers={"Range": "bytes=999999-"}).status_code == 416
    assert ann.get(f"{files.folder}/missing.pdf").status_code == 404


def test_the_file_is_guarded(files, ann):
    page = ann.get(f"{files.folder}/page.html")
    assert (page.content, page.headers["Content-Disposition"]) == (PAGE, 'attachment; filename="page.html"')
    assert page.headers["Content-Security-Policy"].endswith("sandbox")
    for method in ("GET", "HEAD"):
        assert ann.request(method, f"{files.folder}/photo").headers["Content-Type"] == "image/png"


def test_nobody_else_gets_it(files, ann, bob):
    forged = {"X-Accel-Redirect": "/protected/1/photo"}
    for client in (bob, requests):
        for url in (f"{files.folder}/photo", f"{files.site}/download/2/..%2F1%2Fphoto"):
            assert client.get(url, headers=forged).status_code == 404
    assert ann.get(f"{files.site}/protected/1/photo").status_code == 404


def test_a_video_seeks_in_chromium(files, ann):
    def is_later_part(message):
        response = message.get("params", {}).get("response", {})
        part = response.get("headers", {}).get("content-range", "")
        return response.get("status") == 206 and not part.startswith("bytes 0-")

    with Chromium() as browser:
        browser.navigate(f"{files.site}/admin/login/")
        seek = SEEK % f"{files.folder}/video.mp4"
        assert browser.evaluate(seek) is None, "it plays without a login"
        browser.call("Network.setCookie", name="sessionid", value=ann.cookies["sessionid"], url=files.site)
        assert browser.evaluate(seek) == [50, 60, 160]
        assert browser.wait(is_later_part, 5)
