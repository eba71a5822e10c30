# SPDX-License-Identifier: GPL-2.0-or-later
"""What the benchmarks of the module share: User-Mode Linux, guests, and tables."""
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Optional, Union

ROOT = Path(__file__).resolve().parents[2]
CHASELAB = os.environ.get("CHASELAB", str(ROOT / "build/chaselab"))
CHASECTL = os.environ.get("CHASECTL", str(ROOT / "build/chasectl"))
ROUNDS = int(os.environ.get("ROUNDS", 5))
PIN = ["taskset", "-c", str(max(os.sched_getaffinity(0)))]
PIN_TWO = ["taskset", "-c", ",".join(map(str, sorted(os.sched_getaffinity(0))[-2:]))]
WORK = ROOT / "build/bench"
KIB, MIB, GIB = 2**10, 2**20, 2**30


def output(*command: Union[str, Path]) -> str:
    # A session each, as UML needs, so that the scheduler groups all alike.
    return subprocess.run(command, check=True, text=True, timeout=1800, start_new_session=True,
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE).stdout


def peer(variable: str) -> Optional[str]:
    """The file that the variable names, if it is set."""
    path = os.environ.get(variable) or None
    if path and not os.path.isfile(path):
        sys.exit(f"{variable}={path} is not a file")
    return path


def row(name: str, ours: str, theirs: str, ratio: Optional[float], target: str) -> None:
    shown = "n/a" if ratio is None else f"{ratio:.3f}"
    print(f"{name:<34}{ours:>10}{theirs:>15}{shown:>8}  {target}", flush=True)


def heading(title: str, other: str) -> None:
    print(f"\n{title}\n{'':<34}{'kchase':>10}{other:>15}{'ratio':>8}  target")


def build_bare(tree: str, out: Path, *arguments: str) -> Path:
    shutil.copytree(ROOT / "tests/bench/bare", out, dirs_exist_ok=True)
    output("make", "-s", "-C", tree, f"M={out}", "CONFIG_DEBUG_INFO_BTF_MODULES=",
           *arguments, "modules")
    return out / "bare.ko"


class Uml:
    """Boots User-Mode Linux on a directory of its own, once for each script."""

    def __init__(self, smp: bool = False) -> None:
        name = "uml-smp" if smp else "uml"
        self.pin = PIN_TWO if smp else PIN
        self.options = ["ncpus=2", "seccomp=on"] if smp else []
        self.tree = output(ROOT / "tests/lib/build-kernel", name).strip()
        self.root = WORK / f"{name}-root"
        (self.root / "sys").mkdir(parents=True, exist_ok=True)
        output("make", "-s", "-C", ROOT / "kmod", "ARCH=um", f"KDIR={self.tree}",
               f"OUT={WORK / name}")
        for file in (WORK / name / "kchase.ko", CHASECTL, shutil.which("busybox"),
                     build_bare(self.tree, WORK / f"{name}-bare", "ARCH=um")):
            shutil.copy(str(file), self.root)

    def run(self, script: str) -> list:
        (self.root / "out").write_text("")
        (self.root / "init").write_text(
            "#!/busybox sh\nPATH=/\nfor tool in cat insmod mount poweroff rmmod; do\n"
            "/busybox ln -sf busybox /$tool; done\nmount -t sysfs sys /sys\n"
            f"insmod /kchase.ko\n{{\n{script}\n}} >/out\npoweroff -f\n")
        (self.root / "init").chmod(0o755)
        # It ends by killing its process group, so it gets one of its own.
        subprocess.run(
            [*self.pin, "timeout", "-s", "KILL", "300", f"{self.tree}/linux", "mem=1G", "rw",
             "con=null", "rootfstype=hostfs", f"rootflags={self.root}", "init=/init",
             f"uml_dir={WORK}", *self.options], check=False, start_new_session=True,
            stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        return values((self.root / "out").read_text(), "User-Mode Linux")


def values(text: str, source: str) -> list:
    if not text:
        sys.exit(f"{source} gave no result")
    return [json.loads(line) for line in text.splitlines()]


def in_guest(script: str, *options: str) -> list:
    return values(output(CHASELAB, "exec", "--quiet", "--kernel=6.12", "--timeout=25m",
                         *options, "--", "sh", "-ec", script), "the guest")


def cache_bytes(level: int) -> int:
    for cache in Path("/sys/devices/system/cpu/cpu0/cache").glob("index*"):
        if (int((cache / "level").read_text()) == level
                and (cache / "type").read_text().strip() != "Instruction"):
            return int((cache / "size").read_text().strip("K\n")) * KIB
    sys.exit(f"sysfs lists no L{level} cache")
