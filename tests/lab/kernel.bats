#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck disable=SC2153,SC2154 # common sets ROOT; bats sets stderr
# The kernel cache, with the real apt and a repository in a local directory.

load ../lib/common

RELEASE=9.9.2-cloud-$(dpkg --print-architecture)
REAL_CACHE=${KCHASE_CACHE-}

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

@test "a tree that was built again after its kernel was installed is refused" {
	local tree boot
	tree=$("$CHASELAB" kernel --no-module "$RELEASE") boot=$tree/arch/x86/boot
	mkdir -p "$boot"
	cp -p "cache/kernels/$RELEASE/boot/vmlinuz-$RELEASE" "$boot/bzImage"
	run -0 "$CHASELAB" kernel --no-module "$RELEASE"
	touch -d tomorrow "$boot/bzImage"
	run -1 "$CHASELAB" kernel --no-module "$RELEASE"
	assert_contains "$output" "was built again after $RELEASE was installed"
}

@test "the module is compiled again for headers that were installed anew, with their old dates" {
	local tree
	tree=$("$CHASELAB" kernel --no-module 9.9)
	# shellcheck disable=SC2016 # for make
	printf 'modules: $(M)/a.o\n\tcp $< $(M)/kchase.ko\n$(M)/a.o: a.h\n\tcp $< $@; echo >>count\n' >"$tree/Makefile"
	for text in base patched; do
		echo $text >"$tree/a.h"
		touch -d 2020-01-01 "$tree"/{a.h,.config}
		for _ in 1 2; do make -s -C "$ROOT/kmod" KDIR="$tree" OUT="$PWD/out"; done
		[[ $(<out/kchase.ko) == "$text" ]]
		sleep 0.1
	done
	[[ $(wc -l <"$tree/count") == 2 ]]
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

@test "a damaged cache is named, with the remedy" {
	local root=$PWD/cache/kernels/$RELEASE part
	for part in boot usr/src; do
		rm -rf "$root"
		"$CHASELAB" kernel --no-module 9.9
		rm -r "${root:?}/$part"
		run -1 "$CHASELAB" kernel 9.9
		assert_contains "$output" "delete $root,"
	done
	rm -r "$root"
	# These headers can build nothing.
	mkdir bin
	cp "$CHASELAB" bin
	cp -r "$ROOT"/{kmod,include} .
	run -1 bin/chaselab kernel 9.9
	assert_contains "$output" 'cannot build kchase.ko'
	assert_contains "$output" "delete $root,"
	printf '%514sHdrS%9000s' '' '' >"$root/boot/vmlinuz-$RELEASE"
	run -1 "$CHASELAB" kernel 9.9
	assert_contains "$output" "is cut short; if the cache is damaged, delete $root,"
	KCHASE_CACHE=apt.conf run -1 "$CHASELAB" kernel 9.9
	assert_contains "$output" 'set KCHASE_CACHE'
}

@test "the module is built with the tools that built the kernel" {
	local tree
	tree=$("$CHASELAB" kernel --no-module 9.9)
	mkdir tools
	cp "$tree/.config" config
	for tool in sh sed grep mkdir tr find cp; do ln -s "$(command -v $tool)" tools; done
	# shellcheck disable=SC2016 # That shell expands it.
	printf '#!/bin/sh\nall=" $*"; all=${all%%%% -C *}; echo "<${all# }>"; exit 1\n' >tools/make
	# built_with OPTIONS TOOLS TEXT
	built_with() {
		rm -f tools/{clang,l}*
		for tool in $2; do cp tools/make "tools/$tool"; done
		chmod +x tools/make
		for tool in $2; do chmod +x "tools/$tool"; done
		{ cat config && tr ' ' '\n' <<<"$1" | sed s/^/CONFIG_/; } >"$tree/.config"
		run -1 env -u LLVM -C "$ROOT/kmod" PATH="$PWD/tools" sh build-module "$tree" "$PWD" '' make
		assert_contains "$output" "$3"
	}
	local clang='CC_IS_CLANG=y CLANG_VERSION=180103' lld=LLD_VERSION=180103
	local plain='clang ld.lld llvm-ar'
	built_with 'LD_IS_BFD=y LLD_VERSION=0' "$plain" '<>'
	built_with "$lld" "$plain" '<LD=ld.lld>'
	built_with "$clang LD_IS_BFD=y" "$plain" '<CC=clang>'
	built_with "$clang LD_IS_BFD=y AS_IS_GNU=y" clang-18 '<CC=clang-18 LLVM_IAS=0>'
	built_with "$clang $lld" "$plain" ' LLVM=1>'
	built_with "$clang $lld" "$plain clang-18 ld.lld-18 llvm-ar-18" ' LLVM=-18>'
	built_with "$clang $lld" '' 'was built with clang-18: install it'
}

@test "the source, the cache and the kernel may have any path" {
	unset APT_CONFIG
	KCHASE_CACHE=$REAL_CACHE
	local odd=$PWD/$'My $Projects: #1 (it\'s "100%", `é`)' tree root
	tree=$("$CHASELAB" kernel --no-module)
	root=${tree%/usr/src/*}
	[[ $root != "$tree" ]] || skip 'the default kernel is not in the cache'
	mkdir -p "$odd"/{bin,cache/kernels}
	cp -al "$root" "$odd/cache/kernels" || cp -an "$root" "$odd/cache/kernels"
	cp -r "$ROOT"/{kmod,include} "$odd"
	cp "$CHASELAB" "${CHASELAB%/*}"/{chasectl,chaselab-agent} "$odd/bin"
	KCHASE_CACHE=$odd/cache run --separate-stderr "$odd/bin/chaselab" exec \
		--kernel "${root##*/}" --timeout 4m -- chasectl status </dev/null
	assert_status 0
	assert_contains "$stderr" 'building kchase.ko'
	assert_contains "$output" idle
}

@test "a series matches an installed kernel, and an unreadable one says so" {
	unset APT_CONFIG
	local config
	config=$(printf '\nCONFIG_%s=y\n' X86_64 BLK_DEV_INITRD BINFMT_ELF DEVTMPFS \
		SYSFS SIGNALFD VIRTIO_MMIO VIRTIO_CONSOLE PCI ACPI)
	# In a guest, where /lib/modules and /boot are ours.
	# shellcheck disable=SC2016
	KCHASE_CACHE=$REAL_CACHE run -0 "$CHASELAB" exec --quiet --timeout 4m \
		--no-load --with "$CHASELAB" -- sh -c '
		mkdir /boot
		for release in 9.9.2-a 9.9.10-a 9.9.11-rt 9.90.1-a; do
			tree=/lib/modules/$release/build
			mkdir -p $tree/include/generated
			echo "$0" >$tree/.config
			echo "\"$release\"" >$tree/include/generated/utsrelease.h
			touch /boot/vmlinuz-$release $tree/../modules.order
		done
		echo CONFIG_PREEMPT_RT=y >>/lib/modules/9.9.11-rt/build/.config
		mkdir /lib/modules/9.9.12-a /lib/modules/9.8.1-a
		for name in 9.9 9.9-rt 9.8; do chaselab kernel --no-module $name; done
		chmod 600 /boot/*
		su nobody -c "/usr/local/bin/chaselab kernel 9.9"
		su nobody -c "/usr/local/bin/chaselab doctor" || true' \
		"$config" </dev/null
	assert_contains "$output" '/lib/modules/9.9.10-a/build'
	assert_contains "$output" '/lib/modules/9.9.11-rt/build'
	assert_contains "$output" '9.8.1-a has no headers'
	assert_contains "$output" "Permission denied; run 'sudo chmod a+r /boot/vmlinuz-9.9.10-a'"
	assert_contains "$output" 'chmod a+r /boot/vmlinuz-9.90.1-a'
}
