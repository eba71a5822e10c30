#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck disable=SC2016,SC2154 # the guest's shell expands; bats sets stderr
# chaselab run and plan, with real guests on this host, which stays unchanged.

load ../lib/common
load ../lib/fleet

EXAMPLES=$ROOT/Documentation/examples

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

teardown() {
	end_lab
}

# experiment LINE...: writes x.ini.
experiment() {
	printf '%s\n' '[experiment]' 'reruns = 0' 'memory = 192m' "$@" >x.ini
}

lab_run() {
	run --separate-stderr "$CHASELAB" run --no-cgroups "$@"
}

start_run() {
	"$CHASELAB" run --no-cgroups "$@" >table 2>err 3>&- &
	LAB=$!
}

@test "plan accepts every example, and says what this host lacks" {
	for example in "$EXAMPLES"/{.,postings}/*.ini; do
		"$CHASELAB" plan "$example" >"${example##*/}.plan"
	done
	grep -q '60 of the fleet, 120 of a guest' ple.ini.plan
	grep -q 'ple_window: .*no pause-loop exiting' ple.ini.plan
	grep -q '3 of the fleet, 192 of a guest' memory-pressure.ini.plan
	grep -q 'chasectl start chase -t 2 -m 4g' memory-pressure.ini.plan
	grep -q 'needs the program .*/ebizzy' ebizzy.ini.plan
	"$CHASELAB" plan --nested "$EXAMPLES/host-kernels.ini" >nested.plan
	grep -q 'Nothing is missing' nested.plan
}

@test "what cannot run is refused before a directory is made" {
	refused() {
		experiment "${@:2}"
		lab_run x.ini -o out
		assert_status 1
		assert_contains "$stderr" "$1"
		[[ -z $output && ! -e out ]]
	}
	refused 'pause-loop exiting' 'job = lock' 'ple_window = 4096'
	refused 'cgroup' 'job = lock' 'memory_high = 100m'
	refused 'needs --nested' 'job = lock' 'host_kernel = 6.1'
	refused 'needs --nested' 'job = lock' 'nested_memory = 1g'
	refused 'memory is too small' 'job = lock' '[arm a]' '[arm b]' 'memory = 64m'
	refused 'host CPU 1023' 'job = lock' 'host_cpus = 1023'
	refused 'no-such-program' 'command = no-such-program -x'
	refused 'one node' 'job = lock' 'qemu_args = -numa node -numa node'
	refused 'not a directory' 'command = true' 'share = missing'
}

