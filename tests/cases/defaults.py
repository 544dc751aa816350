"""The answers that a guard must give with its default settings, in every host.

Each check stores files in a mock origin, asks for them through the guard, and asserts on the head.
"""

import contextlib
import http.client
import itertools
import traceback
from email.message import Message

from tools import runner
from tools.origin import Origin, Response
from tools.samples import sample

Fields = dict[str, str]

PNG, JPEG, MP4 = sample("red.png"), sample("red.jpg"), sample("red.mp4")
HTML = b"<html><script>alert(1)</script></html>"
XSLT = b'<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform"/>'
VAGUE, ETAG, DATE = "binary/octet-stream", '"v1"', "Mon, 01 Jan 2024 00:00:00 GMT"
MATCHING = [{"If-None-Match": ETAG}, {"If-Modified-Since": DATE}]
SIGNED = {"Authorization": "AWS4-HMAC-SHA256 Credential=forged, SignedHeaders=host, Signature=0"}


def destination(name: str) -> Fields:
    return {
        "Sec-Fetch-Dest": name,
        "Sec-Fetch-Mode": "navigate" if name in ("document", "iframe") else "no-cors",
    }


class Answer:
    def __init__(self, status: int, fields: Message, body: bytes) -> None:
        self.status, self.fields, self.body = status, fields, body
        self.type = self["Content-Type"]
        self.vary = {name.strip().lower() for name in self["Vary"].split(",")} - {""}
        self.is_attachment = self["Content-Disposition"].startswith("attachment")
        has_nosniff = self["X-Content-Type-Options"] == "nosniff"
        self.is_sandboxed = has_nosniff and "sandbox" in self["Content-Security-Policy"]

    def __getitem__(self, name: str) -> str:
        return ", ".join(self.fields.get_all(name, []))

    def __repr__(self) -> str:
        return f"{self.status} {self.fields.items()}"


class Guard:
    """The guard before its origin. `seen` has the fields of each request for the newest file."""

    def __init__(self, origin: Origin, address: str) -> None:
        self.origin, self.address, self.serial = origin, address, itertools.count()
        self.seen: list[Fields] = []

    def store(
        self,
        label: str | None,
        body: bytes,
        *fields: str,
        name: str = "key",
        etag: bool = True,
        labels_304: bool = False,
    ) -> str:
        path, labelled = f"/{next(self.serial)}/{name}", [f"Content-Type: {label}"] if label else []
        validators = [f"Last-Modified: {DATE}", *([f"ETag: {ETAG}"] if etag else [])]
        self.origin.add_file(path, [*labelled, *validators, *fields], body)
        send, self.seen = self.origin.routes[path], []

        def route(request: Fields) -> Response:
            self.seen.append(request)
            if request.get("if-none-match") == ETAG or request.get("if-modified-since") == DATE:
                return Response(304, validators + (labelled if labels_304 else []), b"")
            if request.get("if-range", ETAG) != ETAG:
                return send({})
            return send(request)

        self.origin.routes[path] = route
        return path

    def ask(self, path: str, fields: Fields | None = None, method: str = "GET") -> Answer:
        with contextlib.closing(http.client.HTTPConnection(self.address, timeout=10)) as client:
            client.request(method, path, headers=fields or {})
            response = client.getresponse()
            return Answer(response.status, response.headers, response.read())


def xslt_is_refused(guard: Guard) -> None:
    for label in ("text/xsl", "application/xml", "text/plain", "image/png", None):
        path = guard.store(label, XSLT, "Vary: Origin")
        for conditions in ({}, *MATCHING):
            answer = guard.ask(path, destination("xslt") | conditions)
            assert (answer.status, answer["Cache-Control"], answer.body) == (403, "no-store", b""), answer
        answer = guard.ask(path)
        assert (answer.body, answer.vary) == (XSLT, {"origin", "sec-fetch-dest"}), answer


def what_a_cache_merges_into_xslt_varies_too(guard: Guard) -> None:
    path = guard.store("text/plain", XSLT, labels_304=True)
    for answer, status in ((guard.ask(path, MATCHING[0]), 304), (guard.ask(path, method="HEAD"), 200)):
        assert (answer.status, answer.vary) == (status, {"sec-fetch-dest"}), answer


