#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# chaselab compare on results directories whose true values are known.

load ../lib/common
load ../lib/results

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

compare() {
	run --separate-stderr "$CHASELAB" compare "$@"
}

# assert_metric NAME FILTER: FILTER is true of the metric's first row.
assert_metric() {
	assert_json "$output" "first(.rows[] | select(.metric == \"$1\")) | $2"
}

@test "compare: a job's metrics are folded over the fleet" {
	make_results r base=1000 fast=2000 --guests 3
	compare --json r
	assert_metric ops_per_s '.base_mean == 12000 and .base_stddev == 120 and .n == 3 and
		.improvement_pct == 100 and .significant and .ci95_pct[0] < 100 and .ci95_pct[1] > 100'
	assert_metric total_samples '.mean == 60 and .nothing_stalled and .p == null'
	assert_metric ns_per_op '(.mean / 250017 - 1 | fabs) < 1e-5 and (.improvement_pct | round) == 50'
	assert_metric holder_lost_pct '.mean == 10'
	assert_metric waiter_lost_pct '.mean == 50'
	assert_metric steal_pct '.mean == 25'
	assert_metric wait_pct '.mean == 75'
	assert_metric wait_p99_ns '.mean == 4000'
	assert_json "$output" 'all(.rows[]; .metric != "refaults") and .warnings == []'
	compare r
	assert_contains "$output" "base   10.0%   50.0%  25.0%"
}

@test "compare: one guest's null makes the fleet's figure unknown" {
	make_results r a=1000 b=1000 --repeats 1
	sed -i 's/"steal_ns": [0-9]*/"steal_ns": null/' r/repeats/case0-arm1-0/guest1.json
	compare --json r
	assert_metric steal_pct '.mean == null and .n == 0 and .base_mean == 25'
}

@test "compare: each value keeps its round" {
	make_results r a=1000 --fail case0-arm0-1
	compare --json r
	assert_json "$output" '.summaries[0] | .rounds == [0, 2] and .values == [7920, 8080]'
	printf "arm,case,value\na,x,1\n" >a.csv
	compare --json a.csv
	assert_json "$output" '.summaries[0] | has("rounds") and .rounds == null'
}

@test "compare: a frozen repeat does not drop out of a mean in silence" {
	make_results r a=1000 b=1000
	for guest in r/repeats/case0-arm1-0/guest*.json; do
		jq '.stats.jobs[0] += {ops: 0, ops_per_s: 0, samples: 0, stalls: 20,
			wait_ns: {p99: null, total: 0}}' "$guest" >new
		mv new "$guest"
	done
	compare r
	grep -Eq '^a +40 +0 +8000 +500 us$' <<<"$output"
	grep -Eq '^b +26.67 .* n/a \*$' <<<"$output"
	grep -Eq '^b +10.0% .* n/a \* +0.9' <<<"$output"
	assert_contains "$output" "* unknown in some repeats"
	compare --json r
	assert_json "$output" '[.rows[] | select(.incomplete) | [.metric, .n]] ==
		[["ns_per_op", 2], ["wait_p99_ns", 2]]'
	assert_json "$output" '[.summaries[] | select(.incomplete) | .arm] == ["b", "b"]'
	assert_json "$output" '.warnings == ["b: ns_per_op is from 2 of 3 repeats",
		"b: wait_p99_ns is from 2 of 3 repeats"]'
	compare --csv r
	[[ $(awk -F, '$21 != "false" { printf "%s=%s ", $2, $21 }' <<<"$output") == "metric=incomplete ns_per_op=true wait_p99_ns=true " ]]
	assert_contains "${stderr-}" "b: ns_per_op is from 2 of 3 repeats"
	run -0 "$CHASELAB" report r -o /dev/stdout
	assert_contains "$output" "ns_per_op, lower is better, unknown in some repeats"
}

