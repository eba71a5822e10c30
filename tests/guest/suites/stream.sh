# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=dash disable=SC2016,SC2086
# The stream workload: its kinds, and its widths.
# shellcheck source=tests/guest/lib.sh
. ./lib.sh

stream() {
	measure stream -m 1m + stream -m 1m -c write + stream -m 1m -c copy \
		+ stream -m 1m -c triad -t 2 -n 3 --interval 200ms
	expect '[.jobs[].bytes_per_op] == [4096, 4096, 8192, 12288]'
	expect 'all(.jobs[]; .ops > 0 and
		(.bytes_per_s / (.ops * .bytes_per_op / 0.6) - 1 | fabs) < 1e-6)'
	expect '.jobs[3].knobs.size == 42 * 2 * 3 * 4096'
}
check 'stream counts the bytes of each kind' stream

loaded_latency() {
	measure chase -m 8m + stream -m 8m --delay 1ms -n 3 --interval 100ms
	expect '[.jobs[].threads[].cpu] == [1, 0] and .jobs[0].ops > 0'
	expect '.jobs[1] | .ops > 0 and .ops <= 301'
}
check 'a delay throttles the stream beside a chase' loaded_latency

# widths: those that this processor has, the widest last.
widths() {
	echo off 128
	grep -qw avx2 /proc/cpuinfo && echo 256
	grep -qw avx512f /proc/cpuinfo && echo 512
	return 0
}

# --verify fails the run unless each word is what plain C makes it.
every_loop() {
	local width job line
	for width in $(widths); do
		line=
		for job in kind=read kind=write,fill=sparse kind=write kind=copy kind=triad; do
			job="stream,size=48k,vector=$width,verify=1,$job"
			line="$line$job+"
			case $job in *read) ;; *) line="$line$job,nontemporal=1+" ;; esac
		done
		echo "start ${line}run,duration=1ms,warmup=0" >$D/control
		echo wait >$D/control
		state_is "done" || fail "$(cat $D/status)"
		equal "$(grep -c " vector_bits=$(echo $width | sed s/off/64/) " $D/stats)" 9
	done
}
check 'every loop reads and writes the right words, at every width' every_loop

widest() {
	measure stream -c triad -m 7m --verify --pages "$(on_x86 && echo large || echo base)" $QUICK
	expect ".jobs[0].knobs.vector == \"$(widths | xargs -n1 | tail -n 1)\""
}
check 'auto is the widest, and its loop crosses from chunk to chunk' widest

absent_width() {
	grep -qw avx512f /proc/cpuinfo && skip 'this processor has every width'
	refused 1 'vector 512 needs AVX-512' chasectl run stream -m 1m --vector 512
}
check 'a width that the processor lacks is refused by name' absent_width
