#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The tree of "make defconfig kvm_guest.config", unchanged, as a guest.

load ../lib/common

setup_file() {
	KCHASE_KERNEL=$("$ROOT/tests/lib/build-kernel" defconfig)
	export KCHASE_KERNEL
}

@test "a defconfig kernel, which has no virtio-mmio, runs the module" {
	run -1 grep CONFIG_VIRTIO_MMIO= "$KCHASE_KERNEL/.config"
	run --separate-stderr -0 "$CHASELAB" exec --strict --vcpus 2 --timeout 10m \
		-- chasectl run lock -t 2 --json </dev/null
	assert_json "$output" '.jobs[0] | .ops > 0 and .violations == 0'
}

@test "it is the guest of an experiment on nested KVM" {
	cd "$BATS_TEST_TMPDIR"
	printf '%s\n' '[experiment]' 'repeats = 1' 'vcpus = 1' 'memory = 256m' \
		'duration = 1s' 'job = lock' "kernel = $KCHASE_KERNEL" >x.ini
	run -0 env -u KCHASE_KERNEL "$CHASELAB" run x.ini -o out --nested </dev/null
	assert_json "$(<out/repeats/case0-arm0-0/guest0.json)" \
		'(.qemu | any(. == "q35")) and .stats.jobs[0].ops > 0'
}
