# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=dash disable=SC2016,SC2086
# guest: --vcpus=64 --memory=2g --append=rcupdate.rcu_cpu_stall_suppress=1 --append=nosoftlockup
# The defaults with 64 vCPUs. On few host CPUs, the host itself starves some of them
# for longer than the watchdogs allow.
# shellcheck source=tests/guest/lib.sh
. ./lib.sh

defaults() {
	every_default 2s
	measure lock + jitter -d 2s
	expect '[.jobs[].knobs.threads] == [63, 1]'
}
check 'every workload runs with no knobs, and fits a terminal' defaults

matrix() {
	measure pingpong -d 2s
	expect '.jobs[0].matrix.ns | length == 64 and all(length == 64)'
	chasectl stats | grep 'of 2016 pairs'
}
check "pingpong's matrix is in the JSON" matrix

# No more threads run at once than the host has CPUs.
lost_time() {
	measure jitter -t 64 -d 2s --warmup 0
	expect ".jobs[0].lost_ns / 128e9 >= 1 - $(host cpus) / 64"
}
check 'jitter counts all the time that its vCPUs are away' lost_time
