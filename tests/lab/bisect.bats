#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck disable=SC2016,SC2030,SC2031,SC2154 # other shells expand; bats sets lines and stderr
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
better = higher
reruns = 1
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

# start NAME: a repository whose commits each say what the command prints.
start() {
	git init -q -b trunk "$1"
	REPO=$1
	printf '%s\n' '[experiment]' 'on = host' 'metric = took ([\d.]+)' \
		'command = printf "took $(cat {tree}/time)\n" 1' >x.ini
	took first '90%d ms'
	git -C "$1" tag a0
}

# took SUBJECT FORMAT [FILE]
took() {
	echo "$2" >"$REPO/time"
	echo "$1" >>"$REPO/${3:-log}"
	git -C "$REPO" add .
	git -C "$REPO" commit -qm "$1"
}

# slows_down [FORMAT]: the culprit, among others.
slows_down() {
	local i
	for i in 1 2 3; do took "before $i" '90%d ms'; done
	took culprit "${1:-120%d ms}"
	for i in 1 2 3 4; do took "after $i" "${1:-120%d ms}"; done
}

# finds_in REPOSITORY [OPTION]...
finds_in() {
	rm -rf out
	run --separate-stderr "$CHASELAB" bisect x.ini -o out --repo "$1" --good a0 --bad HEAD \
		--as none --no-cgroups --build true "${@:2}"
	assert_status 0
	[[ ${lines[-1]} == *"changed value: culprit" ]] || fail "it is not the culprit in $1"
}

@test "a unit that changes with the size misleads it no more than the table" {
	start r
	slows_down '1.20%d s'
	finds_in r
	assert_contains "$(xargs -d '\n' <<<"$output")" "to repeat: chaselab bisect x.ini"
	assert_lacks "$output" "$PWD"
}

@test "a branch that forked before the good end, from a slow commit, is innocent" {
	start r
	took slow '120%d ms'
	git -C r branch topic
	took fix '90%d ms'
	git -C r tag -f a0
	git -C r checkout -q topic
	for i in {1..12}; do took "topic $i" '120%d ms' topic; done
	git -C r checkout -q trunk
	git -C r merge -q --no-edit topic
	slows_down
	finds_in r
}

@test "a merge is not named for what its branch brought in" {
	local level
	for level in 60 90; do
		rm -rf r
		start r
		printf '%s\n' '[experiment]' 'on = host' 'metric = (\d+)' \
			'command = echo $(($(cat {tree}/time) + $(cat {tree}/extra))) ms' >x.ini
		echo 0 >r/extra
		took fork $((1500 - level * 10))
		git -C r branch topic
		took moved "${level}0"
		git -C r tag -f a0
		git -C r checkout -q topic
		for i in 1 2 culprit 4; do
			[[ $i != culprit ]] || echo 300 >r/extra
			took $i $((1500 - level * 10)) topic
		done
		git -C r checkout -q trunk
		took before "${level}0"
		git -C r merge -q --no-edit topic
		took after "${level}0"
		finds_in r
	done
}

@test "a merge is named if its branch does not build" {
	git -C repo checkout -q -- a0
	git -C repo checkout -q -B trunk a9
	git -C repo merge -q --no-edit --no-commit b1
	echo 900 >repo/level
	commit m
	bisect 'test $name != a2' --good a8
	names m
	assert_contains "$stderr" 'passing over that branch'
}

@test "the default build keeps its first .config" {
	mkdir bin
	printf '%s\n' '#!/bin/sh' "cp level built; cat .config >>$PWD/used; echo later >$PWD/repo/.config" >bin/make
	chmod +x bin/make
	echo first >repo/.config
	PATH=$PWD/bin:$PATH "$CHASELAB" bisect x.ini -o out --repo repo --good b1 --bad b5 --as none --no-cgroups
	[[ $(sort -u used) == first && $(wc -l <used) -gt 4 ]]
}

