#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck disable=SC2016 # the shells inside expand it
# The lock mode that the module reports, against the guest kernel's own word.
# An emulated guest has test-and-set, which the guest suites check.

load ../lib/common

@test "the lock mode is the one that the guest's kernel chose" {
	local guest='dmesg | grep -o "PV spinlocks.*"
		grep -o "lock_mode=[^ ]*" /sys/kernel/debug/kchase/environment'

	run -0 --separate-stderr "$CHASELAB" exec --nested --timeout 20m -- sh -ec '
		lab=$1 guest=$2
		boot() { "$lab" exec --quiet --strict --memory 192m "$@" -- sh -c "$guest"; }
		boot
		boot --cpu host,kvm-pv-unhalt=off --append nopvspin' \
		sh "$CHASELAB" "$guest" </dev/null
	[[ ${lines[0]} == *enabled && ${lines[1]} == lock_mode=pv ]] || fail "not pv"
	[[ ${lines[2]} == *nopvspin* && ${lines[3]} == lock_mode=native ]] || fail "not native"
}
