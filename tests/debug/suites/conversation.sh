# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=dash
# Replays netlink-1.txt, which every later version must go on answering.
# shellcheck source=tests/debug/helpers.sh
. /bin/helpers.sh

ask() {
	# shellcheck disable=SC2086 # The kind, the command, then the bytes.
	set -- $request
	local kind="$1" command="$2"
	shift 2
	raw-client talk "$kind" "$command" "$(echo "$@" | tr -d ' ')" >/tmp/answer
}

answer_has() {
	grep -qxE "$1" /tmp/answer
}

ask_for() {
	ask
	answer_has "$1"
}

replay() {
	reload
	while read -r mark text; do
		case $mark in
		'>') request=$text && ask ;;
		'~') eventually ask_for "$text" ;;
		'<') for pattern in $text; do
			answer_has "$pattern" ||
				fail "no $pattern for $request: $(xargs </tmp/answer)"
		done ;;
		esac
	done </bin/netlink-1.txt
}

set -f
check 'a conversation of version 1 gets the same answers' replay