def a_navigation_gets_the_whole_page(guard: Guard) -> None:
    path = guard.store("text/html", HTML)
    for name, condition in itertools.product(("document", "iframe"), MATCHING):
        answer = guard.ask(path, destination(name) | condition)
        assert answer.status == 200 and answer.is_attachment and answer.is_sandboxed, answer


def other_requests_are_revalidated(guard: Guard) -> None:
    path = guard.store("text/html", HTML)
    for fields, condition in itertools.product(({}, destination("image")), MATCHING):
        answer = guard.ask(path, fields | condition)
        assert (answer.status, answer.vary) == (304, {"sec-fetch-dest"}), answer
    presigned = f"{path}?X-Amz-SignedHeaders=host%3Bif-none-match&X-Amz-Signature=0"
    assert guard.ask(presigned, destination("document") | MATCHING[0]).status == 304


def a_resumed_download_gets_no_piece_of_a_changed_file(guard: Guard) -> None:
    path = guard.store("video/mp4", MP4)
    for tag, status, body in ((ETAG, 206, MP4[9:]), ('"old"', 200, MP4)):
        answer = guard.ask(path, destination("document") | {"Range": "bytes=9-", "If-Range": tag})
        assert (answer.status, answer.body) == (status, body), answer


def pictures_and_videos_do_not_vary(guard: Guard) -> None:
    for label, body in ((VAGUE, PNG), ("image/jpeg", JPEG), ("video/mp4", MP4), (VAGUE, MP4)):
        path = guard.store(label, body, labels_304=True)
        for fields in ({}, {"Range": "bytes=9-"}, {"Range": "bytes=0-1"}, *MATCHING * (label != VAGUE)):
            answer = guard.ask(path, fields)
            assert not answer.vary, (label, fields, answer)


def a_signed_request_gets_what_is_stored(guard: Guard) -> None:
    caching = "public, max-age=60"
    for label, body in (
        (VAGUE, PNG),
        ("text/html", HTML),
        ("text/plain", b"words"),
        ("text/markdown; variant=GFM", b"# Title"),
        ("text/javascript", b"alert(1)"),
    ):
        path = guard.store(label, body, f"Cache-Control: {caching}")
        for method in ("GET", "HEAD"):
            answer = guard.ask(path, SIGNED, method)
            assert (answer.type, answer["Content-Disposition"], answer["Cache-Control"]) == (
                label,
                "",
                caching,
            )
            assert answer.is_sandboxed and answer.vary == {"authorization"}, answer
            assert answer["CDN-Cache-Control"] == "no-store", answer
        assert len(guard.seen) == 2, guard.seen


def other_credentials_are_a_browsers(guard: Guard) -> None:
    path = guard.store(VAGUE, PNG)
    for query, fields in (
        ("", {"Authorization": "Bearer key"}),
        ("", {"Authorization": "Basic YTpi"}),
        ("?X-Amz-Algorithm=AWS4-HMAC-SHA256&X-Amz-SignedHeaders=host&X-Amz-Signature=0", {}),
    ):
        for method in ("GET", "HEAD"):
            assert guard.ask(path + query, fields, method).type == "image/png", (query, fields, method)


def a_file_that_a_server_in_front_sends_is_safe_by_its_type_and_disposition(guard: Guard) -> None:
    saved = ("application/octet-stream", True)
    for method, status, fields, expected in (
        ("POST", 200, ["X-Accel-Redirect: /a.html"], saved),
        ("POST", 200, ["X-Accel-Redirect: /a.svg", "Content-Type: text/html"], saved),
        ("POST", 204, ["X-Sendfile: /srv/a.html"], saved),
        ("GET", 404, ["X-Accel-Redirect: /a.html", "Content-Type: text/html"], saved),
        ("GET", 200, ["X-Accel-Redirect: /a.txt", "Content-Type: text/plain"], ("text/plain", True)),
        ("GET", 200, ["X-Accel-Redirect: /a.png"], ("image/png", False)),
        ("GET", 200, ["X-Accel-Redirect: /1", "Content-Type: image/jpeg"], ("image/jpeg", False)),
    ):
        guard.origin.add("/download", Response(status, fields, b""))
        answer = guard.ask("/download", method=method)
        assert (answer.status, (answer.type, answer.is_attachment)) == (status, expected), answer


