"""Flask, Rack and Symfony as they come, behind the guide's routes."""

import sys
from pathlib import Path
from urllib.parse import quote

import pytest
import requests

from tests.private import guide
from tests.private.test_caches import varnish
from tools import lab
from tools.samples import sample

HERE = Path(__file__).parent / "applications"
NAME = "Résumé 100% a+b #1;.pdf"
DOCUMENT = sample("red.pdf")
ANN = {"Token": "ann"}

FLASK = [sys.executable, f"{HERE}/with_flask.py", "PORT"]
RACK = ["rackup", "--env", "none", "--host", lab.HOST, "--port", "PORT", f"{HERE}/with_rack.ru"]
SYMFONY = ["php", "-S", f"{lab.HOST}:PORT", f"{HERE}/with_symfony.php"]
WAYS = {
    "flask": (FLASK, "/download"),
    "flask, renamed": (FLASK, "/renamed"),
    "flask, by hand": (FLASK, "/by-hand"),
    "rack": (RACK, "/download"),
    "symfony": (SYMFONY, "/download"),
}


@pytest.fixture(scope="module", params=WAYS)
def way(request, tmp_path_factory):
    """The proxy's URL, and the files' path there. Their folder is a symbolic link, as in a deployment."""
    home = tmp_path_factory.mktemp("frameworks")
    guide.type_command(home, "openssl rand")
    (home / "shared").mkdir()
    (home / "private").symlink_to("shared")
    (home / "shared" / NAME).write_bytes(DOCUMENT)
    (home / "shared/page.html").write_text("<html><script>alert(1)</script></html>")
    (command, path), port = WAYS[request.param], lab.free_port()
    argv = [word.replace("PORT", str(port)) for word in command]
    with (
        lab.Server(argv, port, {"FOLDER": str(home / "private")}) as application,
        guide.proxy(home, guide.CONFIG.replace("127.0.0.1:3000", application.address)) as site,
    ):
        yield site, path


def test_the_owner_gets_the_file_guarded(way):
    folder = "".join(way)
    url = f"{folder}/{quote(NAME)}"
    whole, head = requests.get(url, headers=ANN), requests.head(url, headers=ANN)
    assert (whole.content, head.headers["Content-Length"]) == (DOCUMENT, str(len(DOCUMENT)))
    assert whole.headers["Content-Type"] == head.headers["Content-Type"] == "application/pdf"
    assert not {"X-Sendfile", "X-Accel-Redirect"} & {name.title() for name in whole.headers}
    part = requests.get(url, headers=ANN | {"Range": "bytes=5-9", "If-Range": whole.headers["ETag"]})
    assert (part.status_code, part.content) == (206, DOCUMENT[5:10])
    assert requests.get(url, headers=ANN | {"If-None-Match": whole.headers["ETag"]}).status_code == 304
    page = requests.get(f"{folder}/page.html", headers=ANN)
    assert page.headers["Content-Security-Policy"].endswith("sandbox")


def test_a_shared_cache_gives_it_to_nobody_else(way):
    site, path = way
    with varnish(site) as cache:
        url = f"http://{cache}{path}/{quote(NAME)}"
        assert requests.get(url, headers=ANN).content == DOCUMENT
        assert requests.get(url).status_code == 404
