#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# What stands beside a figure, in a table or a page, agrees with it.

load ../lib/common
load ../lib/results

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

csv() {
	printf '%s\n' "$@" >x.csv
}

# says TEXT ARGUMENT...: compare prints TEXT, however it is wrapped.
says() {
	run --separate-stderr -0 "$CHASELAB" compare "${@:2}"
	assert_contains "$(tr -s ' \n' ' ' <<<"$output")" "$1"
}

page() {
	run --separate-stderr -0 "$CHASELAB" report "$1" -o -
}

# sweep KEY VALUE...: a result whose arms differ in that setting.
sweep() {
	rm -rf r
	make_results r a=1000 b=1100 c=1200
	edit_json ".cells |= [., $(jq -nc '$ARGS.positional' --args "${@:2}")] |
		.cells |= (transpose | map(.[0].settings[\"$1\"] = .[1] | .[0]))" r/results.json
	page r
	output=$(grep -A8 'class="curve"' <<<"$output")
}

@test "a change from fewer rounds than the mean beside it gives its own means" {
	csv arm,round,value base,1,100 base,2,102 base,3,101 base,4,300 new,1,110 new,2,112 new,3,111
	says "150.75 +9.90%" --matrix x.csv
	says "the change in value is from 101 to 111, over the rounds that both" --matrix x.csv
}

@test "the matrix and the first sentence quote no mean that repeats are missing from" {
	csv arm,value base,100 base,101 base,n/a new,110 new,111 new,112
	says "default n/a * +10.45% !" --matrix x.csv
	page x.csv
	assert_contains "$output" "new is unjudged against base in value: some repeats of base have no value"
}

@test "the first sentence does not take an untested difference for none" {
	csv arm,case,value base,a,{100,101} new,a,{100,101} base,b,100 new,b,50
	page x.csv
	assert_contains "$output" "All 2 comparisons are undecided"
}

@test "a small figure keeps its digits, and a small change does not read as 0" {
	csv arm,value a,0.0001234{0,2} b,0.0001234{7,9}
	says "1.2341e-04" x.csv
	csv arm,value a,100000.{0,1} b,100002.{0,1}
	says "+0.002%" x.csv
}

@test "the CSV has the verdict of an arm that may stop early" {
	make_results r a=1000 b=1030
	edit_json '.cells[] |= (.settings.repeats = "3..20" | .repeats = 20)' r/results.json
	run --separate-stderr -0 "$CHASELAB" compare --csv --metric ops_per_s r
	[[ ${lines[0]} == *,verdict,level,ci_low_pct,ci_high_pct,* ]]
	[[ ${lines[1]} == *,false,*,undecided,0.99*,-* ]] || fail "it is not undecided"
}

@test "the last block has the busiest repeat, and a command that can be pasted" {
	make_results r a=1000
	edit_json '.name = "-x"' r/results.json
	edit_json '.remote = true | .host += {cpus: 2, numa_nodes: "0"} | .pool.cpus = [0] |
		.counters.foreign_cpu_ns = (if .repeat == 1 then 6e9 else 0 end)' r/repeats/*/repeat.json
	says "other work took up to 60.0%" r
	says "2 CPUs; NUMA node 0;" r
	says "chaselab run ./-x.ini -o results --site=ssh:HOST" r
}

@test "no name makes git take the table for the patch" {
	csv arm,case,value {a,b},{'diff -r',---,'Index: x',last},{1,2}
	{ printf 'Subject: x\n\n' && "$CHASELAB" compare x.csv; } | git mailinfo message patch
	grep -q '^last' message
	[[ ! -s patch ]]
}

@test "a curve reads 1m as the setting does, and has round ticks" {
	sweep warmup 30s 1m 2m
	assert_contains "$output" ">120 s<"
	sweep warmup 1m 2m 4m
	assert_lacks "$output" MiB
	sweep var.wait 30s 1m 2m
	assert_lacks "$output" MiB
	sweep memory 256m 512m 1g
	assert_contains "$output" ">768 MiB<"
}

@test "one plot holds no figures of two kinds" {
	make_results r a=1000 --case 1 --case 2
	edit_json '.cells |= map(.settings.vcpus = .case)' r/results.json
	page r
	assert_contains "$output" 'class="curve"'
	make_results chase a=1000 b=1000 --work chase --case 1 --case 2
	cp chase/repeats/case1-arm0-0/guest?.json r/repeats/case1-arm0-0
	rm -r r/repeats/case1-arm0-[12]
	page r
	assert_lacks "$output" 'class="curve"'

	make_results mixed a=1000 b=1000 --repeats 1
	cp chase/repeats/case0-arm1-0/guest?.json mixed/repeats/case0-arm1-0
	page mixed
	assert_contains "$output" "wait for the lock"
	assert_lacks "$output" "batches of"
}

@test "a page replaces no data, even through a link" {
	csv arm,value a,1 a,2
	ln -s x.csv link.html
	run -1 "$CHASELAB" report x.csv -o link.html
	[[ $(head -n 1 x.csv) == arm,value ]]
	echo log >out
	"$CHASELAB" report x.csv -o /dev/stdout >>out
	grep -q '</html>' out
}
