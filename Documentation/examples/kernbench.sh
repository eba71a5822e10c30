#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# kernbench.sh SOURCE CONFIG TARGET: runs in a guest, and times one build with
# the tools of the shared directory. All that it writes stays in the guest's memory.
set -eu

source=$1
config=$2
target=$3

build() {
	chroot /share /usr/bin/env PATH=/usr/bin:/bin \
		make -s -C "$source" O=/tmp/build -j"$(($(nproc) * 2))" "$1"
}

uptime_s() {
	cut -d' ' -f1 /proc/uptime
}

# A guest that finishes early runs this again.
if ! grep -q ' /share/tmp ' /proc/mounts; then
	mount -o remount,ro /share
	mount --bind /dev /share/dev
	mount -t proc proc /share/proc
	mount -t tmpfs -o size=90% tmpfs /share/tmp
fi
rm -rf /share/tmp/build

build "$config" >/dev/null
start=$(uptime_s)
build "$target"
echo "kernbench: $(echo "$(uptime_s) - $start" | bc) s"
