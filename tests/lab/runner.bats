#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# tests/run and the package installer, on which all other results rest.

load ../lib/common

# program NAME TEXT: writes a shell script into the test's directory.
program() {
	printf '#!/bin/sh\n%s\n' "$2" >"$BATS_TEST_TMPDIR/$1"
	chmod +x "$BATS_TEST_TMPDIR/$1"
}

# totals TEXT STATUS TOTAL: what tests/run makes of a suite with this text.
totals() {
	program suite "$1"
	run "$ROOT/tests/run" "$BATS_TEST_TMPDIR/suite"
	assert_status "$2"
	[[ ${lines[-1]} == "$3" ]] || fail "the total is not '$3'"
}

@test "the runner counts passes, failures and skips with their reasons" {
	totals 'echo 1..2; echo ok 1; echo ok 2 - b' 0 "2 passed, 0 failed"
	totals 'echo ok 1; echo not ok 2; echo 1..2; exit 1' 1 "1 passed, 1 failed"
	totals 'echo 1..2; echo ok 1; echo "ok 2 - b # SKIP no PMU"' 0 \
		"1 passed, 0 failed, 1 skipped"
	assert_contains "${lines[-2]}" "b # SKIP no PMU"
}

@test "the runner fails a crash, a missing plan, a short run and a hang" {
	totals 'echo 1..1; echo ok 1; kill -SEGV $$' 1 "1 passed, 1 failed"
	totals 'echo ok 1' 1 "1 passed, 1 failed"
	totals 'echo 1..2; echo ok 1' 1 "1 passed, 1 failed"
	totals 'true' 1 "0 passed, 1 failed"
	TEST_DEADLINE=1 totals 'sleep 60' 1 "0 passed, 2 failed"
	assert_contains "$output" "ran out of time"
}

@test "the runner fails a suite whose lane was killed" {
	# shellcheck disable=SC2016 # the suite's shell expands it
	totals 'kill -KILL $(ps -o ppid= -p $PPID)' 1 "0 passed, 1 failed"
}

@test "the runner runs suites side by side, and keeps their output apart" {
	cd "$BATS_TEST_TMPDIR"
	mkfifo meeting
	program a 'echo 1..2; echo ok 1 - a1; cat meeting; echo ok 2 - a2'
	program b 'echo 1..2; echo ok 1 - b1; : >meeting; echo not ok 2 - b2'
	program c 'echo 1..1; echo ok 1 - c1'
	TEST_DEADLINE=60 run -1 "$ROOT/tests/run" -j 2 ./a ./b ./c
	assert_contains "$output" $'a1\nok 2 - a2'
	assert_contains "$output" $'b1\nnot ok 2 - b2'
	[[ ${lines[-2]} == "FAILED ./b: b2" && ${lines[-1]} == "4 passed, 1 failed" ]]
}

@test "ending the runner ends its suites" {
	cd "$BATS_TEST_TMPDIR"
	program a 'echo $$ >a.pid; exec sleep 600'
	program b 'echo $$ >b.pid; exec sleep 600'
	"$ROOT/tests/run" -j 2 ./a ./b &
	wait_until 60 test -s a.pid -a -s b.pid
	kill $!
	wait_until 60 test ! -e "/proc/$(<a.pid)" -a ! -e "/proc/$(<b.pid)"
}

@test "the runner fails a leak in a program whose status was ignored" {
	cc -fsanitize=address -x c -o "$BATS_TEST_TMPDIR/leak" - <<-EOT
		#include <stdlib.h>
		int main(void) { for (int i = 0; i < 9; i++) if (!malloc(9)) abort(); }
	EOT
	totals "$BATS_TEST_TMPDIR/leak; echo 1..1; echo ok 1" 1 "1 passed, 1 failed"
	assert_contains "$output" "LeakSanitizer"
}

@test "the installer asks sudo for what is lacking, and only for that" {
	program id 'echo 1000'
	program sudo "echo \"\$*\" >$BATS_TEST_TMPDIR/asked"
	program dpkg-query 'echo installed debootstrap; echo config-files debian-archive-keyring'
	PATH=$BATS_TEST_TMPDIR:$PATH run -0 "$ROOT/ctl/scripts/install-packages" chroot
	assert_contains "$output" "Installing Debian packages: debian-archive-keyring"
	assert_contains "$(<"$BATS_TEST_TMPDIR/asked")" "recommends debian-archive-keyring"
	assert_lacks "$output" debootstrap

	program dpkg-query 'echo installed debootstrap; echo installed debian-archive-keyring'
	PATH=$BATS_TEST_TMPDIR:$PATH run -0 "$ROOT/ctl/scripts/install-packages" chroot
	[[ -z $output ]]
}

@test "the installer lists the packages on another distribution" {
	for tool in grep cut tr sort fmt sed; do
		ln -s "$(command -v $tool)" "$BATS_TEST_TMPDIR"
	done
	run -0 env PATH="$BATS_TEST_TMPDIR" "$ROOT/ctl/scripts/install-packages" build
	assert_contains "$output" "This is not Debian"
	assert_contains "$output" "libjson-c-dev"
}