@test "compare: several jobs are kept apart, each with its own headline" {
	make_results r a=1000 b=2000 --work chase --repeats 1
	for guest in r/repeats/*/guest*.json; do
		jq '.stats.jobs += [(.stats.jobs[0] | .workload = "stream" | .bytes_per_s = 5e9),
			(.stats.jobs[0] | .workload = "jitter" | .lost_ns = 1e9 | .latency_ns.p99 = 70)]' "$guest" >new
		mv new "$guest"
	done
	compare --json r
	assert_metric ops_per_s '.base_mean == 7920'
	assert_metric job1.bytes_per_s '.mean == 1e10'
	assert_metric job2.lost_pct '.mean == 5 and .better == "lower"'
	compare r
	[[ $(awk '/^b against a/ { sub(",", ""); printf "%s ", $4 }' <<<"$output") == "ops_per_s job1.bytes_per_s job2.lost_pct " ]]
	assert_contains "$output" "Latency, job 2"
}

@test "compare: a command's rates are summed, and its times averaged" {
	make_results rate a=100 b=200 --work higher
	compare --json rate
	assert_metric value '.base_mean == 200 and .improvement_pct == 100'
	make_results time a=100 b=200 --work lower
	compare --json time
	assert_metric value '.base_mean == 100 and .improvement_pct == -100'
	assert_metric seconds '.mean == 2.5'
}

@test "compare: failed, damaged and missing repeats are told, and never averaged" {
	make_results r a=1000 b=1000 --repeats 6 --fail case0-arm1-0
	truncate -s 50 r/repeats/case0-arm1-3/guest1.json
	mv r/repeats/case0-arm1-5{,.partial}
	compare --json r
	assert_metric ops_per_s '.n == 3 and .failed == 2 and .base_n == 6 and
		(.mean | round) == 8027'
	assert_json "$output" '[.failures[].repeat] == [0, 3]'
	compare r
	assert_contains "$output" "failed, and not counted: b, repeat 1"
	assert_contains "${stderr-}" "killed by the OOM killer"
	assert_contains "$stderr" "guest1.json: the JSON is cut short"
	assert_contains "$stderr" "b: 1 of 6 repeats have not been run"

	make_results none a=1 --repeats 1 --fail case0-arm0-0
	compare none
	assert_status 1
	assert_contains "$output" "OOM"
}

@test "compare: a repeat that was swapped or copied by hand is not believed" {
	make_results r a=1000 b=2000 --case x --case y
	cd r/repeats
	mv case0-arm0-0 moved
	mv case0-arm1-0 case0-arm0-0
	mv moved case0-arm1-0
	cp case1-arm0-0/* case1-arm0-1
	cp case0-arm1-2/* case1-arm1-2
	compare --json ..
	assert_json "$output" '[.rows[] | select(.metric == "ops_per_s") | [.base_mean, .mean]] ==
		[[8040, 16080], [8000, 15920]]'
	assert_json "$output" '[.failures[] | .case + .arm + "\(.repeat)"] == ["xa0", "xb0", "ya1", "yb2"]'
	assert_contains "$stderr" "a, repeat 1: its repeat.json is of case 'x', arm 'b', repeat 1; move"
	cp -r "$ROOT/tests/data/format1" twin
	compare --json "$ROOT/tests/data/format1" twin
	assert_json "$output" '[.warning_details[] | select(.code == "copied_repeat")] | length == 2'
}

@test "compare: separate directories are arms, in the 2023 mail's table" {
	make_results before x=1000 --work chase --repeats 1 --guests 8 --intervals 905 \
		--stall 0:0:416 --host-kernel 6.4.0
	make_results after x=1000 --work chase --repeats 1 --guests 8 --intervals 905 \
		--stall 0:0:3 --memory 1g
	compare before/ after
	assert_status 0
	grep -Eq '^before +6824 +416 ' <<<"$output"
	grep -Eq '^after +7237 +\+6% \? +3 +[0-9]+ +\+6' <<<"$output"
	assert_contains "$output" "Total samples"
	assert_contains "$stderr" "setting.memory differs: 512m in before, 1g in after"
	assert_contains "$stderr" "host.kernel differs: 6.4.0 in before, 6.12.0 in after"
	assert_lacks "$stderr" host.name
	compare before before
	assert_status 1
}

@test "compare: directories with several arms are compared arm by arm" {
	make_results old a=100 b=1000 --repeats 1
	make_results new a=200 b=3000 --repeats 1
	compare --json old new
	assert_json "$output" '[.rows[] | select(.metric == "ops_per_s") |
		[.case, .arm, .improvement_pct]] == [["a", "new", 100], ["b", "new", 200]]'
}

@test "compare: directories with several arms match only cases of one name" {
	make_results one a=100 b=100 --case 1x --repeats 1
	make_results two a=200 b=200 --case 2x --repeats 1
	make_results both a=300 b=400 --case 1x --case 2x --repeats 1
	compare --json one two
	assert_json "$output" 'all(.rows[]; .improvement_pct == null)'
	assert_contains "$stderr" "arm 'two' has no case '1x/a'"
	compare --json one both
	assert_json "$output" '[.rows[] | select(.metric == "ops_per_s") | [.case, .improvement_pct]] ==
		[["1x/a", 200], ["1x/b", 300], ["2x/a", null], ["2x/b", null]]'
}

@test "compare: memory results show swap-ins, and no samples that mean nothing" {
	make_results r free=1000 tight=100 --work chase
	compare r
	assert_lacks "$output" "Total samples"
	grep -Eq '^tight +200 ' <<<"$output"
	sed -i 's/"start_ns": 5000/"start_ns": 5005/' r/repeats/*/repeat.json
	compare --json r
	assert_metric swap_ins '.mean == 2000'
	assert_metric swap_ins_per_s '.mean == 400'
}

