"""Timers, stages, counters and labels: the calls of nestprof.h.

The runtime keeps one stack of timers for each thread, so whatever can be suspended is timed in
pieces that fit that stack.
"""

from __future__ import annotations

import functools
import inspect
import sys
import types
from collections.abc import AsyncGenerator, Awaitable, Callable, Generator
from ctypes import c_double
from typing import Any, SupportsFloat, TypeVar, cast, overload

from . import _runtime
from ._runtime import Session

Function = TypeVar("Function", bound=Callable[..., Any])

# An end that crosses more timers than this is left to the runtime, which warns of it.
_MOST_CROSSED = 100
_NAMES_KEPT = 4096


def _encoded(text: str) -> bytes:
    if not isinstance(text, str):
        raise TypeError(f"a name must be a str, not {type(text).__name__}")
    return text.encode("utf-8", "backslashreplace").replace(b"\0", b"\\x00")


class Timer:
    """A context manager and a decorator, from timer() or stage(). Any thread may use it again."""

    __slots__ = ("_is_stage", "_name")

    def __init__(self, name: str, *, is_stage: bool = False) -> None:
        self._name = _encoded(name)
        self._is_stage = is_stage

    # In the common case these two call no other Python function, which would show in their cost.
    def __enter__(self) -> None:
        session = _runtime.session
        if session is not None:
            session.open.timers.append(self)
            (session.stage_push if self._is_stage else session.begin)(self._name)

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        session = _runtime.session
        if session is not None:
            timers = session.open.timers
            if timers and timers[-1] is self and not self._is_stage:
                timers.pop()
                session.end(self._name)
            else:
                self._end_anywhere(session)

    def _end(self, session: Session) -> None:
        if self._is_stage:
            session.stage_pop()
        else:
            session.end(self._name)

    def _end_anywhere(self, session: Session) -> None:
        """Blocks of tasks that take turns end in any order. Those begun later go on."""
        timers = session.open.timers
        for level in reversed(range(len(timers))):
            if timers[level]._name == self._name and timers[level]._is_stage == self._is_stage:
                if len(timers) - level > _MOST_CROSSED:
                    del timers[level:]
                    self._end(session)
                else:
                    _resume(session, _suspend(session, level)[1:])
                return

    def __call__(self, function: Function) -> Function:
        """Times each call. A generator or coroutine is timed while it runs, as one call."""
        if isinstance(function, (staticmethod, classmethod)):
            return cast(Function, type(function)(self(function.__func__)))
        if not callable(function) or isinstance(function, type):
            raise TypeError(f"a timer decorates a function, not {function!r}")
        return cast(Function, functools.wraps(function)(_wrapper(self, function)))


def _suspend(session: Session, level: int) -> list[Timer]:
    """Ends this thread's timers from that level on, and returns them."""
    timers = session.open.timers
    ended = timers[level:]
    del timers[level:]
    for each in reversed(ended):
        each._end(session)
    return ended


def _resume(session: Session, suspended: list[Timer]) -> None:
    """Begins timers again, without counting a call."""
    for each in suspended:
        each.__enter__()
        session.continue_call()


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
            _resume(session, self._suspended)
        else:
            self._session = session
            self._own.__enter__()
        try:
            return advance(argument)
        finally:
            if _runtime.session is session:
                self._suspended = _suspend(session, level)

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


def _wrapper(own: Timer, function: Callable[..., Any]) -> Callable[..., Any]:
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


_timer_named = functools.lru_cache(_NAMES_KEPT)(Timer)


@overload
def timer(name: str) -> Timer: ...
@overload
def timer(name: Function) -> Function: ...
def timer(name: str | Function) -> Timer | Function:
    """Times a `with` block or a function. A bare `@timer` takes the function's qualified name."""
    if callable(name):
        named = Timer(getattr(name, "__qualname__", type(name).__qualname__))
        return cast(Function, named(name))
    return _timer_named(name)


def stage(name: str) -> Timer:
    """A timer that also groups the flat table."""
    return Timer(name, is_stage=True)


# These convert their arguments even when nothing is recorded, so that a slip shows in every run.


def count(counter: str, amount: SupportsFloat = 1) -> None:
    """Adds to a counter of the open timer, and so to those around it."""
    name, number, session = _encoded(counter), c_double(float(amount)), _runtime.session
    if session is not None:
        session.count(name, number)


def add_flops(flops: SupportsFloat) -> None:
    """Charges floating-point operations to the open timer, and so to those around it."""
    number, session = c_double(float(flops)), _runtime.session
    if session is not None:
        session.add_flops(number)


def label(key: str, value: object) -> None:
    """Describes the run; `nestprof info` shows it."""
    name, text, session = _encoded(key), _encoded(str(value)), _runtime.session
    if session is not None:
        session.label(name, text)


def start() -> None:
    """Resumes sampling on all threads."""
    if session := _runtime.session:
        session.start()


def stop() -> None:
    """Pauses sampling on all threads. Timers go on."""
    if session := _runtime.session:
        session.stop()
