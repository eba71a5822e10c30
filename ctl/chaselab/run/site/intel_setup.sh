# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=dash
# Gets the Intel host ready.
set -e
hostname nested
dmesg -n 5
# perf would take half a minute over the host's symbols, and has no use for them.
mount -o bind /dev/null /proc/kallsyms || true
modules=/lib/modules/$(uname -r)
mkdir -p "$modules" /lib/drivers
touch "$modules/modules.order" "$modules/modules.builtin"
mv /lib/drivers "$modules/kernel"
/usr/local/bin/depmod
# The first repeat must not find the clock on probation.
cd /sys/devices/system/clocksource/clocksource0
while grep -q early current_clocksource; do sleep 0.1; done
