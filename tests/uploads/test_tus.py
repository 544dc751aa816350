"""tus-js-client, and requests that the two versions of @tus/server read differently."""

import base64
from functools import partial
from urllib.parse import urljoin, urlsplit

import pytest

from tests.uploads import files
from tests.uploads.files import MIB, PAGE, PNG, RULES
from tests.uploads.senders import outcome, send_exactly

TUS_RULES = {**RULES, "protocol": "tus"}
both_versions = pytest.mark.parametrize("server", ["tus1", "tus2"], indirect=True)

OPTIONS = {
    "one piece": {},
    "many pieces": {"chunkSize": 150_000},
    "with the creation": {"uploadDataDuringCreation": True, "chunkSize": 150_000},
}


@both_versions
def test_without_the_check_every_file_is_stored(server, node):
    files.assert_every_file_arrives(partial(node.tus, server.url, {}), server.take_bodies)


@both_versions
@pytest.mark.parametrize("options", OPTIONS)
def test_only_good_files_are_stored(server, options, node, proxy):
    url = proxy(server.address, TUS_RULES) + "/upload"
    files.assert_only_good_files_arrive(partial(node.tus, url, OPTIONS[options]), server.take_bodies)


@pytest.mark.parametrize("server", ["tus1"], indirect=True)
def test_a_client_may_send_its_pieces_by_post(server, node, proxy):
    url, options = (
        proxy(server.address, TUS_RULES) + "/upload",
        {"overridePatchMethod": True, "chunkSize": 150_000},
    )
    files.assert_only_good_files_arrive(partial(node.tus, url, options), server.take_bodies)


@both_versions
@pytest.mark.parametrize("rules", [RULES, {**RULES, "in_parts": True}], ids=["whole", "in_parts"])
def test_without_a_protocol_no_bad_file_is_stored(server, rules, node, proxy):
    url = proxy(server.address, rules) + "/upload"
    files.assert_no_bad_file_arrives(partial(node.tus, url, {}), server.take_bodies)


def request(method, url, headers, body=b""):
    common = {"Tus-Resumable": "1.0.0", "Content-Type": "application/offset+octet-stream"}
    return send_exactly(method, url, (common | headers).items(), body)


def create(server, headers):
    """Creates an upload behind the proxy's back, and gives its path."""
    return urlsplit(request("POST", server.url, headers).headers["Location"]).path


OVERRIDE = "X-HTTP-Method-Override"
LENGTH = {"Upload-Length": str(len(PAGE))}
# The version that stores the body at offset 0, the method, and the fields.
DISGUISES = {
    "piece by POST": ("tus1", "POST", {OVERRIDE: "PATCH", "Upload-Offset": "0"}),
    "piece by GET": ("tus1", "GET", {OVERRIDE: "patch", "Upload-Offset": "0"}),
    "piece by DELETE": ("tus1", "DELETE", {OVERRIDE: "PATCH", "Upload-Offset": "0"}),
    "piece as a deletion": ("tus2", "PATCH", {OVERRIDE: "DELETE", "Upload-Offset": "0"}),
    "creation by PATCH": ("tus1", "PATCH", {OVERRIDE: "post", "Upload-Offset": "600", **LENGTH}),
    "creation by OPTIONS": ("tus1", "OPTIONS", {OVERRIDE: "POST", **LENGTH}),
    "creation with an offset": ("tus2", "POST", {"Upload-Offset": "600", **LENGTH}),
    "creation as a later piece": ("tus2", "POST", {OVERRIDE: "PATCH", "Upload-Offset": "600", **LENGTH}),
    "deferred creation as a later piece": (
        "tus2",
        "POST",
        {OVERRIDE: "PATCH", "Upload-Offset": "600", "Upload-Defer-Length": "1"},
    ),
}


@pytest.mark.parametrize(
    ("server", "method", "headers"), DISGUISES.values(), ids=DISGUISES, indirect=["server"]
)
@pytest.mark.parametrize("protocol", [{"protocol": "tus"}, {"protocol": "http"}, {"in_parts": True}], ids=str)
def test_a_disguised_first_piece_is_not_stored(server, method, headers, protocol, proxy):
    def send(base):
        return outcome(request(method, urljoin(base, create(server, LENGTH)), headers, PAGE).status)

    assert (send(server.url), server.take_bodies()) == (200, [PAGE])
    assert send(proxy(server.address, RULES | protocol)) in (400, 415)
    assert server.take_bodies() == []


@both_versions
@pytest.mark.parametrize("cut", [1, 3, 5])
def test_a_page_cannot_come_in_pieces_too_short_to_tell(server, cut, proxy):
    url = proxy(server.address, TUS_RULES) + create(server, LENGTH)
    assert request("PATCH", url, {"Upload-Offset": "0"}, PAGE[:cut]).status == 415
    assert request("PATCH", url, {"Upload-Offset": str(cut)}, PAGE[cut:]).status == 409
    assert server.take_bodies() == []


@both_versions
def test_a_piece_cannot_give_itself_another_name(server, proxy):
    def metadata(**pairs):
        encoded = (f"{key} {base64.b64encode(value.encode()).decode()}" for key, value in pairs.items())
        return {"Upload-Metadata": ",".join(encoded)}

    url = proxy(server.address, {"protocol": "tus", "allow": ["text/plain"]})
    url += create(server, LENGTH | metadata(filename="a.svg"))
    headers = {"Upload-Offset": "0"} | metadata(filename="a.txt", filetype="text/plain")
    assert request("PATCH", url, headers, PAGE).status == 415
    assert server.take_bodies() == []


@both_versions
def test_an_upload_that_declares_no_length_cannot_outgrow_max_size(server, proxy):
    url = proxy(server.address, TUS_RULES) + create(server, {"Upload-Defer-Length": "1"})
    piece = PNG.ljust(MIB // 2)
    statuses = [request("PATCH", url, {"Upload-Offset": str(len(piece) * n)}, piece).status for n in range(2)]
    assert statuses == [204, 204]
    assert request("PATCH", url, {"Upload-Offset": str(MIB)}, b"x").status == 413
    assert [len(body) for body in server.take_bodies()] == [MIB]