@test "compare: the host's counters give their metrics, in a fixed order" {
	make_results r a=1 --work higher --repeats 1
	jq '.counters = {swap_ins: 10, refaults: 20, cpu_pressure_ns: 1e9, memory_pressure_ns: 2e9,
		run_ns: 5, run_delay_ns: 7, exits: 30}' r/repeats/*/repeat.json >new
	mv new r/repeats/case0-arm0-0/repeat.json
	compare --json r
	assert_json "$output" '[.summaries[3:][] | [.metric, .mean, .unit]] == [
		["swap_ins", 10, "pages"], ["swap_ins_per_s", 1, "pages/s"],
		["refaults", 20, "pages"], ["refaults_per_s", 2, "pages/s"],
		["exits", 30, "exits"], ["exits_per_s", 3, "exits/s"], ["run_delay_ns", 7, "ns"],
		["memory_pressure_pct", 20, "% of the time"], ["cpu_pressure_pct", 10, "% of the time"]]'
}

@test "compare: every form says emulated and nested" {
	make_results r a=1000 b=2000 --mark emulated
	make_results n a=1000 --mark nested
	for form in "" --markdown; do
		compare $form r
		assert_contains "$output" "not figures of hardware"
		(($(grep -c '\[emulated' <<<"$output") == 1))
	done
	compare --json r
	assert_json "$output" 'all(.rows[], .summaries[]; .emulated and (.nested | not))'
	make_results own a=1000 --repeats 1
	sed -i 's/"lock_mode"/"emulated": true, &/' own/repeats/*/guest1.json
	compare own
	assert_contains "$output" "[emulated]"
	compare --csv n
	[[ ${lines[0]} == *,emulated,nested,profiled,* && $(cut -d, -f22-24 <<<"${lines[1]}") == false,true,false ]]
}

@test "compare: instruction-counted repeats are told in every form, and never tested" {
	make_results r a=1000 b=2000 c=1001 --mark nested --mark instruction_clock
	for form in "" --markdown --json --csv; do
		compare $form r
		assert_contains "$stderr" "time is counted in instructions, and is not the hardware's"
		assert_lacks "$output" "not significant"
	done
	[[ ${lines[0]} == *,profiled,instruction_clock,* && ${lines[1]} == *,100,,,,,,false,false,true,false,true,*,unjudged,* ]]
	compare --json r
	assert_metric ops_per_s '.mean == 16000 and .stddev == 160 and .improvement_pct == 100'
	assert_json "$output" 'all(.rows[]; [.p, .ci95_pct, .significant] == [null, null, null]) and
		all(.rows[], .summaries[]; .instruction_clock) and
		.warning_details[0].code == "instruction_clock"'
	compare r
	assert_contains "$output" "instruction-counted]"
	assert_contains "$output" "! unjudged: time is counted in instructions"
	grep -Eq '^default +8000 +80 +3 +16000 +160 +3 +\+100.0+% !$' <<<"$output"

	run -0 "$CHASELAB" report r -o r.html
	grep -q 'class="outcome.*instruction-counted' r.html
	# Each mean's line ends where it starts.
	grep 'class="mean"' r.html >means
	run -1 grep -Ev 'class="mean" d="M([0-9.]+) [0-9]+H\1M' means
}

@test "compare: one instruction-counted side is enough to leave a difference untested" {
	make_results real x=1000
	make_results counted x=2000 --mark instruction_clock
	for order in "real counted" "counted real"; do
		# shellcheck disable=SC2086
		compare --json $order
		assert_metric ops_per_s '.p == null and .ci95_pct == null and .instruction_clock'
		assert_contains "$stderr" "mixes instruction-counted repeats (3) with others (3)"
	done
}

@test "compare: a single instruction-counted repeat gets no empty columns" {
	make_results r 4k=1000 2m=100 --repeats 1 --mark instruction_clock
	compare r
	grep -Eq '^case +4k +n +2m +n +%improve$' <<<"$output"
	grep -Eq '^default +7920 +1 +792 +1 +-90% !$' <<<"$output"
}

@test "compare: profiles stand side by side, by the largest change" {
	make_results r native=1000 pv=2000 --mark profiled
	compare r
	[[ $(grep -A5 '^symbol' <<<"$output" | tail -4 | tr -s ' ') == "queued_spin_lock_slowpath 80.0% 30.0%
kchase_lock_loop [kchase] 10.0% 50.0%
pv_kick 2.0% 12.0%
steady 6.0% 6.0%" ]]
	grep -Eq '^\(pause exits\) +200 \(0.025\)' <<<"$output"
	grep -Eq '^module: time waiting.* 75.0% +75.0%' <<<"$output"
	grep -Eq '^\(left out: user mode\) +0.0% +75.0%' <<<"$output"
	assert_contains "$output" "no PMU"
	compare --json r
	assert_json "$output" '.profiles[1] | .user_pct == 75 and
		(.exits[0] | .reason == "hlt" and .per_s == 910) and .cross_check ==
		{module_wait_pct: 75, perf_slow_path_pct: 30, halted_pct: 30, descheduled_pct: 25,
			in_host_pct: 5}'
}

@test "compare: the host's symbols have a table, and n/a where a repeat lacks them" {
	make_results r a=1 b=1 --mark profiled --repeats 2
	compare r
	assert_lacks "$output" "Host kernel"
	edit_json '.host = {elapsed_ns: 2e9, samples: 400, named_samples: 400, qemu_samples: 100,
		symbols: [{name: "vcpu_run", module: "kvm", samples: 40}]}' \
		r/repeats/case0-arm{0-0,0-1,1-0}/profile.json
	compare r
	grep -Eq '^vcpu_run \[kvm\] +10.0% +n/a' <<<"${output#*Host kernel profile}"
	compare --json r
	assert_json "$output" '[.profiles[].host] == [{samples: 800, samples_per_s: 200,
		named_pct: 100, qemu_pct: 25, grown_path: null, symbols: [{name: "vcpu_run", module: "kvm", pct: 10}]}, null]'
}

@test "compare: a profile's tables carry what a reader of them alone must know" {
	make_results r a=1000 --mark profiled --repeats 1
	cd r/repeats/case0-arm0-0
	compare ../..
	assert_contains "${output#*(event)}" 'Sampled by a timer'
	assert_lacks "$output" "job 0's"
	grep -Eq '^\(PLE window\) +n/a' <<<"$output"
	grep -Eq '^unseen by perf: vCPUs in the host +5.0%' <<<"$output"

	jq '.event = "cycles" | .ple_window = {changes: 0}' profile.json >new
	mv new profile.json
	for file in guest*.json; do
		jq '.stats.jobs += .stats.jobs' "$file" >new
		mv new "$file"
	done
	compare ../..
	assert_lacks "$output" 'Sampled by a timer'
	assert_contains "$output" "the operations job 0's"
	grep -Eq '^\(PLE window\) +no change' <<<"$output"
}

@test "compare: what a profile lacks is null, and a lost one is told once" {
	make_results r a=1000 --mark profiled --repeats 2
	first=r/repeats/case0-arm0-0 second=r/repeats/case0-arm0-1
	jq '.exits = null | .warnings = []' $first/profile.json >new
	mv new $first/profile.json
	rm $second/profile.json
	jq '.warnings = ["a repeat has no profile: why"]' $second/repeat.json >new
	mv new $second/repeat.json
	compare --json r
	assert_json "$output" '.profiles[0].exits == null and
		.warnings == ["a repeat has no profile: why (1 of 2 repeats, in a)"]'
}

@test "compare: an arm that is named after its event is not named twice" {
	make_results r migrate=1 other=1 --repeats 1
	edit_json '.events = [{event: 0, text: "migrate", start_ns: 5001e9, end_ns: 5002e9}]' \
		r/repeats/*/repeat.json
	compare r
	grep -Eq '^migrate +1.00 s' <<<"${output#*Events}"
	assert_contains "$output" "other: migrate"
}

