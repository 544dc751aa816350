"""Loopback sockets without hidden buffering, so back-pressure and resets are real."""

import asyncio
import socket
import struct

from tools.lab import HOST

from .check import Fail


class Truncated(Fail):
    """The connection ended before the message did."""


def bound_socket(port: int = 0) -> socket.socket:
    """Until it listens, this socket only reserves the port: connections to it are refused."""
    sock = socket.socket()
    sock.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    sock.bind((HOST, port))
    sock.setblocking(False)
    return sock


async def dial(port: int) -> "Wire":
    sock = socket.socket()
    sock.setblocking(False)
    try:
        await asyncio.get_running_loop().sock_connect(sock, (HOST, port))
    except BaseException:
        sock.close()
        raise
    return Wire(sock)


class Wire:
    def __init__(self, sock: socket.socket) -> None:
        sock.setblocking(False)
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.sock = sock
        self.unread = bytearray()
        self.was_reset = False
        self.closed = False

    async def send(self, data: bytes) -> None:
        await asyncio.get_running_loop().sock_sendall(self.sock, data)

    async def _fill(self) -> bool:
        try:
            data = await asyncio.get_running_loop().sock_recv(self.sock, 1 << 17)
        except ConnectionError:
            self.was_reset, data = True, b""
        self.unread += data
        return bool(data)

    async def some(self, limit: int = 1 << 17) -> bytes:
        """The next bytes, or b"" once the peer has closed."""
        if not self.unread:
            await self._fill()
        data = bytes(self.unread[:limit])
        del self.unread[:limit]
        return data

    async def exactly(self, count: int) -> bytes:
        while len(self.unread) < count:
            if not await self._fill():
                raise Truncated(f"connection ended {count - len(self.unread)} bytes early")
        return await self.some(count) if count else b""

    async def until(self, separator: bytes, what: str) -> bytes:
        while (index := self.unread.find(separator)) < 0:
            if not await self._fill():
                raise Truncated(f"connection ended before {what}")
        return (await self.some(index + len(separator)))[:index]

    async def peer_closed(self) -> None:
        while await self.some():
            pass

    def close(self) -> None:
        self.closed = True
        self.sock.close()

    def reset(self) -> None:
        if not self.closed:
            self.sock.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self.close()
