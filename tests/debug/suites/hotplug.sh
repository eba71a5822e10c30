# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=dash
# The kernel silently moves a bound thread whose CPU goes offline.
# shellcheck source=tests/debug/helpers.sh
. /bin/helpers.sh

CPU1=/sys/devices/system/cpu/cpu1/online

take_cpu() {
	trap 'echo 1 >$CPU1' EXIT
	echo 0 >$CPU1
}

# fails_offline STATE JOBS: CPU 1 goes while the run is in STATE.
fails_offline() {
	control "start $2"
	status_has "state=$1" || eventually state_is "$1"
	take_cpu
	control wait
	contains "$(cat $D/status)" state=failed
	contains "$(cat $D/status)" 'CPU 1 went offline'
}

in_setup() {
	fails_offline preparing chase,threads=2,size=512m,stride=16
}

when_ready() {
	fails_offline ready lock,threads=2+run,paused=on
}

in_run() {
	fails_offline running "$job"
}

# No sample may claim CPU 1 for a time when it was gone.
no_sample_after() {
	local gone_ns
	control start jitter,cpus=1+run,interval=10ms,warmup=0
	eventually has_intervals 2
	take_cpu
	status_has ''
	gone_ns=${line#* now_ns=}
	gone_ns=$((${gone_ns%% *} - $(field status window_start_ns)))
	control wait
	json=$(chasectl samples --json)
	expect ".samples[-1] | .cpu == 1 and .start_ns + .length_ns <= $gone_ns"
}

spares_others() {
	control start lock,cpus=0
	eventually state_is running
	take_cpu
	eventually has_intervals $(($(field status intervals) + 2))
	state_is running
}

refuses_offline() {
	take_cpu
	refused 1 'CPU 1, which is not online' chasectl run lock --cpus 1
}

check 'hotplug during set-up fails the run' in_setup
check 'hotplug while ready fails the run' when_ready
for job in chase,size=1m,threads=2 lock,threads=2 lock,threads=2,kind=ticket \
	ipi,cpus=0,targets=1 mmap,threads=2 stream,size=1m,threads=2 pingpong; do
	check "hotplug during a run fails it: $job" in_run
done
check 'a moved thread is never reported as pinned' no_sample_after
check 'hotplug of a CPU that the run does not use spares it' spares_others
check 'an offline CPU is refused' refuses_offline
