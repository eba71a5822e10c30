#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Two emulated Debian 12 machines that can run KVM, with systemd, sshd and Linux 6.1.
# The second disk is for a libvirt domain. Each has one CPU, as QEMU 7.2 emulates KVM safely only on one.
# shellcheck disable=SC2016,SC2154 # The machines expand these; bats sets stderr.

load ../lib/common
load ../lib/fleet
load ../lib/ssh

# QEMU translates a page of code anew for each address that it is mapped at, and
# walks all those translations on each write to it. Without norandmaps, the next
# kernel can take hours to overwrite libc.
start_machine() {
	timeout 2h qemu-system-x86_64 -M q35 -accel tcg,tb-size=256 -m 2g \
		-nodefaults -display none \
		-cpu max,vendor=AuthenticAMD,la57=off,xsave=off,avx=off,avx2=off \
		-kernel "$DISK/vmlinuz" -initrd "$DISK/initrd" -serial "file:$SSH_DIR/$1.log" \
		-append "root=/dev/vda rw console=ttyS0 clearcpuid=141 mitigations=off norandmaps" \
		-drive "file=$DISK/disk,format=raw,if=virtio,snapshot=on" \
		-drive "file=$DISK/disk,format=raw,if=virtio,snapshot=on" \
		-netdev "$(ssh_netdev "$1")" -device virtio-net-pci,netdev=net \
		-device virtio-rng-pci </dev/null 3>&- &
	echo $! >"$SSH_DIR/$1.started"
	wait_until 600 answers "$1"
}

setup_file() {
	DISK=$("$ROOT/tests/ssh/build-disk")
	export DISK
	ssh_setup "$DISK/key"
	start_machine a
	on a 'printf "MODULES=list\nCOMPRESSLEVEL=1\n" >/etc/initramfs-tools/conf.d/quick
		printf "%s\n" virtio_pci virtio_blk >>/etc/initramfs-tools/modules'
	FIRST=$(on a uname -r) FILES=$(boot_files)
	export FIRST FILES
}

