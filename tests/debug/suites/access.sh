# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=dash
# Who may do what: an ordinary user, and root of a user namespace.
# shellcheck source=tests/debug/helpers.sh
. /bin/helpers.sh

as_nobody() {
	su nobody -c "PATH=$PATH; $*"
}

in_user_namespace() {
	unshare -U -r sh -c "$*"
}

only_reads() {
	local command
	chasectl start lock --paused
	for command in go stop 'start lock'; do
		refused 1 CAP_SYS_ADMIN "$who" chasectl "$command"
	done
	refused 1 ermi "$who" "echo stop >$D/control"
	refused 1 ermi "$who" "echo 5 >$D/lock/threads"
	equal "$(cat $D/lock/threads)" auto
	json=$("$who" chasectl stats --json)
	expect '.state == "ready"'
	chasectl stop
	measure jitter --cpus 1,1 -n 2 --interval 100ms
	json=$("$who" chasectl gaps --json)
	expect '.gaps | length > 0'
}

for who in as_nobody in_user_namespace; do
	check "$who: reads, and changes nothing" only_reads
done
