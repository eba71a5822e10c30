# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=dash disable=SC2016,SC2086
# guest: --memory=6g --vcpus=4 --two-nodes --append=init_on_alloc=0
# What needs more memory, CPUs, nodes or time. Clearing memory is slow in QEMU.
# shellcheck source=tests/guest/lib.sh
. ./lib.sh

four_gib() {
	measure chase -t 2 -m 4g -n 2 --linger
	expect '.jobs[0] | .knobs.size == 4294967296 and all(.threads[]; .ops > 0)'
	expect '.jobs[0].node_bytes / "," | map(. / ":" | .[1] | tonumber) | add == 4294967296'
	# KASAN poisons all that is freed, which takes an emulated CPU seconds.
	[ "$SLOW" != 1 ] || promptly stop_by_debugfs
}
check 'chase -t 2 -m 4g works in a 6 GiB guest' four_gib

# KASAN gives back the shadow of the last arena some time after it is unmapped.
has_room() {
	json=$(chasectl info --json)
	[ "$(value '.available_bytes > 4700 * 1048576')" = true ]
}
past_32_bits() {
	eventually has_room
	measure chase -m 4097m -s 1m -T 1m --verify $QUICK
	expect '.jobs[0] | .knobs.size == 4097 * 1048576 and .chain_length == 4097'
}
check 'a size past 32 bits is exact' past_32_bits

check 'all the memory that is offered can be had without the OOM killer' take_all_memory

weights() {
	if [ ! -d /sys/devices/system/node/node1 ]; then
		case $(uname -r) in *-cloud-amd64) fail 'there is no second node' ;; esac
		skip 'this kernel did not take the ACPI table that gives it two nodes'
	fi
	measure chase -m 16m --nodes 1 + chase -m 16m --nodes 0:1,1:3 \
		+ stream -m 400m --nodes 0:10,1:90 $QUICK
	expect '[.jobs[].node_bytes / "," | map(. / ":" | {(.[0]): (.[1] | tonumber)}) | add |
		.["1"] / add] as [$one, $quarter, $tenth] |
		$one == 1 and ($quarter - 0.75 | fabs) < 0.01 and ($tenth - 0.9 | fabs) < 0.02'
	refused 1 'on node 0, and the limit is' chasectl run chase -m 4g --nodes 0
}
check 'the arena lies on the nodes asked for, by their weights' weights

all_pairs_met() {
	! grep -q 'handoffs=0 ' $D/pairs
}
pingpong() {
	chasectl start pingpong --cpus 3,0,2 --interval 100ms
	eventually all_pairs_met
	chasectl stop
	fetch_stats
	expect '.jobs[0] | .matrix.cpus == [3, 0, 2] and
		.matrix.ns == (.matrix.ns | transpose) and .matrix.ns[1][1] == null and
		.matrix.ns[1][2] == (.pairs[] | select(.first_cpu == 0) | .mean_ns) and
		all(.pairs[]; .best_ns > 0 and .best_ns <= .mean_ns)'
	chasectl start pingpong --interval 100ms
	eventually all_pairs_met
	equal "$(wc -l <$D/pairs)" 6
	chasectl stats | grep -E '^ +3( +[0-9.]+){3} +-$'
}
check 'pingpong measures each pair of an odd or even number of CPUs' pingpong

every_sample() {
	chasectl start chase -m 16k -c parallel10 -n 28800 --interval 1ms
	chasectl wait
	chasectl samples --csv >/tmp/samples
	fetch_stats
	expect '.dropped_samples == 0 and .jobs[0].samples + .jobs[0].stalls == 28800'
	equal "$(awk -F, 'NR > 1 { if ($2 == NR - 2) rows++; ops += $8 }
		END { printf "%d %.0f", rows, ops }' /tmp/samples)" \
		"28800 $(field stats ops)"
}
check '-n 28800 --interval 1ms keeps every sample' every_sample

past_2_32_ops() {
	[ "$(field stats ops)" -gt $((4294967296 / SLOW / SLOW)) ]
}
# The ring has 16384 rows more than are kept: the freeze goes all the way round.
long_freeze() {
	chasectl start chase -t 2 -m 4k -c parallel10 --batch 10000 --interval 1ms --keep 10
	eventually has_intervals 100
	host 'freeze 16.5'
	eventually past_2_32_ops
	chasectl stop
	fetch_stats
	expect '.jobs[0] | (.ops / 10000 - .batches | fabs) <= 2 and
		.ops == ([.threads[].ops] | add)'
	expect '.jobs[0].stalls > 16400 and .jobs[0].samples + .jobs[0].stalls == .intervals and
		.intervals == (.elapsed_ns / 1e6 | floor)'
}
check 'totals stay exact past 2^32, and through a freeze longer than the store' long_freeze
