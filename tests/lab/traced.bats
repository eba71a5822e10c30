#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck disable=SC2016,SC2154 # jq has variables of its own; bats sets stderr
# compare, report, export and merge on the files of a real run with --trace.

load ../lib/common
load ../lib/browser
load ../lib/results

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	cp -r "$ROOT/tests/data/traced" r
	shared=r/repeats/case0-arm0-0
	paused=r/repeats/case0-arm1-0
}

compare() {
	run -0 --separate-stderr "$CHASELAB" compare "$@"
}

# assert_row NAME CELLS: the output has that row; CELLS is a pattern.
assert_row() {
	grep -F -- "$1  " <<<"$output" | grep -Eq "  $2\$" || fail "no row '$1' with '$2'"
}

# Gives the first arm a second repeat, which is the first one through jq's FILTER.
add_repeat() {
	cp -r "$shared" "${shared%0}1"
	edit_json '.repeat = 1 | .started = null' "${shared%0}1/repeat.json"
	edit_json '.cells[0].repeats = 2' r/results.json
	edit_json "$1" "${shared%0}1/trace.json"
}

@test "compare: causes has each saved cause, and its share of the time lost" {
	compare --json r
	assert_json "$(jq -s . - "$shared/trace.json" <<<"$output")" '.[1] as $saved |
		[.[0].causes[] | select(.arm == "shared")] | sort_by(-.lost_ns) ==
		[$saved.causes[] | {case: "default", arm: "shared"} + . +
			{pct: (100 * .lost_ns / $saved.lost_ns)}]'
	assert_json "$output" 'all(.summaries[]; .traced) and .traces[1].unseen_ns > 0'
}

@test "compare: the table has a column for each arm, and the module's total" {
	compare r
	assert_contains "$output" "Where the time went"
	(($(grep -c "nested, traced" <<<"$output") == 1))
	assert_contains "$output" "--nested --trace"
	assert_row "another vCPU" '58.7% +0.0%'
	assert_row "of which guest 0 vCPU 1" '32.0% +0.0%'
	assert_row paused '0.0% +40.9%'
	assert_row "(lost, as the module saw)" '1.29 s +1.75 s'
	assert_row "(and in unseen pauses)" '0 ns +1.01 s'
	compare --markdown r
	assert_contains "$output" "| another vCPU | 58.7% | 0.0% |"
}

@test "compare: times are means, shares are of the sum, and the worst clock counts" {
	edit_json '.causes = [{cause: "throttled", lost_ns: 1e9}] |
		.lost_ns = 1e9 | .module_lost_ns = 1e9' "$shared/trace.json"
	add_repeat '.causes = [{cause: "from later", detail: "x", lost_ns: 3e9}] |
		.lost_ns = 3e9 | .module_lost_ns = 3e9 | .clock.error_ns = 7000 |
		.lost_events = 12 | .dropped_gaps = 34'
	compare --json r
	assert_json "$output" '[.causes[] | select(.arm == "shared") | .cause, .lost_ns, .pct] ==
		["throttled", 5e8, 25, "unexplained", 15e8, 75] and
		(.traces[0] | .n == 2 and .module_lost_ns == 2e9) and
		["lost_events", "dropped_gaps"] - [.warning_details[].code] == []'
	compare r
	assert_row "(lost, as the module saw)" '2.00 s .*'
	assert_row "(clock error, at most)" '7.00 us .*'
	assert_row "(trace events lost)" '12 +0'
	assert_row "(gaps dropped)" '34 +0'
}

