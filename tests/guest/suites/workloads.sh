# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=dash disable=SC2016,SC2086
# ipi, mmap and jitter. pingpong is in large.sh, with more CPUs.
# shellcheck source=tests/guest/lib.sh
. ./lib.sh

calls_received() {
	awk '/Function call/ { print $3 }' /proc/interrupts
}
ipi() {
	local before
	before=$(calls_received)
	# An idle CPU that polls is called without an interrupt.
	measure ipi --cpus 0 --targets 1 + jitter --cpus 1 -n 3 --interval 100ms
	expect '.jobs[0] | .ops > 0 and .latency_ns.p50 > 0 and
		.latency_ns.p50 <= .latency_ns.max and .latency_ns.total <= 3e8'
	expect ".jobs[0].ops <= $(($(calls_received) - before))"
}
check 'ipi really interrupts its target' ipi

faults() {
	awk '/^pgfault/ { print $2 }' /proc/vmstat
}
is_gone() {
	[ ! -e "/proc/$1" ]
}
mmap_faults() {
	local before
	before=$(faults)
	chasectl start mmap -t 2 -m 64k --interval 100ms
	eventually test_has_ops
	chasectl stop
	fetch_stats
	expect ".jobs[0] | .latency_ns.p50 > 0 and 16 * .ops <= $(($(faults) - before))"
	eventually is_gone "$(value '.jobs[0].helper_pid')"
}
test_has_ops() {
	[ "$(field stats ops)" -gt 20 ]
}
check 'mmap faults in every page of every record' mmap_faults

helper_dies() {
	local helper
	chasectl start mmap -t 2 -m 64k
	helper=$(field stats helper_pid)
	equal "$(awk '/^PPid/ { print $2 }' /proc/$helper/status)" 2
	kill -KILL $helper
	chasectl wait 2>/tmp/err && fail 'the run did not fail'
	contains "$(cat /tmp/err)" "the helper process $helper died"
	measure mmap -m 4k $QUICK
}
check "the death of mmap's helper fails the run cleanly" helper_dies

dies_lingering() {
	measure mmap -m 4k --linger $QUICK
	expect '.state == "done" and .lingering'
	kill -KILL "$(field stats helper_pid)"
	eventually state_is failed
	chasectl stop
	fetch_stats
	expect '.state == "failed" and (.lingering | not) and .elapsed_ns == 2e7 and
		(.reason | test("helper process"))'
}
check 'a load that fails while it lingers fails the run' dies_lingering

no_helper() {
	rmmod kchase
	insmod /kchase.ko mmap_helper=/nowhere
	chasectl run mmap 2>/tmp/err && fail 'the run did not fail'
	contains "$(cat /tmp/err)" 'cannot run /nowhere as the helper'
	rmmod kchase
}
check 'mmap without a helper says which parameter names it' no_helper

jitter() {
	measure jitter -n 3 --interval 100ms
	expect '.jobs[0] |
		(.latency_ns.total / 3e8 - 1 | fabs) < 1e-4'
	expect '.jobs[0] | .lost_ns >= .interruptions * .knobs.preempt_threshold and .lost_ns < 3e8'
}
check "jitter's gaps add up to the window" jitter
