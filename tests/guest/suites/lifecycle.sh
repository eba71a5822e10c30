# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=dash disable=SC2016,SC2086
# Stopping and unloading, in every state.
# shellcheck source=tests/guest/lib.sh
. ./lib.sh

stops_as() {
	promptly stop_by_debugfs
	equal "$(field status state) $(field status lingering)" "$1 false"
}

stop_in_each_state() {
	chasectl start chase -m 16m --paused
	stops_as stopped
	chasectl start chase -m 16m --warmup 1h
	stops_as stopped
	fetch_stats
	expect '.elapsed_ns == 0 and .jobs[0].ops_per_s == null'
	chasectl start chase -m 16m --interval 1h --warmup 0
	stops_as stopped
	chasectl run chase -m 16m --linger $QUICK
	stops_as 'done'
}
check 'stop is prompt when ready, warming up, running and lingering' stop_in_each_state

stop_slow_work() {
	local job
	for job in 'chase -m 16m --batch 4000000000' 'lock -t 2 -c ticket --hold 50ms' \
		'lock -t 8 --think 1s' 'lock -t 16 -c mutex --hold 6ms' \
		'mmap -t 2 -m 32m' 'stream -m 1m --delay 1s' pingpong; do
		chasectl start $job --warmup 0 --interval 50ms
		eventually has_intervals 1
		stops_as stopped
	done
}
check 'stop is prompt however slow the work' stop_slow_work

stop_a_crowd() {
	refused 1 'put 512 threads on CPU 0, and the limit is 64' \
		chasectl run lock -t 1024 -c mutex --keep 1
	refused 1 'put 65 threads on CPU 1' chasectl run jitter -t 64 --cpus 1 + lock --cpus 1
	chasectl start lock -t 128 -c mutex -n 1000
	eventually has_intervals 1
	stops_as stopped
}
check 'a crowd of threads stops promptly, and a larger one is refused' stop_a_crowd

under_way() {
	local percent
	percent=$(field status setup_percent)
	[ "$percent" -gt 0 ]
}
stop_in_setup() {
	echo 'start chase,size=256m,stride=8,tlb_locality=256m' >$D/control
	eventually under_way
	state_is preparing
	stops_as stopped
}
check 'set-up shows its progress, and can be stopped' stop_in_setup

free_kib() {
	awk '/^MemFree/ { print $2 }' /proc/meminfo
}
unload() {
	local before job
	before=$(free_kib)
	for job in chase,size=256m,stride=8 chase,size=64m+run,paused=1 \
		lock,threads=2+mmap+ipi+pingpong; do
		echo "start $job" >$D/control
		case $job in
		*stride*) eventually under_way ;;
		*paused*) eventually state_is ready ;;
		*) eventually state_is running ;;
		esac
		rmmod kchase
		[ ! -e $D ] || fail 'debugfs stayed'
		eventually no_tasks_named kchase
		insmod /kchase.ko
	done
	# An instrumented kernel holds freed memory back for a while.
	[ "$SLOW" != 1 ] || [ $((before - $(free_kib))) -lt 49152 ] ||
		fail "$((before - $(free_kib))) KiB less are free"
}
check 'rmmod is clean during set-up and during a run' unload

interrupt() {
	local signal
	for signal in INT TERM; do
		chasectl run chase -m 1m -d 1h --interval 50ms --json >/tmp/out &
		eventually state_is running
		eventually has_intervals 2
		kill -$signal $!
		wait $!
		json=$(cat /tmp/out)
		expect '.state == "stopped" and .jobs[0].ops > 0 and .intervals >= 2'
	done
}
check 'Ctrl-C stops the run, and prints what there is' interrupt
