#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs that end badly, on a host whose knobs and cgroups are real.

load ../lib/common

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

@test "a guest that the OOM killer takes fails its repeat, with that cause" {
	printf '%s\n' '[experiment]' 'repeats = 1' 'vcpus = 1' 'memory = 256m' \
		'job = chase -m 64m' 'memory_max = 32m' >x.ini
	run "$CHASELAB" run x.ini -o out --nested </dev/null
	assert_status 1
	assert_json "$(<out/repeats/case0-arm0-0/repeat.json)" \
		'.status == "failed" and (.cause | test("guest 0 .*OOM killer"))'
}

@test "killed at any stage, chaselab leaves nothing that restore does not undo" {
	"$CHASELAB" kernel >/dev/null
	run in_nested_host -- "$BATS_TEST_DIRNAME/kill-stages"
	assert_status 0
	[[ $(grep -c '^clean after' <<<"$output") == 4 ]] || fail 'stages are missing'
}

@test "a repeat that other work disturbed runs again, and its attempt is kept" {
	cat >x.ini <<'END'
[experiment]
repeats = 1
nested_cpus = 1
on = host
command = sleep 2
before = : >/tmp/go; ! mkdir $CHASELAB_DIR/../../once || \
	setsid sh -c 'while [ -e /tmp/go ]; do :; done' &
after = rm /tmp/go
[arm a]
[arm b]
END
	run -0 "$CHASELAB" run x.ini -o out --nested </dev/null
	assert_contains "$output" "repeat 1: running it again, because of other load"
	assert_contains "$output" "1 run again"
	assert_json "$(cat out/repeats/*.attempt1/repeat.json | jq -s .)" 'any(.counters.foreign_cpu_ns > 1e9)'
}
