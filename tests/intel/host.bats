#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# kvm_intel's parameters, in one boot of the Intel host. reload does the work.

load ../lib/common

setup_file() {
	in_nested_host --vendor intel -- \
		sh -c "$(<"$BATS_TEST_DIRNAME/reload")" | tar -x -C "$BATS_FILE_TMPDIR"
}

setup() {
	cd "$BATS_FILE_TMPDIR" || return
}

@test "after a run, kvm_intel has its first parameters" {
	assert_contains "$(<before)" ple_gap:100
	diff before after-run
}

@test "after SIGKILL and restore, it has them too" {
	assert_contains "$(<killed)" ple_window:8192
	assert_contains "$(<killed)" ple_gap:100
	diff before restored
}

@test "a window that may grow is seen to change" {
	assert_json "$(<profile.json)" \
		'.ple_window | .changes > 0 and .min == 8192 and .max > .min'
}

@test "doctor --verify sees every truth, in one nested host or the other" {
	run -0 "$CHASELAB" doctor --verify --nested </dev/null
	assert_contains "$output" '9 passed, 0 failed, 1 skipped'
	assert_contains "$output" '1 passed, 0 failed, 0 skipped'
}
