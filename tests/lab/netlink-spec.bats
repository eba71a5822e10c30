#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The YNL spec, the UAPI header and the tables of knobs and fields agree.

load ../lib/common

SPEC=$ROOT/Documentation/netlink/kchase.yaml

agrees() {
	"$ROOT/tests/lib/spec-to-c" "$1" >"$BATS_TEST_TMPDIR/spec.c" &&
		cc -I"$ROOT/include" -I"$ROOT/include/uapi" -D_GNU_SOURCE \
			-o "$BATS_TEST_TMPDIR/spec" "$BATS_TEST_TMPDIR/spec.c" \
			"$ROOT"/kmod/portable/*.c &&
		"$BATS_TEST_TMPDIR/spec"
}

@test "the spec has every number and type of the header and the tables" {
	agrees "$SPEC"
}

@test "an attribute that the spec lacks, or types wrongly, is noticed" {
	sed '/name: helper-pid/,+2d; /name: lingering/{n;s/u8/u32/}' "$SPEC" \
		>"$BATS_TEST_TMPDIR/wrong.yaml"
	run -1 agrees "$BATS_TEST_TMPDIR/wrong.yaml"
	assert_contains "$output" "KCHASE_A_JOB_MAX"
	assert_contains "$output" "KCHASE_A_STATUS_LINGERING"
}
