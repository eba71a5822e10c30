# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=dash disable=SC2016,SC2086
# guest: --memory=6g --vcpus=4 --two-nodes --append=init_on_alloc=0
# The defaults on two nodes of one core each, with SMT. It shares large.sh's boot.
# shellcheck source=tests/guest/lib.sh
. ./lib.sh

check 'every workload runs with no knobs' every_default

needs_smt() {
	grep -qx 0-1 /sys/devices/system/cpu/cpu0/topology/thread_siblings_list && return
	case $(uname -r) in *-cloud-amd64) fail 'CPU 0 has no sibling' ;; esac
	skip 'this kernel sees no SMT'
}

whole_cores() {
	needs_smt
	measure chase -m 1m + stream -m 1m $QUICK
	expect '.environment | [.cpus, .cores] == [4, 2]'
	expect '[.jobs[].knobs.cpus] == ["2", "1"] and all(.jobs[]; .shared_cores == false)'
	measure wake -c ipi + lock $QUICK
	expect '[.jobs[0].knobs | .cpus, .wakers] + [.jobs[1].knobs.cpus] == ["2", "1", "0,3"]'
}
check 'threads take whole cores first, and CPU 0 last' whole_cores

flagged() {
	needs_smt
	measure chase -m 1m --cpus 2 + stream -m 1m --cpus 3 + jitter $QUICK
	expect '[.jobs[] | .shared_cores, .threads[0].shared_core] ==
		[true, true, true, true, false, false]'
	expect '[.warning_details[] | select(.code == "shared_cores").job] == [0, 1]'
	measure lock $QUICK
	expect '.jobs[0] | .knobs.threads == 4 and .shared_cores'
	expect '[.warning_details[].code] | index("shared_cores") == null'
}
check 'sharing a core is flagged' flagged

local_memory() {
	[ -d /sys/devices/system/node/node1 ] || skip 'this kernel sees one node'
	measure stream --cpus 3 + chase --nodes 0 $QUICK
	expect '[.jobs[].node_bytes / ":" | .[0]] == ["1", "0"] and
		all(.jobs[]; .node_bytes | contains(",") | not)'
	expect 'all(.jobs[]; .fits_in_cache != true and .knobs.fill == "compress:3")'
}
check 'a default arena outgrows the caches, and lies by its threads' local_memory
