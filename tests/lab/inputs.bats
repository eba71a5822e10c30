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
	assert_json "$JSON" '.verdict == "changed"'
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
	sed -i '1i build (s)' before.txt after.txt
	rows before.txt after.txt
	assert_json "$JSON" '.rows[0] | .metric == "build" and .improvement_pct == -100'
	echo 1,234 >odd.txt
	run -1 "$CHASELAB" compare before.txt odd.txt
	assert_contains "$output" "odd.txt:1: '1,234' may be"
	run -1 "$CHASELAB" compare before.txt before.txt
}

@test "columns are not glued into one number" {
	printf '%s\n' '1 512' '2 498' >x.txt
	run -1 "$CHASELAB" compare x.txt
	assert_contains "$output" "x.txt:1: '1 512' is not clearly one number"
	printf '%s\n' base,16384 30,29 31,28 >x.csv
	run -1 "$CHASELAB" compare x.csv
	assert_contains "$output" "headings that are not numbers"
	sed -i s/base/4096/ x.csv
	run -1 "$CHASELAB" compare x.csv
	assert_contains "$output" "headings that are not numbers"
}

@test "no column or row of a wide file is lost without a word" {
	printf '%s\n' host,guest,nested 100,90,50 '#101,91,51' 102,92,52 >x.csv
	rows x.csv
	is "host:2:101 guest:2:91 nested:2:51"
	assert_json "$JSON" '[.warning_details[].code] == ["skipped_rows"]'
	printf '%s\n' base,patched,trial 100,101,50 101,99,51 99,100,49 >x.csv
	run -3 "$CHASELAB" compare --better higher --fail-on-regression 5 x.csv
	assert_contains "$output" "regression: trial is"
	printf '%s\n' trial,base,patched 1,100,101 2,101,99 3,99,100 >x.csv
	rows x.csv
	is "base:3:100 patched:3:100"
	sed -i 's/^[123]/&.0/' x.csv
	rows x.csv
	is "base:3:100 patched:3:100"
	printf '%s\n' base,new s,ms 1.5,1400 1.6,1410 >x.csv
	run -1 "$CHASELAB" compare x.csv
	assert_contains "$output" "headed by a unit"
	printf '%s\n' 'base (s),new (s)' n/a,- 10,20 12,22 >x.csv
	rows x.csv
	is "base:2:11 new:2:21"
	printf '%s\n' 'My title' none,na 1,2 3,4 >x.csv
	rows x.csv
	is "none:2:2 na:2:3"
}

@test "an index is no arm, however the sheet was sorted or joined" {
	local index
	for index in '2 3 1 4' '1 2 1 2' '0 1 2 3'; do
		paste -d, <(xargs -n 1 <<<"# $index") <(printf '%s\n' base,new 100,80 101,81 102,79 101,80) >x.csv
		rows x.csv
		is "base:4:101 new:4:80"
	done
	echo ,101,80 >>x.csv
	run -1 "$CHASELAB" compare x.csv
	assert_contains "$output" "remove rows of totals"
	for index in '1 1 2 2' '64 32 16 8'; do
		paste -d, <(xargs -n 1 <<<"threads $index") <(printf '%s\n' base,new 100,80 101,81 202,179 201,180) >x.csv
		run -1 "$CHASELAB" compare x.csv
		assert_contains "$output" "may be a sweep"
	done
}

@test "an arm that failed does not vanish" {
	local cell
	for cell in FAIL '#DIV/0!' '12 ms' 1:02.50 ''; do
		printf '%s\n' base,new,other 10.{1,2,3},"$cell",10.2 >x.csv
		run -1 "$CHASELAB" compare x.csv
		assert_contains "$output" "the column 'new' has no plain number"
	done
	printf '%s\n' date,base,new,note 2027-01-0{1,2},10.1,10.2, 2027-01-03,10.2,10.3,warm >x.csv
	rows x.csv
	is "base:3:10.13 new:3:10.23"
	printf '%s\n' 10.1 10.2 10.0 >a.txt
	printf '%s\n' 10.1 '#N/A' 10.0 >b.txt
	rows a.txt b.txt
	assert_json "$JSON" '.verdict == "unjudged"'
	echo '#DIV/0!' >>b.txt
	run -1 "$CHASELAB" compare a.txt b.txt
}

