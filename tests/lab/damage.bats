#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Results with events and counters, whole and with parts missing.

load ../lib/common
load ../lib/results

# An event at 2.2 s, and a counter that rises by just 5% and 10.
setup() {
	cd "$BATS_TEST_TMPDIR" || return
	make_results r a=1000 b=1000 --intervals 60
	edit_json '.events = [{event: 0, text: "reclaim",
		start_ns: (.window.start_ns + 2.2e9), end_ns: (.window.start_ns + 2.3e9)}]' \
		r/repeats/*/repeat.json
	for repeat in r/repeats/*; do
		echo "{\"vmstat.pgfault\": $((200 + ${repeat: -3:1} * 10))}" >"$repeat/counters.json"
	done
}

compare() {
	run --separate-stderr -0 "$CHASELAB" compare --json "$@" r
}

# slow_down FIRST LAST: those intervals of arm b get a tenth of the work.
slow_down() {
	local file
	for file in r/repeats/case0-arm1-*/samples.jsonl; do
		jq -c "if .[1] >= $1 and .[1] <= $2 then .[5] = 100 else . end" "$file" >new
		mv new "$file"
	done
}

@test "recovery counts a collapse that sets in after the event, and no later one" {
	slow_down 40 59
	compare --metric event0.recovery_ns
	assert_json "$output" '.rows[0].mean == 0'
	slow_down 5 9
	compare --metric event0.recovery_ns
	assert_json "$output" '.rows[0] | .base_mean == 0 and (.mean / 2.8e9 - 1 | fabs) < 1e-3'
}

@test "a counter that moves by 5% and by 10 is a lead" {
	compare
	assert_json "$output" '.leads | map(.metric) == ["vmstat.pgfault"]'
}

@test "torn samples or counters fail their repeat, and missing ones do not" {
	truncate -s -9 r/repeats/case0-arm0-0/samples.jsonl r/repeats/case0-arm1-1/counters.json
	rm r/repeats/case0-arm1-2/{counters.json,samples.jsonl}
	compare --metric vmstat.pgfault
	assert_json "$output" '.failures | length == 2 and
		(.[0].cause | test("samples.jsonl")) and (.[1].cause | test("counters.json"))'
	assert_json "$output" '.warnings | index("b: vmstat.pgfault is from 1 of 2 repeats")'
}

@test "repeats that the index has no place for are warned of" {
	edit_json '.cells[].repeats = 2' r/results.json
	compare
	assert_json "$output" '.warning_details | any(.code == "stray_repeats" and (.text | test(" 2 repeats")))'
}

@test "a gate does not pass on the repeats that survived" {
	run -0 "$CHASELAB" compare --fail-on-regression 5 r
	for arm in 0 1; do
		make_results $arm a=1000 b=1000 --fail case0-arm$arm-1
		run -1 "$CHASELAB" compare --fail-on-regression 5 $arm
		assert_contains "$output" "1 of the 3 repeats of"
	done
	printf '%s\n' arm,value a,{100,101,n/a} b,{100,101,102} >x.csv
	run -1 "$CHASELAB" compare --fail-on-regression 5 --better higher x.csv
}

@test "a gate needs a sure regression even where there is no interval" {
	printf '%s\n' 'round,a (s),b (s)' 1,0,10 2,100,104 3,50,57 4,70,73 >x.csv
	run -4 "$CHASELAB" compare --fail-on-regression 5 x.csv
	assert_contains "$output" unbounded
	run -3 "$CHASELAB" compare --fail-on-regression 0.1 x.csv
	printf '%s\n' 'a (s),b (s)' 0,7 0,7 >x.csv
	run -3 "$CHASELAB" compare --fail-on-regression 5 x.csv
}