@test "compare: yields have shares, or n/a with the reason" {
	compare r
	assert_row "to neither" '100.0% +n/a'
	assert_contains "$output" "n/a for paused: no measured job takes a lock."
	edit_json '.yields |= map_values(0)' "$shared/trace.json"
	compare r
	assert_contains "$output" "n/a for shared: KVM made no directed yield."
	edit_json '.yields = {total: 200, holder: 100, next: 60, neither: 30, unknown: 10}' \
		"$shared/trace.json"
	compare r
	assert_row "to the lock's holder" '50.0% +n/a'
	assert_row "to the next in line" '30.0% +n/a'
	assert_row "to neither" '15.0% +n/a'
	assert_contains "$output" "The host's trace says when KVM yielded"
	compare --json r
	assert_json "$output" '.traces[0].yields == {count: 200, holder_pct: 50, next_pct: 30,
		neither_pct: 15, unknown_pct: 5, reason: null}'

	add_repeat '.yields = {total: null, reason: "no kprobes"}'
	compare --json r
	assert_json "$output" '.traces[0].yields | .holder_pct == null and .reason == "no kprobes"'
	edit_json '.yields.holder = 101' "$shared/trace.json"
	compare r
	assert_contains "$output" "n/a for shared: a repeat's counts do not add up."
}

@test "compare: traced and untraced repeats are not mixed in silence" {
	compare --csv r
	[[ ${lines[0]} == *,traced,verdict,* && ${lines[1]} == *,true,unjudged,* ]]
	edit_json '.traced = false' "$paused/repeat.json"
	compare r
	assert_contains "$output" "partly traced"
	assert_contains "$stderr" "mixes traced repeats (1) with others (1)"
	assert_row unexplained '[0-9.<]+% +n/a'
}

