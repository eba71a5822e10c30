# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# For scripts that run in the nested host, and leave what they saw in the directory
# that is their first argument. The chaselab outside has the deadline.
set -euo pipefail

[[ ${KCHASE_NESTED-} ]] || {
	echo "this changes the host, so it runs only in the nested one" >&2
	exit 2
}
# shellcheck source=tests/lib/fleet.bash
. "${BASH_SOURCE[0]%/*}/../lib/fleet.bash"
cd "$1"

# Leave it to chaselab to enable the controller, and to undo that.
rmdir /sys/fs/cgroup/keeper
echo -memory >/sys/fs/cgroup/cgroup.subtree_control

# while_alive COMMAND...: waits for it to succeed, unless $LAB ends first.
while_alive() {
	until "$@"; do
		kill -0 "$LAB"
		sleep 0.3
	done
}

# keep NAME COMMAND...: its output goes to NAME, and then its status.
keep() {
	local status=0
	"${@:2}" >"$1" 2>&1 || status=$?
	echo "status $status" >>"$1"
}
