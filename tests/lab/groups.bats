#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck disable=SC2016,SC2154 # other shells and jq expand; bats sets stderr
# Groups, hooks and events, with real guests on this host, which stays unchanged.

load ../lib/common
load ../lib/fleet

# One boot serves most tests.
setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	cat >mixed.ini <<'END'
[experiment]
repeats = 1
duration = 12s
interval = 200ms
memory = 160m
vcpus = 1
network = socket
[group victim]
job = chase -m 1m
at.1s = pause 600ms
at.3s = migrate
setup = mkdir /www; echo rate 12 p99 7 ms >/www/index.html; httpd -h /www
[group client]
command = sleep 9; wget -qO- http://victim-0/
metric.rate = rate (\d+)
metric.p99 = p99 (\d+)
better.p99 = lower
[group hog]
role = load
on = host
command = echo run >>runs; sleep 1
END
	"$CHASELAB" run --no-cgroups mixed.ini -o mixed >table
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	MIXED=$BATS_FILE_TMPDIR/mixed
}

teardown() {
	end_lab
}

# on_host LINE...: writes x.ini.
on_host() {
	printf '%s\n' '[experiment]' 'repeats = 1' 'reruns = 0' 'on = host' "$@" >x.ini
}

lab_run() {
	run --separate-stderr "$CHASELAB" run --no-cgroups x.ini -o out
}

# is_gone FILE: the process whose id is in there has ended.
is_gone() {
	! ps -o stat= -p "$(<"$1")" | grep -qv Z
}

@test "each group has its own metrics, and a load is in no headline" {
	run --separate-stderr -0 "$CHASELAB" compare --json "$MIXED"
	assert_json "$output" '.summaries | (map(select(.headline).metric) | sort) ==
		["client.p99", "client.rate", "victim.ops_per_s"] and (INDEX(.metric) |
		.["client.rate"].mean == 12 and .["client.p99"].better == "lower" and
		.["hog.seconds"].mean >= 1 and .["client.resident_bytes"].mean > 1e7)'
	(($(wc -l <"$BATS_FILE_TMPDIR/runs") > 1))
	run --separate-stderr -0 "$CHASELAB" compare --metric hog.seconds "$MIXED"
	assert_contains "$output" "hog.seconds, lower is better"
	assert_contains "$output" "other load: hog;"
	assert_contains "$output" "to repeat: chaselab run mixed.ini -o results"
}

@test "a pause is a blackout, and a migration loses no sample" {
	run --separate-stderr -0 "$CHASELAB" compare --json "$MIXED"
	assert_json "$output" '(.warning_details | all(.code != "lost_samples" and .code != "guest_paused")) and
		(.summaries | INDEX(.metric) | .["victim.event0.blackout_ns"].mean >= 6e8 and
		.["event1.downtime_ns"].mean < .["event1.duration_ns"].mean)'
	assert_json "$(jq -s '.[1:] | map(select(.[0] == 0)[1])' "$MIXED"/repeats/*/samples.jsonl)" '. == [range(60)]'
	run --separate-stderr -0 "$CHASELAB" report "$MIXED" -o -
	assert_contains "$output" ">pause 600ms</text>"
}

@test "an event's figures follow from the samples" {
	cp -r "$MIXED" out
	cd out/repeats/case0-arm0-0
	# 100 operations an interval. It stops for 600 ms at 1.1 s, and has two slow intervals.
	jq -nc '["guest","interval","job","thread","cpu","ops","max_gap_ns","steal_ns"], (range(60) |
		[0, ., 0, 0, 0, (if . == 6 or . == 7 then 50 else 100 end), (if . == 6 then 3e7 else 1e6 end), 0])' >samples.jsonl
	jq '.stats.window_start_ns = 1e9 | .clock = {offset_ns: 0, error_ns: 0, stood_ns: 6e8,
		stops: [{event: 0, start_ns: 21e8, end_ns: 27e8}]}' guest0.json >new && mv new guest0.json
	jq '.events = [{event: 0, text: "pause 600ms", start_ns: 21e8, end_ns: 27e8}]' repeat.json >new && mv new repeat.json
	run --separate-stderr -0 "$CHASELAB" compare --json --metric 'victim.event0.*' ../..
	assert_json "$output" '.summaries | map(.mean | round) == [63e7, 11e8, 500, 125, 491]'
}

@test "a migration that cannot end fails its repeat with the cause" {
	printf '%s\n' '[experiment]' 'repeats = 1' 'duration = 1s' 'memory = 160m' 'vcpus = 1' \
		'job = stream -c write -m 48m --fill random' 'at.800ms = migrate' \
		'migrate_bandwidth = 16m' >x.ini
	lab_run
	assert_status 1
	assert_contains "$stderr" "'migrate' at 800 ms did not converge within the window"
}

