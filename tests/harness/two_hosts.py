"""Two hosts on one machine: network namespaces with their own host names, joined by a cable."""

import contextlib
import os
import signal
import uuid

import support

ADDRESSES = ("10.0.0.1", "10.0.0.2")  # known only inside the namespaces

# Like ssh: skips options, and gives a shell the command with none of the caller's environment.
# The runtime puts its variables back after a plain `env -i`, but not into another run's.
REMOTE_SHELL = """#!/bin/sh
while [ "${{1#-}}" != "$1" ]; do shift; done
host=$1
shift
exec env -i NESTPROF_RUN_ID=other /usr/bin/env -i PATH="$PATH" HOME="$HOME" \\
  ip netns exec "{prefix}-$host" unshare --uts --mount sh -ec '
    mount --bind "{folder}/hosts" /etc/hosts
    hostname "$1"
    cd /
    exec sh -c "$2"' sh "$host" "$*"
"""


class TwoHosts:
    names = ("alpha", "beta")

    def __init__(self, folder):
        self.prefix = f"nestprof-{uuid.uuid4().hex[:12]}"
        self.spaces = [f"{self.prefix}-{name}" for name in self.names]
        self.remote_shell = folder / "remote-shell"
        self.remote_shell.write_text(REMOTE_SHELL.format(prefix=self.prefix, folder=folder))
        self.remote_shell.chmod(0o755)
        lines = [f"{address} {name}\n" for address, name in zip(ADDRESSES, self.names, strict=True)]
        (folder / "hosts").write_text("127.0.0.1 localhost\n" + "".join(lines))

    def connect(self):
        first, second = self.spaces
        for space in self.spaces:
            ip("netns", "add", space)
        ip("-n", first, "link", "add", "eth0", "type", "veth", "peer", "eth0", "netns", second)
        for space, address in zip(self.spaces, ADDRESSES, strict=True):
            ip("-n", space, "address", "add", f"{address}/24", "dev", "eth0")
            ip("-n", space, "link", "set", "eth0", "up")
            ip("-n", space, "link", "set", "lo", "up")

    def remove(self):
        for space in self.spaces:
            for pid in ip("netns", "pids", space, check=False).stdout.split():
                with contextlib.suppress(ProcessLookupError):
                    os.kill(int(pid), signal.SIGKILL)
            ip("netns", "delete", space, check=False)


def ip(*words, check=True):
    return support.execute(["ip", *words], check=check)
