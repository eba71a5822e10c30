# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=dash disable=SC2016,SC2086
# Operations and batches that are long beside the interval or the window.
# shellcheck source=tests/guest/lib.sh
. ./lib.sh

# within_knobs NS: no figure beats operations of NS each, in any job.
within_knobs() {
	expect "all(.jobs[]; .ops_per_s * $1 <= 1e9 and (.ops == 0 or
		(.ns_per_op | .best >= $1 and .best <= .mean)))"
}

holds() {
	[ "$(value "$1")" = true ]
}

# A busy host makes real stalls, so these tests look for a run that it spared.
waits_unstalled() {
	measure $job -d 1s --interval 100ms --warmup $warmup
	within_knobs 3e8
	expect '.jobs[0].samples + .jobs[0].stalls == 10 and
		any(.warning_details[]; .code == "few_operations")'
	holds '.jobs[0] | .ops == 3 and .stalls == 0 and .max_gap_ns < 1e8'
}

own_waiting() {
	# With the last warm-up, four operations end in the window.
	job='lock --think 300ms' warmup=0 && eventually waits_unstalled
	job='ipi --think 300ms' warmup=100ms && eventually waits_unstalled
	job='stream -m 4k --delay 300ms' warmup=250ms && eventually waits_unstalled
}
check "a job's own waiting is no stall, and gives no impossible figure" own_waiting

# A busy host stalls some intervals, but many more than end an operation remain.
works_unstalled() {
	measure $job -n 40 --interval 5ms --warmup 0
	holds '.jobs[0] | .samples > 2 * .ops + 4'
}

long_operations() {
	for job in 'lock --hold 100ms' 'lock -c mutex --timing off --hold 100ms' \
		'mmap -m 128m'; do
		eventually works_unstalled
	done
}
check 'an operation that outlasts intervals does not stall in them' long_operations

long_work() {
	measure chase -m 16k -c work:1000000 -n 500 --interval 1ms
	json="[$json, $(chasectl samples --json)]"
	expect '([.[1].samples[].max_gap_ns] | min) < .[0].jobs[0].histogram[0].low_ns / 4'
}
check 'the arithmetic of work:N is progress' long_work

uneven_fit() {
	local job
	for job in 'lock --hold 30ms' 'lock -t 2 -c ticket --hold 30ms' \
		'lock -t 2 -c tas --hold 30ms' 'lock --hold 10ms --think 20ms'; do
		measure $job -n 4 --interval 100ms --warmup 25ms
		within_knobs 3e7
	done
}
check 'operations that do not divide the interval never beat their knobs' uneven_fit

counts_all() {
	measure lock --hold 1ms --batch $batch -d 1s
	within_knobs 1e6
	expect '.jobs[0].ops > 0'
	# What a busy host takes is lost to the holder.
	holds '.jobs[0] | .stalls == 0 and .ops + .holder_lost_ns / 1e6 > 950'
}

long_batches() {
	for batch in 700 5000; do
		eventually counts_all
	done
	expect '.jobs[0] | .batches == 0 and .batch_ops == null and .ns_per_op.p50 == null'
}
check 'a long batch changes no count' long_batches

frozen_thinker() {
	chasectl start lock --think 1s --interval 100ms --warmup 0
	eventually has_intervals 1
	host 'freeze 0.6'
	eventually has_intervals 12
	chasectl stop
	fetch_stats
	expect '.jobs[0] | .stalls >= 5 and .max_gap_ns > 5.9e8'
}
check 'a freeze while a thread thinks is still a stall' frozen_thinker

# The longest gap is the slowest batch, so their ratio is that batch's size.
# A whole batch is a power of two.
left_a_batch() {
	chasectl start chase -m 64m --interval 50ms --warmup 0
	host 'freeze 0.3'
	eventually has_intervals 8
	chasectl stop
	fetch_stats
	holds '.jobs[0] | .max_gap_ns / .ns_per_op.max |
		(. - round | fabs) < 1e-4 and (round | . % 8 == 0 and (log2 | . != floor))'
}

slow_batch() {
	eventually left_a_batch
}
check 'a chase leaves a batch that has turned slow' slow_batch
