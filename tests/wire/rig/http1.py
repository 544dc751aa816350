"""Strict HTTP/1.1 messages (RFC 9112). Field text is Latin-1, so every byte is kept."""

import re
from collections.abc import AsyncIterator, Sequence
from typing import Self

from .check import Fail, expect
from .wire import Truncated, Wire

Fields = Sequence[tuple[str, object]]

FRAMINGS = ("length", "chunked", "close")
TOKEN = r"[!#$%&'*+.^_`|~0-9A-Za-z-]+"


def encode_head(line: str, fields: Fields) -> bytes:
    return "".join([line, "\r\n", *(f"{n}: {v}\r\n" for n, v in fields), "\r\n"]).encode("latin-1")


def chunk(data: bytes) -> bytes:
    return b"%x\r\n%b\r\n" % (len(data), data) if data else b""


def last_chunk(trailers: Fields = ()) -> bytes:
    return encode_head("0", trailers)


def framing_fields(framing: str, size: int) -> Fields:
    fields: dict[str, Fields] = {
        "length": [("Content-Length", size)],
        "chunked": [("Transfer-Encoding", "chunked")],
        "close": [("Connection", "close")],
    }
    return fields[framing]


def parse_field(line: str) -> tuple[str, str]:
    name, colon, value = line.partition(":")
    expect(colon and re.fullmatch(TOKEN, name), f"malformed field line {line[:80]!a}")
    return name.lower(), value.strip(" \t")


class Head:
    """Header fields, by their names in lower case."""

    def __init__(self, fields: list[tuple[str, str]]) -> None:
        self.fields = fields

    def all(self, name: str) -> list[str]:
        return [value for key, value in self.fields if key == name.lower()]

    def get(self, name: str) -> str | None:
        return ", ".join(self.all(name)) if self.all(name) else None


class Message(Head):
    """A head read from a wire, and the means to read its body."""

    def __init__(self, wire: Wire, line: str, fields: list[tuple[str, str]]) -> None:
        super().__init__(fields)
        self.wire, self.line = wire, line
        self.body = bytearray()
        self.trailers: list[tuple[str, str]] = []
        self.complete = False
        self.bodiless = False
        self._pieces = self._read_pieces()

    @classmethod
    async def read(cls, wire: Wire) -> Self:
        line, *rest = (await wire.until(b"\r\n\r\n", "a whole head")).decode("latin-1").split("\r\n")
        return cls(wire, line, [parse_field(field) for field in rest])

    async def read_body(self, at_least: int | None = None) -> bytearray:
        """Reads to the end of the body, or until `at_least` bytes of it are in."""
        while not self.complete and (at_least is None or len(self.body) < at_least):
            piece = await anext(self._pieces, None)
            self.complete = piece is None
            self.body += piece or b""
        return self.body

    def framing(self) -> str | None:
        coding, length = self.get("Transfer-Encoding"), self.get("Content-Length")
        expect(coding is None or length is None, "both Transfer-Encoding and Content-Length")
        expect(coding is None or coding.lower() == "chunked", f"Transfer-Encoding {coding!a}")
        expect(length is None or re.fullmatch("[0-9]+", length), f"Content-Length {length!a}")
        return "chunked" if coding else "length" if length else None

    async def _read_pieces(self) -> AsyncIterator[bytes]:
        if self.bodiless:
            return
        framing = self.framing()
        if framing == "length":
            async for piece in self._counted(int(self.all("Content-Length")[0])):
                yield piece
        elif framing == "chunked":
            while size := await self._chunk_size():
                async for piece in self._counted(size):
                    yield piece
                expect(await self.wire.exactly(2) == b"\r\n", "chunk not followed by CRLF")
            while line := await self.wire.until(b"\r\n", "the end of the trailers"):
                self.trailers.append(parse_field(line.decode("latin-1")))
        elif isinstance(self, Response):
            while piece := await self.wire.some():
                yield piece
            if self.wire.was_reset:
                raise Truncated("close-delimited body ended by a reset")

    async def _counted(self, left: int) -> AsyncIterator[bytes]:
        while left:
            piece = await self.wire.some(left)
            if not piece:
                raise Truncated(f"connection ended after {len(self.body)} body bytes")
            left -= len(piece)
            yield piece

    async def _chunk_size(self) -> int:
        line = await self.wire.until(b"\r\n", "the last chunk")
        match = re.fullmatch(rb"([0-9a-fA-F]{1,16})(;.*)?", line)
        if not match:
            raise Fail(f"malformed chunk size {line[:40]!r}")
        return int(match[1], 16)


class Request(Message):
    def __init__(self, wire: Wire, line: str, fields: list[tuple[str, str]]) -> None:
        super().__init__(wire, line, fields)
        expect(re.fullmatch(r"\S+ \S+ HTTP/1\.[01]", line, re.A), f"malformed request line {line[:80]!a}")
        self.method, self.target, self.version = line.split(" ")


class Response(Message):
    def __init__(self, wire: Wire, line: str, fields: list[tuple[str, str]]) -> None:
        super().__init__(wire, line, fields)
        expect(re.match(r"HTTP/1\.[01] \d{3}( |$)", line), f"malformed status line {line[:80]!a}")
        self.status = int(line[9:12])
        self.bodiless = self.status < 200 or self.status in (204, 304)
        self.interim: list[Response] = []
