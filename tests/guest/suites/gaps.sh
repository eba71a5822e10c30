# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=dash disable=SC2016,SC2086
# Each thread's gaps: their sums, their order, and what the ring drops.
# shellcheck source=tests/guest/lib.sh
. ./lib.sh

# Leaves the results and the gaps in $json, as a pair.
fetch_gaps() {
	json="[$(chasectl stats --json), $(chasectl gaps --json)]"
}

# expect_gaps FILTER: it is true of the gaps, with the results in $run.
expect_gaps() {
	local answer
	answer=$(value "def sum: map(.length_ns) | add // 0;
		def end_ns: .start_ns + .length_ns;
		def by_thread: group_by([.job, .thread]);
		def pairs: . as \$all | range(1; length) | \$all[. - 1:. + 1];
		.[0] as \$run | .[1].gaps | $1")
	[ "$answer" = true ] ||
		fail "$answer from $1, of $(value '.[1].gaps | sort_by(-.span_ns)[:6]')"
}

# Each thread's gaps lie in the window, apart, and add up to its totals.
expect_whole() {
	expect_gaps 'all(.dropped == 0 and .length_ns <= .span_ns and
		end_ns - .span_ns >= $run.window_start_ns and
		end_ns <= $run.window_start_ns + $run.elapsed_ns)'
	expect_gaps 'by_thread | any(.[] | pairs; (.[0] | end_ns) > (.[1] | end_ns - .span_ns)) | not'
	expect_gaps '(by_thread | map([length, sum])) ==
		[$run.jobs[].threads[] | select(.gaps > 0) | [.gaps, .gaps_ns]]'
}

# freeze_run JOB...: runs them, with the guest stopped once for $frozen_ns.
freeze_run() {
	chasectl start "$@" --interval 50ms --warmup 0 --keep-gaps 20000
	eventually has_intervals 2
	frozen_ns=$(host 'freeze 0.5 0.1')
	eventually has_intervals $(($(field status intervals) + 2))
	chasectl stop
	fetch_gaps
}

# The thresholds keep a busy host's own gaps few.
FEW='--preempt-threshold 20ms'

