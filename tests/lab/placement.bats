#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck disable=SC2016 # the guest's shell expands it
# chasectl multichase under numactl and cpusets, in a guest with two nodes.

load ../lib/common

@test "multichase takes its memory where its caller would" {
	"$ROOT/tests/guest/two-nodes" >"$BATS_TEST_TMPDIR/srat"
	run -0 --separate-stderr "$CHASELAB" exec --quiet --strict --timeout 10m \
		--memory 6g --vcpus 4 --qemu-args "-smp sockets=2" --with numactl \
		--copy "$BATS_TEST_TMPDIR/srat:/kernel/firmware/acpi/srat.aml" -- sh -ec '
		try() {
			"$@" -m 8m -F 0 -n 1 >&2
			chasectl stats --json
		}
		try numactl -C 0 -m 1 chasectl multichase
		try numactl -C 2 -p 0 chasectl multichase
		try numactl -C 2 -m 0,1 chasectl multichase
		try numactl -C 0 -i all chasectl multichase
		try numactl -C 0 -m 1 chasectl multichase -W 0:1
		try numactl -C 2 chasectl multichase

		mkdir /tmp/groups && mount -t cgroup2 none /tmp/groups && cd /tmp/groups
		echo +cpuset >cgroup.subtree_control
		mkdir far && echo 1 >far/cpuset.mems && echo $$ >far/cgroup.procs
		try numactl -C 0 chasectl multichase' </dev/null

	jobs=$(jq -sc 'map(.jobs[0] | {nodes: .knobs.nodes, far: (.node_bytes / "," |
		map(select(startswith("1:"))[2:] | tonumber) | add // 0 | . / 8388608)})' <<<"$output")
	assert_json "$jobs" 'map(.far * 100 | round) == [100, 0, 100, 50, 0, 100, 100]'
	assert_json "$jobs" '.[5].nodes == null'
}
