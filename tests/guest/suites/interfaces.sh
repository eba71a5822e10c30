# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=dash disable=SC2016,SC2086
# Netlink, debugfs and the module parameter over one core.
# shellcheck source=tests/guest/lib.sh
. ./lib.sh

same_totals() {
	local job key
	echo 'start chase,size=1m+lock,hold=500ns,cpus=0,1+run,duration=300ms,interval=100ms' >$D/control
	echo wait >$D/control
	fetch_stats
	expect '[.jobs[].knobs.threads] == [1, 2] and .jobs[1].knobs.hold == 500'
	# Every key of each line is in the JSON, with the same value.
	for job in 0 1; do
		key=$(sed -n "$((job + 1))p" $D/stats)
		expect "(. + .jobs[$job]) as \$all | \"$key\" / \" \" | map(. / \"=\") |
			length > 30 and all(.[1] as \$text | .[0] as \$key |
				\$all | getpath(\$key / \".\") |
				if . == null then \$text == \"n/a\" or \$text == \"auto\"
				elif type == \"number\" then . == (\$text | tonumber)
				else tostring == \$text end)"
	done
	equal "$(sed 's/[a-z_]*=//g; s,n/a,,g; s/ /,/g' $D/samples)" \
		"$(chasectl samples --csv | tail -n +2)"
	equal "$(wc -l <$D/samples) $(wc -l <$D/threads)" '9 3'
	equal "$(wc -l <$D/histogram)" "$(value '[.jobs[].histogram[]] | length')"
}
check 'netlink and debugfs give the same totals and samples' same_totals

knob_files() {
	equal "$(cat $D/chase/size $D/lock/hold $D/lock/kind $D/chase/cpus | xargs)" \
		'auto 200ns irqsave auto'
	echo 2m >$D/chase/size
	echo 3 >$D/lock/threads
	echo ticket >$D/lock/kind
	echo 1h >$D/run/duration
	equal "$(cat $D/chase/size)" 2097152
	echo 'start chase+lock,kind=tas+run,intervals=1,interval=10ms' >$D/control
	echo wait >$D/control
	fetch_stats
	expect '.jobs[0].knobs.size == 2097152 and .elapsed_ns == 1e7 and
		(.jobs[1].knobs | .threads == 3 and .kind == "tas")'
	measure lock $QUICK
	expect '.jobs[0].knobs | .threads == 2 and .kind == "irqsave"'
	echo auto >$D/chase/size
	equal "$(cat $D/chase/size)" auto
	rmmod kchase
}
check 'knob files are the defaults of control, and of nothing else' knob_files

parameter() {
	local before

	rmmod kchase
	insmod /kchase.ko start=chase,size=1m,threads=2+run,intervals=2,interval=50ms
	chasectl wait
	fetch_stats
	expect '.run_id == 1 and .state == "done" and (.jobs[0].threads | length) == 2'
	rmmod kchase
	before=$(stat -c %y ${D%/*})
	if insmod /kchase.ko start=chase,size=0; then
		fail 'it loaded'
	fi
	# Not even for a moment was there a file to hold open.
	equal "$(stat -c %y ${D%/*})" "$before"
	dmesg | grep "kchase: chase: size '0' is out of range"
}
check 'start= starts a run, or refuses the load' parameter

has_lines() {
	[ "$(grep -c "$2" /tmp/events)" -ge "$1" ]
}
states_in_order() {
	chasectl watch --json >/tmp/events &
	eventually has_lines 1 state
	chasectl start jitter -t 2 --paused --linger -n 3 --interval 50ms | grep ready
	refused 1 'is still ready' chasectl start jitter
	chasectl go
	chasectl wait | grep 'done, lingering'
	fetch_stats
	refused 1 'is still lingering' chasectl start jitter
	equal "$(tasks_named kchase/0:)" 2
	chasectl stop
	equal "$(field stats ops)" "$(value '.jobs[0].ops')"
	eventually no_tasks_named kchase/0:
	eventually has_lines 6 state
	kill $!
	json="[$(tail -n +2 /tmp/events | paste -sd,)]"
	equal "$(value 'map(.state // .interval | tostring) | join(" ")')" \
		'preparing ready running 0 0 1 1 2 2 done done'
}
check 'events tell of each state and sample, in order' states_in_order

# One listener's socket overflows while it is stopped.
slow_listener() {
	chasectl start jitter -t 8 --paused -n 1500 --interval 1ms
	chasectl samples --follow --csv >/tmp/samples 2>/tmp/err &
	eventually test -s /tmp/samples
	kill -STOP $!
	chasectl go
	chasectl wait
	kill -CONT $!
	wait $!
	contains "$(cat /tmp/err)" 'fetching what was missed'
	chasectl samples --csv | cmp - /tmp/samples
	equal "$(wc -l </tmp/samples)" 12001
}
check 'a listener that falls behind still gets every sample once' slow_listener

as_nobody() {
	su -s /bin/sh nobody -c "$*"
}
unprivileged() {
	mkdir -p /etc
	grep -q nobody /etc/passwd || echo 'nobody:x:65534:65534::/:/bin/sh' >>/etc/passwd
	measure jitter $QUICK
	refused 1 'need CAP_SYS_ADMIN' as_nobody chasectl run jitter
	contains "$(cat /tmp/err)" 'as root'
	refused 1 'need CAP_SYS_ADMIN' as_nobody chasectl stop
	refused 1 'initial user namespace' unshare -r chasectl run jitter
	refused 1 'network namespace' unshare -n chasectl status
	as_nobody chasectl stats | grep 'job 0: jitter'
	refused 1 'kptr_restrict' as_nobody chasectl symbols /tmp/nobody
	[ ! -e /tmp/nobody ]
}
check 'reading needs no privilege, and changing state does' unprivileged

not_loaded() {
	rmmod kchase
	refused 1 'modprobe kchase' chasectl status
	insmod /kchase.ko
	fetch_stats
	expect '.state == "idle" and .run_id == 0 and .jobs == []'
	refused 1 'the state is idle' chasectl go
	chasectl stop
	equal "$(cat $D/stats $D/samples)" ''
}
check 'without the module, or without a run, chasectl says so' not_loaded
