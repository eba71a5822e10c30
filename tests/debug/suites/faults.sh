# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=dash
# Each allocation and each thread's creation fails in turn, in a load and in a
# start. The scan for leaks at the end of the boot covers all of them.
# shellcheck source=tests/debug/helpers.sh
. /bin/helpers.sh

SLAB=/sys/kernel/debug/failslab
PAGES=/sys/kernel/debug/fail_page_alloc
PLENTY=1000000

# aim FAULT START END: only code with these addresses on its stack is hit.
aim() {
	echo 0 >"$1/verbose"
	echo N >"$1/ignore-gfp-wait"
	echo 32 >"$1/stacktrace-depth"
	echo "$2" >"$1/require-start"
	echo "$3" >"$1/require-end"
}

aim_at_module() {
	local size start
	read -r _ size _ _ _ start _ </proc/modules
	aim "$1" "$start" "$(printf 0x%x $((start + size)))"
}

aim_at_function() {
	# shellcheck disable=SC2046 # Its address, and that of what follows it.
	aim "$1" $(grep -m1 -A1 " [tT] $2\$" /proc/kallsyms | sed 's/ .*//; s/^/0x/')
}

# fired TIMES: a slab allocation has failed since the count was set to TIMES.
fired() {
	local left
	read -r left <$SLAB/times
	[ "$left" != "$1" ]
}

# A filter that matched nothing must not pass for a success.
took_steps() {
	[ "$1" -ge "$2" ] || fail "only $1 steps"
	echo "# $1 steps" >&7
}

# The run was refused or failed, with a reason, or it made do without.
ended_cleanly() {
	local reason=''
	read -r reason <$D/error || true
	[ -n "$reason" ] || status_has state=done ||
		{ status_has state=failed && status_has 'reason="'; } ||
		fail "a fault left no reason: $line"
}

# with_fault FAULT COMMAND...: the caller judges by what COMMAND leaves.
with_fault() {
	local fault="$1"
	shift
	echo 100 >"$fault/probability"
	"$@" || true
	echo 0 >"$fault/probability"
}

# arm_slab N: the Nth allocation from now fails. fail-nth counts those of one
# task, and a run has several, so this uses the interval. Its counter cannot be
# reset, and is known only just after a fault, when it equals the interval.
arm_slab() {
	local counted
	read -r counted <$SLAB/interval
	echo $((counted + $1)) >$SLAB/interval
	echo 1 >$SLAB/times
}

use_up_fault() {
	until fired 1; do
		with_fault $SLAB control stop
	done
}

# slab_ladder COMMAND JUDGE
slab_ladder() {
	local step=1
	aim_at_module $SLAB
	arm_slab 1
	use_up_fault
	while arm_slab $step; do
		with_fault $SLAB "$1" "$job"
		fired 1 || break
		"$2"
		still_works
		step=$((step + 1))
	done
	use_up_fault
	took_steps $step 10
}

small_allocations() {
	slab_ladder run_briefly ended_cleanly
}

# With a budget that grows by a page, each allocation is in turn the first to
# be refused, and so is the vmalloc() that it falls back on.
page_allocations() {
	local budget=1 reason=''
	aim_at_module $PAGES
	echo 0 >$PAGES/min-order
	echo N >$PAGES/ignore-gfp-highmem
	echo -1 >$PAGES/times
	while echo $budget >$PAGES/space; do
		with_fault $PAGES run_briefly "$job"
		read -r reason <$D/error || true
		if [ -z "$reason" ] && status_has state=done; then
			break
		fi
		ended_cleanly
		still_works
		budget=$((budget + 1))
	done
	took_steps $budget 5
}

run_chasectl() {
	answer=0
	chasectl run "$1" -m 64k -n 2 --interval 1ms --json >/tmp/out 2>/tmp/err ||
		answer=$?
}

answered_cleanly() {
	case $answer in
	0) grep -q '"state":"done"' /tmp/out ;;
	1) [ -s /tmp/err ] ;;
	*) false ;;
	esac || fail "status $answer: $(cat /tmp/out /tmp/err)"
}

under_chasectl() {
	job=chase
	slab_ladder run_chasectl answered_cleanly
}

# kthreadd, which is process 2, makes every thread.
threads() {
	local step=0
	aim_at_function $SLAB kthreadd
	while echo $PLENTY >$SLAB/times; do
		step=$((step + 1))
		echo $step >/proc/2/fail-nth
		run_briefly lock,threads=2 || true
		echo 0 >/proc/2/fail-nth
		fired $PLENTY || break
		ended_cleanly
		still_works
	done
	took_steps $step 10
}

load() {
	local step=0
	rmmod kchase
	aim_at_function $SLAB do_one_initcall
	# fail-nth counts pages too, and a fault there would pass for the end.
	aim $PAGES 1 1
	while echo $PLENTY >$SLAB/times; do
		step=$((step + 1))
		# shellcheck disable=SC2016 # The inner shell expands it.
		if sh -c 'echo $0 >/proc/self/fail-nth
			exec insmod /kchase.ko start=jitter' $step 2>/tmp/err; then
			still_works
			rmmod kchase
		elif [ -e $D ] || [ ! -s /tmp/err ]; then
			fail "step $step: $(cat /tmp/err; ls $D)"
		fi
		fired $PLENTY || break
	done
	insmod /kchase.ko
	still_works
	took_steps $step 50
}

for job in chase,size=64k,threads=2,verify=on,flush=16k lock,threads=2,locks=2 \
	ipi mmap,size=8k stream,size=64k,kind=triad pingpong jitter wake,kind=ipi; do
	check "each small allocation fails in turn: $job" small_allocations
	check "each allocation of pages fails in turn: $job" page_allocations
done
check 'each allocation fails in turn under chasectl' under_chasectl
check "each thread's creation fails in turn" threads
check 'each allocation of a load fails in turn' load
