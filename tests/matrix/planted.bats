#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The KCSAN suite can fail.

load ../lib/common

@test "a planted data race fails the suite" {
	cd "$BATS_TEST_TMPDIR"
	cp "$ROOT"/tests/debug/planted/* .
	env -u MAKEFLAGS make -s -C "$("$ROOT/tests/lib/build-kernel" kcsan)" M="$PWD" modules
	echo "insmod /bin/planted.ko fault=race && echo 'ok - planted'" >planted.sh
	run -0 "$BATS_TEST_DIRNAME/kcsan" --add "$PWD/planted.ko" planted.sh
	assert_contains "$output" 'not ok 2'
	assert_contains "$output" 'KCSAN: data-race'
}
