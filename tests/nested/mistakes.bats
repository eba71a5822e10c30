#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# What only a nested host can find wrong with an experiment.

load ../lib/common

@test "a misspelt knob in the last arm is found before the first repeat" {
	cd "$BATS_TEST_TMPDIR"
	printf '%s\n' '[experiment]' 'memory = 192m' 'job = lock' '[arm plain]' \
		'[arm right]' 'module.kvm.halt_poll_ns = 0' \
		'[arm typo]' 'module.kvm.halt_pol_ns = 0' >x.ini
	run "$CHASELAB" run x.ini -o out --nested </dev/null
	assert_status 1
	assert_contains "$output" 'kvm has no parameter halt_pol_ns'
	assert_contains "$output" 'arm typo'
	[[ ! -e out ]]
}
