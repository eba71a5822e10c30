#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck disable=SC2016 # the variables are jq's
# Fills, hot sets and sleeping threads on nested KVM. use-instrument does the work.

load ../lib/common

setup_file() {
	in_nested_host --share "$BATS_FILE_TMPDIR" -- \
		"$BATS_TEST_DIRNAME/use-instrument" "$BATS_FILE_TMPDIR"
}

setup() {
	cd "$BATS_FILE_TMPDIR" || return
}

@test "in zram, compress:3 takes about 3 to 1, and random about 1" {
	echo "# $(<zram-compress:3) and $(<zram-random) to 1" >&3
	assert_json "$(<zram-compress:3)" '. > 2.5 and . < 3.5'
	assert_json "$(<zram-random)" '. > 0.95 and . < 1.1'
}

@test "KSM merges half of two arenas with dup:50, and none without" {
	output=$(jq -cs '.[0] as $none | map((. - $none) / 8192)' ksm-{random,dup:50,sparse})
	echo "# shares merged: $output" >&3
	assert_json "$output" '(.[1] - 0.5 | fabs) < 0.08 and (.[2] | fabs) < 0.08'
}

@test "under a limit that holds the hot set, a hot chase is several times faster" {
	run --separate-stderr -0 "$CHASELAB" compare --json hot-set
	assert_json "$output" '.rows[] | select(.metric == "ops_per_s" and .arm == "hot") |
		.mean > 3 * .base_mean'
}

@test "when the hot set moves, the rate dips and recovers" {
	# It moves every 12 samples. Part of the arena is resident, and may be next.
	assert_json "$(jq -cs '.[1:] | map(.[5])' hot-set/repeats/case0-arm2-0/samples.jsonl)" '
		. as $ops | any(12, 24, 36; . as $at | ($ops[$at:$at + 2] | min) <
			0.5 * ([($ops[$at - 6:$at] | max), ($ops[$at + 2:$at + 12] | max)] | min))'
}

@test "wake moves KVM's polls with halt_poll_ns" {
	assert_json "$(jq -s 'map(.counters.kvm)' halt-poll/repeats/case0-arm?-0/repeat.json)" '
		.[0].halt_attempted_poll == 0 and .[1].halt_attempted_poll > 100'
}

@test "wake's median is of the same order as cyclictest's" {
	output=$(awk '/^[0-9]+ [0-9]+$/ { n += $2; if (n >= 150) { print $1 * 1000; exit } }' cyclictest)
	echo "# cyclictest $output ns, wake $(jq .jobs[0].latency_ns.p50 wake.json) ns" >&3
	assert_json "$(<wake.json)" ".jobs[0].latency_ns.p50 / $output | . > 0.2 and . < 5"
}
