"""Two functions keep small objects, which Python takes from arenas. Prints what each holds."""

import sys
import sysconfig

COUNT = 100_000


def keep_long(places: list) -> None:
    for index in range(COUNT):
        places[index] = b"x" * (400 + index % 2)


def keep_short(places: list) -> None:
    for index in range(COUNT):
        places[index] = b"x" * (160 + index % 2)


kept = {function: [None] * COUNT for function in (keep_long, keep_short)}
print("allocator", "mimalloc" if sysconfig.get_config_var("Py_GIL_DISABLED") else "pymalloc")
for function, places in kept.items():
    function(places)
    print(function.__name__, COUNT * ((sys.getsizeof(places[0]) + 15) // 16 * 16))
