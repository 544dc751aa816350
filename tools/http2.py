"""HTTP/2 frames by hand (RFC 9113), for clients that stall and misbehave as no library would."""

import struct
from collections.abc import Sequence
from typing import BinaryIO, NamedTuple

DATA, HEADERS, RST_STREAM, SETTINGS, PING, GOAWAY, WINDOW_UPDATE, CONTINUATION = 0, 1, 3, 4, 6, 7, 8, 9
END_STREAM, ACK, END_HEADERS = 1, 1, 4
INITIAL_WINDOW_SIZE = 4
DEFAULT_WINDOW, MAX_FRAME_SIZE = 65535, 16384
# What Chromium grants to a stream, and to a connection.
CHROMIUM_WINDOWS = 6 << 20, 15 << 20


class Frame(NamedTuple):
    kind: int
    flags: int
    stream: int
    payload: bytes


def read_frame(source: BinaryIO) -> Frame | None:
    """None if the source ends before the frame does."""
    if len(head := source.read(9)) < 9:
        return None
    size, (kind, flags, stream) = int.from_bytes(head[:3]), struct.unpack(">BBI", head[3:])
    payload = source.read(size)
    return Frame(kind, flags, stream, payload) if len(payload) == size else None


def frame(kind: int, flags: int, stream: int, payload: bytes = b"") -> bytes:
    return len(payload).to_bytes(3) + struct.pack(">BBI", kind, flags, stream) + payload


def grant(stream: int, size: int) -> bytes:
    return frame(WINDOW_UPDATE, 0, stream, size.to_bytes(4))


def preface(stream_window: int, connection_grant: int) -> bytes:
    settings = frame(SETTINGS, 0, 0, struct.pack(">HI", INITIAL_WINDOW_SIZE, stream_window))
    return (
        b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"
        + settings
        + (grant(0, connection_grant) if connection_grant else b"")
    )


def headers(
    stream: int,
    path: str,
    method: str = "GET",
    fields: Sequence[tuple[str, str]] = (),
    *,
    end: bool = True,
    scheme: str = "http",
) -> bytes:
    """A request's head. Without `end`, a body is to follow."""
    fields = [(":method", method), (":scheme", scheme), (":authority", "test"), (":path", path), *fields]
    block = b"".join(b"\0" + _string(name) + _string(value) for name, value in fields)
    frames = b""
    for at in range(0, len(block), MAX_FRAME_SIZE):
        kind, flags = (CONTINUATION, 0) if at else (HEADERS, END_STREAM if end else 0)
        if at + MAX_FRAME_SIZE >= len(block):
            flags |= END_HEADERS
        frames += frame(kind, flags, stream, block[at : at + MAX_FRAME_SIZE])
    return frames


def _string(text: str) -> bytes:
    """A string literal without Huffman coding (RFC 7541 5.1 and 5.2)."""
    data = text.encode()
    if len(data) < 127:
        return bytes([len(data)]) + data
    length, rest = [127], len(data) - 127
    while rest >= 128:
        length.append(rest & 127 | 128)
        rest >>= 7
    return bytes([*length, rest]) + data
