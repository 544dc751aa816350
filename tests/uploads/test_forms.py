"""Forms from every client to every framework, and the rest of an application's traffic."""

import gzip
import zlib
from functools import partial

import pytest
import requests

from tests.uploads import files
from tests.uploads.files import MIB, PAGE, PNG, RULES
from tests.uploads.programs import FORM_SERVERS
from tests.uploads.senders import curl, requests_form

FIELDS = {"title": "Holiday", "text": "<html><b>Fields may hold markup.</b>"}
each_server = pytest.mark.parametrize("server", FORM_SERVERS, indirect=True)


def recipe(server):
    """The rules that the manual gives for this server."""
    if server.name == "formidable":
        return {**RULES, "protocol": "http", "fields": {"file": RULES}}
    return {**RULES, "protocol": "form"}


@each_server
def test_without_the_check_every_file_is_stored(server):
    files.assert_every_file_arrives(partial(requests_form, server.url, "PUT", FIELDS), server.take_bodies)


@each_server
def test_only_good_files_are_stored(server, send_form, proxy):
    url = proxy(server.address, recipe(server)) + "/upload"
    files.assert_only_good_files_arrive(partial(send_form, url, "POST", FIELDS), server.take_bodies)


@each_server
@pytest.mark.parametrize("method", ["PUT", "PATCH"])
def test_a_form_is_a_form_by_any_method(server, method, proxy):
    # With plain text allowed, a check that took the whole form for one file would admit it.
    url = proxy(server.address, {**recipe(server), "allow": [*RULES["allow"], "text/plain"]}) + "/upload"
    assert requests_form(url, method, FIELDS, files.File("a.html", "text/html", PAGE)) == 415
    assert requests_form(url, method, FIELDS, files.File("a.png", "image/png", PNG)) == 200
    assert server.take_bodies() == [PNG]


@each_server
@pytest.mark.parametrize("method", ["POST", "PUT"])
def test_without_a_protocol_no_bad_file_is_stored(server, method, proxy):
    url = proxy(server.address, RULES) + "/upload"
    files.assert_no_bad_file_arrives(partial(requests_form, url, method, FIELDS), server.take_bodies)


@each_server
def test_a_bad_file_after_a_good_one_is_not_stored(server, proxy):
    url = proxy(server.address, recipe(server)) + "/upload"
    form = [("file", ("a.png", files.PICTURE, "image/png")), ("file", ("b.png", PAGE, "image/png"))]
    assert requests.post(url, files=form).status_code == 415
    assert requests.post(url, files={"file": ("c.png", PNG, "image/png")}).status_code == 200
    assert set(server.take_bodies()) - {files.PICTURE} == {PNG}


@pytest.mark.parametrize("server", ["formidable"], indirect=True)
@pytest.mark.parametrize(
    "flags",
    [
        ["--data-binary", "@body", "-H", "Content-Type: application/octet-stream"],
        ["-F", "file=<body;type=text/plain"],
    ],
    ids=["raw body", "labelled field"],
)
def test_the_recipe_covers_what_only_formidable_saves(server, flags, proxy):
    assert curl(server.url, PAGE, *flags) == 200
    assert server.take_bodies() == [PAGE]

    url = proxy(server.address, recipe(server)) + "/upload"
    assert [curl(url, body, *flags) for body in (PAGE, PNG)] == [415, 200]
    assert server.take_bodies() == [PNG]


@pytest.mark.parametrize("server", ["formidable"], indirect=True)
@pytest.mark.parametrize("coding", ["gzip", "x-gzip"], ids=["unpacked", "kept packed"])
def test_a_coding_hides_neither_size_nor_type(server, coding, proxy):
    body, headers = (
        gzip.compress(PNG + bytes(MIB)),
        {"Content-Type": "application/octet-stream", "Content-Encoding": coding},
    )
    url = proxy(server.address, recipe(server)) + "/upload"
    assert requests.post(url, body, headers=headers).status_code in (413, 415)
    assert server.take_bodies() == []

    requests.post(server.url, body, headers=headers)
    assert files.summary(server.take_bodies()) == files.summary(
        [PNG + bytes(MIB) if coding == "gzip" else body]
    )


@pytest.mark.parametrize("server", ["formidable"], indirect=True)
@pytest.mark.parametrize(("coding", "compress"), [("gzip", gzip.compress), ("deflate", zlib.compress)])
def test_under_the_default_protocol_no_file_is_unpacked_past_max_size(server, coding, compress, proxy):
    url = proxy(server.address, RULES) + "/upload"
    headers = {"Content-Type": "application/octet-stream", "Content-Encoding": coding}
    answers = [requests.put(url, compress(body), headers=headers) for body in (PNG + bytes(MIB), PNG)]
    assert files.summary(server.take_bodies()) == files.summary([PNG])
    assert [answer.status_code for answer in answers] == [413, 200]


TRAFFIC = {
    "page": ("GET", {"params": {"q": "<script>", "name": "a.html"}, "cookies": {"session": "1"}}),
    "login": ("POST", {"data": {"user": "zoë", "password": "<html>&=%"}}),
    "logout": ("POST", {}),
    "json": ("POST", {"json": {"html": PAGE.decode()}, "auth": ("user", "password")}),
    "json over max_size": ("PUT", {"json": ["x" * 1000] * 2000}),
    "patch": ("PATCH", {"data": "{}", "headers": {"Content-Type": "application/merge-patch+json"}}),
    "xml": ("POST", {"data": "<?xml version='1.0'?><call/>", "headers": {"Content-Type": "text/xml"}}),
    "coded": ("POST", {"data": b"\1\2", "headers": {"Content-Encoding": "snappy"}}),
    "empty put": ("PUT", {}),
    "delete": ("DELETE", {}),
    "delete with json": ("DELETE", {"json": [1, 2]}),
    "override": ("POST", {"data": {"a": "1"}, "headers": {"X-HTTP-Method-Override": "DELETE"}}),
    "preflight": ("OPTIONS", {"headers": {"Access-Control-Request-Method": "PUT"}}),
    "form without files": ("POST", {"files": {"text": (None, PAGE), "file": (None, "a field's value")}}),
    "labelled fields": (
        "POST",
        {"files": {"a": (None, PAGE, "text/plain"), "b": (None, "{}", "application/json")}},
    ),
    "empty file input": ("POST", {"files": {"file": ("", b"", "application/octet-stream")}}),
}


@pytest.mark.parametrize("server", ["flask"], indirect=True)
@pytest.mark.parametrize("name", TRAFFIC)
def test_an_applications_other_traffic_passes_unchanged(server, name, proxy):
    method, options = TRAFFIC[name]
    response = requests.request(method, proxy(server.address, recipe(server)) + "/echo", **options)
    assert response.status_code == 200, response.text

    sent, seen = response.request, response.json()
    body = sent.body or b""
    assert seen["line"].rstrip("?") == f"{method} {sent.path_url}"
    assert seen["body"].encode("latin-1") == (body.encode() if isinstance(body, str) else body)
    changed = {
        field for field, value in sent.headers.lower_items() if seen["headers"].get(field.title()) != value
    }
    assert changed <= {"connection"}
