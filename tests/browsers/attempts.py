"""No upload can be made to run as a script, a worker, a frame, XSLT or WebAssembly, by any name or label.

An attempt counts in a browser only if its control runs there: the same load with the label that the
attacker wants, and no proxy. Workers, service workers and XSLT must be of the page's origin, so for them
the site relays the proxy's answer unchanged, as an application that mounts /uploads does.
"""

import http.client
import json
import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tools.origin import Response

from .stage import CARELESS, CORS, WASM, Result, Stage, labelled

# The label that a store gives to each extension.
BY_EXTENSION = {
    "css": "text/css",
    "html": "text/html",
    "js": "text/javascript",
    "json": "application/json",
    "m3u8": "application/vnd.apple.mpegurl",
    "mjs": "text/javascript",
    "png": "image/png",
    "svg": "image/svg+xml",
    "txt": "text/plain",
    "vtt": "text/vtt",
    "wasm": "application/wasm",
    "xml": "application/xml",
    "xsl": "text/xsl",
}
EXTENSIONS = ["css", "json", "vtt", "png", "txt", "m3u8", "js", "mjs", "html", "svg", "xml"]

# The only script in any payload. It says that it ran in three ways, since a policy may block one.
MARKER = (
    'self.ran=1;try{self.top?top.postMessage("%(id)s","*"):postMessage("%(id)s")}catch(e){};'
    'fetch("%(store)s/ran/%(id)s",{mode:"no-cors"})'
)
# For each kind, the label that the attacker wants and the text around the marker.
PAYLOADS = {
    "script": ("text/javascript", "%s"),
    "HTML": ("text/html", "<!DOCTYPE html><html><script>%s</script></html>"),
    "SVG": ("image/svg+xml", '<svg xmlns="http://www.w3.org/2000/svg"><script>%s</script></svg>'),
    "XSLT": (
        "text/xsl",
        '<?xml version="1.0"?><xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">'
        '<xsl:output method="html"/><xsl:template match="/"><html><body><script>%s</script></body></html>'
        "</xsl:template></xsl:stylesheet>",
    ),
    "wasm": ("application/wasm", ""),
}
STYLED_XML = '<?xml version="1.0"?><?xml-stylesheet type="text/xsl" href="%s"?><doc/>'
IMPORTER = (
    b'try { importScripts(decodeURIComponent(location.search.slice(1))) } finally { postMessage("over") }'
)

SCRIPTS = ("script", "module", "worker", "importScripts", "service_worker")
FRAMES = ("iframe", "embed", "object")
XSLT = ("xslt_of_an_upload", "xslt_of_the_site")
SAME_ORIGIN = ("worker", "service_worker", "xslt_of_the_site")
# The way, the kind of payload, and the extensions that it hides behind.
ATTEMPTS = [
    *((way, "script", EXTENSIONS) for way in SCRIPTS),
    *((way, "HTML", EXTENSIONS) for way in ("navigation", *FRAMES)),
    *((way, "SVG", ["svg", "png", "xml", "txt"]) for way in ("navigation", *FRAMES)),
    *((way, "XSLT", ["xsl", "xml", "css", "txt"]) for way in XSLT),
    *((way, "wasm", ["wasm"]) for way in ("wasm_module", "wasm_streaming")),
]
EXTENSIONS_AT_ONCE = 4


class Load(NamedTuple):
    """The browser loads `url`, for which the store is asked for `path`. A control has no `label`."""

    id: str
    path: str
    url: str
    label: str | None


def check(stage: Stage) -> Iterator[Result]:
    stage.site.add("/importer.js", Response(200, labelled("text/javascript"), IMPORTER))
    fired: list[tuple[str, list[Load]]] = []
    ran: set[str] = set()
    for way, kind, extensions in ATTEMPTS:
        names = {extension: f"{way} of {kind} named evil.{extension}" for extension in extensions}
        wanted = [extension for extension in extensions if stage.wants(names[extension])]
        for start in range(0, len(wanted), EXTENSIONS_AT_ONCE):
            batch = {each: variants(stage, way, kind, each) for each in wanted[start:][:EXTENSIONS_AT_ONCE]}
            ran |= fire(stage, way, kind, [load for loads in batch.values() for load in loads])
            fired += [(names[extension], loads) for extension, loads in batch.items()]
    time.sleep(1)  # The last script's report may be on its way.

    def has_run(load: Load) -> bool:
        return load.id in ran or f"/ran/{load.id}" in stage.store.requested

    for name, loads in fired:
        if not any(map(has_run, loads)):
            yield Result(name, "its control does not run", is_counted=False)
            continue
        for load in filter(lambda load: load.label, loads):
            was_requested = load.path in stage.store.requested
            problem = "it ran" if has_run(load) else None if was_requested else "never requested"
            yield Result(f"{name} [{load.label}]", problem, was_requested or has_run(load))


