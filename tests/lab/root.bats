#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck disable=SC2016,SC2154 # the guest's shell expands; bats sets stderr
# A guest like a real one: its root, disk, modules and terminal.

load ../lib/common

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

guest() {
	"$CHASELAB" exec --quiet --timeout 8m --vcpus 1 --memory 320m "$@" </dev/null
}

small_root() {
	mkdir -p root/bin
	cp "$(command -v busybox)" root/bin
	ln -s busybox root/bin/sh
	echo mine >root/mark
}

# as_a_user ARGUMENT...: a chaselab without root, which needs its own cache.
as_a_user() {
	local home tree status=0
	((EUID == 0)) || {
		"$CHASELAB" "$@"
		return
	}
	home=$(mktemp -d /var/tmp/kchase-user.XXXXXX)
	tree=$("$CHASELAB" kernel --no-module 6.12)
	mkdir -p "$home/cache/kernels" "$home/build"
	cp -a "${tree%/usr/src/*}" "$home/cache/kernels"
	cp -r "$ROOT"/{kmod,include} "$home"
	cp "$ROOT"/build/{chaselab,chasectl,chaselab-agent} "$home/build"
	chown -R nobody "$home"
	(cd "$home" && setpriv --reuid nobody --regid nogroup --clear-groups \
		env HOME="$home" KCHASE_CACHE="$home/cache" KCHASE_KERNEL=6.12 build/chaselab "$@") || status=$?
	rm -rf "$home"
	return $status
}

@test "without root, Python has sqlite3 and ssl, and fio a disk" {
	run --separate-stderr -0 as_a_user exec --timeout 10m --root host --disk 32m -- sh -ec '
		/usr/bin/python3 -c "import sqlite3, ssl
print(sqlite3.connect(\"new.db\").execute(\"select 6 * 7\").fetchone()[0], ssl.create_default_context().verify_mode > 0)"
		fio --name=w --filename=/dev/vda --direct=1 --rw=write --bs=1m --size=8m --verify=crc32c \
			--output-format=json | grep -c "io_bytes.*8388608"' </dev/null
	[[ ${lines[*]} == '42 True 2' ]]
}

@test "nothing is written to a root, and no repeat sees another's writes" {
	small_root
	truncate -s 16m 'a,b.img' && mkfs.ext4 -q -d root 'a,b.img'
	head -c 1m /dev/zero >disk
	printf '%s\n' '[experiment]' 'repeats = 1' 'reruns = 0' 'vcpus = 1' 'memory = 256m' \
		'command = read x </mark; echo $x; echo more >/mark; echo x >$(busybox ls /dev/vd? | busybox tail -n 1); busybox sync' \
		'disk = disk' 'guests = 2' '[arm directory]' 'root = root' '[arm image]' 'root = a,b.img' >x.ini
	md5sum root/mark ./*.img disk >sums
	"$CHASELAB" run x.ini -o out --no-cgroups
	[[ $(cat out/repeats/*/guest?.output | xargs) == 'mine mine mine mine' ]]
	md5sum -c sums
	[[ $(find root | wc -l) == 5 ]]
}

@test "a qcow2 root is known by its first bytes, read through its backing file, and not written" {
	small_root
	truncate -s 16m raw && mkfs.ext4 -q -d root raw
	qemu-img convert -c -O qcow2 raw base
	qemu-img create -q -f qcow2 -F qcow2 -b base top
	md5sum base top >sums
	run --separate-stderr -0 guest --root top -- sh -ec 'read x </mark; echo $x; echo more >/mark; busybox sync'
	[[ $output == mine ]]
	md5sum -c sums
}

@test "with the host's root, a command starts here, has every module, and changes nothing" {
	echo before >file
	run --separate-stderr -0 guest --root host -- sh -ec \
		'echo after >file; cat file; modprobe loop; ls /dev/loop0; chasectl run lock -t 1 --duration 0.1s >/dev/null'
	[[ ${lines[*]} == 'after /dev/loop0' && $(<file) == before ]]
}

@test "a packed guest has no host's files, and a program that lacks one points to the root" {
	touch file
	run --separate-stderr -1 guest -- cat "$PWD/file"
	assert_contains "$stderr" 'No such file'
	run --separate-stderr ! "$CHASELAB" exec --timeout 8m --vcpus 1 -- /usr/bin/python3 -c 'import sqlite3' </dev/null
	assert_contains "$stderr" '--root host'
}

@test "modprobe finds the kernel's modules, and a copied library its own" {
	mkdir lib plugins
	cc -shared -fPIC -o lib/libinner.so -x c - <<<'int inner(void) { return 42; }'
	cc -shared -fPIC -o plugins/outer.so -x c - -Llib -linner -Wl,-rpath,"$PWD/lib" \
		<<<'int inner(void); int outer(void) { return inner(); }'
	cc -o load -includedlfcn.h -x c - -ldl <<<'int main(int n, char **v) {
		return ((int (*)(void))dlsym(dlopen(v[1], RTLD_NOW), "outer"))(); }'
	run -42 guest --copy plugins:/plugins --with ./load -- sh -ec 'modprobe xfs; grep -q xfs /proc/filesystems; load /plugins/outer.so'
}

@test "a shell has job control and the window's size, and Ctrl-C goes to its program" {
	run -7 "$ROOT/tests/lib/type-at" 'wait:# ' 'type:stty size\n' 'wait:24 80' size:50,132 \
		'type:until stty size | grep 132; do sleep 0.1; done\n' 'wait:50 132' \
		'type:sh -c "echo one$((0+1)); exec sleep 600"\n' wait:one1 'type:\x03' 'wait:# ' \
		'type:sh -c "echo two$((1+1)); exec sleep 600"\n' wait:two2 'type:\x1a' wait:Stopped \
		'type:kill -9 %%; wait; exit 7; exit 7\n' -- "$CHASELAB" shell --timeout 8m --vcpus 1 --memory 256m
}

@test "a shell in an experiment's guest survives its broken setup line" {
	printf '%s\n' '[experiment]' 'vcpus = 1' 'memory = 256m' 'command = true' 'setup = touch /tmp/got-here; nosuch' \
		'[arm a]' '[arm b]' 'append = mark=b' >x.ini
	run -0 "$ROOT/tests/lib/type-at" 'wait:nosuch: not found' 'wait:# ' 'type:echo /tmp/got* $(cat /proc/cmdline)\n' \
		'wait:got-here.*mark=b' 'type:exit\n' -- "$CHASELAB" shell x.ini --arm b
}
