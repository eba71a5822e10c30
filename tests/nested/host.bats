#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck disable=SC2016,SC2154 # the host's shell expands; bats sets stderr
# run --nested from the outside.

load ../lib/common
load ../lib/fleet

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

teardown() {
	end_lab
}

@test "two host kernels compare as two arms, with a share and a user's program" {
	mkdir 'a, b'
	echo 21 >'a, b/in'
	printf '#!/bin/sh\necho $(($(cat /share/in) * 2)) | tee -a /share/out\n' >twice
	chmod +x twice
	printf '%s\n' '[experiment]' 'repeats = 1' 'reruns = 0' 'vcpus = 1' 'memory = 192m' \
		'share = a, b' 'command = ./twice' 'metric = (\d+)' \
		'better = higher' 'swap = zram:64m' \
		'[arm old]' 'host_kernel = 6.1' '[arm new]' 'host_kernel = 6.12' >x.ini
	run --separate-stderr "$CHASELAB" run x.ini -o out --nested </dev/null
	assert_status 0
	assert_contains "$output" nested
	assert_json "$(jq -s . out/repeats/*/repeat.json)" '
		map(.host.kernel | split(".")[:2] | join(".")) == ["6.1", "6.12"] and
		all(.nested and (.emulated | not) and .counters.kvm.exits > 0)'
	[[ $(jq -r .host.qemu out/repeats/*/repeat.json | uniq) == \
		"$(qemu-system-x86_64 --version | awk 'NR == 1 { print $4 }')" ]]
	assert_json "$(jq -s . out/repeats/*/guest0.json)" '.[0].kernel == .[1].kernel'
	assert_json "$("$CHASELAB" compare --json out)" \
		'.rows[0] | .arm == "new" and .mean == 42 and .base_mean == 42'
	[[ $(sort -u 'a, b/out') == 42 ]]
}

@test "guests stay off the emulator's first CPU, which results do not count" {
	mkdir bin share
	cat >bin/qemu-system-x86_64 <<-EOF
		#!/bin/sh
		case "\$*" in *microvm*)
			grep Cpus_allowed_list /proc/self/status >>"$PWD/share/cpus"
		esac
		exec $(command -v qemu-system-x86_64) "\$@"
	EOF
	chmod +x bin/qemu-system-x86_64
	printf '%s\n' '[experiment]' 'repeats = 1' 'vcpus = 1' 'memory = 192m' \
		'share = share' 'warmup = 0s' 'duration = 500ms' 'job = lock' \
		'[case all]' '[case first]' 'host_cpus = 0' >x.ini
	PATH=$PWD/bin:$PATH "$CHASELAB" run x.ini -o out --nested </dev/null
	[[ $(cut -f 2 share/cpus | uniq | xargs) == '1-2 1' ]] || fail "$(<share/cpus)"
	assert_json "$(jq -s . out/repeats/*/repeat.json)" 'map(.host.cpus) == [2, 2]'
}

@test "other work on this machine shows in a nested repeat" {
	local cpu
	cpu=$(first_cpu)
	printf '%s\n' '[experiment]' 'repeats = 1' 'vcpus = 1' 'memory = 192m' \
		'nested_cpus = 1' 'duration = 5s' 'interval = 100ms' 'job = lock' >x.ini
	taskset -c "$cpu" "$CHASELAB" run x.ini -o out --nested </dev/null 3>&- &
	LAB=$!
	wait_until 900 measuring_or_gone out
	start_hog "$cpu"
	wait_until 600 test -e out/repeats/case0-arm0-0
	end_hog
	wait "$LAB"
	assert_json "$(<out/repeats/case0-arm0-0/repeat.json)" '
		.counters.foreign_cpu_ns > 1e9 and
		any(.warning_details[]; .code == "busy_host" and .size > 0.2)'
}

in_a_repeat() {
	compgen -G 'out/repeats/*.partial' >/dev/null
}

booted_again() {
	[[ $(qemus) && $(qemus) != "$1" ]]
}

@test "a host that dies fails its repeat; SIGKILL leaves no process behind" {
	local first children
	printf '%s\n' '[experiment]' 'memory = 192m' 'job = lock' >x.ini
	"$CHASELAB" run x.ini -o out --nested </dev/null 3>&- &
	LAB=$!
	wait_until 600 in_a_repeat
	first=$(qemus)
	kill -KILL "$first"
	wait_until 600 booted_again "$first"
	assert_json "$(<out/repeats/case0-arm0-0/repeat.json)" \
		'.status == "failed" and (.cause | test("nested host failed"))'
	mapfile -t children < <(pgrep -P "$LAB")
	((${#children[@]} == 3))
	kill -KILL "$LAB"
	wait_until 60 gone "${children[@]}"
}

@test "an idle VM keeps the host from patching its scheduler for each guest" {
	# Only a reload ends it, and not the question whether one could be done.
	printf '%s\n' '[experiment]' 'job = lock' 'module.kvm_amd.nested = 0' >x.ini
	run -0 "$CHASELAB" exec --nested --timeout 10m -- sh -ec '
		"$0" plan x.ini
		ls -l /proc/$(pgrep -x chaselab-keeper)/fd' "$CHASELAB" </dev/null
	assert_lacks "$output" 'stop every VM'
	assert_contains "$output" kvm-vcpu
}

@test "a profiled run with a memory limit patches only modules, and only while no guest runs" {
	printf '%s\n' '[experiment]' 'repeats = 1' 'vcpus = 1' 'memory = 192m' \
		'warmup = 0s' 'duration = 500ms' 'job = lock' 'swap = zram:64m' \
		'memory_max = 400m' >x.ini
	# Turning schedstats on patches the scheduler, and so tests the probe.
	run -0 --separate-stderr in_nested_host -- sh -ec '
		t=/sys/kernel/tracing
		# Naming tasks hooks into the scheduler, until any instance turns it off.
		echo norecord-cmd >$t/trace_options
		# A batch is sorted, and starts with its first offset from _stext.
		for name in poke core; do
			echo "p:$name text_poke_bp_batch at=+0(\$arg1):s32" >>$t/kprobe_events
		done
		# The text is under 32 MiB, and modules lie beyond the whole image.
		echo "at < 33554432" >$t/events/kprobes/core/filter
		echo 16384 >$t/buffer_size_kb
		echo poke core kvm_userspace_exit >$t/set_event
		seen() { grep -oE "(poke|core|kvm_userspace_exit):" $t/trace | uniq | xargs; }
		: >$t/trace
		"$0" run x.ini -o out --profile >&2
		seen
		: >$t/trace
		echo 1 >/proc/sys/kernel/sched_schedstats
		seen' "$CHASELAB"
	[[ ${lines[0]} == 'poke: kvm_userspace_exit: poke:' && ${lines[1]} == *core:* ]] || fail "$output"
}

@test "neither the host's kernel nor a guest's uses a broken CMPXCHG16B" {
	local uses='grep -qw cx16 /proc/cpuinfo && echo used || echo unused'
	cc -O2 -mno-red-zone -o cmpxchg16b "$ROOT/tests/lab/cmpxchg16b.c"
	run -0 --separate-stderr in_nested_host -- sh -ec '
		./cmpxchg16b
		sh -c "$1"
		"$0" exec --vcpus 1 --memory 192m --no-load -- sh -c "$1"' \
		"$CHASELAB" "$uses"
	[[ ${lines[*]} =~ ^(broken unused unused|sound used used)$ ]] || fail "$output"
}

@test "not even root in the nested host can change a file outside" {
	echo original >file
	run "$CHASELAB" exec --nested --timeout 10m -- sh -ec '
		echo changed >file
		cat file
		chroot /proc/1/root /bin/sh -c "
			mount -o remount,rw /run/root/lower &&
			echo changed >/run/root/lower$PWD/file"' </dev/null
	assert_contains "$output" changed
	assert_contains "$output" 'Read-only file system'
	[[ $(<file) == original ]]
}
