#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# chasectl's usage, and its terminal. The rest is in tests/guest/.
# shellcheck disable=SC2154 # bats sets stderr

load ../lib/common

COMMANDS=(survey run start go stop wait status info stats samples gaps watch sweep
	symbols multichase)

misused() {
	local text=$1
	shift
	run --separate-stderr "$CHASECTL" "$@"
	assert_status 2
	assert_contains "$stderr" "$text"
	[[ -z $output ]] || fail "wrong usage printed a result"
}

@test "every command has help with an example, in 80 columns" {
	for command in "${COMMANDS[@]}"; do
		run -0 "$CHASECTL" --help
		assert_contains "$output" "  $command "
		run -0 "$CHASECTL" "$command" --help
		assert_contains "$output" "Usage: chasectl $command"
		assert_contains "$output" $'Example:\n  chasectl '
		((80 >= $(wc -L <<<"$output"))) || fail "$command is too wide"
	done
}

@test "the manual names every command and knob" {
	for command in "${COMMANDS[@]}"; do
		grep -qw "$command" "$ROOT/Documentation/man/chasectl.1"
		grep -q "chasectl $command" "$ROOT/Documentation/chasectl.md"
	done
	knobs=$("$CHASECTL" run --help | grep -oE '^  (-.,|   ) --[a-z-]+' | cut -c 7-)
	(($(wc -l <<<"$knobs") > 50))
	for knob in $knobs; do
		grep -qe "$knob\b" "$ROOT/Documentation/chasectl.md" ||
			fail "$knob is not documented"
	done
}

@test "wrong usage exits with 2 and says what is wrong" {
	misused "Usage: chasectl"
	misused "did you mean 'samples'" sampels
	misused "a job is missing" run
	misused "a job is missing" run chase +
	misused "size needs a value" run chase -m
	misused "chase has no knob '--hold'" run chase --hold 1us
	misused "' + ' starts another job" run chase lock
	misused "either --json or --csv" stats --json --csv
	misused "does not take 'now'" stop now
	misused "one directory" symbols
}

@test "a sweep's list is checked" {
	misused "KNOB=LIST" sweep chase
	misused "must rise" sweep size=1g..4k chase
	misused "cannot start at 0" sweep hold=0..1us lock
	misused "at most 1024 points" sweep size=4k..1g:8 chase
	misused "no knob 'sise'" sweep sise=4k chase
	misused "no job 'lock'" sweep lock.threads=1 chase
	misused "size '' is not valid" sweep size=4k, chase
}

@test "output that cannot be written is a failure" {
	full() { "$CHASECTL" --help >/dev/full; }
	run -1 full
	assert_contains "$output" "cannot write the output"
}

@test "progress shows on a terminal, and only there" {
	local measure='chasectl run chase -m 1m -n 3 >/dev/null'
	run -0 --separate-stderr "$CHASELAB" exec --quiet --strict --timeout 5m \
		--with script -- sh -c "script -qec '$measure' /dev/null; $measure" </dev/null
	[[ $output =~ \[#*\ *\]\ +[0-9]+%\ (measuring|warming\ up),\ [0-9]\ s\ left ]] ||
		fail "no progress bar"
	assert_lacks "$stderr" $'\r'
}
