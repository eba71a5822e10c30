#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# A newcomer with git, make and a clone. Each test builds on the one before.

load system

setup_file() {
	new_system git make
	copy_source "$SYSTEM/home/user/upstream"
	as_root chown -R user: /home/user
	as_user 'cd upstream; git init -q; git add .
		git -c user.name=test -c user.email=test@localhost commit -qm test
		cd ..; git clone -q upstream kchase; rm -rf upstream'
}

@test "make demo installs what it lacks, and writes a report" {
	run -0 as_user 'make -C kchase demo'
	assert_contains "$output" "Installing Debian packages"
	assert_contains "$output" "%improve"
	as_user 'find kchase -name "*.html" -size +10k | grep .'
}

@test "make check installs what it lacks, and passes" {
	run -0 as_user 'make -C kchase --no-print-directory check'
	assert_contains "${lines[-1]}" " passed, 0 failed"
}

@test "neither installed a kernel, or changed the clone" {
	run -1 as_root dpkg-query -W 'linux-image-*' 'linux-headers-*'
	run -0 as_user 'git -C kchase status --short'
	[[ -z $output ]]
}

@test "exec and a nested example work after the clone is deleted" {
	run -0 as_user 'sudo make -C kchase install; sudo rm -rf kchase .cache/kchase/modules'
	assert_tools_work /usr/local/share/doc/kchase
}
