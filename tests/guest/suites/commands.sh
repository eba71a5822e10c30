# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=dash disable=SC2016,SC2086
# What chasectl prints: tables, CSV, sweep, multichase and symbols.
# shellcheck source=tests/guest/lib.sh
. ./lib.sh

tables() {
	local text
	text=$(chasectl run chase -m 1m + lock -t 2 -n 2 --interval 100ms 2>/dev/null)
	echo "$text" | grep -E '^  rate +[0-9.]+ [kMG]? ?loads/s$'
	echo "$text" | grep -E '^  wait +p50 [0-9.]+ .?s, p99 '
	echo "$text" | grep -E '^ +[0-9.]+ .?s \.\. [0-9.]+ .?s +[0-9]+  #+$'
	equal "$(chasectl stats --csv | awk -F, '{ print $5 }' | xargs)" 'workload chase lock'
	equal "$(chasectl samples | wc -l)" 7
	chasectl info | grep "kernel $(uname -r)"
}
check 'tables have units, and waits have a histogram' tables

sweep_forms() {
	json=$(chasectl sweep size=4k..32k,100000 chase $QUICK --json)
	expect '.sweep == {knob: "size", unit: "bytes", job: 0} and
		[.points[].value] == [4096, 8192, 16384, 32768, 99840] and
		all(.points[]; .stats.jobs[0].knobs.size == .value)'
	equal "$(chasectl sweep lock.threads=1..3:2 chase -m 4k + lock $QUICK --csv |
		cut -d, -f 1-3,8,9 | xargs)" \
		'knob,value,swept_job,workload,threads threads,1,1,chase,1 threads,1,1,lock,1 threads,3,1,chase,1 threads,3,1,lock,3'
	chasectl sweep kind=spin,mutex lock -n 2 --interval 100ms | grep -E '^ +mutex .* #+$'
	chasectl sweep threads=3,4,1 jitter $QUICK 2>/tmp/err
	equal "$(grep -c 'share a CPU' /tmp/err)" 1
}
check 'sweep runs each value, as JSON, CSV or a plot' sweep_forms

sweep_caches() {
	local size
	size=$(cat /sys/devices/system/cpu/cpu0/cache/index0/size) ||
		skip 'this machine tells no cache sizes'
	size=${size%K}
	chasectl sweep size=${size}k,$((2 * size))k chase $QUICK |
		grep -B 1 "L1 cache, $size KiB" | grep " ${size}k "
}
check 'a sweep of sizes marks the caches' sweep_caches

sweep_errors() {
	refused 2 "threads '0' is out of range" chasectl sweep threads=1,0 lock
	refused 2 'several jobs have the knob size' chasectl sweep size=1m chase + stream
	chasectl sweep size=4k,1t chase $QUICK --json >/tmp/out && fail 'it succeeded'
	json=$(cat /tmp/out)
	expect '[.points[].value] == [4096]'
}
check 'a sweep checks first, and keeps the points before a failure' sweep_errors

# The figures are worked out anew from the samples of the same run.
multichase() {
	local last
	chasectl multichase -a -v -c simple -t 2 -m 1048576 -s 64 -n 3 -F 1m >/tmp/out
	equal "$(grep -c 'avg=' /tmp/out)" 3
	grep -x 'total_memory = 1048576 (1.0 MiB)' /tmp/out
	last=$(xargs -n 1 </tmp/out | tail -n 1)
	json=$(chasectl samples --json)
	expect ".samples | group_by(.interval) | map(2 * 5e8 / (map(.ops) | add)) |
		add / 3 / $last - 1 | fabs < 0.001"

	taskset -c 1 chasectl multichase -N -n 2 -m 16k -F 0 >/tmp/out
	fetch_stats
	equal "$(head -n 1 /tmp/out)" "$(value '.jobs[0] |
		"timed out: \(.samples) samples, \(.stalls) stalls, \(.ops / 1000 | floor) iterations per msec"')"
	expect ".jobs[0] | .threads[0].cpu == 1 and
		(.ns_per_op.best / $(tail -n 1 /tmp/out) - 1 | fabs) < 0.001"
}
check "multichase prints that tool's figures, last word last" multichase

multichase_refusals() {
	refused 2 'not a mapped file' chasectl multichase -f /dev/zero
	refused 2 'there is no malloc' chasectl multichase -M
	refused 2 'always pinned' chasectl multichase -X
	refused 2 'executable memory' chasectl multichase -c branch
	refused 2 'more threads than the 2 CPUs' chasectl multichase -t 3
}
check 'multichase refuses the flags that mean nothing here' multichase_refusals

symbols() {
	local restrict
	equal "$(chasectl symbols /tmp/symbols | grep -c 'guestkallsyms.* -e cycles -p')" 2
	grep '^f.* kchase_chase_simple.*\[kchase\]' /tmp/symbols/kallsyms
	grep '^kchase .* 0xf' /tmp/symbols/modules
	[ "$(uname -m)" = x86_64 ] || grep '^f.* t [.]plt.\[kchase\]$' /tmp/symbols/kallsyms
	restrict=$(cat /proc/sys/kernel/kptr_restrict)
	echo 2 >/proc/sys/kernel/kptr_restrict
	chasectl symbols /tmp/symbols 2>/tmp/err && fail 'it saved zeroes'
	echo $restrict >/proc/sys/kernel/kptr_restrict
	contains "$(cat /tmp/err)" 'kernel.kptr_restrict=1'
	grep -q '^f' /tmp/symbols/kallsyms
}
check 'symbols saves real addresses, and refuses zeroed ones' symbols

strictness() {
	json='{"none": [], "one": 1}'
	expect '.one < 5 and all(.one; . + 1 == 2)'
	for filter in '.gone < 5' '5 >= .gone' '.gone + .one == 1' 'all(.none[]; false)' '.none | all'; do
		contains "$(value "$filter")" error
	done
}
check 'a check of a figure that has vanished is an error' strictness
