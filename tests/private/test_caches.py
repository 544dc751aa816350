"""nginx and Varnish in front, each set to store all that a response does not forbid."""

import contextlib
import tempfile
import time
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
import requests

from tests.private import guide
from tests.uploads.programs import SNIFFGATE
from tools import lab
from tools.nginx import nginx

LASTING = """headers.Cache-Control = "public, max-age=9999, immutable, stale-while-revalidate=9999"
headers.X-Accel-Expires = 9999
"""
NGINX = """location / {
    proxy_pass %s;
    proxy_cache files;
    proxy_cache_valid any 1h;
    proxy_cache_use_stale error updating;
    proxy_ignore_headers Vary;
    add_header X-Cache $upstream_cache_status always;
}"""
VARNISH = """vcl 4.1;
backend proxy { .host = "%s"; .port = "%s"; }
sub vcl_recv { return (hash); }
sub vcl_backend_response { unset beresp.http.Vary; }
sub vcl_deliver { if (obj.hits > 0) { set resp.http.X-Cache = "HIT"; } }
"""


@contextlib.contextmanager
def varnish(site):
    with tempfile.TemporaryDirectory() as folder:
        port, rules = lab.free_port(), Path(folder, "rules.vcl")
        rules.write_text(VARNISH % (lab.HOST, urlsplit(site).port))
        argv = [lab.program("varnishd"), "-F", "-j", "none", "-T", "none", "-n", folder, "-f", rules]
        with lab.Server([*argv, "-a", f"{lab.HOST}:{port}"], port) as server:
            yield server.address


@pytest.fixture(scope="module")
def caches(home, config):
    """Their URLs. Both private routes ask for their files to be kept for hours, and `Vary` is ignored."""
    with (
        guide.proxy(home, config.replace('root = "private"\n', f'root = "private"\n{LASTING}')) as site,
        nginx(NGINX % site) as first,
        varnish(site) as second,
    ):
        yield [f"http://{first}", f"http://{second}"]


def test_one_users_file_never_reaches_another(caches, ann, bob):
    for cache in caches:
        url = f"{cache}/download/1/invoice.txt"
        for fields in ({}, {"Range": "bytes=0-4"}, {}):
            response = ann.get(url, headers=fields)
            assert response.text.startswith("Total") and response.headers.get("X-Cache") != "HIT"
        assert [client.get(url).status_code for client in (bob, requests)] == [404, 404]


def test_no_file_outlives_its_link(caches, home):
    guide.save(home, "sniffgate.toml")
    # A link with less than Varnish's ten seconds of grace left is not shared at all.
    command = [SNIFFGATE, "link", "--config", "sniffgate.toml", "/files/1/invoice.txt", "--expires"]
    short, shared = (guide.run(home, *command, seconds) for seconds in ("8s", "15s"))
    for cache in caches:
        for link, is_shared in ((short, False), (shared, True)):
            first, second = (requests.get(cache + link) for _ in range(2))
            assert (first.text, second.text) == ("Total: 42\n",) * 2
            assert (second.headers.get("X-Cache") == "HIT") == is_shared
        assert requests.get(f"{cache}/files/1/invoice.txt").status_code == 403
    for link in (short, shared):
        time.sleep(max(0, int(parse_qs(urlsplit(link).query)["expires"][0]) - time.time()))
        assert [requests.get(cache + link).status_code for cache in caches] == [403, 403]
