# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# A fresh Debian for each suite, with an ordinary user.

load ../lib/common
load ../lib/cache
load ../lib/chroot

SYSTEM=$BATS_FILE_TMPDIR/system

# new_system PACKAGE...: Debian 12, in which the user may use sudo.
new_system() {
	cp -a "$(debian_root bookworm)" "$SYSTEM"
	as_root apt-get -qq update
	as_root apt-get -qq install --no-install-recommends sudo "$@"
	as_root useradd --create-home user
	echo 'user ALL=(ALL) NOPASSWD: ALL' >"$SYSTEM/etc/sudoers.d/user"
}

as_root() {
	in_root "$SYSTEM" "$@" </dev/null
}

# as_user LINE: runs a line of shell in the user's home.
as_user() {
	as_root runuser -u user -- env -C /home/user sh -ec "$1"
}

# assert_tools_work DIR: DIR holds the installed documentation.
assert_tools_work() {
	run --separate-stderr -0 as_user 'chaselab exec -- chasectl run chase --json'
	# shellcheck disable=SC2154 # bats sets it.
	assert_json "$output" '.state == "done" and .jobs[0].ops > 0'

	run -0 as_user "sed 's/^repeats *=.*/repeats = 1/' \
		$1/Documentation/examples/ple-small.ini >example.ini
		chaselab run example.ini -o results --nested"
	run --separate-stderr -0 as_user 'chaselab compare --json results'
	assert_json "$output" '.rows[0] | .n == 1 and .base_mean > 0'
}
