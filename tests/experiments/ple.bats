#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck disable=SC2016 # the variables are jq's
# The shortest sweep that shows what a PLE window does, on the Intel host.

load ../lib/common

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	sed -e '/32k/d' -e 's/^duration.*/duration = 100ms/' \
		"$ROOT/Documentation/examples/ple-window.ini" >x.ini
	"$CHASELAB" run x.ini --set reruns=0 -o out --nested --profile </dev/null >table
	"$CHASELAB" compare --json out >compared.json
}

setup() {
	cd "$BATS_FILE_TMPDIR" || return
}

@test "a window of 4k beats one of 2m, which loses its time to preempted waiters" {
	assert_json "$(<compared.json)" '.rows | INDEX(.metric) |
		(.ops_per_s | .base == "4k" and .base_mean > 5 * .mean) and
		(.waiter_lost_pct | .base_mean < 20 and .mean > 70)'
}

@test "each arm ran with its own window, as kvm_intel has it" {
	assert_json "$(jq -s . out/repeats/*/repeat.json)" '
		map(.host.settings["module.kvm_intel.ple_window"]) == ["4096", "2097152"]'
}

@test "pause exits come from the trace, and fall with the rate" {
	assert_json "$(jq -s . out/repeats/*/profile.json)" '
		all(.pause_exits ==
			(.exits[] | select(.reason == "PAUSE_INSTRUCTION").count)) and
		.[0].pause_exits > 10 * .[1].pause_exits and
		all(.ple_window.changes == 0)'
}

@test "the slow path leads the profile of the large window" {
	assert_json "$(<out/repeats/case0-arm1-0/profile.json)" \
		'.symbols[0].name == "native_queued_spin_lock_slowpath"'
}

@test "the table says that time was counted in instructions, and tests nothing" {
	assert_contains "$(<table)" 'instruction-counted]'
	assert_json "$(<compared.json)" \
		'.rows | length > 0 and all(.instruction_clock and .p == null)'
}
