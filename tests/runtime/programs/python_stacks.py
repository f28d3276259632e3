"""python_stacks.py LIBRARY SECONDS: runs each scene for that much CPU time, in a timer.

Its possible stacks are known: a line calls only the functions that follow its `->`.
"""

import ctypes
import os
import sys
import threading
import time

relay = ctypes.CDLL(sys.argv[1])
begin, finish = ctypes.CDLL(None).nestprof_begin, ctypes.CDLL(None).nestprof_end
SECONDS = float(sys.argv[2])


def spin(count=300):
    total = 0
    for i in range(count):
        total += i * i
    return total


def tiny():
    return 1


def calls():
    for _ in range(100):
        tiny()  # -> tiny
    spin()  # -> spin
    Made()  # -> __init__
    sorted(range(9), key=rank)  # -> rank
    größe_λ()  # -> größe_λ


class Made:
    def __init__(self):
        spin()  # -> spin


def rank(item):
    return spin(20) + item  # -> spin


def größe_λ():
    spin()  # -> spin


def through_c():
    relay.native_outer(MIDDLE, 3)  # -> native_outer


def middle():
    spin()  # -> spin
    relay.native_outer(INNERMOST, 3)  # -> native_outer


def innermost():
    relay.native_leaf(3000)  # -> native_leaf
    spin(50)  # -> spin


MIDDLE, INNERMOST = map(ctypes.CFUNCTYPE(None), (middle, innermost))


def generators():
    for _ in delegate():  # -> delegate
        spin(5)  # -> spin
    sum(produce())  # -> produce


def delegate():
    yield from produce()  # -> produce


def produce():
    for _ in range(50):
        yield spin(10)  # -> spin


def coroutines():
    task = outer_task()  # -> outer_task
    for _ in range(20):
        task.send(None)  # -> outer_task
    task.close()  # -> outer_task inner_task __await__


async def outer_task():
    while True:
        await inner_task()  # -> inner_task __await__


async def inner_task():
    spin(40)  # -> spin
    await PAUSE  # -> __await__


class Pause:
    def __await__(self):
        yield


PAUSE = Pause()


def exceptions():
    try:
        pass_on()  # -> pass_on
    except ValueError:
        spin(10)  # -> spin


def pass_on():
    try:
        fail()  # -> fail
    finally:
        spin(10)  # -> spin


def fail():
    raise ValueError(spin(10))  # -> spin


def made_and_freed():
    """Each takes the memory of the one before, from which it differs in one thing."""
    make("one", "first.py", 0)()  # -> make one@first.py:2
    make("two", "first.py", 0)()  # -> make two@first.py:2
    make("two", "other.py", 0)()  # -> make two@other.py:2
    make("two", "other.py", 1)()  # -> make two@other.py:3


def make(name, file, gap):
    source = f"def {name}():" + "\n" * gap + "\n    for i in range(5000): i * i"
    names = {}
    exec(compile(source, file, "exec"), names)  # -> <module>
    return names.pop(name)


def repeat(scene):
    end = time.thread_time() + SECONDS
    begin(b"scene")
    while time.thread_time() < end:
        for _ in range(10):
            scene()  # -> calls through_c generators coroutines exceptions made_and_freed
    finish(b"scene")


def in_thread():
    repeat(through_c)  # -> repeat


def in_child():
    repeat(calls)  # -> repeat


def main():
    for scene in calls, through_c, generators, coroutines, exceptions, made_and_freed:
        repeat(scene)  # -> repeat
    threads = [threading.Thread(target=in_thread) for _ in range(2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    if os.fork() == 0:
        in_child()  # -> in_child
        os._exit(0)
    os.wait()


main()  # -> main
