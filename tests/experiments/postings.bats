#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck disable=SC2016 # the variables are jq's
# The examples after published experiments, one repeat of each, on nested KVM.

load ../lib/common

setup() {
	cp -r "$ROOT/Documentation/examples/postings/." "$BATS_TEST_TMPDIR"
	cd "$BATS_TEST_TMPDIR" || return
}

# ran NUMBER [OPTION]...: output is all its metrics, as lists of means by name.
ran() {
	sed -i -e 's/^repeats.*/repeats = 1/' \
		-e "s,/usr/lib/python3.11,$(/usr/bin/python3 -c 'import os; print(os.path.dirname(os.__file__))')," "$1"-*.ini
	"$CHASELAB" run "$1"-*.ini -o out --nested "${@:2}" </dev/null
	"$CHASELAB" report out -o report.html
	output=$("$CHASELAB" compare --json --metric '*' out)
	assert_json "$output" '.failures == []'
	output=$(jq -c '.summaries | group_by(.metric) | map({(.[0].metric): map(.mean)}) | add' <<<"$output")
}

# shows FILTER: as assert_json, without the thousand metrics in its message.
shows() {
	jq -e "$1" <<<"$output" >/dev/null || output='' fail "not true: $1"
}

@test "1: guests swap under either LRU" {
	ran 01
	shows '.swap_ins | all(. > 0)'
}

@test "2: a Python client gives three figures of memcached" {
	ran 02
	shows '.["client.rate"][1] > 0 and .["client.p99"][1] > .["client.p50"][1]'
}

@test "3: dbench in libvirt's cgroups, with fairness and yields" {
	ran 03
	shows '(.guest_fairness | all(. >= 0.5)) and .value[1] > 0 and has("kvm.directed_yield_attempted")'
}

@test "4: pause exits beside seconds" {
	ran 04 --profile
	shows '.seconds | all(. > 0)'
	assert_json "$("$CHASELAB" compare --json out)" '.profiles | length == 2 and all(.exits != null)'
}

@test "5: unequal guests over a grid" {
	ran 05
	shows '.["big.ops_per_s"] + .["small.ops_per_s"] | length == 8 and all(. > 0)'
}

@test "6: a real-time vCPU wakes sooner on a busy host" {
	ran 06
	shows '.["inside.mean"][1] < .["inside.mean"][0] and .["outside.worst"][0] > 0 and .["stress.host_cpu_pct"][0] > 10'
}

@test "7: two guests talk through vhost-net" {
	ran 07
	shows '.["client.value"] | all(. > 0)'
	assert_json "$(<out/repeats/case0-arm0-0/repeat.json)" '.network == "vhost"'
}

@test "8: the nested host lacks SMT, and runs the rest" {
	run -0 "$CHASELAB" plan --nested 08-*.ini
	assert_contains "$output" "the nested host has no SMT"
	sed -i '/^\[cases\]/,$d' 08-*.ini
	ran 08
	shows '.["work.value"] | length == 3 and .[2] < .[0]'
}

@test "9: dirty logging under huge pages" {
	ran 09
	shows '(.["event0.duration_ns"] | all(. > 1e9)) and has("kvm.pages_2m") and .resident_bytes[0] > 192 * 1048576'
}

@test "10: MGLRU ages a running guest" {
	ran 10
	shows '.["event1.duration_ns"][1] > 0 and .["kvm.pf_fixed"][1] >= 0 and has("cpu.system_ns")'
}

@test "11: post-copy under two QEMUs" {
	ran 11
	shows '.["event0.downtime_ns"] | length == 2 and all(. >= 0)'
	assert_json "$(<out/repeats/case0-arm1-0/guest0.json)" '.qemu[0] == "/usr/bin/qemu-system-x86_64"'
}

@test "12: a host program's large folios go to swap" {
	ran 12
	shows '.["vmstat.pswpout"][0] > 0 and (.["mthp.64kB.anon_fault_alloc"] | .[0] == 0 and .[1] > 0)'
}

@test "13: host programs swap over a grid" {
	ran 13
	shows '.["vmstat.pswpout"] | length == 8 and all(. > 0)'
}

@test "14: polling costs the host, and the arms make a curve" {
	ran 14
	shows '.host_cpu_per_op_ns[2] > .host_cpu_per_op_ns[0]'
	grep -q 'class="curve"' report.html
}

@test "15: a lock on the host, and in a guest with two nodes" {
	ran 15
	shows '.ops_per_s | length == 4 and all(. > 0)'
	assert_json "$(<out/repeats/case0-arm1-0/guest0.json)" '.qemu | index("-numa")'
}
