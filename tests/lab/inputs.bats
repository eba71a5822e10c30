#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck disable=SC2016,SC2154 # other shells and jq expand; bats sets stderr
# compare and report, on results that chaselab did not make.

load ../lib/common

DATA=$ROOT/tests/data

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# rows FILE...: output is each headline's arms, counts and means.
rows() {
	run --separate-stderr -0 "$CHASELAB" compare --json "$@"
	JSON=$output
	output=$(jq -r '.summaries[] | select(.headline) | "\(.arm):\(.n):\(.mean * 100 | round / 100)"' <<<"$output" | xargs -d '\n')
	"$CHASELAB" report "$@" -o page.html 2>/dev/null
}

is() {
	[[ $output == "$1" ]] || fail "it is not $1"
}

@test "a column for each arm, and no case" {
	rows "$DATA/csv/wide.csv"
	is "base:3:30.23 patched:3:29"
	assert_contains "$stderr" "higher is assumed"
	rows "$DATA/csv/nocase.csv"
	is "base:2:30.25 new:2:29.15"
	printf 'My runs\r\n\r\nRun;base (s);new (ms)\r\n1;1,5;1400\r\n2;1,7;\r\n' >x.csv
	rows x.csv
	is "base:2:1.6 new:1:1.4"
	assert_json "$JSON" '.rows[0].better == "lower"'
}

@test "a file of numbers for each arm" {
	printf '%s\n' 1.5 2.5 >before.txt
	printf '%s\n' '# comment' 3,5 '' 4,5 >after.txt
	rows before.txt after.txt
	is "before:2:2 after:2:4"
	sed -i '1i seconds' before.txt after.txt
	rows before.txt after.txt
	assert_json "$JSON" '.rows[0] | .metric == "seconds" and .improvement_pct == -100'
	echo 1,234 >odd.txt
	run -1 "$CHASELAB" compare before.txt odd.txt
	assert_contains "$output" "odd.txt:1: '1,234' may be"
	run -1 "$CHASELAB" compare before.txt before.txt
}

@test "hyperfine's commands are arms, and across files cases" {
	cp "$DATA/output/hyperfine.json" a.json
	rows a.json
	assert_json "$(jq -s . a.json - <<<"$JSON")" '.[0].results as $theirs | .[1].rows[0] |
		.arm == "sleep 0.03" and .n == 5 and .better == "lower" and
		(.mean - $theirs[1].mean | fabs) < 1e-12 and (.base_stddev - $theirs[0].stddev | fabs) < 1e-12'
	jq '.results[0].exit_codes[0] = 1' a.json >b.json
	rows a.json b.json
	assert_json "$JSON" '.rows | map([.case, .arm, .n]) == [["sleep 0.01", "b", 4], ["sleep 0.03", "b", 5]]'
}

@test "each of chasectl's runs is a repeat, and its samples are refused" {
	"$CHASELAB" exec --memory 160m -- sh -ec '
		for size in 16k 16k 64k 64k; do
			chasectl run chase -m $size -d 300ms --interval 50ms --json >>$size.json
			chasectl stats --csv >>$size.csv
		done
		chasectl samples --csv >samples.csv
		chasectl samples --json >samples.json
		tar -c ./*.json ./*.csv' </dev/null | tar -x
	rows 16k.json 64k.json
	assert_json "$JSON" ".rows[] | select(.headline) | .n == 2 and .emulated == $(jq -s '.[0].environment.emulated' 16k.json) and
		(.base_mean / $(jq -s 'map(.jobs[0].ops_per_s) | add / 2' 16k.json) - 1 | fabs) < 1e-9"
	from_json=$output
	rows 16k.csv 64k.csv
	is "$from_json"
	for file in samples.csv samples.json; do
		run -1 "$CHASELAB" compare "$file"
		assert_contains "$output" "not repeats"
	done
	cat 16k.json 64k.json >mixed.json
	run -1 "$CHASELAB" compare mixed.json
	assert_contains "$output" "other jobs or knobs"
}
