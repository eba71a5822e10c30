# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=dash disable=SC2016,SC2086
# The chase workload: its chains, its geometry and its kinds.
# shellcheck source=tests/guest/lib.sh
. ./lib.sh

# The module walks each chain and counts; the count is worked out anew here.
single_cycle() {
	local seed=0 shape size stride locality threads
	for shape in '4096 256 262144 1' '256 256 0 1' '512 256 256 2' \
		'1000000 24 10000 3' '3145728 64 4096 8' '5000000 4104 262144 2' \
		'65536 8 8 1' '2097152 128 2097152 4' '4200000 1024 70000 5' \
		'777777 200 1 2'; do
		set -- $shape
		size=$1 stride=$2 locality=$3 threads=$4 seed=$((seed + 7))
		echo "start chase,size=$size,stride=$stride,tlb_locality=$locality,threads=$threads,verify=1+run,seed=$seed,duration=1ms" >$D/control
		echo wait >$D/control
		[ $locality -le $size ] || locality=$size
		[ $locality -ge $stride ] || locality=$stride
		locality=$((locality - locality % stride))
		size=$((size - size % locality))
		contains "$(cat $D/stats)" " chain_length=$((size / stride)) "
		contains "$(cat $D/stats)" " knobs.size=$size knobs.stride=$stride knobs.tlb_locality=$locality "
	done
}
check 'each chain is one cycle over all elements' single_cycle

# The fastest batches are those that neither host nor guest interrupted.
memory_is_slower() {
	local small
	[ "$SLOW" = 1 ] || skip 'an instrumented load costs more than a cache miss'
	measure chase -m 16k -n 5 --interval 100ms
	expect '.jobs[0].fits_in_cache != false'
	small=$(value '.jobs[0].ns_per_op.p50')
	measure chase -m 128m -n 5 --interval 100ms
	expect ".jobs[0].ns_per_op.p50 > 10 * $small"
	expect '.jobs[0].fits_in_cache != true'
}
check 'a 128 MiB chase is over 10 times slower than a 16 KiB one' memory_is_slower

has_worked() {
	fetch_stats
	[ "$(value '.jobs[0].ops > 0')" = true ]
}

# try_kind KIND: leaves the results of some work of that kind in $json.
try_kind() {
	echo "start chase,size=64k,verify=1,kind=$1+run,interval=20ms,warmup=0" >$D/control
	eventually has_worked
	stop_by_debugfs
}

every_kind() {
	local kind length kinds='simple work:20 incr critword:8 critword2:56'
	on_x86 && kinds="$kinds t0 t1 t2 nta movdqa movntdqa"
	for kind in $kinds; do
		length=256
		[ $kind != critword:8 ] || length=512
		try_kind $kind
		expect ".jobs[0] | .knobs.kind == \"$kind\" and .chain_length == $length"
	done
}
check 'every kind follows its chain' every_kind

parallel_kinds() {
	local n
	for n in 2 3 4 5 6 7 8 9 10; do
		try_kind parallel$n
		expect ".jobs[0] | .ops % $n == 0 and .chain_length == 256"
	done
}
check 'parallelN takes N loads in each step' parallel_kinds

absent_kinds() {
	refused 2 'kind branch needs executable memory' chasectl run chase -c branch
	on_x86 || refused 1 'kind nta needs x86' chasectl run chase -c nta
}
check 'a kind that cannot be had is refused with the reason' absent_kinds

work_takes_time() {
	measure chase -m 16k -c work:0 + chase -m 16k -c work:2000 -n 3 --interval 100ms
	expect '.jobs[1].ns_per_op.p50 > 10 * .jobs[0].ns_per_op.p50'
}
check 'work:N does its work' work_takes_time

variants() {
	measure chase -m 4m -O 2096k -F 4m --verify + chase -m 1m -t 2 -L --verify \
		+ chase -m 1m -o --verify $QUICK
	expect '[.jobs[].chain_length] == [16384, 4096 * 16, 4096]'
}
check 'offset, flush, longer and ordered keep the chain whole' variants

page_sizes() {
	if ! on_x86; then
		refused 1 'pages large is x86-only' chasectl run chase --pages large
		return
	fi
	measure chase -m 5m --verify + chase -m 5m -O 64 --pages large --verify $QUICK
	expect '.jobs[0].page_size == 4096 and .jobs[1].page_size >= 2097152'
	expect '[.jobs[].chain_length] == [20480, 20480]'
}
check 'the page size is verified and reported' page_sizes

fixed_batches() {
	measure chase -m 16k --batch 1 + chase -m 16k --batch 100000 -n 3 --interval 200ms
	expect '.jobs[0] | .batches == .ops and .batch_ops == 1'
	expect '.jobs[1] | .batch_ops == 100000 and .batches > 0 and
		(.ops / 100000 - .batches | fabs) <= 1'
}
check '--batch fixes the size of a batch' fixed_batches

hot_parts() {
	measure chase -m 1m --hot 100k --shift 10ms --verify \
		+ chase -m 1m --hot 4k --hot-share 100 -c incr --fill compress:3 \
		+ chase -m 1m --fill dup:50 --verify \
		+ chase -m 1m --fill dup:50 --hot 64k --shift 10ms -n 2 --interval 200ms
	expect 'all(.jobs[]; .ops > 0) and .jobs[0].chain_length == 4000'
	expect '.jobs[0].knobs | [.hot, .hot_share, .tlb_locality] == [102400, 90, 102400]'
}
check 'hot parts move, and links can be offsets' hot_parts

hot_share() {
	local hot
	[ "$SLOW" = 1 ] || skip 'an instrumented load costs more than a cache miss'
	measure chase -m 128m --hot 16k --hot-share 99 -n 3 --interval 100ms
	hot=$(value '.jobs[0].ns_per_op.p50')
	measure chase -m 128m --hot 16k --hot-share 10 -n 3 --interval 100ms
	expect ".jobs[0].ns_per_op.p50 > 4 * $hot"
}
check 'the more loads go to a small hot part, the faster the chase' hot_share
