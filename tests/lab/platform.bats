#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck disable=SC2016,SC2154 # scripts expand later; bats sets stderr
# Other kernels, QEMUs and distributions, as stand-ins. tests/systems/ has the
# real ones that can be had.

load ../lib/common

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	mkdir bin
}

# program NAME LINE...: a script in bin/.
program() {
	printf '%s\n' '#!/bin/sh' "${@:2}" >"bin/$1"
	chmod +x "bin/$1"
}

# tree OPTION...: an x86 build tree in name only, with these options too.
tree() {
	mkdir -p tree/include/generated tree/arch/x86/boot
	printf '\nCONFIG_%s=y\n' X86_64 BLK_DEV_INITRD BINFMT_ELF DEVTMPFS SYSFS \
		SIGNALFD VIRTIO_CONSOLE "$@" >tree/.config
	echo '"9.9"' >tree/include/generated/utsrelease.h
	touch tree/arch/x86/boot/bzImage
}

# dry_run ACCEL [OPTION]...
dry_run() {
	KCHASE_ACCEL=$1 run -0 "$CHASELAB" exec --kernel ./tree --dry-run "${@:2}" -- true
}

@test "a guest with the host's CPU has the host's caches, unless told otherwise" {
	tree VIRTIO_MMIO
	dry_run kvm
	assert_contains "$output" ' -cpu host,host-cache-info=on '
	dry_run kvm --cpu max,host-cache-info=off
	assert_contains "$output" ' -cpu max,host-cache-info=on,host-cache-info=off '
	dry_run kvm --cpu EPYC,pmu=off
	assert_contains "$output" ' -cpu EPYC,pmu=off '
	dry_run tcg --cpu max
	assert_contains "$output" ' -cpu max '
}

@test "only a kernel without virtio-mmio gets a PC" {
	tree VIRTIO_MMIO VIRTIO_PCI
	dry_run tcg
	assert_contains "$output" ' -machine microvm,'
	tree VIRTIO_PCI
	dry_run tcg
	assert_contains "$output" ' -machine q35 '
	assert_contains "$output" virtio-serial-pci
}

@test "a kernel that could not find its devices is refused, with the option" {
	refused() {
		tree "${@:2}"
		KCHASE_ACCEL=tcg run -1 "$CHASELAB" exec --kernel ./tree --timeout 1m -- true
		assert_contains "$output" "build it with $1"
	}
	refused CONFIG_PCI ACPI VIRTIO_MMIO
	refused CONFIG_ACPI PCI VIRTIO_MMIO
	refused 'CONFIG_VIRTIO_MMIO or CONFIG_VIRTIO_PCI' ACPI PCI
}

@test "an experiment runs on a qemu-kvm that has no microvm and no -mon" {
	[[ $(uname -m) == x86_64 ]] || skip 'microvm is x86-64 only'
	program qemu-kvm 'case "$*" in *microvm* | *" -mon "*) exit 1 ;; esac' \
		"exec $(command -v qemu-system-x86_64) \"\$@\""
	ln -s qemu-kvm bin/qemu-system-x86_64
	echo 42 >in
	printf '%s\n' '[experiment]' 'repeats = 1' 'vcpus = 2' 'memory = 192m' \
		'share = .' 'command = cat /share/in' 'metric = (\d+)' \
		'better = higher' >x.ini
	PATH=$PWD/bin:$PATH run -0 "$CHASELAB" run x.ini -o out --no-cgroups
	assert_json "$(<out/repeats/case0-arm0-0/guest0.json)" \
		'.qemu | any(startswith("q35"))'
	assert_json "$("$CHASELAB" compare --json out)" \
		'[.. | .mean? // empty] | any(. == 42)'
}

@test "doctor starts virtiofsd, and passes on why it failed" {
	run "$CHASELAB" doctor
	assert_contains "$output" 'yes  nested'
	assert_contains "$output" 'yes  virtiofs'
	[[ ! -e /usr/libexec/virtiofsd && ! -e /usr/lib/virtiofsd ]] ||
		skip 'the installed virtiofsd comes before one on the PATH'
	program virtiofsd 'echo PivotRoot >&2; exit 1'
	PATH=$PWD/bin:$PATH run "$CHASELAB" doctor
	assert_contains "$output" 'NO   nested'
	# Without root, a hint stands between the two.
	assert_contains "$output" 'cannot share /'
	assert_contains "$output" ': PivotRoot'
}

# install_packages GROUP...: on a system with bin/ and the basic tools alone.
install_packages() {
	local tool
	for tool in grep cut tr sort sed fmt env mktemp cat rm; do
		ln -sf "$(command -v $tool)" bin/
	done
	PATH=$PWD/bin "$ROOT/ctl/scripts/install-packages" "$@"
}

@test "dnf's and pacman's users get the command for what they lack" {
	program pacman 'for name; do case $name in gsl | xz) echo $name ;; esac; done; exit 127'
	run -0 install_packages build guest
	[[ ${lines[-1]} == '  sudo pacman -S --needed gsl xz' ]]
	program dnf 'exit 1'
	program rpm '[ "$3" != gsl-devel ]'
	run -0 install_packages build json
	assert_contains "$output" $'equivalents of:\n  jq\n'
	[[ ${lines[-1]} == '  sudo dnf install gsl-devel' ]]
	run -0 install_packages guest
	[[ -z $output ]]
}

@test "apt is not asked for a package that another provides" {
	program id 'echo 1000'
	program apt-get 'exit 1'
	program dpkg-query 'echo "installed other, ${PROVIDES-}"'
	PROVIDES='first, jq (= 1.7), last' run -0 install_packages json
	run -1 install_packages json
	assert_contains "${lines[-1]}" '--no-install-recommends jq'
}

@test "apt's output is shown only if it fails" {
	program id 'echo 0'
	program dpkg-query 'echo "installed other, "'
	program apt-get 'echo chatter; exit $STATUS'
	TMPDIR=$PWD STATUS=0 run -0 install_packages json
	assert_lacks "$output" chatter
	TMPDIR=$PWD STATUS=100 run -1 install_packages json
	assert_contains "$output" chatter
}
