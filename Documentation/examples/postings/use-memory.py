#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-or-later
"""usage: use-memory.py MIB. Fills that much with a real program's bytes, and reads it back."""
import sys
import time


def main(size: int) -> None:
    with open(sys.executable, "rb") as program:
        sample = program.read()
    start = time.monotonic()
    memory = sample * (size // len(sample) + 1)
    sum(memory[::4096])
    print(f"{len(memory) / (time.monotonic() - start) / 2**20:.2f} MiB/s")


main(int(sys.argv[1]) << 20)
