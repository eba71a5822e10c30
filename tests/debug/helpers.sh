# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=dash
# What the debug suites add to lib.sh. These start no process, as the suites
# take thousands of steps.
# shellcheck source=tests/guest/lib.sh
. ./lib.sh

control() {
	echo "$*" 2>/dev/null >$D/control
}

# status_has TEXT: reads the status line into $line, and looks for TEXT in it.
status_has() {
	read -r line <$D/status
	case $line in *"$1"*) ;; *) return 1 ;; esac
}

# run_briefly JOBS: goes through a whole run, however that ends.
run_briefly() {
	control "start $1+run,intervals=2,interval=1ms,warmup=0,keep=4" &&
		control wait
}

still_works() {
	control stop
	run_briefly lock && status_has state=done && return
	fail "the next start does not work: $(cat $D/status $D/error)"
}

reload() {
	rmmod kchase
	insmod /kchase.ko
}
