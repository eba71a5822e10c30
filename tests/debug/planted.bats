#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The debug suites can fail: a separate module commits a fault in each test.

load ../lib/common

setup_file() {
	cp "$BATS_TEST_DIRNAME"/planted/* "$BATS_FILE_TMPDIR"
	env -u MAKEFLAGS make -s -C "$("$ROOT/tests/lib/build-kernel" debug)" \
		M="$BATS_FILE_TMPDIR" modules
}

# plant FAULT: runs a suite that does nothing but commit it.
plant() {
	cd "$BATS_TEST_TMPDIR" || return
	echo "insmod /bin/planted.ko fault=$1 && echo 'ok - planted'" >planted.sh
	printf '#!/bin/sh\nexec "%s" --add "%s" planted.sh\n' \
		"$BATS_TEST_DIRNAME/run" "$BATS_FILE_TMPDIR/planted.ko" >suite
	chmod +x suite
	run -1 "$ROOT/tests/run" ./suite
	assert_contains "${lines[-1]}" "2 passed, 1 failed"
}

@test "a planted leak fails the suite" {
	plant leak
	assert_contains "${lines[-2]}" "nothing leaked"
	assert_contains "$output" "unreferenced object"
}

@test "a planted warning fails the suite" {
	plant warning
	assert_contains "${lines[-2]}" "no kernel warning"
}

@test "a planted overflow fails the suite" {
	plant overflow
	assert_contains "$output" "KASAN: slab-out-of-bounds"
}
