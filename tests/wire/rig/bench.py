"""What a check works with: a fresh origin, a fresh proxy before it, and a decoy origin."""

import asyncio
from typing import Any, Self

from .check import expect
from .client import Client
from .http1 import Response
from .origin import Origin
from .proxy import Proxy
from .wire import Wire, dial


class Bench:
    def __init__(self, command: str, mode: str) -> None:
        self.mode = mode
        self.origin, self.decoy = Origin(), Origin()  # The proxy is never told of the decoy.
        self.proxy = Proxy(command, self.origin.address, mode)
        self.proxy_may_exit = False
        self._wires: list[Wire] = []

    async def __aenter__(self) -> Self:
        try:
            self.origin.start()
            self.decoy.start()
            await asyncio.to_thread(self.proxy.wait_until_listening, 5)
        except BaseException:
            await self._clear()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        try:
            if self.origin.bugs:
                raise self.origin.bugs[0]
            if not self.proxy_may_exit:
                self.proxy.expect_alive()
            panic = self.proxy.panic()
            expect(not panic, str(panic))
            expect(not self.decoy.accepted, "the proxy connected to the decoy origin")
            expect(
                not self.origin.malformed, f"the origin was sent invalid HTTP: {self.origin.malformed[:1]}"
            )
        finally:
            await self._clear()

    async def _clear(self) -> None:
        self.proxy.stop()
        self.close_clients()
        for origin in (self.origin, self.decoy):
            await origin.kill()
            origin.reservation.close()

    async def connect(self) -> Client:
        self._wires.append(wire := await dial(self.proxy.port))
        return Client(wire, self.proxy.address)

    def close_clients(self) -> None:
        while self._wires:
            self._wires.pop().close()

    async def fetch(self, *args: Any, **kwargs: Any) -> Response:
        """One request on a connection of its own."""
        client = await self.connect()
        try:
            return await client.fetch(*args, **kwargs)
        finally:
            client.wire.close()

    async def begin(self, *args: Any, **kwargs: Any) -> Client:
        """Sends a request and returns the client, with the response still to be read."""
        client = await self.connect()
        await client.send(*args, **kwargs)
        return client
