"""Keywords as options of the command. A value is always joined to its option, so it stays text."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping

# The options that take no value.
SWITCHES = frozenset(
    {"as-ranks", "full-names", "functions", "internals", "inverted", "no-inline", "reverse"}
    | {"fold-internals", "mix", "source", "tree", "weak"}
)
# These would change what comes back, or where it goes.
_RESERVED = frozenset({"format", "help", "output", "vs", "watch"})
_COMMA_LISTS = frozenset({"rank", "thread"})


def _text(keyword: str, value: object) -> str:
    if isinstance(value, (bytes, os.PathLike)):
        return os.fsdecode(value)
    if isinstance(value, bool) or not (isinstance(value, str) or hasattr(value, "__float__")):
        raise TypeError(f"{keyword} takes text or a number, not {value!r}")
    return str(value)


def _words_of(keyword: str, value: object) -> Iterator[str]:
    name = "rows" if keyword == "n" else keyword.rstrip("_").replace("_", "-")
    if name in _RESERVED or not keyword.isidentifier():
        raise TypeError(f"{keyword!r} is no option of a profile's methods")
    if value is None:
        return
    if name in SWITCHES:
        if value:
            yield f"--{name}"
    elif isinstance(value, (str, bytes)) or not isinstance(value, Iterable):
        yield f"--{name}={_text(keyword, value)}"
    elif name in _COMMA_LISTS:
        yield f"--{name}={','.join(_text(keyword, item) for item in value)}"
    elif name.endswith("-path"):
        yield from (f"--{name}={_text(keyword, item)}" for item in value)
    else:
        raise TypeError(f"{keyword} takes one value, not {value!r}")


def option_words(options: Mapping[str, object]) -> list[str]:
    return [word for keyword, value in options.items() for word in _words_of(keyword, value)]
