#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Real knobs, in one boot of the nested host. change-knobs does the work.

load ../lib/common

setup_file() {
	in_nested_host --share "$BATS_FILE_TMPDIR" -- \
		"$BATS_TEST_DIRNAME/change-knobs" "$BATS_FILE_TMPDIR"
}

setup() {
	cd "$BATS_FILE_TMPDIR" || return
}

@test "every knob takes its value, and reloads keep the other parameters" {
	local line
	for line in 'transparent_hugepage/enabled:always madvise [never]' \
		lru_gen/enabled:0x0000 'swap:/dev/zram0 65532 32767' \
		/halt_poll_ns:0 /intercept_smi:N /enable_vmware_backdoor:Y \
		/nested:0 /halt_poll_ns_grow_start:12345 controllers:memory; do
		assert_contains "$(<during)" "$line"
	done
}

@test "restore undoes what SIGKILL left, and nothing of a living run" {
	assert_contains "$(<alive)" 'nothing to restore'
	diff during killed
	assert_contains "$(<restore)" 'undone: module kvm_amd'
	assert_contains "$(<restore)" 'status 0'
	diff before restored
	assert_contains "$(<again)" 'nothing to restore'
}

@test "a reload is refused while a VM runs, and the VM is named" {
	assert_contains "$(<busy)" 'kvm_amd has to be reloaded, and qemu-system'
}

@test "a pause filter sweep is refused with the reason" {
	assert_contains "$(<ple)" "lacks AMD's pause filter"
	assert_contains "$(<ple)" 'status 1'
	[[ ! -e ple-out ]]
}

@test "a knob that does not read back is an error before the first boot" {
	assert_contains "$(<avic)" 'avic=Y, which reads back as N'
	assert_contains "$(<avic)" 'status 1'
	[[ ! -e avic-out ]]
	diff before after-error
}

@test "a file that is not swap is refused" {
	assert_contains "$(<data)" 'not a swap area'
}

@test "doctor finds all but PLE, a PMU and AVIC" {
	[[ $(awk '$1 == "NO" { print $2 }' doctor | xargs) == 'ple pmu apicv' ]] ||
		fail "$(<doctor)"
}
