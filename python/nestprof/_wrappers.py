"""What a timer puts around a function. Profiles leave out the frames of this file.

The runtime keeps one stack of timers for each thread, so whatever can be suspended is timed in
pieces that fit that stack.
"""

from __future__ import annotations

import inspect
import sys
import types
from collections.abc import AsyncGenerator, Awaitable, Callable, Generator
from typing import TYPE_CHECKING, Any, cast

from . import _runtime
from ._runtime import Session

if TYPE_CHECKING:
    from ._timers import Timer


class _Pieces:
    """One call of a generator or coroutine. Its timer and those inside stop while it waits."""

    def __init__(self, own: Timer) -> None:
        self._own = own
        self._session: Session | None = None
        self._suspended: list[Timer] = []

    def _step(self, advance: Callable[[Any], Any], argument: object) -> Any:
        session = _runtime.session
        if session is None:
            return advance(argument)
        timers = session.open.timers
        level = len(timers)
        if session is self._session:
            session.resume(self._suspended)
        else:
            self._session = session
            self._own.__enter__()
        try:
            return advance(argument)
        finally:
            if _runtime.session is session:
                self._suspended = session.suspend(level)

    @types.coroutine
    def drive(self, steps: Any) -> Generator[Any, Any, Any]:
        """Does what `yield from steps` or `await steps` would."""
        advance, argument = steps.send, None
        while True:
            try:
                # In a list, so that nothing here keeps the item alive after its reader drops it.
                item = [self._step(advance, argument)]
            except StopIteration as end:
                return end.value
            finally:
                argument = None
            try:
                advance, argument = steps.send, (yield item.pop())
            except GeneratorExit:
                self._step(lambda _: steps.close(), None)
                raise
            except BaseException as error:
                advance, argument = steps.throw, cast(Any, error)


def _first_step(items: AsyncGenerator[Any, Any]) -> Awaitable[Any]:
    """Hides the generator from the event loop, which would close it beside its wrapper."""
    hooks = sys.get_asyncgen_hooks()
    sys.set_asyncgen_hooks(firstiter=None, finalizer=lambda _: None)
    try:
        return items.asend(None)
    finally:
        sys.set_asyncgen_hooks(*hooks)


def wrapper(own: Timer, function: Callable[..., Any]) -> Callable[..., Any]:
    """A function of the same kind, since frameworks ask which it is."""

    def plain(*arguments: Any, **keywords: Any) -> Any:
        with own:
            return function(*arguments, **keywords)

    def generator(*arguments: Any, **keywords: Any) -> Generator[Any, Any, Any]:
        return (yield from cast(Any, _Pieces(own).drive(function(*arguments, **keywords))))

    async def coroutine(*arguments: Any, **keywords: Any) -> Any:
        return await _Pieces(own).drive(function(*arguments, **keywords))

    async def async_generator(*arguments: Any, **keywords: Any) -> AsyncGenerator[Any, Any]:
        items, pieces = function(*arguments, **keywords), _Pieces(own)
        step = _first_step(items)
        while True:
            try:
                item = [await pieces.drive(step)]
            except StopAsyncIteration:
                return
            try:
                step = items.asend((yield item.pop()))
            except GeneratorExit:
                await pieces.drive(items.aclose())
                raise
            except BaseException as error:
                step = items.athrow(error)

    if inspect.isgeneratorfunction(function):
        flags = getattr(getattr(function, "__code__", None), "co_flags", 0)
        return types.coroutine(generator) if flags & inspect.CO_ITERABLE_COROUTINE else generator
    if inspect.iscoroutinefunction(function):
        return coroutine
    return async_generator if inspect.isasyncgenfunction(function) else plain
