"""Declaring checks and failing them with a reason."""

import asyncio
import contextlib
import dataclasses
from collections.abc import (
    AsyncIterator,
    Awaitable,
    Callable,
    Coroutine,
    Iterable,
    Iterator,
    Mapping,
    Sequence,
)
from typing import Any, TypeVar

MODES = ("observe", "rewrite", "guard")
MIB = 1 << 20
PROMPT = 0.6  # "At once": clearly less than the product's 1 s wait for first bytes.

T = TypeVar("T")
Arguments = tuple[object, ...]
# A check may return what it measured.
Run = Callable[..., Awaitable[str | None]]


class Fail(Exception):
    """The proxy did something wrong."""


@dataclasses.dataclass
class Check:
    name: str
    run: Run
    args: Arguments
    mode: str | None
    seconds: float
    alone: bool


CHECKS: list[Check] = []


def check(
    *,
    each: Mapping[str, Arguments] | Sequence[str] = (),
    modes: Sequence[str | None] = (None,),
    seconds: float = 10,
    alone: bool = False,
) -> Callable[[Run], Run]:
    """Registers `async def f(bench, *args)` once per mode and per entry of `each`.

    `each` maps labels to argument tuples, or lists strings that are both label and argument.
    `alone` keeps a heavy check from running beside others.
    """
    variants = each if isinstance(each, Mapping) else {label: (label,) for label in each}

    def register(run: Run) -> Run:
        module = run.__module__.removeprefix("tests.wire.")
        for mode in modes:
            for label, args in (variants or {"": ()}).items():
                suffix = ",".join(part for part in (mode, label) if part)
                name = f"{module}.{run.__name__}" + (f"[{suffix}]" if suffix else "")
                CHECKS.append(Check(name, run, args, mode, seconds, alone))
        return run

    return register


def expect(condition: object, message: str) -> None:
    if not condition:
        raise Fail(message)


def same(got: object, wanted: object, what: str) -> None:
    expect(got == wanted, f"{what}: got {ascii(got)[:200]}, wanted {ascii(wanted)[:200]}")


def same_bytes(got: bytes | bytearray, wanted: bytes, what: str = "body") -> None:
    if got != wanted:
        shorter = min(len(got), len(wanted))
        offset = next((i for i in range(shorter) if got[i] != wanted[i]), shorter)
        raise Fail(f"{what}: got {len(got)} bytes, wanted {len(wanted)}; they part at offset {offset}")


@contextlib.contextmanager
def case(label: object) -> Iterator[None]:
    """Says which of a check's cases a failure belongs to."""
    try:
        yield
    except Fail as error:
        raise Fail(f"{label}: {error}") from error


@contextlib.asynccontextmanager
async def within(seconds: float, what: str) -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(seconds):
            yield
    except TimeoutError:
        raise Fail(f"waited {seconds:.2g} s for {what}") from None


async def eventually(condition: Callable[[], object], seconds: float, what: str) -> None:
    async with within(seconds, what):
        while not condition():
            await asyncio.sleep(0.01)


async def together(coroutines: Iterable[Coroutine[Any, Any, T]]) -> list[T]:
    """Runs all; the first failure cancels the rest."""
    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(coroutine) for coroutine in coroutines]
    return [task.result() for task in tasks]


def reason(error: Exception) -> str:
    while isinstance(error, ExceptionGroup):
        error = error.exceptions[0]
    return str(error) if isinstance(error, Fail) else f"{type(error).__name__}: {error}"
