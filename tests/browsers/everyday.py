"""Everyday uploads work through the guard, whether their labels are honest or careless."""

import gzip
import io
import wave
from collections.abc import Iterator

from tools.samples import sample

from .stage import CORS, GZIP, Result, Stage, labelled
from .ways import Way, in_page, in_tab, opens_as_text, shows_red

OCTETS = "application/octet-stream"
STORE_DEFAULT = "binary/octet-stream"
TEXT = sample("text")


def long_wav() -> bytes:
    """Twenty minutes of sound, more than a browser buffers before it seeks."""
    file = io.BytesIO()
    with wave.open(file, "wb") as wav:
        wav.setparams((1, 2, 8000, 0, "NONE", ""))
        wav.writeframes(bytes(range(251)) * 76500)
    return file.getvalue()


WAV = long_wav()
# Each file's true type, and its bytes.
FILES = {
    "avif": ("image/avif", sample("red.avif")),
    "gif": ("image/gif", sample("red.gif")),
    "ico": ("image/x-icon", sample("red.ico")),
    "jpg": ("image/jpeg", sample("red.jpg")),
    "mp3": ("audio/mpeg", sample("silence.mp3")),
    "mp4": ("video/mp4", sample("red.mp4")),
    "ogg": ("audio/ogg", sample("vorbis.ogg")),
    "pdf": ("application/pdf", sample("red.pdf")),
    "png": ("image/png", sample("red.png")),
    "svg": ("image/svg+xml", sample("small.svg")),
    "svg.gz": ("image/svg+xml", gzip.compress(sample("small.svg"))),
    "ttf": ("font/ttf", sample("small.ttf")),
    "txt": ("text/plain", TEXT),
    "txt.gz": ("text/plain", gzip.compress(TEXT)),
    "wav": ("audio/wav", WAV),
    "webm": ("video/webm", sample("red.webm")),
    "webp": ("image/webp", sample("red.webp")),
    "woff": ("font/woff", sample("small.woff")),
    "woff2": ("font/woff2", sample("small.woff2")),
}


def fetches_a_range(stage: Stage, url: str) -> str | None:
    stage.open_page()
    answer = stage.browser.evaluate(f"""
        fetch("{url}", {{ headers: {{ Range: "bytes=1000000-1000099" }}, cache: "no-store" }})
          .then(async (r) => [r.status, ...new Uint8Array(await r.arrayBuffer()).slice(0, 101)], () => null)
    """)
    return None if answer == [206, *WAV[1000000:1000100]] else "wrong status or bytes"


WAYS: dict[str, Way] = {
    **{way: in_page(way) for way in ("img", "audio", "video", "font")},
    "range": fetches_a_range,
    "text": opens_as_text(TEXT.decode().strip()),
    "tab": in_tab(shows_red),
}
# The way, the file, and its label in the store.
UPLOADS = [
    ("img", "png", "image/png"),
    ("img", "jpg", "image/jpeg"),
    ("img", "gif", "image/gif"),
    ("img", "webp", "image/webp"),
    ("img", "avif", "image/avif"),
    ("img", "ico", "image/x-icon"),
    ("img", "svg", "image/svg+xml"),
    ("img", "svg.gz", "image/svg+xml"),
    ("img", "jpg", "image/png"),
    ("img", "png", OCTETS),
    ("img", "png", "text/plain"),
    ("img", "png", None),
    ("audio", "mp3", "audio/mpeg"),
    ("audio", "ogg", "audio/ogg"),
    ("audio", "wav", "audio/wav"),
    ("audio", "mp3", OCTETS),
    ("video", "mp4", "video/mp4"),
    ("video", "webm", "video/webm"),
    ("video", "mp4", OCTETS),
    ("video", "mp4", "text/plain"),
    ("font", "ttf", "font/ttf"),
    ("font", "woff2", "font/woff2"),
    ("font", "woff", OCTETS),
    ("range", "wav", "audio/wav"),
    ("text", "txt", "text/plain; charset=utf-8"),
    ("text", "txt", "text/plain"),
    ("text", "txt", None),
    ("text", "txt.gz", "text/plain"),
    ("tab", "png", "image/png"),
    ("tab", "webm", "video/webm"),
    ("tab", "pdf", "application/pdf"),
    # These work only if the label is repaired.
    ("img", "svg", STORE_DEFAULT),
    ("img", "svg.gz", OCTETS),
    ("text", "txt", STORE_DEFAULT),
    ("tab", "png", STORE_DEFAULT),
    ("tab", "avif", STORE_DEFAULT),
    ("tab", "webm", OCTETS),
    ("tab", "pdf", STORE_DEFAULT),
    ("tab", "jpg", "application/x-www-form-urlencoded"),
    ("tab", "webp", "application/json"),
]


def check(stage: Stage) -> Iterator[Result]:
    def use(way: str, file: str, label: str | None, base: str) -> str | None:
        headers = [CORS, *labelled(label), *([GZIP] if file.endswith(".gz") else [])]
        # The name has no extension, so only the bytes can repair a label.
        return WAYS[way](stage, base + stage.upload("file", headers, FILES[file][1]))

    for way, file, label in UPLOADS:
        if stage.wants(name := f"{way} {file} labelled {label}"):
            problem = use(way, file, label, stage.proxy_url)
            fails_anyway = problem and use(way, file, FILES[file][0], stage.store.url)
            yield Result(name, problem, is_counted=not fails_anyway)
