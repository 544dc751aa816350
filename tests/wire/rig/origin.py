"""A mock origin whose every byte is scripted by the check."""

import asyncio
import http
import socket
from collections.abc import Awaitable, Callable, Iterable
from typing import Any

from tools.lab import HOST

from .check import Fail
from .http1 import Fields, Request, chunk, encode_head, framing_fields, last_chunk
from .wire import Truncated, Wire, bound_socket


class Exchange:
    """One request as the origin saw it. `turn` counts earlier requests on its connection."""

    def __init__(self, request: Request, turn: int) -> None:
        self.request, self.wire, self.turn = request, request.wire, turn
        self.framing: str | None = None

    async def head(
        self, status: int = 200, fields: Fields = (), framing: str | None = None, size: int = 0
    ) -> None:
        if framing == "chunked" and self.request.version == "HTTP/1.0":
            framing = "close"
        self.framing = framing
        fields = [*fields, *(framing_fields(framing, size) if framing else ())]
        await self.wire.send(encode_head(f"HTTP/1.1 {status} {http.HTTPStatus(status).phrase}", fields))

    async def write(self, data: bytes) -> None:
        await self.wire.send(chunk(data) if self.framing == "chunked" else data)

    async def end(self, trailers: Fields = ()) -> None:
        if self.framing == "chunked":
            await self.wire.send(last_chunk(trailers))
        elif self.framing == "close":
            self.wire.close()

    async def reply(
        self,
        body: bytes = b"",
        fields: Fields = (),
        status: int = 200,
        framing: str | None = "length",
        cuts: Iterable[int] = (),
        trailers: Fields = (),
    ) -> None:
        """A whole response, with a short pause at each body offset in `cuts`."""
        if status in (204, 304):
            return await self.head(status, fields)
        await self.head(status, fields, framing, len(body))
        if self.request.method == "HEAD":
            return
        start = 0
        for cut in cuts:
            await self.write(body[start:cut])
            await asyncio.sleep(0.001)
            start = cut
        for offset in range(start, len(body), 1 << 18):
            await self.write(body[offset : offset + (1 << 18)])
        await self.end(trailers)


class Origin:
    def __init__(self) -> None:
        self.reservation = bound_socket()
        self.port = self.reservation.getsockname()[1]
        self.address = f"{HOST}:{self.port}"
        self.requests: list[Request] = []
        self.malformed: list[str] = []  # Why requests were not valid HTTP/1.1.
        self.bugs: list[Exception] = []  # What handlers raised: faults in a check, not in the proxy.
        self.accepted = 0
        self._connections: dict[asyncio.Task[None], Wire] = {}
        self._listener: socket.socket | None = None
        self.answer(b"hello")

    def handle(self, handler: Callable[[Exchange], Awaitable[None]]) -> None:
        """Decorator: `async def handler(exchange)` serves all requests from now on."""
        self._handler = handler

    def answer(self, *args: Any, **kwargs: Any) -> None:
        """Reads each request whole, then gives this `Exchange.reply`."""

        @self.handle
        async def _(exchange: Exchange) -> None:
            await exchange.request.read_body()
            await exchange.reply(*args, **kwargs)

    def start(self) -> None:
        self._listener = bound_socket(self.port)
        self._listener.listen(4096)
        asyncio.get_running_loop().add_reader(self._listener, self._accept, self._listener)

    async def kill(self) -> None:
        """What a killed process looks like from outside: no listener, every connection gone."""
        if self._listener:
            asyncio.get_running_loop().remove_reader(self._listener)
            self._listener.close()
            self._listener = None
        await self.hang_up()

    async def hang_up(self) -> None:
        connections = dict(self._connections)
        for task in connections:
            task.cancel()
        await asyncio.gather(*connections, return_exceptions=True)
        for wire in connections.values():
            wire.close()

    def _accept(self, listener: socket.socket) -> None:
        while True:
            try:
                wire = Wire(listener.accept()[0])
            except (BlockingIOError, ConnectionError):
                return
            self.accepted += 1
            task = asyncio.create_task(self._serve(wire))
            self._connections[task] = wire
            task.add_done_callback(self._connections.pop)

    async def _serve(self, wire: Wire) -> None:
        try:
            turn = 0
            while not wire.closed:
                request = await Request.read(wire)
                self.requests.append(request)
                await self._handler(Exchange(request, turn))
                if not wire.closed:
                    await request.read_body()
                if request.version == "HTTP/1.0" or "close" in (request.get("Connection") or "").lower():
                    break
                turn += 1
        except (Truncated, OSError):
            pass
        except Fail as error:
            self.malformed.append(str(error))
        except Exception as error:
            self.bugs.append(error)
        finally:
            wire.close()
