# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=dash
# guest: --append=clocksource=jiffies --append=nohz=off --append=highres=off --append=kernelcore=256m
# Most of this guest's memory is movable. It shares its boot with coarse.sh.
# shellcheck source=tests/guest/lib.sh
. ./lib.sh

kernel_memory_only() {
	refused 1 'and the limit is' chasectl run chase -m 400m
	take_all_memory
}
check 'movable memory is not offered to an arena' kernel_memory_only
