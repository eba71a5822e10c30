#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck disable=SC2016,SC2154 # other shells expand; bats sets stderr
# chaselab bisect, in a made-up repository. No guest is booted.

load ../lib/common

export GIT_CONFIG_GLOBAL=/dev/null GIT_{AUTHOR,COMMITTER}_{NAME=test,EMAIL=test@example.org}

# commit NAME: tags what is in the repository now.
commit() {
	echo "$1" >"repo/$1"
	git -C repo add .
	git -C repo commit -qm "Add $1"
	git -C repo tag "$1"
}

# a0..a9 is the trunk, and b0..b5 a branch from a2 that m merges. b3 is the culprit.
setup() {
	local name
	cd "$BATS_TEST_TMPDIR" || return
	git init -q -b trunk repo
	echo 1000 >repo/level
	for name in a{0..9}; do commit "$name"; done
	git -C repo checkout -q -b side a2
	for name in b{0..5}; do
		[[ $name != b3 ]] || echo 900 >repo/level
		commit "$name"
	done
	git -C repo checkout -q trunk
	git -C repo merge -q --no-edit side
	commit c0
	echo mine >>repo/a0
	cat >x.ini <<'END'
[experiment]
on = host
command = echo >>runs; test $(wc -l <runs) != "$KILL_AT" || kill -KILL $(ps -o ppid= $PPID); \
	test ! -e {tree}/crashes && echo $(($(cat {tree}/built) + $(wc -l <runs) * 7 % 11))
metric = (\d+)
END
}

# bisect BUILD [OPTION]...: BUILD runs in the tree of $name, after the usual one.
bisect() {
	run --separate-stderr "$CHASELAB" bisect x.ini -o out --repo repo --good a0 --bad trunk --as none --no-cgroups \
		--build "name=\$(git describe --tags --always); echo \$name >>$PWD/builds; cp level built; rm -f crashes; $1" "${@:2}"
}

names() {
	assert_status 0
	[[ ${lines[-1]} == "$(git -C repo rev-parse "$1") changed value: Add $1" ]] || fail "it is not $1"
}

@test "it finds a commit behind a merge, builds each once, and goes on after a kill" {
	find repo -type f -exec md5sum {} + | sort >before
	KILL_AT=9 bisect true
	assert_status 137
	bisect true
	names b3
	assert_contains "$output" "$(git -C repo rev-parse --short=12 b3) against $(git -C repo rev-parse --short=12 b2): value"
	[[ -z $(sort builds | uniq -d) ]]
	find repo -type f -exec md5sum {} + | sort | diff before -
	cp runs ran
	bisect true
	names b3
	cmp runs ran
	bisect false
	assert_contains "$stderr" "holds a bisection with another build"
}

@test "it passes over commits that do not build or run" {
	bisect 'case $name in a[3-9]) exit 1 ;; b[015]) touch crashes ;; esac'
	names b3
	assert_contains "$stderr" "does not build"
	assert_contains "$stderr" "its repeat failed"
}

@test "it gives the range that is left" {
	bisect 'test $name != b2'
	assert_status 1
	assert_contains "$stderr" "cannot tell which commit"
	[[ $(grep -o 'Add ..$' <<<"$output" | xargs) == "Add b2 Add b3" ]] || fail "the range is wrong"
}

@test "it stops if the ends do not differ, or are the wrong way round" {
	bisect true --bad a9
	assert_status 1
	assert_contains "$stderr" "the two ends do not differ"
	[[ $(xargs <builds) == "a0 a9" ]]
	bisect true --good c0 --bad a0
	assert_contains "$stderr" "must be an ancestor"
	bisect true --good nothing
	assert_contains "$stderr" "has no commit 'nothing'"
}
