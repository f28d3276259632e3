"""Starts threads one after another, and prints the name that each had last, as JSON."""

import _thread
import json
import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor

names = []


def nap():
    time.sleep(0.002)
    names.append(threading.current_thread().name)


def rename():
    threading.current_thread().name = "renamed"
    nap()


class Crowded(threading.Thread):
    """Has too many attributes for the interpreter's compact form."""

    def __init__(self):
        for number in range(25):
            setattr(self, f"field_{number}", number)
        super().__init__(target=nap, name="crowded")


def with_dictionary(thread, key):
    vars(thread)[key] = None
    return thread


threads = [
    threading.Thread(target=nap, name="reader"),
    threading.Thread(target=nap),
    threading.Thread(target=nap, name="a name that is far longer than the kernel allows"),
    *(threading.Thread(target=nap, name=name) for name in ("lösen", "求解", "snake 🐍")),
    threading.Thread(target=rename, name="at first"),
    Crowded(),
    with_dictionary(threading.Thread(target=nap, name="dictionary"), "text"),
    with_dictionary(threading.Thread(target=nap, name="odd dictionary"), 7),
]
for thread in threads:
    thread.start()
    while os.path.exists(f"/proc/self/task/{thread.native_id}"):  # for longer than a join
        time.sleep(0.001)

with ThreadPoolExecutor(1, "pool") as pool:
    pool.submit(nap).result()

# Each object is freed as its thread ends, and its memory goes to the next.
for number in range(30):
    thread = threading.Thread(target=nap, name=f"brief-{number}")
    thread.start()
    thread.join()

done = threading.Event()
_thread.start_new_thread(lambda: (time.sleep(0.002), done.set()), ())
done.wait()
names.append(None)

threading.Thread(target=time.sleep, args=(60,), name="left asleep", daemon=True).start()
names.append("left asleep")
time.sleep(0.01)
print(json.dumps(names))
