# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=dash
# The last suite of each boot: what has the module left behind?
# shellcheck source=tests/guest/lib.sh
. ./lib.sh

# kmemleak reports what is 5 s old, and looks the same in two scans.
nothing_leaked() {
	local leaks=/sys/kernel/debug/kmemleak
	if grep -q lockdown= /proc/cmdline; then
		skip "lockdown closes kmemleak's file"
	fi
	rmmod kchase
	eventually no_tasks_named kchase
	sleep 5
	echo scan >$leaks
	echo scan >$leaks
	equal "$(head -n 25 $leaks)" ''
}

check 'nothing leaked' nothing_leaked
