#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck disable=SC2016 # the variables are jq's
# Where KVM's directed yields go, with two vCPUs on one CPU.

load ../lib/common

setup_file() {
	local tracing=/sys/kernel/tracing
	cd "$BATS_FILE_TMPDIR" || return
	# The hooks trace what KVM's own function returns, apart from chaselab, and
	# print when it succeeded.
	cat >yields.ini <<END
[experiment]
repeats = 1
duration = 200ms
warmup = 20ms
interval = 100ms
nested_cpus = 1
vcpus = 2
memory = 128m
ple_window = 32k
ple_window_grow = 1
append = nopvspin
job = lock -t 2 --hold 10us --preempt-threshold 20us
before = cd $tracing && echo 256 >buffer_size_kb && echo mono >trace_clock && echo 'r:own kvm_vcpu_yield_to done=\$retval:s32' >>kprobe_events && cd events/kprobes/own && echo 'done > 0' >filter && echo 1 >enable
after = grep -o '[0-9.]*: own' $tracing/trace
END
	"$CHASELAB" run yields.ini -o out --nested --trace </dev/null
}

setup() {
	cd "$BATS_FILE_TMPDIR/out/repeats/case0-arm0-0" || return
	YIELDS=$(jq -c .yields trace.json)
}

# The two differ by the yields that were under way at the window's edges.
@test "the shares add up to KVM's own count" {
	local own
	own=$(jq -Rn --slurpfile repeat repeat.json '$repeat[0].window as $window |
		[inputs | capture("^(?<s>[0-9.]+): own").s | tonumber * 1e9 |
			select($window.start_ns <= . and . < $window.end_ns)] | length' hooks.output)
	echo "# $YIELDS, of KVM's $own" >&3
	assert_json "$YIELDS" ".holder + .next + .neither + .unknown == .total and
		.total > 100 and (.total - $own | fabs) < 0.05 * $own"
}

@test "nearly every yield reaches the vCPU that is being waited for" {
	assert_json "$YIELDS" '.holder + .next > 0.9 * .total'
}

@test "the lock's lost time is the other vCPU's, more than anything else's" {
	assert_json "$(<trace.json)" '.lost_events == 0 and .dropped_gaps == 0 and
		([.causes[:2][].detail] | sort) == ["guest 0 vCPU 0", "guest 0 vCPU 1"]'
}
