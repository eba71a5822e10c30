# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# For suites that watch a chaselab in the background, here or in the nested
# host. Its process id is in LAB.

# qemus: the QEMUs that it has started, oldest first.
qemus() {
	pgrep -P "$LAB" -f '^qemu-system' || true
}

# gone PID...: none of them is running. A zombie has ended.
gone() {
	local pid
	for pid; do
		[[ $(ps -o state= -p "$pid") != [!Z] ]] || return
	done
}

# measuring DIR [REPEAT]: the window of a job's repeat is open.
measuring() {
	grep -qs '^\[[0-9]' "$1"/repeats/*"${2-}".partial/samples.jsonl
}

# await_window DIR [REPEAT]: waits for that, unless chaselab ends first.
await_window() {
	wait_until 240 measuring_or_gone "$@" && measuring "$@"
}

measuring_or_gone() {
	measuring "$@" || gone "$LAB"
}

# first_cpu: the lowest CPU that this shell may use.
first_cpu() {
	awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status
}

# start_hog CPU: keeps that CPU busy until end_hog.
start_hog() {
	timeout 10m taskset -c "$1" sh -c 'while :; do :; done' 3>&- &
	HOG=$!
}

end_hog() {
	[[ -z ${HOG-} ]] || kill "$HOG"
	HOG=
}

# end_lab: for teardown.
end_lab() {
	end_hog
	if [[ ${LAB-} ]]; then
		kill -KILL "$LAB" 2>/dev/null || true
	fi
}
