"""Works in a thread and a forked pool, takes an alarm, and starts the command in its arguments."""

import multiprocessing
import signal
import subprocess
import sys
import threading
import time


def stir(state):
    for _ in range(300_000):
        state = (state * 6364136223846793005 + 1) % 2**64
    return state


thread = threading.Thread(target=lambda: print(stir(1), flush=True))
thread.start()
thread.join()
pool = multiprocessing.get_context("fork").Pool(1)
print(pool.map(stir, [2]))
pool.close()
pool.join()
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGALRM])
signal.setitimer(signal.ITIMER_REAL, 0.01)
print(signal.sigwait([signal.SIGALRM]), flush=True)
print(subprocess.run(sys.argv[1:], env={}, check=False).returncode)
print("process", time.process_time(), file=sys.stderr)
