# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=dash disable=SC2016,SC2086
# The exit workload. tests/nested/survey.bats counts its exits on KVM.
# shellcheck source=tests/guest/lib.sh
. ./lib.sh

every_kind() {
	local kind hypervisor
	json=$(chasectl info --json)
	hypervisor=$(value .environment.hypervisor)
	for kind in cpuid msr hypercall sysreg io io-user mmio mmio-user; do
		case $(uname -m)/$hypervisor/$kind in
		x86_64/*/sysreg) refused 1 'kind sysreg needs arm64' chasectl run exit -c $kind ;;
		aarch64/*/cpuid | aarch64/*/msr | aarch64/*/io*)
			refused 1 "kind $kind needs x86" chasectl run exit -c $kind
			;;
		*/tcg/hypercall | */tcg/io | */tcg/mmio)
			refused 1 "kind $kind needs KVM" chasectl run exit -c $kind
			;;
		*)
			measure exit -c $kind -t 2 -n 2 --interval 100ms
			expect ".jobs[0] | .knobs.kind == \"$kind\" and .ops > 0 and
				.latency_ns.p50 <= .latency_ns.max and .latency_ns.total <= 4e8"
			;;
		esac
	done
}
check 'each kind of exit runs, or is refused by name' every_kind

untimed() {
	measure exit --timing off + exit -n 2 --interval 100ms
	expect '.jobs[0] | .ops > 0 and .latency_ns.max == null and .ns_per_op.p50 > 0'
	expect '.jobs[1] | ([.histogram[].count] | add) / .ops | . > 0.9 and . < 1.1'
	expect '.jobs[1].knobs.kind | IN("cpuid", "hypercall", "sysreg")'
}
check 'every exit is timed, unless timing is off' untimed
