# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=dash
# Seeded random requests. The client fails on a refusal that gives no reason.
# shellcheck source=tests/debug/helpers.sh
. /bin/helpers.sh

# Some must be taken, or nothing past the first check was tried.
fuzz() {
	local counts
	counts=$(raw-client "$@")
	echo "# $counts" >&7
	case $counts in *=0*) fail "$counts" ;; esac
	reload
	still_works
}

netlink() {
	fuzz fuzz-netlink "$seed" 3000
}

debugfs() {
	fuzz fuzz-debugfs "$seed" 1000
}

for seed in 1 2; do
	check "random netlink messages, seed $seed" netlink
	check "random debugfs writes, seed $seed" debugfs
done
