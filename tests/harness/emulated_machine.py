"""Runs commands on an emulated AArch64 machine, with Debian's kernel and busybox, and no network.

A command's directory travels there and back as an archive, and has the same path on both sides.
The machine's clocks count its instructions, so the load of this one does not show in them.
"""

import os
import select
import shlex
import shutil
import signal
import subprocess
import tarfile
from pathlib import Path

import support
from emulated_process import C_LIBRARY, NATIVE_COMMAND, PROCESSOR, cross_compile, is_aarch64

SYSROOT = support.ROOT / ".tools/aarch64-sysroot"
MODULES = ("virtio_mmio", "netfs", "fscache", "9pnet", "9pnet_virtio", "9p")
READY = b"-- ready --"
TIMEOUT = 600  # seconds; only there to end a hang
INIT = f"""#!/bin/busybox sh
/bin/busybox --install -s /bin
mkdir -p /proc /sys /dev /tmp /exchange
mount -t proc proc /proc; mount -t sysfs sys /sys; mount -t devtmpfs dev /dev
mkdir /dev/shm; chmod 1777 /tmp /dev/shm
for module in {" ".join(MODULES)}; do insmod /$module.ko; done
mount -t 9p -o trans=virtio,msize=512000 exchange /exchange || exit
while echo "{READY.decode()}" && read -r _; do sh /exchange/request; done
"""


def make_root(root):
    def add(folder, files):
        place = root / Path(folder).relative_to("/")
        place.mkdir(parents=True, exist_ok=True)
        for file in files:
            shutil.copy(file, place, follow_symlinks=False)

    add(C_LIBRARY, (file for file in C_LIBRARY.glob("*.so.*") if "san." not in file.name))
    (root / "lib").symlink_to(C_LIBRARY)
    for folder in ("lib", "usr/lib"):
        add("/usr/lib/aarch64-linux-gnu", SYSROOT.glob(f"{folder}/aarch64-linux-gnu/*.so*"))
    add("/bin", [SYSROOT / "bin/busybox"])
    add("/", (file for file in SYSROOT.glob("lib/modules/**/*.ko") if file.stem in MODULES))
    add(support.BINARY.parent, [support.BINARY])
    add(support.RUNTIME.parent, support.RUNTIME.parent.glob("*.so*"))
    (root / "init").write_text(INIT)
    (root / "init").chmod(0o755)


class EmulatedMachine:
    """Records there, and runs the views with this processor's command."""

    page_size = 4096

    def __init__(self, folder):
        self._exchange = folder / "exchange"
        self._exchange.mkdir()
        self._unsent = []
        make_root(folder / "root")
        support.execute_here(
            ["sh", "-c", "find . | cpio -o -H newc -R 0:0 >../initrd"], cwd=folder / "root"
        )
        (kernel,) = SYSROOT.glob("boot/vmlinuz-*")
        boot = [
            *("setpriv", "--pdeathsig", "KILL"),
            *("qemu-system-aarch64", "-nodefaults", "-no-reboot", "-display", "none"),
            *("-machine", "virt", "-cpu", PROCESSOR, "-m", "2G", "-serial", "stdio"),
            *("-icount", "shift=1,sleep=off", "-kernel", kernel, "-initrd", folder / "initrd"),
            *("-append", "quiet panic=-1 nowatchdog cryptomgr.notests"),
            *("-fsdev", f"local,id=exchange,path={self._exchange},security_model=none"),
            *("-device", "virtio-9p-device,fsdev=exchange,mount_tag=exchange"),
        ]
        self._qemu = subprocess.Popen(boot, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._await_ready()

    def __call__(self, command, **options):
        if Path(command[0]).name in ("gcc", "g++"):
            self._unsent.append(options["cwd"])
            return cross_compile(command, **options)
        if command[0] == str(support.BINARY) and command[1] != "run":
            return support.execute_here([NATIVE_COMMAND, *command[1:]], **options)
        if is_aarch64(Path(options.get("cwd", "."), command[0])) or command[0] in ("sh", "env"):
            return self.execute(command, **options)
        return support.execute_here(command, **options)

    def execute(self, command, *, check=True, env=None, cwd=None):
        """As support.execute, but there."""
        command = list(map(str, command))
        cwd = Path(cwd or self._exchange.with_name("elsewhere"))
        cwd.mkdir(exist_ok=True)
        with tarfile.open(self._exchange / "in.tar", "w", format=tarfile.GNU_FORMAT) as archive:
            for folder in (*self._unsent, cwd):
                archive.add(folder)
        self._unsent.clear()
        settings = [f"{name}={value}" for name, value in (env or {}).items() if value is not None]
        line = shlex.join(["env", "-i", "PATH=/bin", *settings, *command])
        # Through pipes, which also wait for a daemon, as they do here.
        (self._exchange / "request").write_text(f"""
            tar -xf /exchange/in.tar -C / && cd {shlex.quote(str(cwd))} || exit
            {{ {{ (exec {line} 2>&3 3>&- 4>&-); echo $? >/status; }} 3>&1 >&4 </dev/null |
                cat >/stderr; }} 4>&1 | cat >/stdout
            tar -cf /exchange/out.tar . && cp /status /stdout /stderr /exchange
            cd / && rm -rf {shlex.quote(str(cwd))}
        """)
        (self._exchange / "status").unlink(missing_ok=True)
        self._qemu.send_signal(signal.SIGCONT)
        os.write(self._qemu.stdin.fileno(), b"\n")
        console = self._await_ready()
        assert (self._exchange / "status").exists(), console
        support.execute_here(
            ["tar", "-xmf", self._exchange / "out.tar", "--no-same-owner"], cwd=cwd
        )
        status, stdout, stderr = (
            (self._exchange / name).read_text(errors="backslashreplace")
            for name in ("status", "stdout", "stderr")
        )
        # The shell gives death by a signal as 128 and its number.
        code = int(status) if int(status) <= 128 else 128 - int(status)
        assert not check or code == 0, f"{command} exited with {code}:\n{stderr}"
        return subprocess.CompletedProcess(command, code, stdout, stderr)

    def _await_ready(self):
        """Then stops the machine, which would spin while it is idle. Returns what it printed."""
        console = b""
        while READY not in console:
            output = self._qemu.stdout.fileno()
            if not select.select([output], [], [], TIMEOUT)[0] or not (
                more := os.read(output, 4096)
            ):
                self.close()
                raise AssertionError(
                    f"the machine hung or ended:\n{console.decode(errors='replace')}"
                )
            console += more
        self._qemu.send_signal(signal.SIGSTOP)
        return console.decode(errors="replace")

    def close(self):
        self._qemu.kill()
        self._qemu.wait()
