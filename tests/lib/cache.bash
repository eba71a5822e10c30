# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# Debian packages, downloaded and unpacked into the cache without root.

CACHE=${KCHASE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/kchase}

die() {
	echo "${0##*/}: $*" >&2
	exit 1
}

# package_version PACKAGE: the version that apt would download.
package_version() {
	apt-cache show --no-all-versions "$1" 2>/dev/null |
		sed -n 's/^Version: //p' | grep . ||
		die "apt knows no package $1: try 'apt-get update'"
}

# cached DIR COMMAND...: runs COMMAND in a new DIR, unless an earlier call got
# to its end. Concurrent callers wait for the first. Prints DIR, and only that.
cached() {
	local dir=$1
	shift
	mkdir -p "${dir%/*}" || return
	(
		flock 9
		[[ -e $dir/.complete ]] && exit
		rm -rf "$dir" && mkdir "$dir" && cd "$dir" &&
			"$@" >&2 9>&- && touch .complete
	) 9>"$dir.lock" && echo "$dir"
}

# unpack PACKAGE...: downloads packages and unpacks them in the current directory.
unpack() {
	local deb
	echo "Downloading $*"
	apt-get -qq -o APT::Sandbox::User="$(id -un)" download "$@" || return
	for deb in *.deb; do
		dpkg-deb -x "$deb" . && rm "$deb" || return
	done
}

unpack_kernel_source() {
	unpack "$1" && tar -xf "usr/src/$1.tar.xz" --strip-components=1 \
		--one-top-level=linux && rm -r usr
}

# kernel_source: prints the directory of Debian's Linux 6.12 source.
kernel_source() {
	local package=linux-source-6.12 version dir
	version=$(package_version $package) &&
		dir=$(cached "$CACHE/source/$version" unpack_kernel_source $package) &&
		echo "$dir/linux"
}
