# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=dash
# The kernel patches the scheduler for a tracepoint's first user and its second, which
# QEMU 7.2 survives only on one CPU; see agent/keeper.c. So two idle instances hold
# them. A kernel that cannot is refused later, with the reason.
switch() {
	for cpu in /sys/devices/system/cpu/cpu[1-9]*; do echo "$1" >"$cpu/online"; done
}

switch 0
for dir in /sys/kernel/tracing/instances/keeper1 /sys/kernel/tracing/instances/keeper2; do
	{ mkdir $dir && cd $dir; } || break
	echo 0 >tracing_on
	echo norecord-cmd >trace_options
	echo sched_switch sched_waking sched_wakeup sched_migrate_task >set_event
done
switch 1
