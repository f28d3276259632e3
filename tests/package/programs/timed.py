"""Uses every kind of timer, checks that the code behaves as it would without, and prints ok."""

import asyncio
import contextlib
import inspect
import os
import pickle
import threading
import time
import weakref

import nestprof
from nestprof import timer


@timer("plain")
def plain(value, *, fails=False):
    """Its own words."""
    nestprof.count("cells", 2)
    nestprof.add_flops(100)
    if fails:
        raise KeyError(value)
    return value


class Fitter:
    @timer
    def fit(self):
        return self

    @timer("static")
    @staticmethod
    def static():
        return 5


@timer("generator")
def generator(log):
    try:
        with timer("across yields"):
            log.append((yield 1))
            try:
                yield 2
            except KeyError:
                yield 3
        return 4
    finally:
        log.append("closed")


@timer("maker")
def maker():
    yield Fitter()


@timer("coroutine")
async def coroutine(value):
    for _ in range(3):
        with timer("across awaits"):
            await asyncio.sleep(0)
    return value


@timer("cancelled")
async def cancelled():
    await asyncio.sleep(100)


@timer("async generator")
async def async_generator(log):
    try:
        for value in range(3):
            await asyncio.sleep(0)
            yield value
    finally:
        await asyncio.sleep(0)
        log.append("closed")


async def task(name, turns):
    with timer(name):
        for _ in range(turns):
            await asyncio.sleep(0)


def functions():
    assert plain(7) == 7
    with contextlib.suppress(KeyError), timer("failing"):
        plain(7, fails=True)
        raise AssertionError
    assert (plain.__name__, plain.__doc__) == ("plain", "Its own words.")
    assert list(inspect.signature(plain).parameters) == ["value", "fails"]
    assert pickle.loads(pickle.dumps(plain)) is plain
    fitter = Fitter()
    assert (fitter.fit(), fitter.static()) == (fitter, 5)
    with timer("--é\0\udc80"):
        pass


def generators():
    assert inspect.isgeneratorfunction(generator)
    log = []
    items = generator(log)
    assert next(items) == 1
    with timer("reader"):
        pass
    assert items.send("sent") == 2
    assert items.throw(KeyError()) == 3
    try:
        next(items)
    except StopIteration as end:
        log.append(end.value)
    dropped = generator(log)
    next(dropped)
    del dropped
    assert log == ["sent", "closed", 4, "closed"]
    made = maker()
    assert weakref.ref(next(made))() is None


async def coroutines(log, unfinished):
    assert inspect.iscoroutinefunction(coroutine) and inspect.isasyncgenfunction(async_generator)
    asyncio.get_running_loop().set_exception_handler(lambda _, context: log.append(context))
    assert await asyncio.gather(*map(coroutine, range(4))) == [0, 1, 2, 3]
    waiting = asyncio.ensure_future(cancelled())
    await asyncio.sleep(0)
    waiting.cancel()
    await asyncio.wait([waiting])
    assert waiting.cancelled()
    assert [value async for value in async_generator(log)] == [0, 1, 2]
    assert await unfinished.__anext__() == 0
    await asyncio.gather(task("first", 1), task("second", 3))


def in_threads():
    def work():
        for _ in range(500):
            with timer("in thread"):
                plain(0)

    threads = [threading.Thread(target=work) for _ in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


def main():
    nestprof.label("mesh", 64)
    with nestprof.stage("setup"):
        functions()
    generators()
    log = []
    unfinished = async_generator(log)
    asyncio.run(coroutines(log, unfinished))
    assert log == ["closed", "closed"], log
    in_threads()
    with timer("forking"):
        child = os.fork()
        if not child:
            plain(0)
            os._exit(0)
        os.waitpid(child, 0)
    before = time.monotonic()
    with timer("nap"):
        time.sleep(0.05)
    print("ok", time.monotonic() - before)


if __name__ == "__main__":
    main()
