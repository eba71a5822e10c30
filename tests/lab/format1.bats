#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# A results directory of format 1, from a real run, keeps its meaning for ever.

load ../lib/common

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	cp -r "$ROOT/tests/data/format1" old
}

@test "format 1: compare reads the same figures" {
	run -0 --separate-stderr "$CHASELAB" compare --json old
	assert_json "$output" '.failures == [] and all(.summaries[]; .nested and .profiled)'
	assert_json "$output" '.summaries | map({key: "\(.case) \(.metric)", value: .mean}) |
		from_entries | [.["lock ops_per_s", "lock total_samples", "lock stalls",
			"chase ops_per_s", "chase total_samples", "chase exits"] | round] ==
		[9414, 237, 163, 253606, 455, 4860]'
	assert_json "$output" '[.profiles[].symbols[0] | .name, .module] ==
		["__pv_queued_spin_lock_slowpath", null, "kchase_chase_simple", "kchase"]'
	assert_json "$output" '.profiles[0].cross_check |
		.descheduled_pct > 0 and .in_host_pct == null'
}

@test "format 1: the report shows the stopped guest when it was stopped" {
	# The first window opened at 196.68 s; the stop was from 204.52 s, for 2 s.
	run -0 "$CHASELAB" report old -o old.html
	grep -q '<td>1</td><td>7.890</td><td>2.200</td>' old.html
	(($(grep -c 'the repeat over time' old.html) == 2))
}

@test "format 1: merge keeps all of it, and run --resume knows its experiment" {
	run -0 "$CHASELAB" merge old -o new
	diff -r old/repeats new/repeats
	run -0 "$CHASELAB" run old/experiment.ini -o new --resume --no-cgroups
	assert_contains "$output" kchase_chase_simple
	diff -r old/repeats new/repeats
}

@test "format 1: a nested, profiled run does not go on as another kind" {
	rm -r old/repeats/case1-arm0-0
	run -1 "$CHASELAB" run old/experiment.ini -o old --resume --no-cgroups
	assert_contains "$output" 'ran with --nested'
	run -1 "$CHASELAB" run old/experiment.ini -o old --resume --nested
	assert_contains "$output" 'ran with --profile'
}

@test "format 1: repeats of the Intel host do not go on in the AMD one" {
	rm -r old/repeats/case1-arm0-0
	jq '.instruction_clock = true' "$ROOT/tests/data/format1/repeats/case0-arm0-0/repeat.json" \
		>old/repeats/case0-arm0-0/repeat.json
	run -1 "$CHASELAB" run old/experiment.ini -o old --resume --nested
	assert_contains "$output" 'ran with the Intel nested host'
}
