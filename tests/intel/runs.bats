#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck disable=SC2016 # the variables are jq's
# Whole runs on the Intel host, and runs in which Bochs fails.

load ../lib/common
load ../lib/fleet

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

teardown() {
	end_lab
}

# experiment LINE...
experiment() {
	printf '%s\n' '[experiment]' 'nested_vendor = intel' 'memory = 128m' \
		'interval = 100ms' 'warmup = 10ms' "$@" >x.ini
}

bochs() {
	pgrep -P "$LAB" bochs
}

saved() {
	[[ -d out/repeats/case0-arm0-$1 ]]
}

@test "the example's rates and pause exits fall as the window grows" {
	"$CHASELAB" run "$ROOT/Documentation/examples/ple-window.ini" -o out \
		--nested --profile </dev/null
	assert_json "$("$CHASELAB" compare --json out)" '
		def falls: length == 3 and .[0] > 2 * .[1] and .[1] > 2 * .[2];
		([.summaries[] | select(.metric == "ops_per_s").mean] | falls) and
		([.profiles[].pause_exits.per_s] | falls)'
}

@test "another host kernel boots with two CPUs, and swaps under a memory limit" {
	experiment 'repeats = 1' 'host_kernel = 6.1' 'nested_cpus = 2' 'vcpus = 1' \
		'duration = 100ms' 'job = chase -m 8m' 'swap = zram:128m' \
		'memory_high = 100m'
	"$CHASELAB" run x.ini -o out --nested </dev/null
	assert_json "$(<out/repeats/case0-arm0-0/repeat.json)" '
		.status == "ok" and .host.cpus == 2 and
		(.host.kernel | startswith("6.1.")) and
		(.host.settings.swap | test("zram"))'
}

@test "a Bochs that dies or hangs fails its repeat, and none outlives chaselab" {
	local last
	experiment 'repeats = 5' 'nested_cpus = 1' 'vcpus = 1' 'job = lock' \
		'duration = 100ms'
	"$CHASELAB" run x.ini -o out --nested --grace 1m </dev/null 2>log 3>&- &
	LAB=$!
	wait_until 900 saved 0
	kill -KILL "$(bochs)"
	wait_until 900 saved 2
	kill -STOP "$(bochs)"
	wait_until 900 saved 3
	last=$(wait_until 60 bochs)
	kill -KILL "$LAB"
	wait_until 30 gone "$last"
	assert_json "$(jq -s . out/repeats/case0-arm0-[0-3]/repeat.json)" '
		map(.cause) | .[0] == null and (.[1] | test("Bochs was killed")) and
			.[2] == null and (.[3] | test("stopped answering"))'
}
