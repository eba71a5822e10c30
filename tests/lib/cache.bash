# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# Debian packages, downloaded and unpacked into the cache without root.

CACHE=${KCHASE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/kchase}

die() {
	echo "${0##*/}: $*" >&2
	exit 1
}

# apt_source LABEL: where this machine's apt finds Debian or Debian-Security.
apt_source() {
	# shellcheck disable=SC2016 # The variable is apt's.
	apt-get indextargets --format '$(REPO_URI)' "Label: $1" | grep -m1 . ||
		die "apt has no source for $1: try 'apt-get update'"
}

# use_own_apt [SETTING]...: gives apt lists of its own, in the current directory.
use_own_apt() {
	mkdir -p apt/lists/partial
	printf '%s;\n' "$@" "APT::Sandbox::User \"$(id -un)\"" \
		"Dir::State::Lists \"$PWD/apt/lists\"" "Dir::Cache \"$PWD/apt\"" \
		'Dir::State::Status "/dev/null"' >apt/config
	export APT_CONFIG=$PWD/apt/config
	# One unreachable source among several need not stop the download.
	apt-get -qq update || true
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

unpack_backported_source() {
	local mirror
	mirror=$(apt_source Debian) || return
	echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]" \
		"$mirror trixie-backports main" >sources.list
	use_own_apt "Dir::Etc::SourceList \"$PWD/sources.list\"" 'Dir::Etc::SourceParts "-"'
	unpack_kernel_source "$(apt-cache depends linux-source |
		sed -n 's/.*Depends: //p')" && rm -r apt
}

# newest_kernel_source: the same for the Linux that Debian 13's backports had when
# it was first asked.
newest_kernel_source() {
	local dir
	dir=$(cached "$CACHE/source/trixie-backports" unpack_backported_source) &&
		echo "$dir/linux"
}