@test "two pinned guests share a window, and all their samples are kept" {
	experiment 'repeats = 1' 'guests = 2' 'vcpus = 1' 'placement = pinned' \
		'duration = 3s' 'interval = 100ms' 'job = lock'
	start_run x.ini -o out
	await_window out
	for pid in $(qemus); do
		grep -hs -A99 '^Name:.CPU 0/' "/proc/$pid"/task/*/status |
			awk '/^Cpus_allowed_list/ {print $2}'
	done >placed
	wait "$LAB"
	[[ $(grep -cx '[0-9]*' placed) == 2 ]]
	[[ $(sort -u placed | wc -l) == $(($(nproc) > 1 ? 2 : 1)) ]]
	grep -q ops_per_s table

	cd out/repeats/case0-arm0-0
	for guest in 0 1; do
		assert_json "$(<"guest$guest.json")" "
			.stats.state == \"done\" and .clock.error_ns > 0 and
			(.stats.jobs[0] | .samples + .stalls == 30 and .ops > 0) and
			$(jq -s "map(select(.[0] == $guest) | .[5])" samples.jsonl) as \$ops |
			(\$ops | length) == 30 and (\$ops | add) > 0"
		[[ $(jq -s "map(select(.[0] == $guest) | .[5]) | add" samples.jsonl) == \
			"$(jq '.stats.jobs[0].ops' "guest$guest.json")" ]]
	done
	# On the host's clock, each guest's window opens before the host's closes.
	assert_json "$(jq -s . repeat.json guest?.json)" '.[0].window as $host |
		.[0].status == "ok" and .[0].counters.run_delay_ns != null and
		(.[1:] | all(.stats.window_start_ns + .clock.offset_ns |
			. < $host.end_ns and . > $host.start_ns - 60e9))'
}

# qmp SOCKET COMMAND|SECONDS...: sends each command, and sleeps in between.
qmp() {
	python3 - "$@" <<-'EOF'
		import json, socket, sys, time
		monitor = socket.socket(socket.AF_UNIX)
		monitor.connect(sys.argv[1])
		lines = monitor.makefile()
		for word in ["qmp_capabilities"] + sys.argv[2:]:
		    if word[0].isdigit():
		        time.sleep(float(word))
		        continue
		    monitor.sendall(json.dumps({"execute": word}).encode())
		    next(line for line in lines if '"return"' in line)
	EOF
}

@test "other work, a paused guest and a stopped chaselab each show" {
	local cpu
	cpu=$(first_cpu)
	experiment 'repeats = 2' 'vcpus = 1' "host_cpus = $cpu" 'duration = 4s' \
		'interval = 100ms' 'job = lock' \
		'qemu_args = -qmp unix:qmp,server=on,wait=off'
	start_run x.ini -o out
	start_hog "$cpu"
	await_window out -0
	qmp qmp stop 0.6 cont
	wait_until 240 test -e out/repeats/case0-arm0-0
	end_hog
	await_window out -1
	kill -STOP "$LAB"
	sleep 6
	kill -CONT "$LAB"
	wait "$LAB"
	grep -q 'the host was busy' table
	grep -q 'was paused' table
	grep -q 'chaselab was held up' table
	assert_json "$("$CHASELAB" compare --json out)" \
		'any(.summaries[]; .metric == "foreign_cpu_pct" and .values[0] > 20)'
	cd out/repeats
	assert_json "$(jq -s . ./*/guest0.json)" 'map(.clock) |
		.[0].paused_ns > 0.6e9 and .[1].paused_ns == 0 and .[1].lost_ns == 0 and
		(.[0].lost_ns - .[0].paused_ns | fabs) < 0.3e9'
	assert_json "$(jq -s . ./*/repeat.json)" '
		map(.warning_details | map({(.code): .size}) | add) |
		.[0].busy_host > 0.2 and .[1].held_up > 5e9 and .[1].guest_paused == null'
}

@test "a dead guest and a hung one fail their repeats, and the run goes on" {
	experiment 'repeats = 3' 'vcpus = 1' 'duration = 2s' 'interval = 100ms' \
		'job = lock'
	start_run x.ini -o out --grace 10s
	await_window out -0
	kill -KILL "$(qemus)"
	await_window out -1
	local hung status=0
	hung=$(qemus)
	kill -STOP "$hung"
	wait "$LAB" || status=$?
	[[ $status == 1 ]]
	gone "$hung"
	assert_json "$(jq -s . out/repeats/*/repeat.json)" '
		map(.status) == ["failed", "failed", "ok"] and
		(.[0].cause | test("guest 0 died.*signal 9")) and
		(.[1].cause | test("guest 0 hung"))'
	grep -q 'guest 0 died' table
	grep -q '2 of 3 repeats failed' err
}

@test "a guest that lacks a vCPU, or loses its load while it lingers, fails" {
	mkdir bin shared
	cp "$ROOT/build/chasectl" shared
	cp "$ROOT/build/chaselab-agent" bin
	cc -static -include unistd.h -xc -o bin/chasectl - \
		<<<'int main(int n, char **v) { return execv("/share/wrapper", v); }'
	cat >shared/wrapper <<-'EOF'
		#!/bin/sh
		if [ "$1" = stop ]; then
			echo 0 >/sys/devices/system/cpu/cpu1/online
			until /share/chasectl stats --json | grep -q '"failed"'; do
				sleep 0.1
			done
		fi
		exec /share/chasectl "$@"
	EOF
	chmod +x shared/wrapper
	experiment 'repeats = 1' 'vcpus = 2' 'warmup = 0s' 'duration = 500ms' \
		'job = jitter -t 2' 'share = shared' \
		'[case short]' 'append = nr_cpus=1' '[case lost]'
	KCHASE_CHASECTL=$PWD/bin/chasectl lab_run x.ini -o out --grace 1m
	assert_status 1
	assert_json "$(jq -s 'map(.cause)' out/repeats/*/repeat.json)" '
		(.[0] | test("has 1 CPU online, and vcpus is 2")) and
		(.[1] | test("run is failed: .*CPU"))'
}

