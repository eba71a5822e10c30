# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=dash disable=SC2016,SC2086
# Bad input is refused with the knob and its limit, and changes nothing.
# shellcheck source=tests/guest/lib.sh
. ./lib.sh

# Each test starts with results, and must leave them as they were.
remember() {
	chasectl run chase -m 1m $QUICK >/dev/null
	cat $D/stats $D/samples $D/chase/size >/tmp/before
}
unchanged() {
	cat $D/stats $D/samples $D/chase/size | cmp - /tmp/before
	grep -x 'oom_kill 0' /proc/vmstat
}

by_debugfs() {
	remember
	refused_write chase/size 0 "size '0' is out of range: it must be a size from 8 to 8t"
	refused_write chase/size 17179869184g "size '17179869184g' is out of range"
	refused_write chase/size lots "size 'lots' is not valid"
	refused_write lock/threads 4294967297 'from 1 to 1024'
	refused_write lock/hold 200 'in ns, us, ms, s, m or h'
	refused_write lock/kind fancy 'one of irqsave, spin, ticket'
	refused_write control begin 'start JOBS, go, stop or wait'
	refused_write control start 'unknown workload'
	refused_write control 'start chase,sise=1m' "no knob 'sise'; it has threads"
	refused_write control 'start chase,threads=0' 'from 1 to 1024'
	refused_write control 'start chase,size=1t' 'size 1t needs'
	refused_write control 'start lock,threads=2,hold=51ms' '50ms with 2 threads'
	refused_write control 'start lock,threads=600+lock,threads=600' 'the limit is 1024'
	refused_write control 'start chase+run,intervals=1,duration=1s' 'give one'
	unchanged
}
check 'debugfs refuses bad input' by_debugfs

by_chasectl() {
	remember
	refused 2 "intervals '0' is out of range" chasectl run chase -n 0
	refused 2 "unknown workload 'chaise'" chasectl run chaise
	refused 2 "hold '1s' is out of range" chasectl run lock --hold 1s
	refused 2 'stride 8 is too small: it must be at least 16' chasectl run chase -t 2 -s 8
	refused 1 'cpus names CPU 7, which is not online: the online CPUs are 0-1' \
		chasectl run chase --cpus 7
	refused 1 'nodes names node 5' chasectl run chase --nodes 5
	refused 1 'size 4097m needs 4' chasectl run chase -m 4097m
	grep -E 'needs (4114|4626) MiB of memory, and the limit is' /tmp/err # with KASAN's shadow
	refused 1 'size 600m needs' chasectl run chase -m 600m + stream -m 600m
	refused 1 'keep 16777216 with 8 threads needs' chasectl start jitter -t 8 --keep 16777216
	refused 1 'besides the sender' chasectl run ipi --cpus 0 --targets 0
	refused 1 'two threads on CPU 1' chasectl run pingpong -t 3
	unchanged
}
check 'chasectl refuses bad input' by_chasectl

second_start() {
	local run
	chasectl start jitter --interval 50ms
	run=$(field status run_id)
	refused 1 "run $run is still running, and the limit is one run at a time" chasectl start lock
	refused_write control 'start lock' 'stop it first'
	refused 1 'the state is running' chasectl go
	equal "$(field status run_id) $(field status state)" "$run running"
}
check 'a second start leaves the first run alone' second_start
