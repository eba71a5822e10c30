# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=dash disable=SC2016,SC2086
# Threads that sleep, and threads that the scheduler moves.
# shellcheck source=tests/guest/lib.sh
. ./lib.sh

by_timer() {
	measure wake --period 10ms -n 5 --interval 100ms
	expect '.jobs[0] | .ops > 0 and .ops <= 51 and .latency_ns.p50 > 0 and
		(([.histogram[].count] | add) - .ops - .skipped_periods | fabs) <= 2 and
		(.ops + .skipped_periods - 50 | fabs) <= 2'
}
check 'wake times each wake-up, and has at most one in a period' by_timer

by_ipi() {
	measure wake -c ipi --period 10ms + wake -c ipi --cpus 1 --period 10ms -n 5 --interval 100ms
	expect '[.jobs[].knobs.wakers] == ["1", "0"]'
	expect 'all(.jobs[]; .ops > 0 and .ops <= 51 and .latency_ns.p50 > 0)'
	no_tasks_named kchase/
	refused 1 'another CPU' chasectl run wake -c ipi --cpus 1 --wakers 1
	chasectl start wake -c ipi --paused
	chasectl stop
	no_tasks_named kchase/
}
check 'a waker runs on another CPU, and leaves with its thread' by_ipi

sleep_is_no_stall() {
	measure wake --period 700ms --warmup 0 -n 10 --interval 100ms
	expect '.jobs[0] | .ops <= 2 and .max_gap_ns <= .latency_ns.max + 3e8 and .stalls < 5'
}
check 'a planned sleep is neither a gap nor a stall' sleep_is_no_stall

# Of under 20,000 periods, the latest 1% are the first 200 or fewer of the freeze.
frozen() {
	local kind
	for kind in timer ipi; do
		chasectl start wake -c $kind --period 1ms --interval 100ms
		eventually has_intervals 1
		host 'freeze 0.5' >/dev/null
		eventually has_intervals $(($(field status intervals) + 2))
		chasectl stop
		fetch_stats
		expect '.jobs[0] | .latency_ns.p99 > 3e8 and .skipped_periods >= 490 and
			.max_gap_ns > 4.5e8 and .stalls >= 3'
		expect '.elapsed_ns as $ns | .jobs[0] | .latency_ns.total < $ns and
			(.ops + .skipped_periods - $ns / 1e6 | fabs) < 5 + $ns / 1e8'
	done
}
check 'a frozen guest wakes its sleeper late, in each period that it misses' frozen

# allowed NAME: the CPUs that the thread of that name may use.
allowed() {
	local comm
	comm=$(grep -lx "$1" /proc/[0-9]*/comm 2>/dev/null | head -n 1)
	awk '/^Cpus_allowed_list/ { print $2 }' "${comm%/*}/status"
}

unpinned() {
	chasectl start lock -t 3 -c mutex --unpinned + jitter --unpinned --cpus 1 \
		+ wake --period 10ms --interval 50ms
	eventually has_intervals 2
	equal "$(allowed kchase/0:2) $(allowed kchase/1:0) $(allowed kchase/2:0)" '0-1 1 1'
	chasectl stop
	fetch_stats
	expect '.jobs[:2] | all(.ops > 0) and
		([.[] | .steal_ns, .shared_cpus, (.threads[] | .cpu, .steal_ns, .shared_cpu)] | unique) == [null]'
	expect '.jobs[2].threads[0] | .cpu == 1 and .shared_cpu == null'
	contains "$(head -n 1 $D/samples)" ' cpu=n/a '
	case $(chasectl stats; chasectl samples) in *18446744*) fail 'a null was printed as a number' ;; esac
	refused 1 'besides the sender' chasectl run ipi --unpinned --targets 1
}
check 'unpinned threads keep to cpus, and have no figures of a CPU' unpinned