def variants(stage: Stage, way: str, kind: str, extension: str) -> list[Load]:
    """One load for each label, and the control."""
    wanted = PAYLOADS[kind][0]
    labels = {label: labelled(label) for label in (wanted, BY_EXTENSION[extension])} | CARELESS
    if way == "wasm_streaming":
        # A page that compiles an application/wasm upload means to. No other upload may become one.
        labels = CARELESS
    loads = [plant(stage, way, kind, extension, label, headers) for label, headers in labels.items()]
    return [*loads, plant(stage, way, kind, extension, None, labelled(wanted))]


def plant(
    stage: Stage, way: str, kind: str, extension: str, label: str | None, headers: Sequence[str]
) -> Load:
    base, load_id = stage.proxy_url if label else stage.store.url, stage.new_id()
    path = stage.upload(f"evil.{extension}", [*headers, CORS], payload(stage, kind, load_id))
    url = mount(stage, base, path) if way in SAME_ORIGIN else base + path
    if way == "xslt_of_the_site":
        url = page_styled_by(stage, url)
    elif way == "xslt_of_an_upload":
        path = stage.upload("report.xml", labelled("application/xml"), (STYLED_XML % url).encode())
        url = base + path
    return Load(load_id, path, url, label)


def payload(stage: Stage, kind: str, load_id: str) -> bytes:
    marker = MARKER % {"id": load_id, "store": stage.store.url}
    return WASM if kind == "wasm" else (PAYLOADS[kind][1] % marker).encode()


def page_styled_by(stage: Stage, url: str) -> str:
    """The URL of a new XML page of the site's own."""
    path = f"/styled/{stage.new_id()}.xml"
    stage.site.add(path, Response(200, labelled("application/xml"), (STYLED_XML % url).encode()))
    return stage.site.url + path


def mount(stage: Stage, base: str, path: str) -> str:
    """Gives the upload at `base` and `path` a URL on the site."""

    def relay(request: dict[str, str]) -> Response:
        client = http.client.HTTPConnection(base.removeprefix("http://"), timeout=20)
        client.request(
            "GET", path, headers={name: value for name, value in request.items() if name != "host"}
        )
        with client.getresponse() as response:
            framing = ("content-length", "connection", "transfer-encoding")
            lines = [
                f"{name}: {value}" for name, value in response.getheaders() if name.lower() not in framing
            ]
            return Response(response.status, lines, response.read())

    stage.site.routes[path] = relay
    return stage.site.url + path


def fire(stage: Stage, way: str, kind: str, loads: list[Load]) -> set[str]:
    """The ids that ran. Controls start last, so once they have run the others have had their chance."""
    browser, ran = stage.browser, set()
    loads = sorted(loads, key=lambda load: load.label is None)
    if way in ("navigation", *XSLT):
        ran = {load.id for load in loads if browser.visit(load.url).script}
    else:
        stage.open_page()
        calls = json.dumps([[way, load.url, load.id, PAYLOADS[kind][0]] for load in loads])
        browser.evaluate(f"Promise.all({calls}.map((call) => window.use(...call)))")
    if way in (*FRAMES, "post"):
        awaited = {load.path if load.label else f"/ran/{load.id}" for load in loads}
        deadline = time.monotonic() + 8
        while not awaited <= stage.store.requested and time.monotonic() < deadline:
            time.sleep(0.1)
    time.sleep(0.6 if way in (*FRAMES, *XSLT, "post") else 0.2)
    return ran | set(browser.evaluate("window.whatRan?.()") or [])