@test "the default build does not compile all again for objtool's new path" {
	mkdir bin
	cat >bin/make <<-END
		#!/bin/sh
		mkdir -p tools/objtool
		[ "\$(cat tools/objtool/objtool)" = "\$PWD" ] || echo "\$PWD" >tools/objtool/objtool
		[ "\$2" != tools/objtool ] || exit 0
		[ -e all.o ] && [ ! tools/objtool/objtool -nt all.o ] || echo | tee all.o >>$PWD/compiled
		cp level built
	END
	chmod +x bin/make
	PATH=$PWD/bin:$PATH "$CHASELAB" bisect x.ini -o out --repo repo --good b1 --bad b5 --as none --no-cgroups
	[[ $(wc -l <compiled) == 1 && $(wc -l <out/trees/built) -gt 1 ]]
}

@test "it works in a partial, a shallow and a bare clone, and in a worktree" {
	start r
	took older '90%d ms'
	git -C r tag -f a0
	slows_down
	git -C r config uploadpack.allowFilter true
	git clone -q --filter=blob:none "file://$PWD/r" blobless
	git clone -q --filter=tree:0 "file://$PWD/r" treeless
	git clone -q --depth 9 "file://$PWD/r" shallow
	git clone -q --bare r bare
	git -C r worktree add -q --detach ../linked
	for clone in blobless treeless shallow bare linked; do
		finds_in $clone
	done
}

@test "a submodule is at the commit that each tree asks for" {
	start r
	start inner
	slows_down
	git -C r -c protocol.file.allow=always submodule -q add ../inner inner
	for hash in $(git -C inner rev-list --reverse HEAD); do
		git -C r/inner checkout -q "$hash"
		git -C r commit -qam "$(git -C inner log -1 --format=%s "$hash")"
	done
	git -C r tag -f a0 HEAD~8
	sed -i 's,{tree}/time,{tree}/inner/time,' x.ini
	finds_in r
}

@test "a build or a run that fails once is tried again" {
	start r
	slows_down
	sed -i 's,command = ,&! mkdir {tree}/ran 2>/dev/null \&\& ,' x.ini
	finds_in r --build '! mkdir "'"$PWD"'/tried-$(git rev-parse HEAD)" 2>/dev/null'
}

@test "a slope with no step names no commit" {
	start r
	for i in {10..25}; do took "slower $i" "${i}0%d ms"; done
	run -1 "$CHASELAB" bisect x.ini -o out --repo r --good a0 --bad HEAD --as none --no-cgroups --build true
	assert_contains "$output" "cannot tell which commit"
}

@test "a .config of another architecture is built for that one" {
	[[ $(uname -m) != aarch64 ]] || skip 'this machine is arm64'
	printf '\nCONFIG_ARM64=y\n' >repo/.config
	bisect "echo \$ARCH \$CROSS_COMPILE >$PWD/for; false"
	[[ $(<for) == 'arm64 aarch64-linux-gnu-' ]]
}

@test "a bisection does not go on under another kernel than its ends had" {
	export CHASELAB_HOST_ROOT=$PWD/host
	mkdir -p host/sys/kernel
	printf '\4\0\0\0\24\0\0\0\3\0\0\0GNU\0%020d' 1 >host/sys/kernel/notes
	bisect true
	assert_status 0
	rm -r out/runs
	sed -i 's/1$/2/' host/sys/kernel/notes
	bisect true
	assert_status 1
	assert_contains "$stderr" 'host.kernel_build_id has changed during the bisection'
}

@test "a bisection stops if KVM is rebuilt while its ends run" {
	export CHASELAB_HOST_ROOT=$PWD/host
	notes=host/sys/module/kvm/notes/.note.gnu.build-id
	mkdir -p "${notes%/*}"
	printf '\4\0\0\0\24\0\0\0\3\0\0\0GNU\0%020d' 1 >$notes
	KILL_AT=4 bisect true
	assert_status 137
	sed -i 's/1$/2/' $notes
	bisect true
	assert_status 1
	assert_contains "$stderr" 'host.kvm_build_id has changed during the bisection'
	assert_contains "$stderr" "delete $PWD/out/ends,"
}

@test "a kernel that a hook installs from each tree may change" {
	export CHASELAB_HOST_ROOT=$PWD/host
	mkdir -p host/sys/kernel
	echo "before = cp {tree}/notes $PWD/host/sys/kernel" >>x.ini
	bisect 'printf "\4\0\0\0\24\0\0\0\3\0\0\0GNU\0%20s" $name >notes'
	names b3
}
