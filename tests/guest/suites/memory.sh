# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=dash disable=SC2016,SC2086
# guest: --append=clocksource=jiffies --append=nohz=off --append=highres=off --append=kernelcore=256m
# What is admitted fits. This guest has little memory for the kernel.
# shellcheck source=tests/guest/lib.sh
. ./lib.sh

# share BYTES: how many times they fit into what is on offer.
share() {
	json=$(chasectl info --json)
	value ".available_bytes / $1 | floor"
}

# most_that_fit COMMAND N: lowers N from too many, and the first start must work.
most_that_fit() {
	local count="$2"

	until "$1" $count 2>/tmp/err; do
		contains "$(cat /tmp/err)" 'and the limit is'
		count=$((count - 1))
	done
	[ $count -lt "$2" ] || fail "$2 were admitted"
	[ $count -gt $(($2 * 2 / 5)) ] || fail "only $count of $2 were admitted"
	state_is ready
	grep -x 'oom_kill 0' /proc/vmstat
}

rings() {
	chasectl start lock -t "$1" --paused
}

# A ring is 2.5 MiB, which kmalloc() would round up to 4.
many_threads() {
	most_that_fit rings $(($(share 2621440) + 2))
}
check 'as many threads as are admitted get their samples' many_threads

old_results() {
	local keep

	keep=$(($(share 32) * 6 / 10))
	chasectl start jitter --interval 1ms --keep $keep
	chasectl stop
	chasectl start jitter --interval 1ms --keep $keep
	chasectl stop
	measure chase -m $((keep * 32)) -s 1m -T 1m --nodes 0 $QUICK
	grep -x 'oom_kill 0' /proc/vmstat
}
check 'the memory of the last results is free for the next run' old_results

# An open file keeps the run alive, as a netlink dump that is never read does.
stalled_reader() {
	local keep

	keep=$(($(share 32) * 6 / 10))
	chasectl start jitter --interval 1ms --keep $keep --warmup 0
	eventually has_intervals 1
	chasectl stop
	exec 5<$D/samples
	measure chase -m $((keep * 32)) -s 1m -T 1m $QUICK
	refused 1 'Stale file handle' cat <&5
	exec 5<$D/samples
	measure jitter $QUICK
	equal "$(wc -l <&5)" 1
}
check 'a reader loses an old run only to one that needs its memory, and is told' stalled_reader