@test "compare: a later job gets what the first does" {
	make_results r a=1000 b=1000
	for file in r/repeats/*/guest*.json; do
		jq '.stats.jobs += [.stats.jobs[0] + {workload: "chase"}] | .stats.jobs[0].stalls = 1' "$file" >new
		mv new "$file"
	done
	jq '.cells[].settings.job = "lock + chase"' r/results.json >new
	mv new r/results.json
	compare r
	assert_contains "$output" "b against a: job1.ops_per_s"
	assert_lacks "$output" "Total samples, and the rate, job 1"
	compare --json r
	assert_json "$output" '.rows | INDEX(.metric)["job1.total_samples"].nothing_stalled'
}

@test "compare: exits per operation hold when perf recorded for longer" {
	make_results r a=1000 --mark profiled
	sed -i 's/"elapsed_ns": 1/"elapsed_ns": 2/' r/repeats/*/profile.json
	compare --json r
	assert_json "$output" '.profiles[0].pause_exits == {per_s: 100, per_op: 0.0125}'
}

@test "compare: the heading says which case or arm had which value" {
	make_results r a=1 b=1 --case x --case y --repeats 1
	sed -i 's/"pv"/"native"/' r/repeats/*-arm1-*/guest*.json
	sed -i 's/6.12.0-guest/6.1/' r/repeats/case1-*/guest*.json
	compare r
	assert_contains "$output" "lock mode: pv (a), native (b)"
	assert_contains "$output" "guest kernel: 6.12.0-guest (x), 6.1 (y)"
}

