"""Timers, stages, counters and labels: the calls of nestprof.h."""

from __future__ import annotations

import functools
from collections.abc import Callable
from ctypes import c_double
from typing import Any, SupportsFloat, TypeVar, cast, overload

from . import _runtime
from ._runtime import Session
from ._wrappers import wrapper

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

    def _end_in(self, session: Session) -> None:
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
                    self._end_in(session)
                else:
                    session.resume(session.suspend(level)[1:])
                return

    def __call__(self, function: Function) -> Function:
        """Times each call. A generator or coroutine is timed while it runs, as one call."""
        if isinstance(function, (staticmethod, classmethod)):
            return cast(Function, type(function)(self(function.__func__)))
        if not callable(function) or isinstance(function, type):
            raise TypeError(f"a timer decorates a function, not {function!r}")
        return cast(Function, functools.wraps(function)(wrapper(self, function)))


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
