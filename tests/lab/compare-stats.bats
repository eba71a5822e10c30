#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck disable=SC2154 # bats sets stderr
# chaselab compare on repeats that are not normal, many rows and several hosts.

load ../lib/common
load ../lib/results

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

compare() {
	run -0 --separate-stderr "$CHASELAB" compare "$@"
}

# rows ARM CASE VALUE...: rows of arm,case,value.
rows() {
	local value
	for value in "${@:3}"; do
		echo "$1,$2,$value"
	done
}

# two_hosts [OPTION]...: in r, six rounds in which b is 5% better.
two_hosts() {
	make_results slow a=1000 b=1050 --repeats 6 --shard 1/2 "$@"
	make_results fast a=3000 b=3150 --repeats 6 --shard 2/2 "$@"
	"$CHASELAB" merge slow fast -o r
}

@test "compare: an outlier is named, and the medians show what it hid" {
	compare --json "$ROOT/tests/data/csv/outlier.csv"
	assert_json "$output" '.rows[0] | .median == 120 and .base_median == 100 and
		.mean == 98.8 and .significant == false and .test == "welch" and .p_adjusted == .p'
	assert_json "$output" '[.warning_details[].code] == ["outlier"]'
	assert_contains "$stderr" "new: value has an outlier: 12 on line 11, where the median is 120"

	make_results r a=1000 b=1200 --repeats 5 --work higher --guests 1
	sed -i 's/"value": [0-9]*/"value": 5000/' r/repeats/case0-arm0-3/guest0.json
	compare r
	assert_contains "$stderr" "a: value has an outlier: 5000 in repeat 4,"
}

@test "compare: an arm that falls into two groups is told" {
	{ echo arm,case,value; rows a x 100 101 99 102 98; rows b x 121 79 120 81 119 80; } >in.csv
	compare --json in.csv
	assert_json "$output" '[.warning_details[].code] == ["two_groups"]'
	assert_contains "$stderr" "b: value falls into two groups, 3 repeats from 79 to 81 and 3 from 119 to 121"
}

@test "compare: Holm's adjustment is over the headline rows that have a p" {
	{
		echo arm,case,value
		rows a sure 100 101 102; rows b sure 200 201 202
		rows a weak 100 101 102; rows b weak 102.5 103.5 104.5
		rows a null 100 101 102; rows b null 100 101 103
		rows a once 1; rows b once 2
	} >in.csv
	compare --json in.csv
	assert_json "$output" '.rows | map(.p_adjusted) == [3 * .[0].p, 2 * .[1].p, .[2].p, null] and
		map(.verdict) == ["changed", "undecided", "undecided", "undecided"] and
		map(.significant) == [true, false, false, null]'
	compare in.csv
	grep -q '^weak .* +2.48% ~' <<<"$output"
	assert_contains "$output" "Among so many rows"

	make_results r a=1000 b=1010
	compare --json r
	assert_json "$output" '[.rows[] | select(.p_adjusted) | [.metric, .p_adjusted == .p]] == [["ops_per_s", true]]'
}

@test "compare: rounds on several hosts are paired" {
	two_hosts
	compare --json r
	assert_json "$output" '.warnings == [] and (.rows[0] | .test == "paired" and .significant and
		.n == 6 and .ci95_pct[0] > 4.8 and .ci95_pct[1] < 5.2)'
	compare r
	assert_contains "$output" "paired by"
	assert_lacks "$output" "not significant"
	compare --csv r
	[[ ${lines[0]} == *,test,* && ${lines[1]} == *,paired,* ]]
}

@test "compare: the design chooses the test, and the same values do not" {
	two_hosts
	sed -i -E 's/"name": "(slow|fast)"/"name": "one", "boot_id": "\1"/' r/repeats/*/repeat.json
	compare --json r
	assert_json "$output" '.rows[0].test == "paired" and .warnings == []'

	# A boot for each repeat gives the arms of a round nothing in common.
	for file in r/repeats/*/repeat.json; do
		sed -i -E "s|\"boot_id\": \"|&$file|" "$file"
	done
	compare --json r
	assert_json "$output" '(.rows[0] | .test == "welch" and .significant == false) and
		[.warning_details[].code] == ["two_groups", "two_groups"]'
}

@test "compare: a round that one arm lacks is left out of both, and told" {
	two_hosts --fail case0-arm1-1
	compare --json r
	assert_json "$output" '.summaries[0].n == 6 and (.rows[0] | .n == 5 and .base_n == 5 and
		.failed == 1 and (.improvement_pct - 5 | fabs) < 0.1)'
	assert_contains "$stderr" "over the 5 rounds that both arms have, which leaves out 1 of the baseline's"
}

@test "compare: a CSV file's rounds are paired, in any order" {
	cat >in.csv <<-'EOF'
		arm,case,value,round,host
		a,x,100,1,p
		a,x,200,2,q
		a,x,101,3,p
		a,x,203,4,q
		a,x,99,5,p
		a,x,198,6,q
		b,x,208,6,q
		b,x,104,5,p
		b,x,213,4,q
		b,x,106,3,p
		b,x,210,2,q
		b,x,105,1,p
	EOF
	compare --json in.csv
	assert_json "$output" '.warnings == [] and .summaries[1].rounds == [6, 5, 4, 3, 2, 1] and
		(.rows[0] | .test == "paired" and .p < 1e-6 and (.change_pct | round) == 5)'
	row=$(jq -c .rows <<<"$output")
	sed -E 's/,([0-9]),/,r\1,/' in.csv >labels.csv
	compare --json labels.csv
	assert_json "$output" ".rows == $row"

	sed s/,213,/,21,/ in.csv >outlier.csv
	compare outlier.csv
	assert_contains "$stderr" "b: value over the baseline's has an outlier: 0.103448 on line 10"

	# No rounds, a round twice, one without, and none in common.
	cut -d, -f-3 in.csv >plain.csv
	compare --json plain.csv
	assert_json "$output" '.rows[0] | .test == "welch" and .significant == false'
	row=$(jq -c .rows <<<"$output")
	for change in s/,203,4/,203,2/ s/,203,4/,203,/ '/^b/s/,\(.\),\([pq]\)/,1\1,\2/'; do
		sed "$change" in.csv >changed.csv
		compare --json changed.csv
		assert_json "$output" ".rows == $row and any(.warning_details[]; .code == \"unpaired\")"
	done
}
