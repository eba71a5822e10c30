#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck disable=SC2016 # the variables are jq's
# Neighbours, events and any knob, on nested KVM. disrupt does the work.

load ../lib/common

setup_file() {
	in_nested_host --memory 2g --share "$BATS_FILE_TMPDIR" -- \
		"$BATS_TEST_DIRNAME/disrupt" "$BATS_FILE_TMPDIR"
}

setup() {
	cd "$BATS_FILE_TMPDIR" || return
}

# means DIRECTORY METRIC: output is its mean in each arm.
means() {
	output=$("$CHASELAB" compare --json --metric "$2" "$1" 2>/dev/null | jq -c '.summaries | map(.mean)')
	echo "# $2: $output" >&3
	assert_json "$(jq -s . "$1"/repeats/*/repeat.json | jq 'map(.cause)')" 'all(. == null)'
}

@test "a cap on the neighbour shortens the victim's tail, and only the victim has a headline" {
	means noisy-neighbour victim.latency_p99_ns
	assert_json "$output" '.[1] < .[0]'
	run --separate-stderr -0 "$CHASELAB" compare --json noisy-neighbour
	assert_json "$output" '.rows | any(.metric == "neighbour.ops_per_s") and
		(map(select(.headline).metric) | length == 1 and all(startswith("victim.")))'
}

@test "pause 600ms is a blackout of 0.6 s" {
	# A busy machine can only add to a blackout.
	means paused 'event?.blackout_ns'
	assert_json "$output" 'length == 5 and (min / 6e8 - 1 | fabs < 0.1)'
}

@test "both migrations lose no sample, and QEMU's downtime stands beside the blackout" {
	local arm
	for arm in disruptions/repeats/case0-arm[12]-0; do
		assert_json "$(jq 'del(.host, .counters.kvm)' "$arm/repeat.json")" '.status == "ok" and .events[0].downtime_ns != null and
			.counters.exits > 0 and .counters.cpu_ns > 0'
		assert_json "$(jq -s '.[1:] | map(.[5])' "$arm/samples.jsonl")" \
			"length == 60 and add == $(jq .stats.jobs[0].ops "$arm/guest0.json")"
	done
	means disruptions event0.downtime_ns
}

@test "a migration keeps the guest's cgroup, CPUs and policy" {
	[[ $(wc -l <moved/repeats/case0-arm0-0/hooks.output) == 2 ]]
	[[ $(cut -d ' ' -f 1 moved/repeats/case0-arm0-0/hooks.output | sort -u | wc -l) == 2 ]]
	run -0 cut -d ' ' -f 2- moved/repeats/case0-arm0-0/hooks.output
	[[ ${lines[0]} == "${lines[1]}" && ${lines[0]} == *guest0/vcpu0*" 3" ]] || fail "it changed"
}

@test "balloon and reclaim lower the resident memory" {
	means disruptions resident_bytes
	assert_json "$output" '.[3] < .[0] - 1e7 and .[4] < .[0] - 5e7'
}

@test "swappiness, KSM and a scheduler feature are arms" {
	assert_contains "$(<knobs/repeats/case0-arm0-0/hooks.output)" "$(<as-found)"
	assert_contains "$(<knobs/repeats/case0-arm1-0/hooks.output)" "swappiness 7,"
	assert_contains "$(<knobs/repeats/case0-arm2-0/hooks.output)" "ksm 1,"
	assert_contains "$(<knobs/repeats/case0-arm3-0/hooks.output)" "NO_PLACE_LAG"
	diff as-found after-run
	assert_contains "$("$CHASELAB" compare --json knobs 2>/dev/null)" "the host reclaimed nothing"
}

@test "after SIGKILL, restore leaves the host as it was" {
	assert_contains "$(<after-kill)" "swappiness 7, ksm 1, NO_PLACE_LAG, pool 80"
	diff as-found after-restore
}

@test "a misspelt or refused knob is an error before the first repeat" {
	assert_contains "$(<mistake0)" "did you mean swappiness?"
	assert_contains "$(<mistake1)" "PLACE_LAG"
	assert_contains "$(<mistake2)" "the nearest is cpu.max"
	assert_contains "$(<mistake3)" "swappiness"
	assert_contains "$(<mistake4)" "before"
	assert_contains "$(<mistake5)" "cpu.weight"
	[[ $(cat mistake? | grep -c '^status 1$') == 6 && ! -e never ]]
	diff as-found after-mistakes
}
