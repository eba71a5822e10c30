#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-or-later
"""usage: ask-memcached.py set|get KEYS. Asks the guest "server", a key at a time."""
import socket
import sys
import time

VALUE = b"0123456789abcdef" * 64


def main(verb: str, keys: int) -> None:
    stream = socket.create_connection((b"server", 11211)).makefile("rwb")
    times = []
    for key in range(keys):
        start = time.monotonic()
        if verb == "set":
            stream.write(b"set k%d 0 0 %d\r\n%s\r\n" % (key, len(VALUE), VALUE))
        else:
            stream.write(b"get k%d\r\n" % key)
        stream.flush()
        if not stream.readline().startswith((b"STORED", b"VALUE")):
            sys.exit(f"the server lacks k{key}")
        if verb == "get":
            stream.read(len(VALUE) + len(b"\r\nEND\r\n"))
        times.append((time.monotonic() - start) * 1e6)
    times.sort()
    print(f"rate {keys * 1e6 / sum(times):.1f} ops/s")
    print(f"p50 {times[keys // 2]:.0f} us")
    print(f"p99 {times[keys * 99 // 100]:.0f} us")


main(sys.argv[1], int(sys.argv[2]))
