#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# What plan, run and doctor find before any guest has booted.

load ../lib/common

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	export KCHASE_ACCEL=tcg
}

# experiment LINE...
experiment() {
	printf '%s\n' '[experiment]' "$@" >x.ini
}

# unfit REASON LINE...
unfit() {
	experiment "${@:2}"
	run -0 "$CHASELAB" plan x.ini
	assert_contains "$output" "$1"
	assert_lacks "$output" 'Nothing is missing'
	run -1 "$CHASELAB" run x.ini -o out
	assert_contains "$output" "$1"
	[[ ! -e out ]]
}

@test "a job that cannot fit its guest is named by plan, and refused by run" {
	unfit 'needs 1 GiB, which a guest with memory = 512m' 'job = chase -m 1g'
	unfit 'needs 512 MiB' 'job = chase -m 256m + stream -m 256m'
	unfit 'cpus names CPU 2, and the guest has vcpus = 2' 'job = lock --cpus 0-7'
	unfit 'targets names CPU 4' 'job = ipi --targets 4'
	unfit 'ipi needs 2 CPUs' 'job = ipi' 'vcpus = 1'
	unfit 'has 129 threads' 'job = lock -t 129'
	unfit 'pingpong needs 3 CPUs' 'job = pingpong -t 3'
}

@test "a CPU model that QEMU refuses is found before the first repeat" {
	experiment 'job = lock' '[arm a]' '[arm b]' 'cpu = no-such-model'
	run -1 "$CHASELAB" run x.ini -o out --no-cgroups
	assert_contains "$output" 'arm b: cannot start a guest'
	assert_contains "$output" no-such-model
	[[ ! -e out ]]
}

@test "plan checks a later arm's memory_high, after an arm with another limit" {
	experiment 'job = lock' '[arm a]' 'memory_max = 1g' '[arm b]' 'memory_high = 1g'
	run -0 "$CHASELAB" plan x.ini
	assert_contains "$output" 'memory_high does nothing'
}

@test "plan --nested says which knobs it has not checked, and reads none here" {
	"$ROOT/tests/unit/support/fake-host" "$CHASELAB_HOST_ROOT" amd
	experiment 'job = lock' 'module.nosuch.thing = 1' 'module.kvm_amd.npt = N'
	run -0 "$CHASELAB" plan --nested x.ini
	assert_contains "${output#*Not checked here}" module.nosuch.thing
	assert_lacks "$output" 'Nothing is missing'
	assert_lacks "$output" reload
}

@test "plan counts the repeats of the largest experiment without listing them" {
	experiment 'job = lock' 'repeats = 10000' 'guests = 1024'
	printf '[case %d]\n' {1..64} >>x.ini
	printf '[arm %d]\n' {1..32} >>x.ini
	"$CHASELAB" plan x.ini >planned
	grep -q '20480000 of the fleet, 20971520000 of a guest' planned
	"$CHASELAB" plan x.ini --shard 2/3 >planned
	grep -q "$((3333 * 2048)) of the fleet" planned
}

@test "the Intel host's limits are refused at once, with the remedy" {
	experiment 'job = lock' 'ple_gap = 0' 'nested_cpus = 9' 'share = .'
	run -1 "$CHASELAB" run x.ini -o out --nested
	assert_contains "$output" 'let ple_window = 2m stand in'
	assert_contains "$output" 'at most 8'
	assert_contains "$output" 'cannot reach a directory'
	run -1 env PATH=/nowhere "$CHASELAB" run x.ini -o out --nested
	assert_contains "$output" 'install bochs, bochs-term'
}

@test "doctor --verify skips what the host cannot show, and says why" {
	run -0 "$CHASELAB" doctor --verify swap
	assert_contains "$output" 'skipped  swap'
	assert_contains "$output" 'cgroup v2 is not mounted'
	run -2 "$CHASELAB" doctor --verify nosuch
	assert_contains "$output" 'only: gap steal'
}

@test "a kernel that lacks something is told what to build, if it is the nested host's" {
	export CHASELAB_HOST_ROOT=$PWD/host
	mkdir -p host/sys/fs/cgroup host/run/chaselab
	echo cpu >host/sys/fs/cgroup/cgroup.controllers
	experiment 'job = lock' 'memory_max = 1g'
	run -1 "$CHASELAB" run x.ini -o out
	assert_contains "$output" 'cgroup_enable=memory, or use --nested'
	echo '{ "nested": true }' >host/run/chaselab/host.json
	run -1 "$CHASELAB" run x.ini -o out
	assert_contains "$output" 'cgroup_enable=memory, or build the kernel with CONFIG_MEMCG'
}
