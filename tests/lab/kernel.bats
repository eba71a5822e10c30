#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck disable=SC2154 # bats sets stderr
# The kernel cache, with the real apt and a repository in a local folder.

load ../lib/common

RELEASE=9.9.2-cloud-$(dpkg --print-architecture)

# package NAME [DEPENDS]: builds tree/ into the repository.
package() {
	mkdir -p tree/DEBIAN
	chmod 755 tree/DEBIAN
	printf '%s\n' "Package: $1" 'Version: 1' 'Architecture: all' \
		'Maintainer: kchase' 'Description: a fixture' \
		${2:+"Depends: $2"} >tree/DEBIAN/control
	dpkg-deb -b tree "repo/$1.deb" >/dev/null
	cat - tree/DEBIAN/control >>repo/Packages <<-EOF

		Filename: $1.deb
		Size: $(stat -c %s "repo/$1.deb")
		SHA256: $(sha256sum <"repo/$1.deb" | cut -d' ' -f1)
	EOF
	rm -r tree
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	local headers=tree/usr/src/linux-headers-$RELEASE
	mkdir -p repo lists empty "$headers/include/generated"
	printf '\nCONFIG_%s=y\n' X86_64 BLK_DEV_INITRD BINFMT_ELF DEVTMPFS SYSFS \
		SIGNALFD VIRTIO_MMIO VIRTIO_CONSOLE >"$headers/.config"
	echo "#define UTS_RELEASE \"$RELEASE\"" \
		>"$headers/include/generated/utsrelease.h"
	echo 'include /usr/src/common/Makefile' >"$headers/Makefile"
	package "linux-headers-$RELEASE" linux-headers-9.9.2-common
	mkdir -p tree/usr/src/common
	printf 'hello:\n\t@echo common\n' >tree/usr/src/common/Makefile
	package linux-headers-9.9.2-common
	mkdir -p tree/boot
	touch "tree/boot/vmlinuz-$RELEASE"
	package "linux-image-$RELEASE"
	package "linux-headers-${RELEASE#*-}" "linux-headers-$RELEASE"

	echo "deb [trusted=yes] copy:$PWD/repo ./" >sources.list
	cat >apt.conf <<-EOF
		Dir::Etc::SourceList "$PWD/sources.list";
		Dir::Etc::SourceParts "$PWD/empty";
		Dir::Etc::Parts "$PWD/empty";
		Dir::State::Lists "$PWD/lists";
		Dir::Cache "$PWD/lists";
	EOF
	export APT_CONFIG=$PWD/apt.conf KCHASE_CACHE=$PWD/cache
}

@test "with empty package lists, concurrent callers get one download" {
	"$CHASELAB" kernel --no-module 9.9 >first 2>first.err 3>&- &
	"$CHASELAB" kernel --no-module 9.9 >second 2>second.err
	wait $!
	cmp first second
	[[ $(cat ./*.err | grep -c downloading) == 1 ]]
	[[ $(ls -A cache/kernels) == "$RELEASE" ]]

	# Offline, and in a cache that has moved.
	rm -r repo
	mv cache moved
	KCHASE_CACHE=moved run "$CHASELAB" kernel --no-module "$RELEASE"
	assert_status 0
	[[ $(make -s -C "$output" hello) == common ]]
}

@test "a kernel that was fetched by name does not become the default" {
	mkdir -p "cache/kernels/10.0.1-${RELEASE#*-}"
	KCHASE_KERNEL='' run -0 --separate-stderr "$CHASELAB" kernel --no-module
	first=$output
	rm -r repo
	KCHASE_KERNEL='' run -0 --separate-stderr "$CHASELAB" kernel --no-module
	[[ $output == "$first" && $output != *10.0.1* ]]
}

@test "a kernel that apt does not offer is refused, and leaves nothing" {
	run --separate-stderr "$CHASELAB" kernel --no-module 9.99
	assert_status 1
	assert_contains "$stderr" 'apt does not offer it'
	[[ -z $(ls -A cache/kernels) ]]
}

@test "headers of another release are refused" {
	"$CHASELAB" kernel --no-module "$RELEASE" >tree
	echo '#define UTS_RELEASE "9.9.3"' >"$(<tree)/include/generated/utsrelease.h"
	run --separate-stderr "$CHASELAB" kernel --no-module "$RELEASE"
	assert_status 1
	assert_contains "$stderr" "now holds 9.9.3, and not $RELEASE"
}

@test "an installed chaselab builds the module when its source has changed" {
	mkdir -p prefix/bin prefix/share/kchase/src/{kmod,include}
	cp "$CHASELAB" prefix/bin/chaselab
	# shellcheck disable=SC2016 # for make
	printf 'all:\n\tcp ../include/a.h $(OUT)/kchase.ko\n' \
		>prefix/share/kchase/src/kmod/Makefile
	for text in one one two; do
		echo "$text" >prefix/share/kchase/src/include/a.h
		prefix/bin/chaselab kernel 9.9 2>>notes
		[[ $(<"cache/modules/$RELEASE/kchase.ko") == "$text" ]]
	done
	[[ $(grep -c 'building kchase.ko' notes) == 2 ]]
}