teardown_file() {
	ssh_teardown
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

teardown() {
	end_lab
}

boot_files() {
	on a 'ls -lR --full-time /boot; ls -A /lib/modules; cat /proc/cmdline'
}

is_as_found() {
	[[ $(on a uname -r 2>/dev/null) == "$FIRST" && $(boot_files) == "$FILES" ]] &&
		on a '! ls /tmp | grep chaselab && ! test -d /sys/module/kchase' || ! sleep 1
}

install_on() {
	make -s -C "$ROOT" install DESTDIR="$PWD/files" >/dev/null
	mkdir -p files/usr/local/lib/more
	ldd "$CHASELAB" | awk '$3 ~ /^\// { print $3 }' | xargs cp -t files/usr/local/lib/more
	tar -C files -c usr/local | ssh "$1" 'tar -C / -xm &&
		echo /usr/local/lib/more >/etc/ld.so.conf.d/more.conf && ldconfig'
}

@test "limits hold under systemd, and its cgroups are left as they were" {
	local list='find /sys/fs/cgroup -maxdepth 1 -type d | sort
		cat /sys/fs/cgroup/cgroup.subtree_control' before
	before=$(on a "$list")
	printf '%s\n' '[experiment]' 'repeats = 1' 'duration = 3s' 'vcpus = 1' 'memory = 256m' \
		'kernel = 6.1' 'job = chase -m 96m' 'swap = zram:512m' '[arm free]' \
		'[arm cpu]' 'cgroup.cpu.max = 30000 100000' '[arm memory]' 'memory_high = 100m' >x.ini
	run -0 "$CHASELAB" run x.ini -o out --site ssh:user@a
	assert_json "$(jq -s 'map(.counters)' out/repeats/*/repeat.json)" '
		.[1].run_ns < 0.5 * .[0].run_ns and .[0].swap_ins == 0 and .[2].swap_ins > 100'
	[[ $(on a "$list") == "$before" ]]
	on a '! grep zram /proc/swaps'
	is_as_found
}

@test "a libvirt domain has counters and a profile" {
	install_on a
	ssh a 'umask 077; cat >key' <"$DISK/key"
	ssh a 'cat >domain.xml' <"$BATS_TEST_DIRNAME/domain.xml"
	printf '%s\n' '[experiment]' 'repeats = 1' 'on = ssh:root@127.0.0.1:2222' 'domain = vm' \
		'ssh_options = -i key -oStrictHostKeyChecking=accept-new' \
		'command = timeout 5 cat /dev/urandom >/dev/null; true' | ssh a 'cat >x.ini'
	on a 'virsh create domain.xml'
	wait_until 400 on a 'sleep 5; ssh -i key -oStrictHostKeyChecking=accept-new \
		-oConnectTimeout=30 -p 2222 127.0.0.1 true'
	run -0 on a 'chaselab run x.ini -o out --profile'
	assert_json "$(on a 'cat out/repeats/*/repeat.json out/repeats/*/profile.json' | jq -s .)" '
		.[0].counters.exits > 0 and .[0].counters.run_ns > 2e9 and
		(.[1].symbols[0].name | test("chacha")) and (.[1].exits | length) > 0'
}

@test "top names kchase's symbols in that domain, from one command" {
	local options='-i key -oStrictHostKeyChecking=accept-new'
	"$CHASELAB" kernel -o kchase.ko "$FIRST"
	cp "$CHASECTL" chasectl
	# shellcheck disable=SC2029 # the options are meant to expand here
	tar -c kchase.ko chasectl | ssh a "ssh $options -p 2222 127.0.0.1 \
		'tar -xm && insmod kchase.ko && ./chasectl start chase -m 1m'"
	run -0 on a "chaselab top --domain vm --ssh root@127.0.0.1:2222 --ssh-options '$options' -- -F 99 >top.txt 2>&1 &
		for _ in \$(seq 300); do grep -q kchase_ top.txt || sleep 1; done
		virsh destroy vm; wait \$!"
	assert_contains "$(on a cat top.txt)" kchase_chase
}

@test "a user with sudo has the module built once, loaded and unloaded" {
	printf '%s\n' '[experiment]' 'repeats = 2' 'duration = 1s' 'on = ssh:user@a' \
		'job = chase -m 1m' >x.ini
	on a 'printf "#!/bin/sh\necho >>/strips\nexec /usr/bin/strip \"\$@\"\n" >/usr/local/bin/strip
		chmod +x /usr/local/bin/strip'
	run -0 "$CHASELAB" run x.ini -o out
	run --separate-stderr -0 "$CHASELAB" compare --json out
	assert_json "$output" '.summaries[0] | .n == 2 and .mean > 0'
	[[ $(on a 'rm /usr/local/bin/strip; wc -l </strips') == 1 ]]
	is_as_found
}

@test "the host switches between 6.1 and 6.12, a boot to a repeat, and goes back" {
	printf '%s\n' '[experiment]' 'repeats = 2' 'reruns = 0' 'duration = 1s' 'vcpus = 1' 'memory = 192m' \
		'kernel = 6.1' 'job = chase -m 1m' 'halt_poll_ns = 77' \
		'[arms]' 'host_kernel = 6.1, 6.12' >x.ini
	run -0 "$CHASELAB" run x.ini -o out --site ssh:user@a
	assert_contains "$output" 'will be rebooted'
	assert_json "$(jq -s 'map({arm, status, host, exits: .counters.exits})' \
		out/repeats/*/repeat.json)" '
		length == 4 and (map(.host.boot_id) | unique | length) == 4 and
		all(.arm as $arm | .status == "ok" and .exits > 0 and
			(.host.kernel | startswith($arm + ".")) and
			.host.settings["module.kvm.halt_poll_ns"] == "77")'
	is_as_found
}

@test "a killed run gives the host back by itself" {
	printf '%s\n' '[experiment]' 'on = host' 'host_kernel = 6.1' 'duration = 20m' \
		'command = touch /run/measuring; sleep 1200' >x.ini
	"$CHASELAB" run x.ini -o out --site ssh:a &>log 3>&- &
	LAB=$!
	wait_until 900 on a 'sleep 2; test -e /run/measuring'
	kill -KILL $LAB
	wait_until 900 is_as_found
}

@test "a signal during the line after loses no repeat" {
	printf '%s\n' '[experiment]' 'repeats = 1' 'on = host' 'command = true' \
		'after = touch /run/after; sleep 600' >x.ini
	"$CHASELAB" run x.ini -o out --site ssh:a &>log 3>&- &
	LAB=$!
	wait_until 600 on a 'sleep 1; test -e /run/after'
	kill -TERM $LAB
	wait $LAB || true
	assert_json "$(<out/repeats/case0-arm0-0/repeat.json)" '.status == "ok"'
}

# Without its modules, the kernel finds no disk.
@test "a kernel that does not come back ends the run, and what is finished stays" {
	local tree
	tree=$("$CHASELAB" kernel --no-module 6.12)
	mkdir -p broken/include/generated broken/arch/x86/boot
	cp "$tree/.config" broken
	cp "$tree/include/generated/utsrelease.h" broken/include/generated
	cp "${tree%/usr/src/*}"/boot/vmlinuz-* broken/arch/x86/boot/bzImage
	printf '%s\n' '[experiment]' 'repeats = 1' 'on = host' 'command = true' \
		'[case good]' '[case bad]' 'host_kernel = ./broken' >x.ini
	run -1 "$CHASELAB" run x.ini -o out --site ssh:a
	assert_contains "$output" "it did not come back, and the host fell back to $FIRST"
	assert_json "$(jq -s 'map([.case, .status])' out/repeats/*/repeat.json)" \
		'. == [["good", "ok"]]'
	is_as_found
}

@test "bisect measures on the host" {
	local n
	git init -q repo
	for n in 10 10 50 50; do
		echo "$n" >repo/value
		git -C repo add value
		git -C repo -c user.name=test -c user.email=test@localhost \
			commit -q --allow-empty -m "$n"
	done
	printf '%s\n' '[experiment]' 'on = host' 'metric = ([0-9.]+)' \
		'command = echo $(cat /values/$(basename {tree})).$(date +%N)' >x.ini
	run --separate-stderr -0 "$CHASELAB" bisect x.ini -o hunt --repo repo --as none \
		--good HEAD~3 --bad HEAD --site ssh:a \
		--build 'ssh a "mkdir -p /values; cat >/values/$(basename {tree})" <value'
	[[ ${lines[-1]} == "$(git -C repo rev-parse HEAD~1) "* ]]
}

@test "the manual's recipe for GNU parallel runs over ssh" {
	start_machine b
	install_on a
	install_on b
	printf '%s\n' '[experiment]' 'repeats = 4' 'reruns = 0' 'on = host' 'command = true' \
		'[arm one]' '[arm two]' >ple.ini
	sed -n '/^parallel --jobs/,/^chaselab merge/p' "$ROOT"/Documentation/*.md >recipe
	PATH=$PATH:${CHASELAB%/*} PARALLEL_HOME=$PWD run -0 sh -e recipe
	assert_json "$(jq -s 'map(.host.boot_id)' ple/repeats/*/repeat.json)" \
		'length == 8 and (unique | length) == 2'
}
