# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=dash
# Loads kchase.ko in a guest over ssh. $0 is the host's boot_id. A module that it had to
# build goes to stdout, and comes back as built.tar.gz.
set -e
cd "$CHASELAB_VISIT"
if [ "$(cat /proc/sys/kernel/random/boot_id)" = "$0" ]; then
	echo 'it is this host, and no guest: check the port, or set on = host' >&2
	exit 1
fi
[ ! -d /sys/module/kchase ] || exit 0
: >loaded
! modprobe kchase 2>/dev/null || exit 0
[ ! -e built.tar.gz ] || tar -xzmf built.tar.gz
if [ "$(cat built-for 2>/dev/null)" != "$(uname -rv)" ]; then
	lacks=
	for tool in make gcc strip; do
		command -v $tool >/dev/null || lacks="$lacks, $tool"
	done
	[ -e "/lib/modules/$(uname -r)/build/Makefile" ] ||
		lacks="$lacks, the kernel's headers (linux-headers-$(uname -r), or kernel-devel)"
	if [ -n "$lacks" ]; then
		echo "kchase.ko is not loaded there, and to build it the guest lacks${lacks#,}" >&2
		exit 1
	fi
	make -s -C kmod -j"$(nproc)" OUT="$PWD/out" >&2
	strip --strip-debug -o kchase.ko out/kchase.ko
	uname -rv >built-for
	tar -czf - built-for kchase.ko
fi
insmod kchase.ko