every_workload() {
	local job
	for job in 'chase -m 1m + stream -m 1m --delay 10us' \
		'mmap -m 64k + lock -t 1 --timing off' 'wake + jitter' \
		'ipi + lock -t 1 -c atomic' 'exit + exit --timing off'; do
		freeze_run ${job% + *} $FEW + ${job#* + } $FEW
		expect_whole
		expect_gaps "by_thread | length == 2 and all(max_by(.length_ns) |
			.length_ns > 4e8 and .length_ns < $frozen_ns + 5e8 and .cpu == 1 - .job and
			.lock == if \$run.jobs[.job].knobs | .timing == false and .locks then null else \"none\" end)"
	done
	freeze_run pingpong $FEW
	expect_gaps 'by_thread | length == 2 and all(max_by(.length_ns).length_ns > 4e8)'
}
check 'every workload shows a freeze as a gap' every_workload

# Every batch takes longer than the threshold, and a busy host delays only some.
own_work() {
	measure lock -t 1 --timing off --hold 300us -n 4 --interval 100ms
	expect '.jobs[0] | .ops > 20 and .threads[0].gaps < .ops / 2'
}
check "a batch's own work is no gap" own_work

# The crowd keeps thread 1 off its CPU for longer than a busy host keeps thread 0.
spinning() {
	measure pingpong --preempt-threshold 30ms + jitter -t 30 --cpus 1 -n 4 --interval 200ms
	expect '.jobs[0].threads | .[0].max_gap_ns > 3e7 and .[0].gaps_ns < .[1].gaps_ns / 2'
}
check 'a thread that spins for a stopped partner has no gap' spinning

# Of 64 threads on one CPU, 63 are waiting at any time, and some until the end.
late_starters() {
	local job
	for job in jitter 'chase -m 64k' 'lock -c atomic' 'stream -m 1m' exit; do
		measure $job -t 64 --cpus 1 -d 150ms --warmup 0
		expect '([.jobs[0].threads[].gaps_ns] | add) / 64 / .elapsed_ns | . > 0.975 and . <= 1'
	done
	measure jitter -t 64 --cpus 1 -d 1s --warmup 0
	expect '.jobs[0] | .lost_ns / 64e9 >= 0.984 and .tasks_lost_ns > 0.9 * .lost_ns'
}
check 'the time before a thread first runs is lost time' late_starters

jitter_sums() {
	chasectl run jitter -t 3 --preempt-threshold 1ms -n 2 --interval 150ms
	fetch_gaps
	expect_whole
	expect_gaps '$run.jobs[0] as $job | length > 0 and length == $job.interruptions and
		sum == $job.lost_ns and all(.span_ns == .length_ns and .length_ns > 1e6)'
}
check "jitter's gaps add up to its lost time" jitter_sums

lock_sums() {
	local kind
	for kind in ticket tas 'mutex -t 3' 'rwlock --think 20us' 'spin --locks 2'; do
		freeze_run lock -t 2 --hold 100us --preempt-threshold 2ms -c $kind
		expect_whole
		expect_gaps '$run.jobs[0] as $job | any(.span_ns > 4e8) and
			(map(select(.lock == "holder")) | sum) == $job.holder_lost_ns and
			(map(select(.lock == "waiter")) | sum) == $job.waiter_lost_ns'
		expect_gaps '($run.jobs[0].knobs.kind | . == "ticket" or
			. == "spin" and $run.environment.lock_mode != "test-and-set") as $ordered |
			all((.next != null) == ($ordered and .lock == "waiter") and
			((.wait_ns // -1) >= .span_ns) == (.lock == "waiter") and
			(.next != false or .length_ns == 0))'
	done
}
check "a lock's gaps add up to what it lost to holders and to waiters" lock_sums

# Their roles depend on when the freeze comes. If a waiter is then slow to take the
# lock, its span starts at the release, and only its wait holds the freeze.
lost_together() {
	local kind
	for kind in ticket 'rwlock --read-share 100'; do
		freeze_run lock -t 2 --hold 20ms $FEW -c $kind
		expect_gaps 'map(select((.wait_ns // .span_ns) > 4e8)) |
			(map(.thread) | unique) == [0, 1] and sum > 4e8 and
			(map(select(.lock != "none")) | sum) <=
				(map(end_ns) | max) - (map(end_ns - .span_ns) | min)'
	done
}
check 'time that two threads lose together counts once, and both show' lost_together

# The freeze runs past the window's end, so the counter is read long after that gap's.
counter() {
	chasectl start jitter -t 2 --cpus 0,0 --preempt-threshold 1ms -d 1s --interval 100ms --warmup 0
	eventually has_intervals 3
	host 'freeze 1.2'
	chasectl wait
	fetch_gaps
	expect_whole
	expect_gaps 'sort_by(end_ns) | .[0] as $a | .[length / 2 | floor] as $b |
		(($b.end_cycles - $a.end_cycles) / (($b | end_ns) - ($a | end_ns))) as $rate |
		$rate > 0 and
		all((.end_cycles - $a.end_cycles) / $rate - end_ns + ($a | end_ns) | fabs < 1e7)'
}
check "end_cycles is of the gap's end, even if the window cut that" counter

has_gaps() {
	[ "$(field threads gaps | grep -v n/a || echo 0)" -ge "$1" ]
}
# Two threads on one CPU make gaps for each other.
CROWDED='jitter --cpus 1,1 --preempt-threshold 500us --interval 50ms'

dropped() {
	chasectl start $CROWDED --keep-gaps 3
	eventually has_gaps 10
	chasectl stop
	fetch_gaps
	expect_gaps 'length == 6 and (map(.dropped + 1) | add) == $run.jobs[0].interruptions and
		sum + (map(.dropped_ns) | add) == $run.jobs[0].lost_ns'
	expect '.[1] | .dropped == ([.gaps[].dropped] | add) and
		.dropped_ns == ([.gaps[].dropped_ns] | add)'
	equal "$(sed 's/[a-z_]*=//g; s,n/a,,g; s/ /,/g' $D/gaps)" \
		"$(chasectl gaps --csv | tail -n +2)"
	equal "$(dd if=$D/gaps bs=7 2>/dev/null)" "$(cat $D/gaps)"
	equal "$(tail -c +500 $D/gaps)" "$(dd if=$D/gaps bs=499 skip=1 2>/dev/null)"
	chasectl gaps >/tmp/out 2>/tmp/err
	equal "$(grep -c ' dropped$' /tmp/out) $(grep -c ' none$' /tmp/out)" '2 6'
	contains "$(cat /tmp/err)" 'raise --keep-gaps'
}
check 'what the ring drops is counted, alike in netlink and debugfs' dropped

has_lines() {
	[ "$(wc -l </tmp/gaps)" -ge "$1" ]
}
# The reader is stopped for long enough to miss some.
followed() {
	chasectl start $CROWDED + chase -m 16k $FEW --keep-gaps 8 --paused
	chasectl gaps --follow --json >/tmp/gaps &
	chasectl go
	eventually has_lines 40
	kill -STOP $!
	eventually has_gaps $(($(field threads gaps | grep -v n/a || echo 0) + 20))
	kill -CONT $!
	chasectl stop
	wait $!
	json="[$(chasectl stats --json), {\"gaps\": [$(paste -sd, /tmp/gaps)]}]"
	expect_gaps 'any(.dropped > 0) and
		(by_thread | map([(map(.dropped + 1) | add), sum + (map(.dropped_ns) | add)])) ==
		[$run.jobs[].threads[] | select(.gaps > 0) | [.gaps, .gaps_ns]]'
}
check '--follow gives each gap once, or says that it missed it' followed

none_yet() {
	rmmod kchase
	insmod /kchase.ko
	equal "$(cat $D/gaps; chasectl gaps --follow --json)" ''
	chasectl start jitter --paused
	fetch_gaps
	expect '.[1].gaps == [] and .[0].jobs[0].threads[0].gaps == null'
}
check 'before a window there are no gaps' none_yet