def a_head_and_a_range_get_the_type_of_a_get(guard: Guard) -> None:
    for label, etag, method, fields in (
        (VAGUE, False, "HEAD", {}),
        (VAGUE, False, "GET", {"Range": "bytes=9-"}),
        ("image/jpeg", True, "HEAD", {}),
    ):
        answer = guard.ask(guard.store(label, PNG, etag=etag), fields, method)
        assert (answer.type, answer["Cache-Control"]) == ("image/png", ""), answer
        assert [request.get("sniff-probe") for request in guard.seen] == [None, "?1"], guard.seen


def no_probe_is_sent_for_nothing_and_no_client_can_claim_one(guard: Guard) -> None:
    for label, body, method, fields in (
        (VAGUE, b"", "HEAD", {}),
        ("video/mp4", MP4, "GET", {"Range": "bytes=9-"}),
        (VAGUE, PNG, "GET", {"Sniff-Probe": "?1"}),
    ):
        guard.ask(guard.store(label, body), fields, method)
        assert [request.get("sniff-probe") for request in guard.seen] == [None], guard.seen


def an_attachment_gains_no_style_sheets_type(guard: Guard) -> None:
    for name, disposition in (("a.css", "attachment"), ("key", 'attachment; filename="a.css"')):
        answer = guard.ask(guard.store(VAGUE, b"p { }", f"Content-Disposition: {disposition}", name=name))
        assert (answer.type, answer.is_attachment) == ("application/octet-stream", True), answer
    assert guard.ask(guard.store(VAGUE, b"p { }", name="a.css")).type == "text/css"


def a_stray_byte_does_not_cost_a_utf_8_label(guard: Guard) -> None:
    label, german = "text/plain; charset=utf-8", "Grüße aus Köln"
    for body, expected in (
        (german.encode() + b", caf\xe9 um drei", label),
        (b"\xa0Ort;" + german.encode(), label),
        (german.encode("latin-1"), "text/plain"),
        ("こんにちは、世界".encode("shift_jis"), "text/plain"),
    ):
        assert guard.ask(guard.store(label, body)).type == expected, body


def links_that_load_are_dropped(guard: Guard) -> None:
    kept = "</terms>; rel=license"
    for relation in ("preload", "prefetch", "preconnect", "dns-prefetch", "stylesheet"):
        link = f"</x>; rel={relation}"
        for lines, expected in (
            ([link], ""),
            ([f"{kept}, {link}"], kept),
            ([kept, link], kept),
            ([kept], kept),
        ):
            answer = guard.ask(guard.store(VAGUE, PNG, *(f"Link: {line}" for line in lines)))
            assert answer["Link"] == expected, answer


CHECKS = [
    xslt_is_refused,
    what_a_cache_merges_into_xslt_varies_too,
    a_navigation_gets_the_whole_page,
    other_requests_are_revalidated,
    a_resumed_download_gets_no_piece_of_a_changed_file,
    pictures_and_videos_do_not_vary,
    a_signed_request_gets_what_is_stored,
    other_credentials_are_a_browsers,
    a_file_that_a_server_in_front_sends_is_safe_by_its_type_and_disposition,
    a_head_and_a_range_get_the_type_of_a_get,
    no_probe_is_sent_for_nothing_and_no_client_can_claim_one,
    an_attachment_gains_no_style_sheets_type,
    a_stray_byte_does_not_cost_a_utf_8_label,
    links_that_load_are_dropped,
]


def main() -> list[bool]:
    command = runner.proxy_command(runner.arguments(__doc__, any_proxy=True).parse_args())
    results = []
    with Origin() as origin, runner.start_proxy(command, origin.address) as proxy:
        guard = Guard(origin, proxy.address)
        for check in CHECKS:
            try:
                check(guard)
                results.append(True)
            except AssertionError:
                traceback.print_exc(limit=-1)
                results.append(False)
    return results


if __name__ == "__main__":
    runner.run(main)
