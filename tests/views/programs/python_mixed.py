"""Computes in Python, in zlib and in the collector, and waits in every way that Python has."""

import gc
import os
import threading
import time
import zlib


class Fitter:
    def residuals(self, seconds):
        end = time.thread_time() + seconds
        while time.thread_time() < end:
            for i in range(50_000):
                self.last = (i * i) % 7 + (i * 3) % 5 + (i * i) % 3 + (i * 7) % 11  # HOT


def compress(seconds):
    data, end = os.urandom(100_000), time.thread_time() + seconds
    while time.thread_time() < end:
        zlib.compress(data)


def collect(seconds):
    kept, end = [[] for _ in range(20_000)], time.thread_time() + seconds
    while kept and time.thread_time() < end:
        gc.collect()


def clone():  # also a function of libc
    time.sleep(0.4)


def await_sleeper():
    thread = threading.Thread(target=time.sleep, args=(0.4,))
    thread.start()
    thread.join()


def contend():
    lock = threading.Lock()
    lock.acquire()
    threading.Timer(0.4, lock.release).start()
    lock.acquire()


Fitter().residuals(0.3)
compress(0.25)
collect(0.25)
clone()
await_sleeper()
contend()