@test "hooks run round each repeat, and plan warns of them" {
	on_host 'command = cat made' 'metric = (\d+)' 'before = echo {n} >made' \
		'after = rm made; echo "$CHASELAB_ARM" >"$CHASELAB_DIR/mine"' '[arms]' 'var.n = 5, 7'
	run -0 "$CHASELAB" plan x.ini
	assert_contains "$output" "'chaselab restore' cannot undo them"
	lab_run
	assert_status 0
	assert_contains "$output" "+40%"
	[[ ! -e made && $(<out/repeats/case0-arm1-0/mine) == 7 ]]
}

@test "a failing hook ends the run, and after still runs" {
	on_host 'command = true' 'before = echo no luck; exit 3' 'after = touch tidied'
	lab_run
	assert_status 1
	assert_contains "$stderr" "the line before ended with status 3: no luck"
	[[ -e tidied ]]
}

@test "a load, a set-up or an event that fails, or never comes, fails its repeat" {
	on_host 'command = sleep 5' '[group a]' '[group b]' 'role = load' \
		'[arm load]' 'b.command = exit 4' '[arm setup]' 'b.setup = echo bad >&2; exit 5' \
		'[arm event]' 'at.0s = run exit 6' '[arm late]' 'a.command = true' 'at.1h = run true'
	lab_run
	assert_status 1
	assert_contains "$stderr" "guest 1 (b) failed with status 4"
	assert_contains "$stderr" "status 5 while running its setup line: bad"
	assert_contains "$stderr" "'run exit 6' at 0 ns failed: it ended with status 6"
	assert_contains "$stderr" "never happened"
}

@test "work on the host ends with a killed chaselab, daemons too" {
	on_host "setup = setsid sh -c 'echo \$\$ >daemon; exec sleep 600' >/dev/null 2>&1 &" \
		'command = echo $$ >shell; exec sleep 600'
	"$CHASELAB" run --no-cgroups x.ini -o out 3>&- &
	LAB=$!
	wait_until 60 test -s shell -a -s daemon
	kill -KILL "$LAB"
	wait_until 60 is_gone shell
	wait_until 60 is_gone daemon
}

@test "a job on the host is refused unless the module is there" {
	on_host 'job = lock'
	lab_run
	assert_status 1
	assert_contains "$stderr" "chaselab never loads it"
}

# planted: out has 3 repeats of 2 arms, in which only pgfault truly differs.
planted() {
	local repeat arm round
	on_host 'repeats = 3' 'command = echo {n}' 'metric = (\d+)' '[arms]' 'var.n = 1, 2'
	sed -i 2d x.ini
	"$CHASELAB" run --no-cgroups x.ini -o out
	for repeat in out/repeats/*; do
		arm=${repeat: -3:1} round=${repeat: -1}
		jq -n --argjson arm "$arm" --argjson round "$round" '{
			"vmstat.pgfault": (1000 + 9000 * $arm + $round), "vmstat.pgscan_kswapd": 0,
			"vmstat.chance": (100 + 30 * $arm + 10 * $round)} +
			([range(30) | {"vmstat.noise\(.)": (100 + 10 * $round)}] | add)' >"$repeat/counters.json"
		jq ".command.value = 100 + 100 * $arm + $round" "$repeat/guest0.json" >new
		mv new "$repeat/guest0.json"
	done
}

@test "leads are corrected for their number, and an idle knob is warned of" {
	planted
	run --separate-stderr -0 "$CHASELAB" compare --json --metric vmstat.chance out
	assert_json "$output" '.rows | length == 1 and .[0].significant'
	run --separate-stderr -0 "$CHASELAB" compare --json out
	assert_json "$output" '.leads | map(.metric) == ["vmstat.pgfault"] and (.[0].q / .[0].p | round) == 32'
	assert_lacks "$output" idle_knob
	jq '.cells[1].settings["sysctl.vm.swappiness"] = "1"' out/results.json >new
	mv new out/results.json
	run --separate-stderr -0 "$CHASELAB" compare out
	assert_contains "$output" "Other counters that changed, 2 against 1: leads"
	assert_contains "$stderr" "differ in sysctl.vm.swappiness, but the host reclaimed nothing"
}

@test "the report opens with the outcome, and draws a list as a curve" {
	planted
	run --separate-stderr -0 "$CHASELAB" report out --better higher -o -
	assert_contains "$output" "2 is better than 1 in value: 201 against 101 (+99.01%)"
	assert_contains "$output" '<figure class="curve">'
}

@test "--matrix has mixed benchmarks in one table, and --metric names a mistake" {
	printf '%s\n' arm,case,metric,value,better base,kernbench,seconds,30,lower 16k,kernbench,seconds,27,lower \
		off,kernbench,seconds,33,lower base,ebizzy,records,1000,higher 16k,ebizzy,records,1500,higher \
		off,ebizzy,records,750,higher >x.csv
	run --separate-stderr -0 "$CHASELAB" compare --matrix x.csv
	[[ $output =~ case\ +base\ +16k\ +off.*kernbench\ +30\ +\+10%\ \?\ +-10%.*ebizzy\ +1000\ +\+50%\ \?\ +-25% ]] || fail "no matrix"
	run -2 "$CHASELAB" compare --metric secnds x.csv
	assert_contains "$output" "the nearest is seconds"
	run -2 "$CHASELAB" compare --matrix --json x.csv
}
