# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=dash disable=SC2016,SC2086
# long: "make check" leaves it out
# The survey. tests/nested/survey.bats plants what it is to find.
# shellcheck source=tests/guest/lib.sh
. ./lib.sh

one_screen() {
	chasectl survey -m 128m --total-size 64m >/tmp/out 2>&1
	cat /tmp/out
	[ "$(wc -l </tmp/out)" -le 40 ]
	equal "$(awk 'length > 80' /tmp/out)" ''
	# An instrumented load costs more than a cache miss, so memory looks like L3.
	[ "$SLOW" != 1 ] || grep -E '^  load from memory +[0-9.]+ [nu]s$' /tmp/out
	grep -E '^  IPI to a halted CPU +[0-9.]+ [num]s$' /tmp/out
	grep -E '^(\* |No findings)' /tmp/out
	no_tasks_named kchase/
}
check 'the survey fits one screen' one_screen

is_past() {
	[ "$(field status run_id)" -gt "$1" ]
}
# The hog is the guest's own, and must not be taken for the host's doing.
interrupted() {
	local first hog
	first=$(field status run_id)
	taskset 2 yes >/dev/null &
	hog=$!
	chasectl survey -m 1m --json >/tmp/out &
	eventually is_past $((first + 3))
	kill -INT $!
	wait $!
	kill $hog
	json=$(cat /tmp/out)
	expect '.state == "stopped" and any(.findings[]; .code == "busy_guest") and
		.given_knobs == "size" and .knobs.size == 1048576'
	expect 'INDEX(.survey[]; .name) | .l1_ns.value > 0 and .lost_pct.value > 10 and
		(.core_farthest_ns | .value == null and .skipped == "stopped")'
	eventually no_tasks_named kchase/
}
check 'Ctrl-C prints what there is' interrupted

refusals() {
	refused 2 "survey has no knob '-t'" chasectl survey -t 2
	refused 2 "unexpected 'chase'" chasectl survey chase
	chasectl start jitter
	refused 1 'stop it first' chasectl survey
	state_is running
}
check 'the survey leaves another run alone' refusals
