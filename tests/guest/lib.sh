# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=dash
# What the suites share inside a guest. A suite sources this, and calls check.

D=/sys/kernel/debug/kchase
SLOW=${SLOW:-1}
# A run that is over at once, for tests that do not depend on the figures.
export QUICK='-n 1 --interval 20ms --warmup 0'

# The line to tests/guest/run, which a test's own redirections leave alone.
exec 7>&1 8<&0

# check NAME FUNCTION: runs one test, and then puts the module back as new.
check() {
	local status
	case $1 in *"${ONLY-}"*) ;; *) return 0 ;; esac
	(
		set -e
		"$2"
	) </dev/null >/tmp/log 2>&1
	status=$?
	case $status in
	0) echo "ok - $1" ;;
	77) echo "ok - $1 # SKIP $(tail -n 1 /tmp/log)" ;;
	*)
		echo "not ok - $1"
		tail -n 30 /tmp/log | cut -c 1-1500 | sed 's/^/#   /'
		;;
	esac
	if [ -d /sys/module/kchase ]; then
		echo stop 2>/dev/null >$D/control
	else
		insmod /kchase.ko
	fi
	return 0
}

fail() {
	echo "$*" >&2
	exit 1
}

skip() {
	echo "$*"
	exit 77
}

on_x86() {
	[ "$(uname -m)" = x86_64 ]
}

# host REQUEST [DATA]: asks the host, and prints its one line of answer.
host() {
	local answer
	printf '%s\n' "@$1" ${2+"$2"} >&7
	read -r answer <&8
	printf '%s\n' "$answer"
}

# measure ARGUMENT...: chasectl run, with the results left in $json.
measure() {
	json=$(chasectl run "$@" --json) || fail "failed: chasectl run $*"
}

fetch_stats() {
	json=$(chasectl stats --json)
}

# value FILTER: what jq makes of $json. The host runs it, as it is slow here.
value() {
	host "jq $(echo "$1" | tr '\n' ' ')" "$(printf %s "$json" | tr -d '\n')"
}

# expect FILTER: it is true of $json.
expect() {
	[ "$(value "$1")" = true ] ||
		fail "not true: $1, of $(value 'del(.. | .histogram?,
			.environment?, .options?, .warnings?)')"
}

# field FILE KEY: its value in the first line of a debugfs file.
field() {
	head -n 1 "$D/$1" | tr ' ' '\n' | sed -n "s/^$2=//p"
}

equal() {
	[ "$1" = "$2" ] || fail "'$1' is not '$2'"
}

contains() {
	case $1 in *"$2"*) ;; *) fail "no '$2' in: $1" ;; esac
}

# refused STATUS TEXT COMMAND...: it ends so, says TEXT, and prints no result.
refused() {
	local wanted="$1" text="$2" status=0
	shift 2
	"$@" >/tmp/out 2>/tmp/err || status=$?
	[ "$status" = "$wanted" ] ||
		fail "status $status, not $wanted, from $*: $(cat /tmp/err)"
	contains "$(cat /tmp/err)" "$text"
	[ ! -s /tmp/out ] || fail "output from $*: $(cat /tmp/out)"
}

# refused_write FILE TEXT REASON: debugfs refuses TEXT, and gives REASON.
refused_write() {
	if echo "$2" 2>/dev/null >"$D/$1"; then
		fail "$1 took '$2'"
	fi
	contains "$(cat $D/error)" "$3"
}

now_ms() {
	local seconds rest
	read -r seconds rest </proc/uptime
	echo "${seconds%.*}${seconds#*.}0"
}

# eventually COMMAND...: waits for a state. It is not for measuring again until
# the figures please: a check must hold on a busy host too.
eventually() {
	local deadline=$(($(now_ms) + 120000 * SLOW))
	until "$@"; do
		[ "$(now_ms)" -lt $deadline ] || fail "never true: $*"
		sleep 0.05
	done
}

state_is() {
	grep -q " state=$1 " $D/status
}

has_intervals() {
	[ "$(field status intervals)" -ge "$1" ]
}

tasks_named() {
	cat /proc/[0-9]*/comm 2>/dev/null | grep -c "^$1"
}

no_tasks_named() {
	[ "$(tasks_named "$1")" = 0 ]
}

# promptly COMMAND...: it takes under a second, plus what the host withheld.
promptly() {
	local withheld began took
	withheld=$(host withheld)
	began=$(now_ms)
	"$@"
	took=$(($(now_ms) - began))
	withheld=$(($(host withheld) - withheld))
	[ $took -lt $((1000 * SLOW + withheld)) ] ||
		fail "$* took $took ms, of which the host withheld $withheld"
}

stop_by_debugfs() {
	echo stop >$D/control
}

# Asks for all that is on offer, and then for less until it is given.
take_all_memory() {
	local percent=100
	json=$(chasectl info --json)
	# shellcheck disable=SC2086 # QUICK is several words
	until chasectl run chase -s 1m -T 1m $QUICK \
		-m "$(value ".available_bytes * $percent / 100 | floor")"; do
		percent=$((percent - 2))
		# KASAN's shadow takes an eighth.
		[ $percent -ge 80 ] || fail 'too little of the offer can be had'
	done
	grep -x 'oom_kill 0' /proc/vmstat
}

# Runs each workload with no knobs. Only those that call another CPU need one.
every_default() {
	local workload
	for workload in $(chasectl info | sed -n 's/^workloads: //p'); do
		case $workload-$(nproc) in ipi-1 | pingpong-1) continue ;; esac
		chasectl run "$workload" -d "${1:-300ms}" >/tmp/out
		equal "$(awk 'length > 80' /tmp/out)" ''
		[ "$(wc -l </tmp/out)" -le 64 ] || fail "$workload: $(wc -l </tmp/out) lines"
		fetch_stats
		expect '.jobs[0] | .given_knobs == null and .knobs.preempt_threshold >= 5000 and
			(.ops > 0 or .max_gap_ns > 0)'
	done
}
