#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs that end badly, on a host whose knobs and cgroups are real.

load ../lib/common

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

@test "a guest that the OOM killer takes fails its repeat, with that cause" {
	printf '%s\n' '[experiment]' 'repeats = 1' 'vcpus = 1' 'memory = 256m' \
		'job = chase -m 64m' 'memory_max = 32m' >x.ini
	run "$CHASELAB" run x.ini -o out --nested </dev/null
	assert_status 1
	assert_json "$(<out/repeats/case0-arm0-0/repeat.json)" \
		'.status == "failed" and (.cause | test("guest 0 .*OOM killer"))'
}

@test "killed at any stage, chaselab leaves nothing that restore does not undo" {
	"$CHASELAB" kernel >/dev/null
	run in_nested_host -- "$BATS_TEST_DIRNAME/kill-stages"
	assert_status 0
	[[ $(grep -c '^clean after' <<<"$output") == 4 ]] || fail 'stages are missing'
}
