#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# on = ssh:DEST, with three guests that run Debian's sshd. The first two have the
# module loaded. The third has none, and no compiler.
# shellcheck disable=SC2016,SC2154 # The guests expand these; bats sets stderr.

load ../lib/common
load ../lib/cache
load ../lib/fleet
load ../lib/ssh

setup_file() {
	local name
	ssh_guest_files
	ssh_setup "$SSH_DIR/files/key"
	start_guest one
	start_guest two
	start_guest bare --no-load --memory 384m
	for name in one two bare; do
		wait_until 400 answers $name || fail "$(<"$SSH_DIR/$name.log")"
	done
}

teardown_file() {
	ssh_teardown
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

teardown() {
	end_lab
}

# experiment LINE...: writes x.ini.
experiment() {
	printf '%s\n' '[experiment]' 'repeats = 1' 'interval = 100ms' "$@" >x.ini
}

# is_tidy NAME: it runs, and has nothing of ours.
is_tidy() {
	on "$1" '! ls /tmp | grep chaselab && ! ps | grep "[a]gent visit" &&
		! grep -s -e running -e paused /sys/kernel/debug/kchase/status'
}

@test "three guests run together, stream their samples, and are left tidy" {
	experiment 'duration = 1s' \
		'[group pair]' "on = ssh:one, root@127.0.0.1:$(port_of two)" 'job = chase -m 1m' \
		'[group third]' 'on = ssh:bare' 'command = echo "$(nproc) CPU"' 'metric = (\d+) CPU'
	run --separate-stderr -0 "$CHASELAB" run x.ini -o out
	assert_lacks "$output" 'host kernel'
	assert_contains "$output" 'guests of third: existing, on ssh:HOST3'
	run --separate-stderr -0 "$CHASELAB" compare --json out
	assert_json "$output" '[.summaries[] | {(.metric): .mean}] | add |
		.["pair.ops_per_s"] > 0 and .["third.value"] == 1'
	assert_json "$(jq -sc '[.[] | arrays | .[0] | numbers] | group_by(.) | map(length)' \
		out/repeats/*/samples.jsonl)" '. == [10, 10]'
	assert_json "$(cat out/repeats/*/guest2.json)" ".kernel == \"$(on bare uname -r)\" and
		.kernel_digest == \"$(on bare uname -rv | md5sum | cut -c-32)\""
	# This host's counters say nothing of guests elsewhere.
	assert_json "$(cat out/repeats/*/repeat.json)" '.counters == null and .guests == 3'
	is_tidy one
	is_tidy two
	is_tidy bare
	on one test -d /sys/module/kchase
}

@test "a local QEMU gives counters, by its pid or its libvirt domain" {
	local line
	mkdir -p run/libvirt/qemu/run
	cp "$SSH_DIR/one.pid" run/libvirt/qemu/run/kchase-test.pid
	for line in "qemu_pid = $(<"$SSH_DIR/one.pid")" 'domain = kchase-test'; do
		experiment 'duration = 1s' 'on = ssh:one' 'job = chase -m 1m' "$line"
		XDG_RUNTIME_DIR=$PWD/run run -0 "$CHASELAB" run x.ini -o "${line% =*}"
		assert_json "$(cat "${line% =*}"/repeats/*/guest0.json)" \
			'.counters | .cpu_ns > 0 and .resident_bytes > 50e6'
	done
	experiment 'on = ssh:one' 'job = chase' "qemu_pid = $$"
	run -1 "$CHASELAB" run x.ini -o other
	assert_contains "$output" 'debug-threads=on'
}

@test "what a guest lacks is said before the first repeat" {
	experiment 'on = ssh:one,bare' 'job = chase'
	run -1 "$CHASELAB" run x.ini -o out
	assert_contains "$output" 'guest 1 (bare)'
	assert_contains "$output" "lacks make, gcc, strip, the kernel's headers"
	[[ ! -e out ]]
	is_tidy bare
	experiment "on = ssh:127.0.0.1:$(free_port)" 'job = chase'
	run -1 "$CHASELAB" run x.ini -o out
	assert_contains "$output" 'Connection refused'
}

# long_run [OPTION]...: starts one on the first two guests, and awaits its window.
long_run() {
	experiment 'duration = 20m' 'on = ssh:one,two' 'job = chase -m 1m'
	"$CHASELAB" run x.ini -o out "$@" &>log 3>&- &
	LAB=$!
	await_window out
	! is_tidy one || fail 'a guest at work passes for tidy'
}

@test "nothing is left when chaselab is killed" {
	long_run
	kill -KILL $LAB
	wait_until 120 is_tidy one
	wait_until 120 is_tidy two
}

@test "nothing is left when a connection goes silent, and the repeat fails" {
	local client
	long_run --grace 20s
	client=$(pgrep -P $LAB -f -- '-- one ')
	kill -STOP "$client"
	wait_until 180 is_tidy one || { kill -CONT "$client" && false; }
	kill -CONT "$client"
	wait $LAB || true
	assert_contains "$(<log)" 'FAILED: guest 0 (one)'
	is_tidy two
}

@test "what needs a guest of our own is refused by name" {
	local line
	for line in 'kernel = 6.12' 'vcpus = 4' 'guests = 2' 'memory_high = 1g' 'host_cpus = 0' \
		'cgroup.cpu.weight = 5' 'at.1s = pause 1s' 'at.1s = reclaim 1m' 'copy = x.ini'; do
		experiment 'on = ssh:one' 'job = chase' "$line"
		run -1 "$CHASELAB" plan x.ini
		assert_contains "$output" "x.ini:6: ${line% =*} "
		assert_contains "$output" 'needs a guest that chaselab boots'
	done
	for line in 'ssh:' 'ssh:-oProxyCommand=x' 'ssh:one,one' 'ssh:one two'; do
		experiment "on = $line" 'job = chase'
		run -1 "$CHASELAB" plan x.ini
		assert_contains "$output" 'x.ini:4: on'
	done
	experiment 'on = ssh:one,two' 'job = chase' 'qemu_pid = 1'
	run -1 "$CHASELAB" plan x.ini
	assert_contains "$output" 'one for each of the 2'
	experiment 'on = ssh:one,two' 'job = chase' 'domain = x, x'
	run -1 "$CHASELAB" plan x.ini
	assert_contains "$output" 'has x twice'
	experiment 'on = ssh:one' 'job = chase'
	# This host would be asked first whether perf may record, which takes root.
	run -1 "$CHASELAB" run x.ini -o out --profile --nested
	assert_contains "$output" 'set qemu_pid or domain'
}

@test "a host over ssh runs the repeats with no chaselab of its own" {
	experiment 'on = host' 'command = echo "$(nproc) {more}"' 'metric = \d+ (\d+)' \
		'[arms]' 'var.more = 5, 7'
	run -0 "$CHASELAB" run x.ini -o out --site ssh:bare
	run --separate-stderr -0 "$CHASELAB" compare --json out
	assert_json "$output" '.rows[0] | .base_mean == 5 and .mean == 7'
	assert_json "$(jq -s . out/repeats/*/repeat.json)" \
		"all(.remote and .host.boot_id == \"$(on bare cat /proc/sys/kernel/random/boot_id)\")"
	is_tidy bare
}

@test "plan says that a host will be rebooted, and this one is refused" {
	experiment 'on = host' 'command = true' 'host_kernel = 6.1'
	run -0 "$CHASELAB" plan x.ini --site ssh:bare
	assert_contains "$output" 'bare will be rebooted'
	assert_contains "$output" 'install kexec-tools'
	# The guest takes this host's identity, as no test may run an sshd here.
	on two "echo $(</proc/sys/kernel/random/boot_id) >/id &&
		mount -o bind /id /proc/sys/kernel/random/boot_id"
	run -1 "$CHASELAB" run x.ini -o out --site ssh:two
	assert_contains "$output" 'it is this host'
	run -2 "$CHASELAB" run x.ini -o out --site bare
	run -2 "$CHASELAB" run x.ini -o out --site ssh:bare --nested
	experiment 'on = ssh:two' 'job = chase'
	run -1 "$CHASELAB" run x.ini -o out
	assert_contains "$output" 'it is this host'
}
