# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=dash disable=SC2016,SC2086
# The lock workload.
# shellcheck source=tests/guest/lib.sh
. ./lib.sh

exclusion() {
	local kind
	for kind in irqsave spin ticket tas rwlock mutex rwsem; do
		measure lock -t 2 -c $kind --hold 2us -n 2 --interval 150ms --warmup 0
		expect '.jobs[0] | .violations == 0 and .ops > 0 and
			.wait_ns.p50 <= .wait_ns.p99 and .wait_ns.p99 <= .wait_ns.p999 and
			.wait_ns.p999 <= .wait_ns.max and .wait_ns.max <= .wait_ns.total'
		expect '.jobs[0].wait_ns.total <= 2 * .elapsed_ns'
		expect '.jobs[0].holder_lost_ns + .jobs[0].waiter_lost_ns <= .elapsed_ns'
	done
}
check 'no real lock shows a violation' exclusion

has_violations() {
	field stats violations | grep '^[1-9]'
}
broken_lock() {
	local timing
	for timing in on off; do
		chasectl start lock -t 2 -c broken --hold 2us --timing $timing --interval 50ms
		eventually has_violations
		chasectl stop
		chasectl stats 2>&1 | grep 'mutual exclusion violated'
	done
}
check 'the broken lock shows violations' broken_lock

# What a busy host takes is in the gaps.
real_time() {
	measure lock -t 1 --hold 3ms + lock -t 1 --hold 0 --think 5ms -n 3 --interval 200ms
	expect '.jobs[0] | .ops <= 201 and (.ops + 2) * 3e6 + .threads[0].gaps_ns > 5.4e8'
	expect '.jobs[1] | .ops <= 121 and (.ops + 2) * 5e6 + .threads[0].gaps_ns > 5.4e8'
	measure lock -t 1 --hold 0 --think 5ms --timing off -n 3 --interval 200ms
	expect '.jobs[0] | .ops <= 121 and .histogram[0].low_ns > 4.8e6'
}
check 'hold and think are in real time' real_time

planted_wait() {
	measure lock -t 2 -c ticket --hold 20ms -n 5 --interval 200ms
	expect '.jobs[0] | .ops <= 51 and .wait_ns.p50 > 1.9e7 and
		.wait_ns.total < (.ops + 2) * 2.1e7 + 2 * ([.threads[].gaps_ns] | add)'
}
check 'a wait is as long as the hold of the thread before' planted_wait

# If the hold's time ran while they are written, they would add nothing to it.
lines_come_first() {
	local untimed='lock -t 1 --timing off'
	measure $untimed --hold 1500ns --lines 1 + $untimed --hold 1500ns --lines 256 \
		+ $untimed --hold 0 --lines 256 -n 3 --interval 100ms
	expect '[.jobs[].ns_per_op.p50] | .[0] > 1450 and .[1] > 1500 + 0.4 * .[2]'
}
check 'the hold comes on top of the lines' lines_come_first

own_spinlock() {
	measure lock -n 1 --interval 100ms
	[ "$(value .environment.lock_mode)" = test-and-set ] || skip 'spinlocks are fair here'
	expect '.jobs[0].stood_back_ns != null'
	measure lock --hold 40ms -d 3s
	expect '.jobs[0] | all(.threads[]; .ops > 0) and .wait_ns.max < 2.5e9'
	measure lock -c ticket $QUICK
	expect '.jobs[0].stood_back_ns == null'
}
check "no waiter starves on the kernel's own test-and-set" own_spinlock

starved_waiter() {
	measure lock -t 2 -c tas --hold 20ms -n 2 --interval 100ms
	expect '.jobs[0].wait_ns.total / .elapsed_ns | . > 0.5 and . <= 2'
}
check "a wait that outlasts the window is counted" starved_waiter

readers() {
	measure lock -t 2 -c rwlock --read-share 100 --hold 1ms -n 3 --interval 200ms
	expect '.jobs[0] | .wait_ns.p50 < 200000 and .violations == 0'
}
check 'readers do not wait for each other' readers

unmeasured() {
	measure lock --timing off --locks 8 --lines 4 + lock -c atomic -n 2 --interval 100ms
	expect '.jobs[0] | .ops > 0 and .violations == 0 and
		[.wait_ns[], .holder_lost_ns, .waiter_lost_ns] == [range(7) | null]'
	expect '.jobs[1] | .ops > 0 and .violations == null and .holder_lost_ns == null'
}
check 'what is not measured is null' unmeasured

fairness() {
	measure lock -t 3 -c mutex -n 2 --interval 100ms
	expect '.jobs[0] | [.threads[].ops] as $x | .fairness -
		($x | add | . * .) / (3 * ($x | map(. * .) | add)) | fabs < 1e-5'
	expect '.jobs[0] | .shared_cpus and
		[.threads[] | [.cpu, .shared_cpu]] == [[0, false], [1, true], [1, true]]'
}
check "fairness is Jain's index, and threads that share a CPU are flagged" fairness

spread() {
	measure jitter --cpus 1 + lock -t 2 $QUICK
	expect '[.jobs[1].threads[].cpu] == [0, 1]'
}
check 'a job spreads over the CPUs, although another has taken one' spread

before_the_window() {
	chasectl start lock + jitter --paused
	fetch_stats
	expect '[.jobs[0] | .steal_ns, .holder_lost_ns, .waiter_lost_ns, .violations] +
		[.jobs[1].lost_ns] == [range(5) | null]'
}
check 'before anything is measured, losses are null' before_the_window

has_work() {
	[ "$(field stats ops)" != 0 ]
}
live_figures() {
	chasectl start lock -c rwsem --read-share 0 --batch 10 --interval 200ms
	eventually has_work
	fetch_stats
	expect '.jobs[0].batch_ops == 10'
	chasectl stats >/tmp/out
	grep 'waiting .* so far' /tmp/out
	grep 'read_share=0' /tmp/out
	chasectl stop
	chasectl stats | grep 'waiting .*% of thread time'
	contains "$(chasectl stats --csv)" 'kind=rwsem'
	contains "$(chasectl stats --csv)" ",$(uname -r),"
}
check 'figures of a run that is going on are not mixed over two spans' live_figures
