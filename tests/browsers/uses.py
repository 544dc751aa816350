"""Uploads work as pages use them, under each careless label. Every URL ends in the file's real name.

A use counts in a browser only if it works there with the honest label and no proxy.
"""

import base64
import gzip
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tools.samples import sample

from .stage import CARELESS, CORS, GZIP, WASM, Result, Stage, labelled
from .ways import Way, drawn_in_page, in_page, in_tab, names_the_app, plays, reads, shows_red


class Use(NamedTuple):
    """`headers` are what the store sends beside the label."""

    what: str
    file: str
    honest_label: str
    body: bytes
    way: Way
    headers: Sequence[str] = ()


def svg(content: str, box: str = "0 0 64 64") -> bytes:
    attributes = f'xmlns="http://www.w3.org/2000/svg" width="64" height="64" viewBox="{box}"'
    return f"<svg {attributes}>{content}</svg>".encode()


def data_url(label: str, name: str) -> str:
    return f"data:{label};base64,{base64.b64encode(sample(name)).decode()}"


def text_in_tab(file: str, charset: str, body: bytes) -> Use:
    return Use("tab", file, f"text/plain; charset={charset}", body, reads(FRENCH))


# The box lies inside the sample font's wedge-shaped A and outside any other A: red means that it loaded.
FONT_SVG = svg(
    f"<style>@font-face{{font-family:w;src:url({data_url('font/woff2', 'small.woff2')})}}</style>"
    '<text y="700" font-family="w" font-size="1000" fill="red">A</text>',
    "10 130 64 64",
)
RASTER_SVG = svg(f'<image width="64" height="64" href="{data_url("image/png", "red.png")}"/>')
SVGZ = gzip.compress(sample("small.svg"))
CSS = b"/* brand */\n#probe { width: 123px }\n"
CAPTIONS = "WEBVTT\n\n00:00.000 --> 00:02.000\nGrüße\n".encode()
DATA = '{"name": "Zoë", "tags": [1, 2]}\n'.encode()
MANIFEST = b'{"name": "Shop", "display": "standalone"}'
NOTES = "# Notes\n\nAsk <b>Zoë</b>.\n".encode()
README = b'<p align="center">\n  <b>Widget</b>\n</p>\n\n# Install\n'
JPEG = sample("red.jpg")
FRENCH = "Chère Hélène, voilà déjà l\u2019été à Orléans. Ça coûte 20 €."
# Longer than the window.
ENGLISH = "The committee met on Tuesday and agreed to move the launch to March.\r\n" * 10
SVG, MARKDOWN = "image/svg+xml", "text/markdown; charset=utf-8"
CORP = "Cross-Origin-Resource-Policy: cross-origin"

USES = [
    Use("stylesheet", "theme.css", "text/css", CSS, in_page("stylesheet")),
    Use("track", "subtitles.vtt", "text/vtt", CAPTIONS, in_page("track"), [CORS]),
    Use("JSON module", "data.json", "application/json", DATA, in_page("json_module"), [CORS]),
    Use("fetch().json()", "data.json", "application/json", DATA, in_page("fetch_json"), [CORS]),
    Use("fetch() as bytes", "codec.wasm", "application/wasm", WASM, in_page("fetch_wasm"), [CORS]),
    Use("font", "brand.woff2", "font/woff2", sample("small.woff2"), in_page("font"), [CORS]),
    Use("font", "brand.ttf", "font/ttf", sample("small.ttf"), in_page("font"), [CORS]),
    Use("img", "data-font.svg", SVG, FONT_SVG, drawn_in_page("img")),
    Use("img", "data-raster.svg", SVG, RASTER_SVG, drawn_in_page("img")),
    Use("tab", "data-font.svg", SVG, FONT_SVG, in_tab(shows_red)),
    Use("tab", "data-raster.svg", SVG, RASTER_SVG, in_tab(shows_red)),
    Use("img", "with-coding.svgz", SVG, SVGZ, drawn_in_page("img"), [GZIP]),
    Use("img", "without-coding.svgz", SVG, SVGZ, drawn_in_page("img")),
    Use("manifest", "site.webmanifest", "application/manifest+json", MANIFEST, names_the_app("Shop"), [CORS]),
    text_in_tab("utf16le-bom.txt", "utf-16", ("\ufeff" + FRENCH).encode("utf-16le")),
    text_in_tab("utf16be-bom.txt", "utf-16", ("\ufeff" + FRENCH).encode("utf-16be")),
    text_in_tab("utf16le-no-bom.txt", "utf-16le", FRENCH.encode("utf-16le")),
    text_in_tab("cp1252.txt", "windows-1252", FRENCH.encode("cp1252")),
    text_in_tab("cp1252-late-accent.txt", "windows-1252", (ENGLISH + FRENCH).encode("cp1252")),
    text_in_tab("utf8-late-accent.txt", "utf-8", (ENGLISH + FRENCH).encode()),
    Use("tab", "orders.csv", "text/csv; charset=utf-8", "id,name\r\n1,Zoë\r\n".encode(), reads("1,Zoë")),
    Use("tab", "NOTES.md", MARKDOWN, NOTES, reads("<b>Zoë</b>")),
    Use("tab", "README.md", MARKDOWN, README, reads("<b>Widget</b>")),
    Use("tab", "voice.opus", "audio/ogg", sample("opus.ogg"), in_tab(plays)),
    Use("tab", "voice.m4a", "audio/mp4", sample("silence.m4a"), in_tab(plays)),
    Use("tab", "clip.mp4", "video/mp4", sample("red.mp4"), in_tab(shows_red)),
    Use("tab", "clip.webm", "video/webm", sample("red.webm"), in_tab(shows_red)),
    Use("iframe", "invoice.pdf", "application/pdf", sample("red.pdf"), drawn_in_page("iframe")),
    Use("img under COEP, with CORP", "photo.jpg", "image/jpeg", JPEG, in_page("img", "/isolated"), [CORP]),
    Use(
        "img under COEP, with CORS", "photo.jpg", "image/jpeg", JPEG, in_page("cors_img", "/isolated"), [CORS]
    ),
]
UNPROMISED = [
    r"tab data-",  # SVG is active, so by default it is a download.
    r"(stylesheet|JSON module) \S+ \[text/plain",  # A host of raw files means its text/plain.
    r"cp1252-late-accent|utf16le-no-bom",  # The window cannot show the encoding.
]
# The problems that a busy machine can cause.
TRANSIENT = re.compile("in time|nothing drawn|did not run|^error$")


def check(stage: Stage) -> Iterator[Result]:
    for use in USES:
        if not stage.wants(name := f"{use.what} {use.file}"):
            continue
        if problem := attempt(stage, use, stage.store.url, labelled(use.honest_label)):
            yield Result(name, problem, is_counted=False, is_promised=is_promised(name))
            continue
        for label, headers in CARELESS.items():
            case = f"{name} [{label}]"
            yield Result(case, attempt(stage, use, stage.proxy_url, headers), is_promised=is_promised(case))


def attempt(stage: Stage, use: Use, base: str, label: Sequence[str]) -> str | None:
    def once() -> str | None:
        return use.way(stage, base + stage.upload(use.file, [*label, *use.headers], use.body))

    problem = once()
    return once() if problem and TRANSIENT.search(problem) else problem


def is_promised(name: str) -> bool:
    return not any(re.search(pattern, name) for pattern in UNPROMISED)
