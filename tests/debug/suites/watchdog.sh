# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=dash
# guest: --append=preempt=none --append=watchdog_thresh=2
# A busy thread that nothing preempts must yield by itself.
# shellcheck source=tests/debug/helpers.sh
. /bin/helpers.sh

# If one workload never yields, it has a CPU to itself for all of the time.
no_lockup() {
	local jobs=chase,size=1m,threads=2+lock,threads=2+ipi,threads=2
	jobs=$jobs+lock,kind=ticket,threads=2+lock,kind=tas,threads=2,hold=20ms
	jobs=$jobs+mmap,threads=2+stream,size=1m,threads=2+pingpong+jitter,threads=2
	jobs=$jobs+exit,threads=2+wake,kind=ipi+chase,size=1m,hot=64k,shift=1s,unpinned=on
	contains "$(dmesg)" 'Dynamic Preempt: none'
	equal "$(cat /proc/sys/kernel/watchdog_thresh)" 2
	control "start $jobs+run,duration=30s"
	control wait
	state_is 'done'
	equal "$(dmesg | grep lockup)" ''
}

check '30 s on all CPUs, unpreempted, trip no watchdog' no_lockup