@test "compare: a guest kernel that was rebuilt between repeats is told" {
	make_results r a=1 --repeats 2
	sed -i 's/"kernel"/"kernel_digest": "0a", &/' r/repeats/*-0/guest*.json
	sed -i 's/"kernel"/"kernel_digest": "1b", &/' r/repeats/*-1/guest*.json
	compare r
	assert_contains "$stderr" "guest.kernel_digest differs between repeats of one arm: 0a | 1b"
}

@test "compare: so is anything that was rebuilt between arms, unless a setting explains it" {
	make_results r a=1 b=1 --repeats 1
	sed -i 's/"kernel"/"kernel_digest": "0a", "command_digest": "2c", &/' r/repeats/*arm0-0/guest*.json
	sed -i 's/"kernel"/"kernel_digest": "1b", "command_digest": "3d", &/' r/repeats/*arm1-0/guest*.json
	compare r
	assert_contains "$stderr" 'guest.kernel_digest differs: 0a in a, 1b in b'
	assert_contains "$stderr" 'guest.command_digest differs: 2c in a, 3d in b'
	jq '.cells[1].settings.kernel = "6.1"' r/results.json >new && mv new r/results.json
	compare r
	assert_lacks "$stderr" kernel_digest
	assert_contains "$stderr" command_digest
}

@test "compare: a digest that older results lack is no difference" {
	make_results r a=1 b=1 --repeats 1
	sed -i 's/"kernel"/"modules_digest": "1b", &/' r/repeats/*arm1-0/guest*.json
	compare r
	assert_lacks "$stderr" modules_digest
	sed -i 's/"kernel"/"modules_digest": "0a", &/' r/repeats/*arm0-0/guest*.json
	compare r
	assert_contains "$stderr" 'guest.modules_digest differs: 0a in a, 1b in b'
}

@test "compare: a build id that older repeats lack is no difference" {
	make_results r a=1 b=1 --repeats 2
	sed -i 's/"kernel"/"kernel_build_id": "1b", &/' r/repeats/*arm1-0/repeat.json
	compare r
	assert_lacks "$stderr" kernel_build_id
	sed -i 's/"kernel"/"kernel_build_id": "0a", &/' r/repeats/*arm1-1/repeat.json
	compare r
	assert_contains "$stderr" 'host.kernel_build_id differs between repeats of one arm: 1b | 0a'
}

@test "compare: a heavy symbol is shown even if many lighter ones changed more" {
	make_results r a=1 b=1 --mark profiled --repeats 1
	changed=r/repeats/case0-arm1-0/profile.json
	jq '.symbols += [range(20) | {name: "new\(.)", samples: 1}]' "$changed" >new
	mv new "$changed"
	compare r
	grep -Eq '^steady +6.0% +6.0%' <<<"$output"
	(($(grep -c '^new' <<<"$output") == 7))
}

@test "compare: profiled and unprofiled repeats are not mixed in silence" {
	make_results plain x=1000
	make_results perf x=900 --mark profiled
	compare plain perf
	assert_contains "$output" "[partly profiled]"
	assert_contains "$stderr" "mixes profiled repeats (3) with others (3)"
}

@test "compare: a guest's warnings are passed on once, if they bear on the results" {
	make_results r a=100
	sed -i 's/"jobs"/"warnings": ["coarse\\u001b clock", "the oldest 8 samples were dropped"], &/' \
		r/repeats/*/guest*.json
	compare --json r
	assert_json "$output" '.warnings == ["coarse  clock"]'

	make_results some a=1000 b=1000
	sed -i 's/"jobs"/"warnings": ["odd"], &/' some/repeats/*-arm1-[01]/guest*.json
	compare --json some
	assert_json "$output" '.warnings == ["odd (2 of 6 repeats, in b)"]'
}

@test "compare: warnings are judged by their codes, and keep them" {
	make_results r a=100 --repeats 2 --guests 1 --shard 1/2
	guest=r/repeats/case0-arm0-0/guest0.json
	jq '.stats.warning_details = [{code: "dropped_samples", text: "new words"},
		{code: "shared_cpus", text: "this machine is emulated", job: 1}] |
		.stats.warnings = [.stats.warning_details[].text]' $guest >new
	mv new $guest
	compare --json r
	assert_json "$output" '[.warning_details[].text] == .warnings and
		(.warning_details | map(del(.text))) == [{code: "shard"}, {code: "shared_cpus", job: 1}]'

	jq 'del(.stats.warning_details) |
		.stats.warnings += ["job 3 (chase) fits in the last-level cache (1 of 2)"]' $guest >new
	mv new $guest
	compare --json r
	assert_json "$output" '(.warning_details[1:] | map(del(.text))) ==
		[{code: "other"}, {code: "fits_in_cache", job: 3}]'
}

@test "compare: of warnings with a size the worst is told, and a pause is a stall" {
	make_results r a=100 b=100 --work chase
	for size in 0 2 1; do
		record=r/repeats/case0-arm1-$size/repeat.json
		jq ".warning_details = [{code: \"guest_paused\", text: \"for $size\", size: $size}] |
			.warnings = [.warning_details[].text]" $record >new
		mv new $record
	done
	compare --json r
	assert_json "$output" '.warnings == ["for 2 (at worst; seen in 3 of 6 repeats, in b)"]'
	assert_metric total_samples '.nothing_stalled == false'
}

@test "compare: a symbol's name is not taken for a module's" {
	make_results r a=1 --mark profiled --repeats 1
	sed -i 's/"steady"/"odd [name]"/' r/repeats/*/profile.json
	compare --json r
	assert_json "$output" '.profiles[0].symbols[1:3] | map([.name, .module]) ==
		[["kchase_lock_loop", "kchase"], ["odd [name]", null]]'
	run -0 "$CHASELAB" report r -o /dev/stdout
	assert_contains "$output" '--bar:80%">80.0%</td>'
}

