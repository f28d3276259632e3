"""A real Slurm on one machine, in namespaces from which nothing else can be reached."""

import os
import select
import subprocess
from pathlib import Path

import support

PROGRAMS = (
    "ip",
    "nsenter",
    "/usr/sbin/munged",
    "/usr/sbin/slurmctld",
    "/usr/sbin/slurmd",
    "srun",
    "script",
)
NAMESPACES = ("--net", "--mount", "--uts", "--ipc", "--pid")
UNSHARE = ("unshare", *NAMESPACES, "--kill-child", "--mount-proc")

CONFIGURATION = """
ClusterName=test
SlurmctldHost=login
SlurmUser=root
StateSaveLocation=/run/slurm
SlurmdSpoolDir=/run/slurm/%n
SlurmdPidFile=/run/slurm/%n.pid
TmpFS=/dev/shm
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0,bf_interval=1
SlurmdParameters=config_overrides
LaunchParameters=use_interactive_step
MpiDefault=none
MessageTimeout=60
MinJobAge=3600
PartitionName=all Nodes=ALL Default=YES
"""


def can_make_namespaces():
    return not os.geteuid() and not support.execute([*UNSHARE, "true"], check=False).returncode


class SlurmCluster:
    """A context manager. The nodes have their own host names and /dev/shm, and share the rest."""

    def __init__(self, folder, size):
        self.folder = folder
        self.nodes = [f"node{number}" for number in range(size)]
        self.variables = {"SLURM_CONF": str(folder / "slurm.conf")}
        lines = [f"NodeName={node} Port={7000 + i} CPUs=16\n" for i, node in enumerate(self.nodes)]
        (folder / "slurm.conf").write_text("".join(lines) + CONFIGURATION)
        (folder / "hosts").write_text(
            f"127.0.0.1 localhost\n10.0.0.1 login {' '.join(self.nodes)}\n"
        )

    def __enter__(self):
        self._keeper = subprocess.Popen(
            [*UNSHARE, "sh", Path(__file__).with_suffix(".sh"), self.folder, *self.nodes],
            env={"PATH": "/usr/sbin:/usr/bin:/sbin:/bin"} | self.variables,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        output = self._keeper.stdout
        if not select.select([output], [], [], support.TIMEOUT)[0] or not output.readline():
            self._keeper.kill()
            self.__exit__()
            raise RuntimeError(f"Slurm did not start: see the logs in {self.folder}")
        pid = self._keeper.pid
        self._first_process = Path(f"/proc/{pid}/task/{pid}/children").read_text().strip()
        return self

    def __exit__(self, *details):
        self._keeper.communicate()

    def execute(self, command, directory, env=None, **options):
        """As support.execute, on the login node."""
        enter = ["nsenter", "--target", self._first_process, *NAMESPACES, "env", "-C", directory]
        return support.execute([*enter, *command], env=self.variables | (env or {}), **options)
