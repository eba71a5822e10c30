#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck disable=SC2016,SC2154 # the guest's shell expands; bats sets stderr
# Packed programs behave in a guest as they do here.

load ../lib/common

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

guest() {
	"$CHASELAB" exec --quiet --timeout 8m --vcpus 1 --memory 256m "$@" </dev/null
}

# compile OUTPUT SOURCE [OPTION]...
compile() {
	mkdir -p "$(dirname "$1")"
	cc -o "$1" -include{stdio,stdlib,unistd,fcntl,syscall}.h -x c - -x none "${@:3}" <<<"$2"
}

# script PATH LINE...
script() {
	mkdir -p "$(dirname "$1")"
	printf '%s\n' "${@:2}" >"$1"
	chmod +x "$1"
}

# as_here LINES OPTION...: they print the same in a guest with those options.
as_here() {
	local here
	here=$(PATH=$PWD/own:$PATH sh -ec "$1")
	run --separate-stderr guest "${@:2}" -- sh -ec "$1"
	assert_status 0
	diff <(echo "$here") <(echo "$output")
}

@test "a program with an applet's name runs, however it is started" {
	compile own/factor 'int main(int n, char **v) { puts(v[0]); }'
	compile own/starter 'int main() {
		system("factor"); execlp("factor", "factor", NULL); }'
	script own/insmod 'echo not for the module'
	script own/chasectl 'echo mine'
	script own/piper '#!/bin/sh' 'echo 4 | xargs factor'
	as_here 'factor; sh -c factor; /bin/sh -c factor; env factor
		echo 4 | xargs factor; find / -maxdepth 0 -exec factor \;
		timeout 60 setsid -w factor; starter; piper; insmod; chasectl
		awk "BEGIN { system(\"factor\") }"
		xz --version; /bin/xz --version; env -i xz --version' \
		--with own/factor --with own/starter --with own/insmod \
		--with own/chasectl --with own/piper --with /usr/bin/xz

	# Only busybox has cttyhack, and many hosts lack time.
	run --separate-stderr guest --with own/factor -- sh -ec '
		command time factor; cttyhack factor x; cttyhack touch factor; ls factor
		[[ a == a ]] &>/dev/null && echo "a\nb"'
	assert_status 0
	[[ ${lines[*]##*/} == 'factor factor a\nb' ]] || fail 'not that'
}

@test "a script gets the interpreter that its first line names" {
	local with=() name
	compile "it's/show" 'int main(int n, char **v) { puts(v[1]); }'
	compile hidden/shown 'int main() { puts("by PATH"); }'
	script own/a '#!/bin/sh' 'echo "a\tb" "$0"; readlink /proc/$$/exe'
	script own/b '#!/usr/bin/env -S -u HOME A=1 nice perl -l' 'print $ENV{A}'
	script own/c '#!/usr/bin/env -Sbash\_-u' 'echo $-'
	script own/d "#! $PWD/it's/show  one 'word "
	script own/e "#!/usr/bin/env -S PATH=$PWD/hidden shown"
	script own/f 'readlink /proc/$$/exe'
	script own/g "#!$PWD/own/a"
	script own/h '#!/usr/bin/env tac' 'x'
	script own/i '#!/bin/sed --version'
	script 'own/j k$' '#!/usr/bin/env sh' 'readlink /proc/$$/exe'
	for name in own/*; do
		with+=(--with "$name")
	done
	as_here 'a; b; c; d; e; f; g; h; i; "j k$"' "${with[@]}"
}

@test "a program gets the libraries that it gets here" {
	local main='void which(); int main() { which(); }' dir
	for dir in by-path $'by origin\xff' by-variable; do
		compile "$dir/libcmocka.so.0" "void which() { puts(\"${dir:3:4}\"); }" \
			-shared -fPIC
	done
	mkdir detour
	compile own/a "$main" "$PWD/by-path/libcmocka.so.0"
	compile own/b "$main" -L by\ origin* -l:libcmocka.so.0 \
		-Wl,--disable-new-dtags,-rpath,$'$ORIGIN/../detour/../by origin\xff'
	compile own/c "$main" -L by-variable -l:libcmocka.so.0
	# chasectl and the agent are dynamic where there are no static libraries.
	mkdir dynamic
	cc -o dynamic/chaselab-agent -D_GNU_SOURCE -I"$ROOT/ctl" "$ROOT"/ctl/agent/*.c
	compile dynamic/chasectl 'int main() { puts(json_c_version()); }' \
		-include json-c/json.h -ljson-c
	cp dynamic/chasectl own
	KCHASE_CHASECTL=dynamic/chasectl LD_LIBRARY_PATH=by-variable \
		as_here 'a; b; c; chasectl' --with own/a --with own/b --with own/c
}

@test "a guest is an ordinary small system" {
	compile init 'int main(int n, char **v) { execvp(v[1], v + 1); }'
	compile resolve '#include <netdb.h>
		int main(int n, char **v) { return !gethostbyname(v[1]); }'
	script copied '#!/usr/bin/env sh' 'echo ran'
	run --separate-stderr guest --no-load --with ./resolve --copy copied \
		-- ./init sh -ec '
		resolve localhost; resolve "$(hostname)"
		stat -fc %t /sys/fs/cgroup; mkdir /sys/fs/cgroup/mine
		stat -c %a /tmp /var/tmp /dev/shm /dev/mqueue /var/run/lock
		whoami; echo $USER; /copied; readlink -f "$(which sh)"'
	assert_status 0
	[[ ${lines[*]} == '63677270 1777 1777 1777 1777 1777 root root ran /bin/busybox' ]] ||
		fail 'not that'
}

@test "nothing that a program names runs on the host" {
	local mark="syscall(SYS_openat, AT_FDCWD, \"$PWD/ran\", O_CREAT, 0600);"
	compile ld-linux.so.2 "void _start() { $mark _exit(42); }" -static \
		-nostartfiles -fno-stack-protector -Wl,-Ttext-segment=0x10000000
	compile own 'int main() {}' -Wl,--dynamic-linker="$PWD/ld-linux.so.2"
	run --separate-stderr guest --no-load -- ./own
	assert_status 42
	[[ ! -e ran ]]

	compile audit.so "int la_version(int v) { $mark return v; }" -shared -fPIC
	compile audited 'int main() {}' -Wl,--audit="$PWD/audit.so"
	run --separate-stderr guest -- ./audited
	assert_status 1
	assert_contains "$stderr" 'has an audit library'
	[[ ! -e ran ]]
	./audited
	[[ -e ran ]]
}
