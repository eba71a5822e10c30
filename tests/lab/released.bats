#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck disable=SC2016,SC2154 # jq expands them; bats sets stderr
# The released chasectl drives today's module, in a guest.

load ../lib/common

RELEASE=542d5d1

@test "the released chasectl starts, reads and stops a run" {
	git -C "$ROOT" cat-file -e "$RELEASE^{commit}" ||
		skip "this copy of the source has no commit $RELEASE"
	cd "$BATS_TEST_TMPDIR"
	git -C "$ROOT" archive $RELEASE | tar -x
	MAKEFLAGS='' make -s -j2 BUILD=build CFLAGS=-O0 chasectl >make.log

	run -0 --separate-stderr "$CHASELAB" exec --quiet --strict --timeout 5m \
		--copy "$PWD/build/chasectl:/bin/old" -- sh -ec '
		old start chase -m 1m + lock --hold 2us -n 3 --interval 200ms \
			--paused --linger --json
		old go >&2
		old wait >&2
		old stats --json
		chasectl stats --json
		old samples --json
		chasectl samples --json
		old stop --json
		old stats >&2' </dev/null
	mapfile -t lines < <(jq -c . <<<"$output")

	assert_json "${lines[0]}" '.run_id == 1 and .state == "ready"'
	assert_json "${lines[1]}" '.state == "done" and .lingering and
		.elapsed_ns == 6e8 and .jobs[1].knobs.hold == 2000 and
		all(.jobs[]; .ops > 0 and .samples + .stalls == 3)'
	# Today's client may print more, and must agree on all the rest.
	same='.[1] as $new | .[0] | del(.now_ns, .warnings) | . as $old |
		all(paths(type != "object" and type != "array");
			. as $path | [$old, $new | getpath($path)] | .[0] == .[1])'
	assert_json "[${lines[1]}, ${lines[2]}]" "$same"
	assert_json "[${lines[3]}, ${lines[4]}]" "$same"
	assert_json "[${lines[1]}, ${lines[3]}]" '(.[1].samples | length) == 6 and
		([.[1].samples[].ops] | add) == ([.[0].jobs[].ops] | add)'
	assert_json "${lines[5]}" '.state == "done" and (.lingering | not)'
	assert_contains "$stderr" "lost to holder"
	assert_contains "$stderr" "job 1: lock threads=1 cpus=1 kind=irqsave hold=2us"
	assert_contains "$stderr" " acquisitions/s"
}
