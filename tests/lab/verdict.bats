#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck disable=SC2016,SC2154 # other shells and jq expand; bats sets stderr
# Repeating until decided, the gate, and going on with more. No guest is booted.

load ../lib/common
load ../lib/results

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# experiment REPEATS LINE...: an arm's values are {level}, give or take {noise} by turns.
experiment() {
	printf '%s\n' '[experiment]' "repeats = $1" 'on = host' 'var.noise = 1' 'metric = (\d+)' \
		'better = higher' 'reruns = 0' \
		'before = echo $(({level} + CHASELAB_REPEAT % 2 * 2 * {noise} - {noise})) >value; test ! -e stop$CHASELAB_REPEAT || kill -KILL $PPID' \
		'command = cat value' "${@:2}" >x.ini
}

lab_run() {
	run --separate-stderr "$CHASELAB" run --no-cgroups x.ini -o out "$@"
}

verdicts() {
	output=$("$CHASELAB" compare --json out 2>/dev/null |
		jq -r '.rows[] | select(.headline) | "\(.arm):\(.verdict):\(.n):\(.base_n)"' | xargs)
	[[ $output == "$1" ]] || fail "they are not $1"
}

ARMS=('[arm base]' 'var.level = 1000' '[arm up]' 'var.level = 1200' '[arm level]' 'var.level = 1001'
	'[arm slow]' 'var.level = 900' 'var.noise = 30' '[arm wild]' 'var.level = 1000' 'var.noise = 300')

@test "each comparison stops once it is decided, even across a kill" {
	experiment 3..8 "${ARMS[@]}"
	touch stop4
	lab_run
	assert_status 137
	rm stop4
	lab_run --resume
	assert_status 0
	assert_contains "$output" "98.3% CI"
	assert_contains "$output" "the same, within 2%"
	assert_contains "$output" "An early stop tends to overstate"
	assert_lacks "$output" "have not been run"
	verdicts "up:better:3:3 level:same:3:3 slow:worse:5:5 wild:undecided:8:8"
}

@test "the gate exits with 3 for a sure regression, and with 4 if it cannot tell" {
	experiment 3 '[arms]' 'var.level = 1000, 900'
	lab_run --fail-on-regression 5 --json
	assert_status 3
	assert_json "$output" '.verdict == "worse"'
	assert_contains "$stderr" "900 is more than 5% worse than 1000 in value"
	run -0 "$CHASELAB" compare --fail-on-regression 15% out
	run -2 "$CHASELAB" compare --fail-on-regression much out
	printf '%s\n' arm,value,better a,100,higher b,50 >once.csv
	run -4 "$CHASELAB" compare --fail-on-regression 5 once.csv
	assert_contains "$output" "one repeat shows no noise"
	printf '%s\n' arm,value,better a,{100,102,98},higher b,{20,60,70} >noisy.csv
	run -4 "$CHASELAB" compare --fail-on-regression 5 noisy.csv
	[[ $output =~ "too noisy; about "[0-9]+" would do" ]]
	printf '%s\n' arm,value,better a,100,higher a,100 b,50 b,50 >exact.csv
	run -3 "$CHASELAB" compare --fail-on-regression 5 exact.csv
}

@test "under the gate, a run goes on until the gate can tell" {
	experiment 3 '[arms]' 'var.level = 1000, 1001'
	sed -i '/^repeats/d; s/noise = 1/noise = 20/' x.ini
	lab_run --fail-on-regression 5 --json
	assert_status 0
	assert_json "$output" '.rows[0].n | . > 3 and . < 20'
	first=$output
	lab_run --resume --json
	assert_status 0
	[[ $output == "$first" ]] || fail "a plain --resume has changed it"
}

@test "a row that a disturbance has left unjudged gets more rounds" {
	experiment 3..5 '[arms]' 'var.level = 1000, 900'
	lab_run
	verdicts "900:worse:3:3"
	edit_json '.window.end_ns = .window.start_ns + 1e9 | .counters.foreign_cpu_ns = 2e8' \
		out/repeats/case0-arm1-?/repeat.json
	verdicts "900:unjudged:3:3"
	lab_run --resume
	verdicts "900:worse:5:5"
}

@test "main chooses the metrics that decide, and a wrong one is refused at once" {
	experiment 3..8 'metric.level = (\d+)' 'main = level' '[arms]' 'var.level = 1000, 900'
	lab_run --json
	assert_json "$output" '[.rows[] | select(.headline) | [.metric, .verdict, .n]] == [["level", "worse", 3]]'
	sed -i 's/main = level/&, vmstat.pgfualt/' x.ini
	lab_run --resume --json
	assert_json "$output" '.verdict == "unjudged" and (.rows[] | select(.headline).reason | test("pgfualt"))'
	rm -r out
	sed -i 's/main = level/main = levle/' x.ini
	lab_run
	assert_status 1
	assert_contains "$stderr" "levle"
	[[ ! -e out/repeats ]]
}

@test "--resume takes more repeats, arms and cases, wherever they stand" {
	experiment 2 '[arms]' 'var.level = 1000, 1200' '[cases]' 'guests = 2'
	lab_run
	cp -r out first
	experiment 3 '[arms]' 'var.level = 1000, 1100, 1200' '[cases]' 'guests = 1, 2'
	lab_run --resume
	assert_status 0
	run --separate-stderr -0 "$CHASELAB" compare --json out
	assert_json "$output" '[.rows[] | select(.headline) | [.case, .arm, .n, .median]] ==
		[["2", "1200", 3, 2398], ["2", "1100", 3, 2198], ["1", "1200", 3, 1199], ["1", "1100", 3, 1099]]'
	diff -r first/repeats/case0-arm1-1 out/repeats/case0-arm1-1
	for change in 's/repeats = 3/repeats = 2/' 's/1000, 1100/1100, 1000/' 's/, 1200//'; do
		sed "$change" x.ini >y.ini
		run -1 "$CHASELAB" run --no-cgroups y.ini -o out --resume
		assert_contains "$output" "holds another experiment"
	done
}

@test "an older version's default direction stays a default, until the file has one" {
	experiment 2 '[arms]' 'var.level = 1000, 2000'
	sed -i '/^better/d; s/cat value/echo $(cat value) ms/' x.ini
	lab_run
	edit_json '.cells[] |= (del(.better_declared) | .settings.better = "higher")' out/results.json
	sed -i 's/repeats = 2/repeats = 3/' x.ini
	lab_run --resume
	assert_contains "$stderr" "give --better lower"
	run -3 "$CHASELAB" compare --better lower --fail-on-regression 5 out
	sed -i '2i better = lower' x.ini
	lab_run --resume --fail-on-regression 5
	assert_status 3
	sed -i 's/= lower/= higher/' x.ini
	lab_run --resume
	assert_contains "$stderr" "holds another experiment"
}

@test "a range of repeats needs two arms and every round" {
	experiment 3..20 '[arms]' 'var.level = 1, 2'
	lab_run --shard 1/2
	assert_status 2
	assert_contains "$stderr" "a shard has only its own"
	experiment 3..20 'var.level = 1'
	lab_run
	assert_contains "$stderr" "only one arm"
	experiment 20..3 'var.level = 1'
	lab_run
	assert_contains "$stderr" "x.ini:2: repeats = 20..3: wants a range"
	experiment 3 'margin = 0.02'
	lab_run
	assert_contains "$stderr" "wants a percentage"
}
