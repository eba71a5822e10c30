#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# doctor --verify in the AMD host. tests/intel/ runs all of its checks.

load ../lib/common

@test "a frozen guest's gap and user mode are seen on nested KVM" {
	run -0 "$CHASELAB" doctor --verify --nested gap user </dev/null
	assert_contains "$output" '2 passed, 0 failed, 0 skipped'
}

@test "a QEMU that hides steal time fails its check, with what was seen" {
	cd "$BATS_TEST_TMPDIR"
	mkdir bin
	cat >bin/qemu-system-x86_64 <<-EOF
		#!/bin/sh
		case "\$*" in *'-accel kvm'*)
			set -- "\$@" -cpu host,kvm-steal-time=off
		esac
		exec $(command -v qemu-system-x86_64) "\$@"
	EOF
	chmod +x bin/qemu-system-x86_64
	PATH=$PWD/bin:$PATH run "$CHASELAB" doctor --verify --nested steal </dev/null
	assert_status 1
	assert_contains "$output" 'FAILED   steal'
	assert_contains "$output" 'steal n/a;'
}