@test "a damaged or huge trace costs its causes, with a warning, and no more" {
	local damage good=$ROOT/tests/data/traced/${shared#r/}/trace.json
	for damage in 'head -c 500:cut short' 'jq .lost_ns+=1:do not add up' \
		'jq .causes[0].lost_ns=-1:do not add up' 'jq .stalls[0].length_ns=1:do not add up' \
		'jq .slices.lost_ns.vcpu=[range(513)]:more entries' \
		'jq .more="x"*17000000:16 MiB'; do
		read -ra command <<<"${damage%:*}"
		"${command[@]}" <"$good" >"$shared/trace.json"
		compare --json r
		assert_json "$output" '.failures == [] and [.traces[].arm] == ["paused"]'
		assert_json "$output" "any(.warning_details[]; .code == \"no_trace\" and
			(.text | test(\"trace.json.*${damage#*:}\")))"
		run -0 "$CHASELAB" report r -o r.html
		(($(grep -c 'class="causes"' r.html) == 1))
		run -1 "$CHASELAB" export r --perfetto -o t.json
		assert_contains "$output" "${damage#*:}"
	done
}

@test "a task's name stays text" {
	export NAME='<img src=x>|*"\{time}' HOSTILE
	HOSTILE=$(printf '\n\e%s' "$NAME")
	edit_json '(.causes[0], .stalls[0]) += {cause: "host_task", detail: env.HOSTILE}' "$shared/trace.json"
	jq -c 'if .name then .name = env.HOSTILE else . end' "$shared/spans.jsonl" >new
	mv new "$shared/spans.jsonl"
	compare r
	assert_contains "$output" "  of which   $NAME"
	compare --markdown r
	assert_contains "$output" 'of which   \<img src=x\>\|\*"\\{time} |'
	compare --json r
	assert_json "$output" 'any(.causes[]; .detail == "  " + env.NAME)'
	run -0 "$CHASELAB" report r -o r.html
	assert_json "$(probe_page r.html)" '.foreign == 0 and
		(.text | contains(env.NAME + "\u0027"))'
	run -0 --separate-stderr "$CHASELAB" export r --perfetto -o -
	assert_json "$output" 'any(.traceEvents[]; .name == "  " + env.NAME)'
}

@test "report: the longest stalls are sentences, and the causes are stacked in their place" {
	edit_json '.stalls[0] += {guest: 1, vcpu: 0, lock: "holder", length_ns: 9e9, cause_ns: 11e6,
		cause: "vcpu", detail: "guest 0 vCPU 1"}' "$shared/trace.json"
	edit_json '.slices.lost_ns[] |= [range(512) | 1e6]' "$shared/trace.json"
	edit_json '.slices.lost_ns |= {paused}' "$paused/trace.json"
	run -0 "$CHASELAB" report r -o r.html
	page=$(probe_page r.html)
	assert_contains "$page" "guest 1's lock holder, on vCPU 0, lost 9.00 s: it was off its CPU for 11.0 ms while guest 0 vCPU 1 ran"
	assert_json "$page" '.clipped == [] and (.overflows | not) and
		(.causes[0] | (.names | length) == 9 and .heights == (.heights | unique | reverse))'
	assert_contains "$page" "at 0.935 s\tguest 0's thread 0, on vCPU 0, lost 1.01 s: it was paused for 1.01 s"
	# By its guest's clock, which stood still, this one began at 1.308 s.
	assert_json "$page" '.text | test("at 2[.]3.. s.*lost 175 ms")'
	# The event lasted from 0.855 s to 2.005 s, and a column is 0.1 s wide.
	assert_json "$page" '.causes[1] | .names == ["paused"] and
		(.edges[0] - 0.855 | fabs) < 0.1 and (.edges[-2] - 2.005 | fabs) < 0.1'
}

@test "export: every span and event is there, on one axis, and none overlap on a track" {
	run -0 "$CHASELAB" export r --perfetto --arm paused -o t.json
	assert_json "$(jq -s . t.json "$paused"/{repeat.json,spans.jsonl})" '
		.[1] as $repeat | .[2:] as $spans | .[0].traceEvents |
		map(select(.ph == "X") | .ts = (.ts * 1000 | round) | .dur = (.dur * 1000 | round)) |
		($repeat.window.start_ns - first(.[] | select(.name == "window")).ts) as $origin |
		(map(select(.cat != "window") | [.cat, .ts + $origin, .dur]) | sort) ==
		([($spans[] | [.track, .start_ns, .length_ns]),
			($repeat.events[] | ["event", .start_ns, .end_ns - .start_ns])] | sort) and
		all(group_by(.tid)[]; . as $t | any(range(1; length); $t[. - 1].ts + $t[. - 1].dur > $t[.].ts) | not)'
	assert_json "$(<t.json)" '["host: paused, repeat 1 [nested, traced]", "guest 0", "CPU 0",
		"vCPU 0", "gaps of thread 0", "event 0"] - [.traceEvents[].args.name] == []'
}

@test "export: it says which repeat it took, and what it lacks" {
	edit_json '.spans.cut = true | .spans.end_ns = .spans.start_ns + 1e8' "$shared/trace.json"
	run -0 --separate-stderr "$CHASELAB" export r --perfetto -o -
	assert_contains "$stderr" "taking shared, repeat 1 [nested, traced], the first of 2"
	assert_contains "$stderr" "of the window fit in"
	assert_contains "$output" "not saved: too many spans"
	run -0 "$CHASELAB" export r --perfetto -o t.json --case default --arm paused --repeat 1
	[[ -z $output ]]
}

@test "export: wrong input or output is refused, and no data is replaced" {
	run -2 "$CHASELAB" export r -o t.json
	run -2 "$CHASELAB" export r --perfetto
	run -2 "$CHASELAB" export r --perfetto -o t.json --repeat 0
	for choice in --repeat=2 --arm=other --case=other; do
		run -1 "$CHASELAB" export r --perfetto -o t.json $choice
		assert_contains "$output" "no such repeat"
	done
	run -1 "$CHASELAB" export "$ROOT/tests/data/format1" --perfetto -o t.json
	assert_contains "$output" "run --trace"
	run -1 "$CHASELAB" export r --perfetto -o r/results.json
	cmp r/results.json "$ROOT/tests/data/traced/results.json"

	sed -i '$d' "$shared/spans.jsonl"
	run -1 "$CHASELAB" export r --perfetto -o t.json
	assert_contains "$output" "spans.jsonl: damaged: it should have"
	sed -i '3s/start_ns/other/' "$shared/spans.jsonl"
	run -1 "$CHASELAB" export r --perfetto -o t.json
	assert_contains "$output" "spans.jsonl:3: damaged line"
	[[ ! -e t.json ]]
}

@test "merge: the traces come along" {
	run -0 "$CHASELAB" merge r -o merged
	diff -r r/repeats merged/repeats
}
