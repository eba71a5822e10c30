#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck disable=SC2154 # bats sets stderr
# A command's metric, from the guest to the table.

load ../lib/common

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

compare() {
	run -0 --separate-stderr "$CHASELAB" compare --json "$@"
}

# printed GLOB VALUE UNIT: what those guests of the directory r printed.
printed() {
	# shellcheck disable=SC2086
	sed -i -E "s|\"value\".*\"seconds|\"value\": $2, \"unit\": \"$3\", \"seconds|" \
		r/repeats/case0-$1.json
}

@test "a metric is read whole, and scaled to the baseline's unit" {
	cat >x.ini <<-'EOF'
		[experiment]
		repeats = 1
		vcpus = 1
		memory = 192m
		metric = Time:\s+([0-9.]+)
		better = lower
		[arm fast]
		command = echo "Time: 760.5 ms"
		[arm slow]
		command = echo "Time: 0m1.2425s" >&2
	EOF
	run -0 "$CHASELAB" run --no-cgroups x.ini -o r
	compare r
	assert_json "$output" '.rows[0] | .base_mean == 760.5 and (.mean - 1242.5 | fabs) < 1e-9 and
		(.improvement_pct | round) == -63 and .unit == "ms"'
	assert_json "$output" '[.warning_details[] | select(.code == "partial_number") | .text] |
		length == 1 and (.[0] | endswith("in slow)"))'
}

@test "a program that is named by its path leaves the shell and time as they are" {
	cat >x.ini <<-'EOF'
		[experiment]
		repeats = 1
		vcpus = 1
		memory = 192m
		better = lower
		[case path]
		command = time /usr/bin/xz --version && /usr/local/bin/chasectl --help
		metric = real\s+\d+m ([0-9.]+)s
		[case name]
		command = test -x /usr/bin/xz && xz --version | grep -c 'XZ Utils'
		metric = (1)
	EOF
	run -0 "$CHASELAB" run --no-cgroups x.ini -o r
	compare r
	assert_json "$output" '.failures == []'
}

@test "a rerun that fails drops the load with a warning, and the repeat counts" {
	mkdir shared
	cat >work <<-'EOF'
		#!/bin/sh
		if mkdir /share/slow 2>/dev/null; then
			until [ -e /share/again ]; do sleep 0.1; done
			sleep 3
			echo 'rate 1'
		elif mkdir /share/fast 2>/dev/null; then
			echo 'rate 10'
		else
			echo 'port in use' >&2; touch /share/again; exit 7
		fi
	EOF
	chmod +x work
	printf '%s\n' '[experiment]' 'memory = 192m' 'repeats = 1' 'guests = 2' 'vcpus = 1' \
		'share = shared' 'command = ./work' 'metric = rate (\d+)' 'better = higher' >x.ini
	run -0 "$CHASELAB" run --no-cgroups x.ini -o r
	compare r
	assert_json "$output" '.summaries[0].mean == 11 and .failures == [] and
		any(.warning_details[]; .code == "load_dropped")'
	assert_contains "$stderr" "failed with status 7: port in use"
}

@test "units are converted between guests, repeats and arms, and only if they differ" {
	"$ROOT/tests/data/make-results" r a=1 b=1 --work higher --repeats 2
	printed '*/guest?' 512 MiB/s
	compare r
	assert_json "$output" '.rows[0] | .mean == 1024 and .unit == "MiB/s" and .over_guests == "sum"'
	printed 'arm1-0/guest1' 1.5 GiB/s
	printed 'arm1-1/guest?' 1 GiB/sec
	compare r
	assert_json "$output" '.summaries[1].values == [2048, 2048] and .warnings == [] and
		.rows[0].unit == "MiB/s"'
	printed '*/guest0' 500 MB/s
	printed '*/guest1' 1.5 GB/s
	compare r
	assert_json "$output" '.rows[0].mean == 2000 and [.warning_details[].code] == ["units_differ"]'
}

@test "a unit of another kind fails its repeat, and the row is unjudged" {
	"$ROOT/tests/data/make-results" r a=1 b=1 --work lower
	printed '*/guest?' 5 ms
	printed 'arm1-0/guest?' 5 MB/s
	printed 'arm1-1/guest1' 5 ticks
	printed 'arm1-2/guest?' 5 ''
	compare r
	assert_json "$output" '[.failures[].repeat] == [0, 1] and .verdict == "unjudged"'
	assert_contains "$stderr" "value is in 'MB/s' here and in 'ms' before"
	assert_contains "$stderr" "guest 1 gave its metric in a unit that cannot be added"
}

@test "a time that counts as a rate is told" {
	"$ROOT/tests/data/make-results" r a=1 b=1 --work higher
	printed '*/guest?' 5 ms
	compare r
	assert_json "$output" '[.warning_details[].code] == ["assumed_direction"]'
}