@test "a mark for thousands in one file is not a decimal one beside another" {
	printf '%s\n' 1.010 1.020 1.015 >a.txt
	printf '%s\n' 990 985 995 >b.txt
	run -1 "$CHASELAB" compare a.txt b.txt
	assert_contains "$output" "may be 1015"
	run -1 "$CHASELAB" compare b.txt a.txt
	echo 0.998 >>a.txt
	run -0 "$CHASELAB" compare a.txt b.txt
}

@test "a table that is no list of repeats is refused, with its own cause" {
	printf '%s\n' tasks,processes,threads 0,0,0 1,1000,900 2,1900,1700 4,3500,3000 >old.csv
	sed s/00/10/ old.csv >new.csv
	run -1 "$CHASELAB" compare old.csv new.csv
	assert_contains "$output" "arm,case,value"
	printf '%s\n' base,new 100,90 101,91 >old.csv
	run -1 "$CHASELAB" compare old.csv new.csv
	assert_contains "$output" "old.csv:1: the column 'new' is a second column of numbers"
	run -1 "$CHASELAB" compare "$DATA/output/hyperfine.csv"
	assert_contains "$output" "give it --export-json"
}

@test "rounds of several files are paired by their labels" {
	printf '%s\n' round,value fast,1000 mid,500 slow,100 >a.csv
	printf '%s\n' round,value slow,90 mid,451 fast,899 >b.csv
	run -3 "$CHASELAB" compare --fail-on-regression 5 --better higher a.csv b.csv
	printf '%s\n' round,value 0,90 1,451 2,899 >b.csv
	rows a.csv b.csv
	assert_json "$JSON" '.rows[0].test == "welch"'
}

@test "a unit says which way is better, and a rough one is warned of below the line too" {
	printf '%s\n' arm,value,unit a,100,misses b,200,misses >x.csv
	rows x.csv
	assert_json "$JSON" '.rows[0] | .better == null and .unit == "misses"'
	sed -i 's,misses,requests/ms,' x.csv
	rows x.csv
	assert_json "$JSON" '.rows[0].improvement_pct == 100'
	printf '%s\n' arm,value,unit a,100,ops/MB b,100,ops/MiB >x.csv
	rows x.csv
	assert_contains "$stderr" "powers of 1000"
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
	assert_json "$JSON" '.rows | map(.incomplete) == [true, false]'
	jq '.results[].command = "make"' a.json >twice.json
	run -1 "$CHASELAB" compare twice.json
	assert_contains "$output" "two results are named 'make'"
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
	assert_json "$JSON" '[.warning_details[] | select(.code | test("differ|copied")).text] ==
		["guest.size differs: 16 KiB in 16k, 64 KiB in 64k"]'
	jq '.environment.lock_mode = "other"' 16k.json 16k.json >copies.json
	rows 16k.json copies.json
	assert_json "$JSON" '["arms_differ", "copied_repeat"] - [.warning_details[].code] == []'
	rows 16k.csv 64k.csv
	is "$from_json"
	head -n 2 16k.csv | sed -E '2s/^(([^,]*,){6}[0-9]).*/\1/' >cut.csv
	run -1 "$CHASELAB" compare cut.csv
	assert_contains "$output" "cut.csv:2: this row has 7 fields"
	for file in samples.csv samples.json; do
		run -1 "$CHASELAB" compare "$file"
		assert_contains "$output" "not repeats"
	done
	cat 16k.json 64k.json >mixed.json
	assert_json "$("$CHASELAB" compare mixed.json --json)" '
		[.summaries[] | select(.headline) | [.case, .n]] ==
		[["chase size=16k", 2], ["chase size=64k", 2]]'
}
