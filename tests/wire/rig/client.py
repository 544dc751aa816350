"""One HTTP/1.1 client connection to the proxy."""

import contextlib
from typing import Any

from .check import within
from .http1 import Fields, Response, encode_head
from .wire import Wire


class Client:
    def __init__(self, wire: Wire, host: str) -> None:
        self.wire, self.host = wire, host

    async def send(
        self,
        target: str = "/",
        fields: Fields = (),
        method: str = "GET",
        body: bytes | None = None,
        version: str = "HTTP/1.1",
        host: str | None = None,
    ) -> None:
        length = [] if body is None else [("Content-Length", len(body))]
        fields = [("Host", host or self.host), *fields, *length]
        await self.wire.send(encode_head(f"{method} {target} {version}", fields) + (body or b""))

    async def offer(self, data: bytes) -> None:
        """Sends bytes that the proxy is entitled to stop reading."""
        with contextlib.suppress(ConnectionError):
            await self.wire.send(data)

    async def head(self) -> Response:
        """The head of the final response (or a 101); earlier 1xx are kept in `.interim`."""
        interim = []
        while (response := await Response.read(self.wire)).status < 200 and response.status != 101:
            interim.append(response)
        response.interim = interim
        return response

    async def response(self, method: str = "GET", seconds: float = 4) -> Response:
        async with within(seconds, "the whole response"):
            response = await self.head()
            response.bodiless |= method == "HEAD"
            await response.read_body()
        return response

    async def fetch(
        self, target: str = "/", fields: Fields = (), method: str = "GET", seconds: float = 4, **request: Any
    ) -> Response:
        await self.send(target, fields, method, **request)
        return await self.response(method, seconds)