@test "a killed run keeps its repeats, leaves no QEMU, and resumes" {
	experiment 'repeats = 2' 'vcpus = 1' 'duration = 2s' 'interval = 100ms' \
		'job = lock'
	start_run x.ini -o out
	await_window out -1
	local qemu
	qemu=$(qemus)
	kill -KILL "$LAB"
	wait_until 60 gone "$qemu"
	sha256sum out/repeats/case0-arm0-0/* >before

	lab_run x.ini -o out
	assert_status 1
	assert_contains "$stderr" '--resume'
	lab_run x.ini -o out --resume
	assert_status 0
	assert_lacks "$stderr" 'repeat 1:'
	sha256sum -c before
	[[ $(ls out/repeats) == $'case0-arm0-0\ncase0-arm0-1' ]]
}

@test "a full disk ends the run, and loses no finished repeat" {
	local unshare=(unshare -rm)
	# virtiofsd drops its groups, which takes a real map of them.
	((EUID == 0)) || unshare=(unshare --mount --map-root-user --map-groups=auto)
	"${unshare[@]}" true || skip 'no user namespace for a small file system'
	experiment 'repeats = 2' 'vcpus = 1' 'share = small' \
		'command = test -e /share/once && cat /dev/zero >/share/fill; touch /share/once'
	mkdir small
	run "${unshare[@]}" sh -c 'mount -t tmpfs -o size=1m small small &&
		"$0" run --no-cgroups x.ini -o small/out
		echo "status $?"; cp -r small/out .' "$CHASELAB"
	assert_contains "$output" 'No space left'
	assert_contains "$output" 'status 1'
	assert_json "$(<out/repeats/case0-arm0-0/repeat.json)" '.status == "ok"'
	[[ ! -e out/repeats/case0-arm0-1 ]]
}

@test "an early finisher runs again, unmeasured, until the last guest ends" {
	mkdir shared
	cat >work <<-'EOF'
		#!/bin/sh
		if mkdir /share/slow 2>/dev/null; then
			until [ -e /share/again ]; do sleep 0.1; done
			echo 'rate 1'
		elif mkdir /share/fast 2>/dev/null; then
			echo 'rate 10' >&2
		else
			touch /share/again; echo 'rate 1000'
		fi
	EOF
	chmod +x work
	experiment 'repeats = 1' 'guests = 2' 'vcpus = 1' 'share = shared' \
		'command = ./work' 'metric = rate (\d+)' 'better = higher'
	cd shared
	lab_run ../x.ini -o ../out
	assert_status 0
	assert_json "$(jq -s . ../out/repeats/*/guest?.json)" \
		'map(.command.value) | sort == [1, 10]'
	echo '# rebuilt' >>../work
	rm -r slow fast again
	lab_run ../x.ini -o ../other
	assert_json "$(jq -s . ../{out,other}/repeats/*/guest?.json)" \
		'(map(.command_digest) | .[0] == .[1] and .[1] != .[2]) and
		(map(.modules_digest | length) | unique == [32])'
}

@test "sysbench and hackbench run as shards under GNU parallel, and merge" {
	experiment 'repeats = 2' 'vcpus = 1' 'better = lower'
	for name in sysbench hackbench; do
		echo "[case $name]"
		grep -E '^(command|metric)' "$EXAMPLES/$name.ini"
	done >>x.ini
	PARALLEL_HOME=$PWD parallel --will-cite -q --sshlogin 2/: \
		"$CHASELAB" run --no-cgroups x.ini --shard '{}/2' -o 'shard{}' ::: 1 2
	"$CHASELAB" merge shard1 shard2 -o all
	assert_json "$(jq -s . all/repeats/*/guest0.json)" \
		'length == 4 and all(.command | .value > 0 and .value < .seconds)'
}
