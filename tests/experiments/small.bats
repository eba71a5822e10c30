#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck disable=SC2016 # the variables are jq's
# The small forms of both experiments, on nested KVM.

load ../lib/common

EXAMPLES=$ROOT/Documentation/examples

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# compared FILE: runs it, and sets output to the comparison.
compared() {
	"$CHASELAB" run "$1" -o out --nested </dev/null
	output=$("$CHASELAB" compare --json out)
}

@test "pv spinlocks beat nopvspin at 2x, which loses its time to preemption" {
	compared "$EXAMPLES/ple-small.ini"
	assert_json "$output" '.rows | INDEX(.metric) |
		(.ops_per_s | .significant and .mean > 2 * .base_mean) and
		.holder_lost_pct.base_mean + .waiter_lost_pct.base_mean > 50'
	assert_json "$(jq -s . out/repeats/case0-arm?-0/guest0.json)" '
		map(.stats.environment.lock_mode) == ["native", "pv"] and
		all(.counters.exits > 0 and .counters.run_delay_ns > 0)'
}

@test "a memory limit cuts the chase rate, with swap-ins, under either LRU" {
	sed 's/^repeats.*/repeats = 1/' "$EXAMPLES/memory-pressure-small.ini" >x.ini
	compared x.ini
	assert_json "$output" '.rows | INDEX(.case + " " + .metric) as $row |
		["base_mean", "mean"] | all(. as $arm |
		$row["free ops_per_s"][$arm] > 3 * $row["limited ops_per_s"][$arm] and
		$row["limited swap_ins"][$arm] > 100 + $row["free swap_ins"][$arm])'
	assert_json "$(jq -s . out/repeats/case1-arm?-0/repeat.json)" \
		'map(.host.settings.lru_gen | endswith("0")) == [true, false]'
}