@test "compare: arms that ran on different hosts are told, unless the file asked for it" {
	make_results r a=1 b=1 --repeats 1
	sed -i 's/"made up"/"other"/; s/6.12.0/6.1.0/; s/never/always/' r/repeats/*-arm1-*/repeat.json
	compare --json r
	assert_json "$output" '.warnings == ["host.cpu_model differs: made up in a, other in b",
		"host.kernel differs: 6.12.0 in a, 6.1.0 in b",
		"host.settings.thp differs: never in a, always in b"]'
	jq '.cells[1].settings.thp = "always"' r/results.json >new
	cp new r/results.json
	compare --json r
	assert_json "$output" '.warnings | length == 2'
	jq '.cells[0].settings.host_kernel = "6.12"' new >r/results.json
	compare --json r
	assert_json "$output" '.warnings == ["host.cpu_model differs: made up in a, other in b"]'
}

@test "compare: a setting explains the host's facts of its name, and the vendor all" {
	make_results r a=1 b=1 --repeats 1
	record=r/repeats/case0-arm1-0/repeat.json
	jq '.host.cpu_model = "other" | .host.settings += {knob: 1, knob_max: 2, knobs: 3}' $record >new
	mv new $record
	jq '.cells[1].settings.knob = "1"' r/results.json >new
	cp new r/results.json
	compare --json r
	assert_json "$output" '[.warnings[] | split(" ")[0]] == ["host.cpu_model", "host.settings.knobs"]'
	jq '.cells[1].settings.nested_vendor = "intel"' new >r/results.json
	compare --json r
	assert_json "$output" '.warnings == []'
}

