# SPDX-License-Identifier: GPL-2.0-or-later
"""What a command takes, for the benchmarks of chaselab's own speed."""
import os
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CHASELAB = os.environ.get("CHASELAB", str(ROOT / "build/chaselab"))


def measure(command: list[str]) -> tuple[float, float]:
    """Returns the seconds and the peak MiB that a command takes."""
    start = time.monotonic()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL,
                             stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{' '.join(command[:3])} failed")
    return time.monotonic() - start, usage.ru_maxrss / 1024
