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

# end_lab: for teardown.
end_lab() {
	if [[ ${LAB-} ]]; then
		kill -KILL "$LAB" 2>/dev/null || true
	fi
}