@test "compare: a newer format is refused by name" {
	make_results r a=1
	sed -i 's/"format": 1/"format": 2/' r/results.json
	compare r
	assert_status 1
	assert_contains "$stderr" "format 2 needs a newer chaselab"
}

@test "compare: a file past the limits fails its repeat at once" {
	make_results r a=1 --repeats 3
	truncate -s 1G r/repeats/case0-arm0-0/guest0.json
	seq -f '{"%g":{}}' 150001 >r/repeats/case0-arm0-1/repeat.json
	compare r
	assert_status 0
	assert_contains "$stderr" "guest0.json: larger than the limit of 16 MiB"
	assert_contains "$stderr" "repeat.json: more than 300000 objects"
}

@test "compare: arms that ran on different kinds of machine are told apart" {
	make_results r a=1000 b=2000
	jq '.qemu = ["qemu", "-machine", "microvm"]' r/repeats/case0-arm0-0/guest0.json >new
	mv new r/repeats/case0-arm0-0/guest0.json
	jq '.qemu = ["qemu", "-machine", "q35"]' r/repeats/case0-arm1-0/guest0.json >new
	mv new r/repeats/case0-arm1-0/guest0.json
	run -0 "$CHASELAB" compare r
	assert_contains "$output" 'guest.machine_type differs: microvm in a, q35 in b'
}

@test "arms with other widths, or other modules, draw a warning" {
	local file
	make_results out a=1000 b=2000
	for file in out/repeats/case0-arm?-*/guest?.json; do
		[[ $file == *arm0* ]] && set -- 64 1.0.0 || set -- 256 1.1.0
		jq ".stats.environment.version = \"$2\" |
			.stats.jobs[0] += {workload: \"stream\", vector_bits: $1}" "$file" >new
		mv new "$file"
	done
	run --separate-stderr -0 "$CHASELAB" compare out
	assert_contains "$stderr" 'method.vector_bits differs: 64 in a, 256 in b'
	assert_contains "$stderr" 'guest.version differs: 1.0.0 in a, 1.1.0 in b'
}
